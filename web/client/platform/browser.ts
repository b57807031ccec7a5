import { PlacewireError } from "../error.js";
import { MailSender, TAKEN } from "./mailbox.js";
import type { Platform, Printer, Socket, SocketEvents, Thread, ThreadEvents } from "./platform.js";
import { NOT_BINARY, SOCKET_BYTES_MAX } from "./platform.js";
import { after } from "./timers.js";

/** A browser does not say when a socket has room again. Acknowledgements usually come first. */
const ROOM_POLL_MS = 4;

const LOOPBACK_HOST = /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/;

const isLoopback = (address: URL) => LOOPBACK_HOST.test(address.hostname);

/** Unlike `location`, the origin is also the page's in a worker that came from a blob. */
const isMixed = (address: URL) => address.protocol === "ws:" && /^https:/.test(globalThis.origin);

const ownPage = (address: URL) => new URL(address.href.replace(/^ws/, "http")).origin;

function mixedContent(address: URL): PlacewireError {
  return new PlacewireError(
    "disconnected",
    `cannot connect to ${address.host}: browsers block ws:// from an https page, as mixed ` +
      `content; start the server with --tls-certificate and --tls-key and use its wss:// URL, ` +
      `or work from its own pages at ${ownPage(address)}`,
  );
}

function openWebSocket(address: URL): WebSocket {
  try {
    return new WebSocket(address);
  } catch (error) {
    const isBlocked = (error as Error).name === "SecurityError" && isMixed(address);
    throw isBlocked ? mixedContent(address) : error;
  }
}

class BrowserSocket implements Socket {
  readonly #socket: WebSocket;
  readonly #events: SocketEvents;
  readonly #closed: Promise<void>;
  #isPolling = false;

  constructor(address: URL, events: SocketEvents) {
    this.#events = events;
    const socket = openWebSocket(address);
    let cause = "nothing answers there, or the browser blocked the connection";
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      cause = "the server closed the connection";
      events.onWritable();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      if (typeof data === "string") events.onEnd(NOT_BINARY);
      else events.onMessage(new Uint8Array(data));
    };
    socket.onerror = socket.onclose = () => events.onEnd(cause);
    // Of a page that it keeps for the Back button, a browser would tell the server that it is gone.
    const stepAside = (event: PageTransitionEvent) => event.persisted && socket.close();
    globalThis.addEventListener("pagehide", stepAside);
    this.#closed = new Promise((resolve) =>
      socket.addEventListener("close", () => {
        globalThis.removeEventListener("pagehide", stepAside);
        resolve();
      }),
    );
    this.#socket = socket;
  }

  canSend(): boolean {
    if (this.#socket.readyState !== WebSocket.OPEN) return false;
    if (this.#socket.bufferedAmount < SOCKET_BYTES_MAX) return true;
    if (!this.#isPolling) {
      this.#isPolling = true;
      setTimeout(() => {
        this.#isPolling = false;
        this.#events.onWritable();
      }, ROOM_POLL_MS);
    }
    return false;
  }

  send(bytes: Uint8Array): void {
    this.#socket.send(bytes as Uint8Array<ArrayBuffer>);
  }

  close(): Promise<void> {
    this.#socket.close(1000);
    return this.#closed;
  }

  destroy(): void {
    this.#socket.close();
  }
}

async function load(location: string | URL): Promise<ArrayBuffer> {
  // Vite's development server moves a dependency's script there, and leaves its other files behind.
  const address = String(location).replace("/.vite/deps/", "/placewire/dist/");
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the status is ${response.status}`);
  return response.arrayBuffer();
}

/** Browsers differ in which of these permissions they know. */
async function isLocalAccessRefused(address: URL): Promise<boolean> {
  const specific = isLoopback(address) ? "loopback-network" : "local-network";
  for (const name of [specific, "local-network-access"]) {
    try {
      const { state } = await navigator.permissions.query({ name: name as PermissionName });
      return state === "denied";
    } catch {
      continue;
    }
  }
  return false;
}

/** Finds the browser's own rule that would keep this page from the server, if there is one. */
async function explainBlocking(address: URL): Promise<PlacewireError | undefined> {
  const page = /^https?:/.test(globalThis.origin) ? new URL(globalThis.origin) : undefined;
  const isExempt = page && (isLoopback(page) || page.hostname === address.hostname);
  if (!isExempt && (await isLocalAccessRefused(address))) {
    return new PlacewireError(
      "disconnected",
      `cannot connect to ${address.host}: the browser refuses this page access to the local ` +
        `network; if the server is there, allow that in the site's settings, which needs an ` +
        `https page, or work from the server's own pages at ${ownPage(address)}`,
    );
  }
  return isMixed(address) && !isLoopback(address) ? mixedContent(address) : undefined;
}

