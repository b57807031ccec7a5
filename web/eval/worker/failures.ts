// From what went wrong in a solution's worker to whose fault that is.
import { type ErrorCode, PlacewireError, type Reason, messageOf } from "../../client/error.js";
import { Exit } from "../../runner/crashes.js";
import { type Finding, Rejection, type Verdict } from "../verdicts.js";

/** Any other status is the server's or the network's. */
const VERDICT_OF: Partial<Record<ErrorCode, Verdict>> = {
  compile_error: "compile_error",
  launch_error: "launch_error",
  invalid_argument: "launch_error",
  device_fault: "device_fault",
  deadline_exceeded: "deadline_exceeded",
  quota_exceeded: "quota_exceeded",
  out_of_memory: "quota_exceeded",
  unsupported: "unsupported",
};

export function findingOfStatus(
  code: ErrorCode,
  reason: Reason | undefined,
  message: string,
): Finding {
  if (reason === "missing_feature") return { verdict: "unsupported", message };
  if (reason === "data_race" || reason === "out_of_bounds") return { verdict: reason, message };
  // Others may have used the limit up, whatever the submission does.
  if (reason === "shared_limit") return { verdict: "server_error", message };
  return { verdict: VERDICT_OF[code] ?? "server_error", message };
}

/** Of a session that the server has refused. */
export const isForLackOfRoom = (error: unknown) =>
  error instanceof PlacewireError && ["quota_exceeded", "server_busy"].includes(error.code);

function findingOfExit({ status, message, isForMissingFeature }: Exit): Finding {
  if (message === "")
    return { verdict: "invalid_submission", message: `it called exit(${status}); it must return` };
  const verdict = isForMissingFeature ? "unsupported" : "device_fault";
  return { verdict, message: `its host code crashed: ${message}` };
}

/** A compile error's message is its first error, and then the whole log. */
export function logOf(error: unknown): string {
  if (!(error instanceof PlacewireError) || error.code !== "compile_error") return "";
  const [first = "", ...rest] = error.message.split("\n");
  return rest.includes(first) ? rest.join("\n") : error.message;
}

/** The line to quote. A GPU's compiler begins with one that says only that the source failed. */
function summaryOf({ message, reason }: PlacewireError): string {
  const lines = message.split("\n");
  const firstError = lines.find((line) => line.includes("error"));
  return (reason === "missing_feature" ? undefined : firstError) ?? lines[0] ?? "";
}

export function findingOf(error: unknown): Finding {
  if (error instanceof Rejection) return { verdict: error.verdict, message: error.message };
  if (error instanceof PlacewireError) {
    const message = error.code === "compile_error" ? summaryOf(error) : error.message;
    return findingOfStatus(error.code, error.reason, message);
  }
  if (error instanceof Exit) return findingOfExit(error);
  return { verdict: "server_error", message: `the harness failed: ${messageOf(error)}` };
}
