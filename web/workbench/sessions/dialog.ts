// The operator's view: everyone's sessions and each device's use, kept fresh while it is open.
import { byId } from "../dom.js";
import { formatBytes, messageOf } from "../format.js";
import { type Census, type ListedSession, Refusal, endSession, takeCensus } from "./census.js";
import { showHistory } from "./history.js";
import { SessionTable, ownerOf } from "./table.js";

const REFRESH_MS = 2000;

const opener = byId("show-sessions", HTMLButtonElement);
const dialog = byId("sessions", HTMLDialogElement);
const failure = byId("sessions-failure", HTMLElement);
const table = new SessionTable((session) => void end(session));

let timer: ReturnType<typeof setTimeout> | undefined;
/** Counts the requests, so that a slow answer does not replace a later one. */
let latestRefresh = 0;

function showCensus(census: Census): void {
  const sessions = census.listings.flatMap((listing) => listing.sessions);
  const bytes = sessions.reduce((sum, session) => sum + session.memory_bytes, 0);
  const subject = sessions.length === 1 ? "1 session holds" : `${sessions.length} sessions hold`;
  const sum = census.listings.length > 0 ? `${subject} ${formatBytes(bytes)}` : "";
  byId("sessions-sum", HTMLElement).textContent = sum;
  byId("sessions-remarks", HTMLElement).textContent = census.remarks.join(" ");
  dialog.classList.toggle("of-pool", census.isOfPool);
  table.show(sessions);
  showHistory(census);
}

async function refresh(isRepeating = true): Promise<void> {
  clearTimeout(timer);
  const serial = ++latestRefresh;
  if (!dialog.open || document.hidden) return;
  let isRefused = false;
  const census = await takeCensus(isRepeating).catch((error: unknown): Census => {
    isRefused = error instanceof Refusal;
    const remarks = [`The sessions cannot be listed: ${messageOf(error)}`];
    return { listings: [], isOfPool: false, remarks };
  });
  if (serial !== latestRefresh) return;
  showCensus(census);
  if (!isRefused) timer = setTimeout(() => void refresh(), REFRESH_MS);
}

async function end(session: ListedSession): Promise<void> {
  const memory = formatBytes(session.memory_bytes);
  if (!confirm(`End this session of ${ownerOf(session)}? The ${memory} that it holds is lost.`)) {
    return;
  }
  failure.textContent = "";
  try {
    await endSession(session);
  } catch (error) {
    failure.textContent = `The session was not ended: ${messageOf(error)}`;
  }
  await refresh();
}

export function offerSessions(isOffered: boolean): void {
  opener.hidden = !isOffered;
}

opener.addEventListener("click", () => {
  failure.textContent = "";
  dialog.showModal();
  void refresh(false);
});
document.addEventListener("visibilitychange", () => void refresh());
