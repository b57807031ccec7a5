// The table of sessions. A session keeps its row, so that a refresh leaves the focus where it is.
import { byId, element } from "../dom.js";
import { formatAge, formatBytes, formatTime } from "../format.js";
import type { ListedSession } from "./census.js";

export const ownerOf = (session: ListedSession): string => session.token || "(start-up token)";

const COLUMNS: [string, (session: ListedSession) => string][] = [
  ["Token", ownerOf],
  ["Memory", (session) => formatBytes(session.memory_bytes)],
  ["Devices", (session) => session.devices.join(", ") || "–"],
  ["Age", (session) => formatAge(session.age_seconds)],
  ["Idle", (session) => formatAge(session.idle_seconds)],
  ["Kernels", ({ kernel_seconds }) => (kernel_seconds ? formatTime(kernel_seconds * 1000) : "–")],
  ["Doing", (session) => session.activity],
  ["Id", (session) => session.id],
  ["Server", (session) => session.server_id],
];

class Row {
  readonly element: HTMLTableRowElement;
  readonly #cells = COLUMNS.map(() => element("td"));
  #session: ListedSession;

  constructor(session: ListedSession, onEnd: (session: ListedSession) => void) {
    this.#session = session;
    const ariaLabel = `End session ${session.id} of ${ownerOf(session)}`;
    const button = element("button", { ariaLabel, onclick: () => onEnd(this.#session) }, "End");
    this.element = element("tr", {}, ...this.#cells, element("td", {}, button));
  }

  show(session: ListedSession): void {
    this.#session = session;
    for (const [index, [, textOf]] of COLUMNS.entries()) {
      const cell = this.#cells[index]!;
      const text = textOf(session);
      // Writing the same text again would undo a selection.
      if (cell.textContent !== text) cell.textContent = text;
    }
  }
}

export class SessionTable {
  readonly #body = byId("sessions-rows", HTMLTableSectionElement);
  readonly #rows = new Map<string, Row>();
  readonly #onEnd: (session: ListedSession) => void;

  constructor(onEnd: (session: ListedSession) => void) {
    this.#onEnd = onEnd;
    const headings = COLUMNS.map(([title]) => element("th", { scope: "col" }, title));
    byId("sessions-columns", HTMLElement).append(...headings, element("td"));
  }

  /** With the most memory first. */
  show(sessions: ListedSession[]): void {
    const ids = new Set(sessions.map(({ id }) => id));
    for (const [id, row] of this.#rows) {
      if (ids.has(id)) continue;
      row.element.remove();
      this.#rows.delete(id);
    }
    const focused = document.activeElement;
    const sorted = [...sessions].sort((one, other) => other.memory_bytes - one.memory_bytes);
    for (const [position, session] of sorted.entries()) {
      const row = this.#rows.get(session.id) ?? new Row(session, this.#onEnd);
      this.#rows.set(session.id, row);
      row.show(session);
      const present = this.#body.rows.item(position);
      if (present !== row.element) this.#body.insertBefore(row.element, present);
    }
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }
}
