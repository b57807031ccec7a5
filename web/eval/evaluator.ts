// Turns submissions into lines. It tries again where the fault may not be the submission's.
import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { messageOf } from "../client/error.js";
import { Attempt, type Outcome, type Setting } from "./attempt.js";
import { makeInputs } from "./inputs.js";
import type { Origin } from "./journal.js";
import { Lock } from "./lock.js";
import type { Problem } from "./problem.js";
import { Reference } from "./reference.js";
import { geometricMean, rounded } from "./samples.js";
import { Sandbox, type Target } from "./sandbox.js";
import type { Submission } from "./submissions.js";
import { type CaseTiming, FORMAT_VERSION, type Line, Rejection, UsageError } from "./verdicts.js";

const RETRY_DELAYS_MS = [250, 2000];

const drawSeed = () => randomInt(2 ** 48 - 1);

export class Evaluator {
  readonly #setting: Setting;
  readonly #seed: number | undefined;
  readonly #attempts = new Lock();
  #device = { place: "", name: "" };
  #baseline: CaseTiming[] = [];

  /** Without a seed, each submission gets one of its own. */
  constructor(problem: Problem, target: Target, seed: number | undefined) {
    const device = new Lock();
    const reference = new Reference(problem, target, device);
    this.#setting = { problem, target, reference, device };
    this.#seed = seed;
  }

  get origin(): Origin {
    const { place, name } = this.#device;
    return { problem_sha256: this.#setting.problem.sha256, device: place, device_name: name };
  }

  /** Finds the problem's own faults, before any submission could be blamed for them. */
  async start(): Promise<void> {
    const { problem, target, reference } = this.#setting;
    const probe = new Sandbox(target);
    this.#device = await probe.connect().finally(() => probe.close());
    for (const each of [...problem.tests, ...problem.benchmarks]) {
      const inputs = await makeInputs(problem.author, each, drawSeed(), 0);
      await reference.answer(each, inputs).catch((error: unknown) => {
        const hasFiles = each.tensors.some(({ expected }) => expected);
        throw problemError(
          hasFiles ? `${each.name}.expected` : `reference, in ${each.name}`,
          error,
        );
      });
    }
    if (problem.baseline === undefined) return;
    const ownRules = { ...this.#setting, problem: { ...problem, allowsCublas: true } };
    const { verdict, message, timings } = await this.#judge(ownRules, problem.baseline, drawSeed());
    if (timings.length === 0) throw problemError("baseline", new Rejection(verdict, message));
    this.#baseline = timings;
  }

  async evaluate(submission: Submission): Promise<Line> {
    const { problem } = this.#setting;
    const seed = this.#seed ?? drawSeed();
    const outcome =
      submission.source === undefined
        ? refusal(submission.flaw)
        : await this.#judge(this.#setting, submission.source, seed);
    const benchmarks = outcome.timings.map((timing, i) => {
      const baseline = this.#baseline[i]?.median_ms;
      return { ...timing, speedup: baseline ? rounded(baseline / timing.median_ms) : null };
    });
    return {
      version: FORMAT_VERSION,
      submission: submission.name,
      verdict: outcome.verdict,
      message: outcome.message,
      median_ms: geometricMean(benchmarks.map(({ median_ms }) => median_ms)),
      speedup: geometricMean(benchmarks.map(({ speedup }) => speedup)),
      alone: benchmarks.length > 0 ? benchmarks.every(({ alone }) => alone) : null,
      benchmarks,
      failure: outcome.failure,
      max_error: outcome.maxError,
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

  close(): Promise<void> {
    return this.#setting.reference.close();
  }

  async #judge(setting: Setting, source: string, seed: number) {
    const delays = [...RETRY_DELAYS_MS];
    let isAlone = false;
    for (let attempts = 1; ; attempts++) {
      const outcome: Outcome = await this.#attempts.run(isAlone, () =>
        new Attempt(setting, seed, isAlone).judge(source),
      );
      const mayBeNeighbours = ["deadline_exceeded", "quota_exceeded"].includes(outcome.verdict);
      if (outcome.verdict === "server_error" && delays.length > 0) await sleep(delays.shift());
      else if (isAlone || !mayBeNeighbours) return { ...outcome, attempts };
      // Alone also helps where the batch itself has used up the token's sessions.
      isAlone ||= mayBeNeighbours || delays.length === 0;
    }
  }
}

function refusal(message: string): Outcome & { attempts: number } {
  const nothing = { timings: [], failure: null, maxError: null, log: "", output: "", attempts: 0 };
  return { verdict: "invalid_submission", message, ...nothing };
}

function problemError(key: string, error: unknown): Error {
  if (!(error instanceof Rejection) || error.verdict === "server_error")
    return new Rejection("server_error", messageOf(error));
  return new UsageError(`the problem's ${key}: ${error.message}`);
}
