// What passes between a session's worker and the main thread, beside a program's own messages.
import type { Finding } from "./verdicts.js";
import type { Dealer } from "./worker/dealer.js";
import type { Player } from "./worker/player.js";

/** What a worker can be. */
export interface Roles {
  player: Player;
  dealer: Dealer;
}

export interface Call {
  kind: "call";
  role: keyof Roles;
  method: string;
  args: unknown[];
}

/** Its reply says whether the worker is fit for another session. */
export interface Forget {
  kind: "forget";
}

export type Reply =
  { kind: "returned"; value: unknown } | { kind: "rejected"; finding: Finding; log: string };
