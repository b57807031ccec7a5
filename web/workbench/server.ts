// Keeps the page's session, and shows the state of its connection and what to do about it.
import { type ConnectionState, PlacewireError, type Session, connect } from "placewire";

import { byId } from "./dom.js";
import { formatMoment, messageOf } from "./format.js";
import { offerSessions } from "./sessions/dialog.js";
import { connectionUrl, takePastedToken, takeTokenFromAddress } from "./token.js";

type State = ConnectionState | "connecting";

interface Trouble {
  title: string;
  text: string;
  cause?: string;
  remedy?: "retry" | "token";
}

const LABELS: Record<State, string> = {
  connecting: "Connecting",
  connected: "Connected",
  reconnecting: "Reconnecting",
  draining: "Shutting down",
  closed: "Not connected",
};

function troubleOf({ connectionState, deadline }: Session): Trouble | undefined {
  if (connectionState === "reconnecting") {
    const text = "Trying again. A run goes on from where it was, and you can keep editing.";
    return { title: "The connection broke.", text };
  }
  if (connectionState !== "draining") return undefined;
  const limit = deadline ? `, until ${formatMoment(deadline)} at the latest` : "";
  return {
    title: "The server is shutting down.",
    text:
      `It lets work finish first${limit}. Your edits stay in this browser. ` +
      "If a new server has taken over, reload the page to use it.",
  };
}

const badge = byId("connection", HTMLElement);
const form = byId("reconnect", HTMLFormElement);
const tokenField = byId("token", HTMLInputElement);

function askForToken(title: string, cause?: string): Trouble {
  const text = "Paste the address that the server printed, or the token that you were given.";
  return { title, text, cause, remedy: "token" };
}

/** The client passes on what the server's /health said. */
function isOriginRefused(error: unknown): boolean {
  const health = error instanceof PlacewireError ? error.cause : undefined;
  return (health as { origin_allowed?: boolean } | undefined)?.origin_allowed === false;
}

function hasNoRoom(error: unknown): boolean {
  return error instanceof PlacewireError && ["server_busy", "quota_exceeded"].includes(error.code);
}

function explain(error: unknown): Trouble {
  const code = error instanceof PlacewireError ? error.code : undefined;
  const cause = messageOf(error);
  if (isOriginRefused(error)) {
    const text = `Its operator can allow it with --allow-origin ${location.origin}`;
    return { title: "The server refuses this page's origin.", text, cause, remedy: "retry" };
  }
  if (code === "unauthorized") {
    return connectionUrl().includes("#")
      ? askForToken("The server refused this page.", cause)
      : askForToken("This page needs a token.");
  }
  // Of what the page gives to connect(), only the token comes from the user.
  if (code === "invalid_argument") {
    const flaw = "It has a character that no token has, such as “…”, or it is too long.";
    return askForToken("The token is wrong.", flaw);
  }
  if (hasNoRoom(error)) {
    const text = "Close other tabs that use it, or wait a little, and connect again.";
    return { title: "The server has no room.", text, cause, remedy: "retry" };
  }
  return {
    title: "There is no connection to the server.",
    text: "Check that it is running and that your network is up, then connect again.",
    cause,
    remedy: "retry",
  };
}

/** The operator or a limit may have ended it, with nothing wrong in the network. */
function explainEnd(error: unknown): Trouble {
  if (!(error instanceof PlacewireError) || error.code !== "disconnected") return explain(error);
  const text = "Connect again to go on. If the server does not answer, check that it is running.";
  return { title: "The session has ended.", text, cause: error.message, remedy: "retry" };
}

function show(state: State, trouble?: Trouble): void {
  badge.dataset.state = state;
  badge.textContent = LABELS[state];
  byId("trouble", HTMLElement).hidden = !trouble;
  byId("trouble-title", HTMLElement).textContent = trouble?.title ?? "";
  byId("trouble-text", HTMLElement).textContent = trouble?.text ?? "";
  byId("trouble-cause", HTMLElement).textContent = trouble?.cause ?? "";
  form.hidden = !trouble?.remedy;
  tokenField.hidden = trouble?.remedy !== "token";
}

export class Server {
  readonly #onSession: (session: Session | undefined) => void;
  #session: Session | undefined;
  #opening: Promise<void> | undefined;

  constructor(onSession: (session: Session | undefined) => void) {
    this.#onSession = onSession;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      takePastedToken(tokenField.value);
      form.reset();
      void this.session();
    });
    // Pasting the address with a new token changes only the fragment, which loads nothing.
    addEventListener("hashchange", () => {
      if (takeTokenFromAddress()) void this.#replaceSession();
    });
    takeTokenFromAddress();
  }

  /** Connects if need be. After a failure, which the page then explains, it gives undefined. */
  async session(): Promise<Session | undefined> {
    if (!this.#session) {
      await (this.#opening ??= this.#open().finally(() => (this.#opening = undefined)));
    }
    return this.#session;
  }

  async #open(): Promise<void> {
    show("connecting");
    try {
      const session = await connect(connectionUrl());
      session.onConnectionChange = (state) => this.#follow(session, state);
      this.#setSession(session);
      show(session.connectionState, troubleOf(session));
      offerSessions(session.greeting.admin === true);
    } catch (error) {
      // An operator must be able to make room, and only a session says who is one.
      offerSessions(hasNoRoom(error));
      show("closed", explain(error));
      // On a narrow screen the banner may have scrolled away.
      form.scrollIntoView({ block: "center" });
    }
  }

  async #replaceSession(): Promise<void> {
    await this.#opening;
    void this.#session?.close();
    this.#setSession(undefined);
    await this.session();
  }

  #follow(session: Session, state: ConnectionState): void {
    if (session !== this.#session) return;
    if (state !== "closed") return show(state, troubleOf(session));
    this.#setSession(undefined);
    // A call on a session that has ended fails with the reason.
    session.ping().catch((error: unknown) => show("closed", explainEnd(error)));
  }

  #setSession(session: Session | undefined): void {
    this.#session = session;
    this.#onSession(session);
  }
}
