// Turns submissions into lines. It tries again where the fault may not be the submission's.
import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { Attempt, type Measurement, type Outcome } from "./attempt.js";
import { Baseline } from "./baseline.js";
import type { Setting } from "./contestant.js";
import type { Origin } from "./journal.js";
import { Judge } from "./judge.js";
import { Lock } from "./lock.js";
import type { Problem } from "./problem.js";
import { allOf, geometricMean, rounded } from "./samples.js";
import type { Target } from "./sandbox.js";
import { Seats } from "./seats.js";
import type { Submission } from "./submissions.js";
import { CLOCKS, type CaseTiming, FORMAT_VERSION, type Line, Rejection } from "./verdicts.js";
import { problemError, vet } from "./vetting.js";

const RETRY_DELAYS_MS = [250, 2000];

const drawSeed = () => randomInt(2 ** 48 - 1);

export class Evaluator {
  readonly #setting: Setting;
  readonly #seed: number | undefined;
  readonly #attempts = new Lock();
  #device = { place: "", name: "" };
  #baseline: Baseline | undefined;

  /** Without a seed, each submission gets one of its own. */
  constructor(problem: Problem, target: Target, seed: number | undefined, jobs: number) {
    // With one more, even a single job has its checked runs beside its others.
    const [judge, seats] = [new Judge(problem, target), new Seats(jobs + 1)];
    this.#setting = { problem, target, judge, seats, device: new Lock(), isOnCpu: false };
    this.#seed = seed;
  }

  get origin(): Origin {
    const { place, name } = this.#device;
    return { problem_sha256: this.#setting.problem.sha256, device: place, device_name: name };
  }

  async start(): Promise<void> {
    const { problem } = this.#setting;
    const judge = await this.#setting.judge.session().catch((error: unknown) => {
      throw problemError("reference", error);
    });
    this.#device = judge.device;
    this.#setting.isOnCpu = judge.isOnCpu;
    // Then a solution's kernels cannot reach a GPU, nor wake themselves between their turns.
    this.#setting.target = { ...this.#setting.target, isCpuOnly: judge.isOnCpu };
    await vet(judge);
    if (problem.baseline === undefined) return;
    const outcome = await this.#judge(problem.baseline, drawSeed(), true);
    if (outcome.verdict !== "correct")
      throw problemError("baseline", new Rejection(outcome.verdict, outcome.message));
    this.#baseline = new Baseline(this.#setting, outcome.hostHalf!);
    for (const { wanted, own } of outcome.measurements) this.#baseline.isAsUsual(wanted, own);
  }

  async evaluate(submission: Submission): Promise<Line> {
    const { problem } = this.#setting;
    const seed = this.#seed ?? drawSeed();
    const outcome =
      submission.source === undefined
        ? refusal(submission.flaw)
        : await this.#judge(submission.source, seed, false);
    const benchmarks = outcome.measurements.map((each) => this.#describe(each));
    const mean = (key: "median_ms" | "speedup" | "flops_per_second" | "bytes_per_second") =>
      geometricMean(benchmarks.map((each) => each[key]));
    const all = (key: "alone" | "stable") => allOf(benchmarks.map((each) => each[key]));
    return {
      version: FORMAT_VERSION,
      submission: submission.name,
      verdict: outcome.verdict,
      message: outcome.message,
      median_ms: mean("median_ms"),
      speedup: mean("speedup"),
      stable: all("stable"),
      alone: all("alone"),
      timed_by: CLOCKS.find((clock) => benchmarks.some((each) => each.timed_by === clock)) ?? null,
      flops_per_second: mean("flops_per_second"),
      bytes_per_second: mean("bytes_per_second"),
      benchmarks,
      failure: outcome.failure,
      max_error: outcome.maxError,
      checked_tests: outcome.checkedTests,
      open_to_remembered_answers: problem.isOpenToRememberedAnswers,
      seed,
      device: this.#device.place,
      device_name: this.#device.name,
      attempts: outcome.attempts,
      log: outcome.log,
      output: outcome.output,
      source_sha256: submission.sha256,
      problem_sha256: problem.sha256,
    };
  }

  async close(): Promise<void> {
    await this.#baseline?.close();
    // The last sessions may still be closing.
    await this.#setting.device.run(true, () => Promise.resolve());
    await this.#setting.judge.close();
    this.#setting.target.threads.close();
  }

  #describe({ wanted, own, baseline }: Measurement): CaseTiming {
    const rate = (work: number | undefined) =>
      work === undefined ? null : rounded((work / own.median) * 1000);
    const isAsUsual = !baseline || this.#baseline!.isAsUsual(wanted, baseline);
    return {
      values: wanted.values,
      median_ms: rounded(own.median),
      spread_ms: rounded(own.spread),
      runs: own.runs,
      baseline_ms: baseline ? rounded(baseline.median) : null,
      speedup: baseline ? rounded(baseline.median / own.median) : null,
      stable: own.isStable && isAsUsual,
      alone: own.wasAlone,
      timed_by: own.clock,
      flops_per_second: rate(wanted.flops),
      bytes_per_second: rate(wanted.bytes),
    };
  }

  async #judge(source: string, seed: number, isTrusted: boolean) {
    const delays = [...RETRY_DELAYS_MS];
    let isAlone = false;
    for (let attempts = 1; ; attempts++) {
      const terms = { seed, isAlone, isTrusted, baseline: this.#baseline };
      const outcome: Outcome = await this.#attempts.run(isAlone, () =>
        new Attempt(this.#setting, terms).judge(source),
      );
      const mayBeNeighbours = ["deadline_exceeded", "quota_exceeded"].includes(outcome.verdict);
      if (outcome.verdict === "server_error" && delays.length > 0) await sleep(delays.shift());
      else if (isAlone || !mayBeNeighbours) return { ...outcome, attempts };
      isAlone ||= mayBeNeighbours || delays.length === 0;
    }
  }
}

function refusal(message: string): Outcome & { attempts: number } {
  const nothing = { failure: null, maxError: null, checkedTests: 0, log: "", output: "" };
  return { verdict: "invalid_submission", message, measurements: [], attempts: 0, ...nothing };
}
