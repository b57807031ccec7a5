// What can be said of a submission, and the line that says it.
import { messageOf } from "../client/error.js";

export const FORMAT_VERSION = 1;

export const VERDICTS = [
  "correct",
  "wrong_answer",
  "input_modified",
  "out_of_bounds",
  "data_race",
  "compile_error",
  "launch_error",
  "device_fault",
  "deadline_exceeded",
  "quota_exceeded",
  "invalid_submission",
  "unsupported",
  "server_error",
] as const;

export type Verdict = (typeof VERDICTS)[number];

export interface Finding {
  verdict: Verdict;
  message: string;
}

/** An element. JSON has no numbers for NaN, the infinities or large integers, so those are text. */
export interface Spot {
  argument: string;
  /** Flat and row-major. Outside the tensor for `out_of_bounds`. */
  index: number;
  expected: number | string | null;
  actual: number | string | null;
}

/** Ends a submission's attempt. */
export class Rejection extends Error implements Finding {
  readonly verdict: Verdict;
  readonly spot: Spot | undefined;

  constructor(verdict: Verdict, message: string, spot?: Spot) {
    super(message);
    this.verdict = verdict;
    this.spot = spot;
  }

  /** Any other error is the harness's own. */
  static of(this: void, error: unknown): Rejection {
    if (error instanceof Rejection) return error;
    return new Rejection("server_error", `the harness failed: ${messageOf(error)}`);
  }
}

/** A mistake of whoever runs the command, such as a bad problem file. */
export class UsageError extends Error {}

export type Values = Record<string, number | boolean>;

export interface Failure extends Partial<Spot> {
  /** Such as "tests[2]". */
  case: string;
  values: Values;
  timed: boolean;
}

/** How a time was taken. A line names the first that any of its benchmarks used. */
export const CLOCKS = ["server_clock", "wall_clock", "events"] as const;

export type Clock = (typeof CLOCKS)[number];

interface Rates {
  flops_per_second: number | null;
  bytes_per_second: number | null;
}

export interface CaseTiming extends Rates {
  values: Values;
  median_ms: number;
  spread_ms: number;
  runs: number;
  baseline_ms: number | null;
  speedup: number | null;
  stable: boolean;
  alone: boolean | null;
  timed_by: Clock;
}

/** docs/evaluation.md describes each key. */
export interface Line extends Rates {
  version: number;
  submission: string;
  verdict: Verdict;
  message: string;
  median_ms: number | null;
  speedup: number | null;
  stable: boolean | null;
  alone: boolean | null;
  timed_by: Clock | null;
  benchmarks: CaseTiming[];
  failure: Failure | null;
  max_error: number | null;
  checked_tests: number;
  open_to_remembered_answers: boolean;
  seed: number;
  device: string;
  device_name: string;
  attempts: number;
  log: string;
  output: string;
  source_sha256: string | null;
  problem_sha256: string;
}