function explainRefusal(address: URL): string {
  const { origin } = globalThis;
  if (origin === "null") return "the server refuses pages that are opened from disk; upgrade it";
  const why = origin === ownPage(address) ? ", as a proxy on the way changes the Host header" : "";
  return `the server refuses this page's Origin${why}; start it with --allow-origin ${origin}`;
}

/** Scripts cannot see why a handshake was refused, so the server tells them over HTTP. */
async function diagnose(address: URL, timeoutMs: number): Promise<PlacewireError | undefined> {
  const route = new URL("health", address.href.replace(/^ws/, "http"));
  // A request to the page's own address has no Origin header.
  route.searchParams.set("origin", globalThis.origin);
  try {
    const response = await fetch(route, { signal: AbortSignal.timeout(timeoutMs) });
    const health = (await response.json()) as { origin_allowed?: boolean };
    if (health.origin_allowed !== false) return undefined;
    return new PlacewireError("unauthorized", explainRefusal(address), { cause: health });
  } catch {
    return explainBlocking(address);
  }
}

/** The console takes whole lines, so the start of one waits for its end. */
function openPrinter(stream: "stdout" | "stderr"): Printer {
  const print = (line: string) => console[stream === "stdout" ? "log" : "warn"](line);
  let unfinished = "";
  return {
    write(text) {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) print(line);
    },
    end() {
      if (unfinished !== "") print(unfinished);
      unfinished = "";
    },
  };
}

function onExit(callback: () => void): () => void {
  // A page that the browser keeps for its Back button may yet resume.
  const listener = (event: PageTransitionEvent) => event.persisted || callback();
  globalThis.addEventListener("pagehide", listener);
  return () => globalThis.removeEventListener("pagehide", listener);
}

/** From a Blob, because a worker's script cannot come from another origin as this one can. */
/** Without JSPI, a program can wait only by blocking its worker. */
function mailboxIfNeeded(): MailSender | undefined {
  if ("Suspending" in WebAssembly) return undefined;
  if (crossOriginIsolated) return new MailSender();
  throw new PlacewireError(
    "unsupported",
    "this browser lacks JavaScript Promise Integration (JSPI), so it runs programs only in a page that is cross-origin isolated; current Chromium and Firefox run them in any",
  );
}

function startThread(source: string, events: ThreadEvents): Thread {
  const mailbox = mailboxIfNeeded();
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(address);
  worker.onmessage = ({ data }) => (data === TAKEN ? mailbox?.flush() : events.onMessage(data));
  worker.onerror = ({ message }) =>
    events.onError(message || "the page's Content-Security-Policy must allow worker-src blob:");
  if (mailbox) worker.postMessage(mailbox.buffer);
  let hasStarted = false;
  return {
    post(message, transfer = []) {
      if (mailbox && hasStarted) mailbox.send(message as object);
      else worker.postMessage(message, transfer);
      hasStarted = true;
    },
    stop() {
      worker.terminate();
      URL.revokeObjectURL(address);
    },
  };
}

export const platform: Platform = {
  load,
  getVariable: () => undefined,
  random64: () => new DataView(crypto.getRandomValues(new Uint8Array(8)).buffer).getBigUint64(0),
  openSocket: (address, _options, events) => new BrowserSocket(address, events),
  after,
  onExit,
  openPrinter,
  startThread,
  diagnose,
};
