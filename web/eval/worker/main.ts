// A worker, which has one session and serves one call at a time.
import { parentPort } from "node:worker_threads";

import { messageOf } from "../../client/error.js";
import type { Call, Forget, Reply, Roles } from "../messages.js";
import type { Finding } from "../verdicts.js";
import { Dealer } from "./dealer.js";
import { findingOf, isForLackOfRoom, logOf } from "./failures.js";
import { Player } from "./player.js";
import type { Solution } from "./solution.js";

const ROLES = { player: Player, dealer: Dealer };
let own: Roles[keyof Roles] | undefined;

function blame(solution: Solution, method: string, error: unknown): Finding {
  if (method === "connect") {
    const verdict = isForLackOfRoom(error) ? "quota_exceeded" : "server_error";
    return { verdict, message: messageOf(error) };
  }
  const finding = findingOf(error);
  // An exit or a fault mostly follows from a failed launch or allocation, if there was one.
  const mayFollow = finding.verdict === "device_fault" || finding.verdict === "invalid_submission";
  return (mayFollow && solution.takeNotes().mishap) || finding;
}

async function serve({ role, method, args }: Call): Promise<Reply> {
  own ??= new ROLES[role]();
  try {
    const methods = own as unknown as Record<string, (...args: unknown[]) => unknown>;
    return { kind: "returned", value: await methods[method]!(...args) };
  } catch (error) {
    return { kind: "rejected", finding: blame(own, method, error), log: logOf(error) };
  }
}

async function forget(): Promise<Reply> {
  const last = own;
  own = undefined;
  return { kind: "returned", value: await (last?.close().catch(() => false) ?? true) };
}

parentPort?.on("message", (message: Call | Forget | { kind: undefined }) => {
  const answer = (reply: Reply) => parentPort?.postMessage(reply);
  if (message.kind === "call") void serve(message).then(answer);
  if (message.kind === "forget") void forget().then(answer);
});
