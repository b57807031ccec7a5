// The page's side of /sessions, on one server or on each of a pool's.
import { formatMoment } from "../format.js";
import { currentToken } from "../token.js";

const TIMEOUT_MS = 15_000;
const GONE = 410;
const REFUSALS = [401, 403];

export interface ListedSession {
  id: string;
  token: string;
  memory_bytes: number;
  devices: string[];
  age_seconds: number;
  idle_seconds: number;
  kernel_seconds: number;
  activity: string;
  server_id: string;
}

export interface DeviceHistory {
  place: string;
  name: string;
  total_memory: number;
  memory_bytes: number[];
  busy: number[];
}

export interface Listing {
  server_id: string;
  deadline?: string;
  sessions: ListedSession[];
  step_seconds: number;
  devices: DeviceHistory[];
}

export interface Census {
  listings: Listing[];
  isOfPool: boolean;
  /** On servers that are shutting down, or did not answer. */
  remarks: string[];
}

/** Asking again would not help. */
export class Refusal extends Error {}

async function ask(method: string, route: string, query: Record<string, string>) {
  const response = await fetch(`${route}?${new URLSearchParams(query).toString()}`, {
    method,
    headers: { authorization: `Bearer ${currentToken()}` },
    cache: "no-store",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (REFUSALS.includes(response.status)) throw new Refusal(await response.text());
  return response;
}

function check(response: Response): Response {
  if (!response.ok) throw new Error(`the server answered with HTTP status ${response.status}`);
  return response;
}

const listingIn = async (response: Response) => (await check(response).json()) as Listing;

function describeDeadline({ server_id, deadline }: Listing): string[] {
  if (!deadline) return [];
  const moment = formatMoment(new Date(deadline));
  return [`${server_id} takes no new sessions, and ends its own by ${moment}.`];
}

/** `isRepeating` spares the server's log, when one census follows another. */
export async function takeCensus(isRepeating: boolean): Promise<Census> {
  const repeating = isRepeating ? "1" : "0";
  const first = await ask("GET", "sessions", { repeating });
  // A pool's proxy answers by itself, with its servers' ids.
  const servers = first.headers.get("Placewire-Pool")?.split(/, */);
  const listings = servers ? [] : [await listingIn(first)];
  const silences: string[] = [];
  for (const server of servers ?? []) {
    const response = await ask("GET", "sessions", { repeating, server });
    if (response.ok) listings.push(await listingIn(response));
    else silences.push(`${server} is not running, or does not list its sessions.`);
  }
  const remarks = [...listings.flatMap(describeDeadline), ...silences];
  return { listings, isOfPool: servers !== undefined, remarks };
}

/** It is no failure if the session has ended meanwhile. */
export async function endSession({ id, server_id }: ListedSession): Promise<void> {
  const response = await ask("POST", "sessions/end", { id, server: server_id });
  if (response.status !== GONE) check(response);
}
