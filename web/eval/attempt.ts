// One attempt at a submission: every test, and then every benchmark, until something is wrong.
import { messageOf } from "../client/error.js";
import { checkUntouched, compareOutput } from "./compare.js";
import type { Bytes } from "./elements.js";
import { insideOf, makeInputs } from "./inputs.js";
import type { Lock } from "./lock.js";
import type { Case, Problem } from "./problem.js";
import type { Reference } from "./reference.js";
import { rounded, summarize } from "./samples.js";
import { Sandbox, type Target } from "./sandbox.js";
import { type CaseTiming, type Failure, type Finding, Rejection } from "./verdicts.js";

export interface Setting {
  problem: Problem;
  target: Target;
  reference: Reference;
  /** Keeps the batch's other work off the device during a timed run. */
  device: Lock;
}

export interface Outcome extends Finding {
  timings: CaseTiming[];
  failure: Failure | null;
  maxError: number | null;
  log: string;
  output: string;
}

const READS_BACK = "no time: it reads device data back to the host, so it cannot be replayed";

export class Attempt {
  readonly #setting: Setting;
  readonly #seed: number;
  readonly #isAlone: boolean;
  readonly #sandbox: Sandbox;
  readonly #timings: CaseTiming[] = [];
  #whyUntimed = "";
  #maxError: number | null = null;
  #case: Case | undefined;
  #runs = 0;
  #isTiming = false;
  #mishap: Finding | undefined;

  /** One that is alone reserves the device for every run, and not only for timed ones. */
  constructor(setting: Setting, seed: number, isAlone: boolean) {
    this.#setting = setting;
    this.#seed = seed;
    this.#isAlone = isAlone;
    this.#sandbox = new Sandbox(setting.target);
  }

  async judge(source: string): Promise<Outcome> {
    const rejection = await this.#runAll(source).catch((error: unknown) =>
      error instanceof Rejection
        ? error
        : new Rejection("server_error", `the harness failed: ${messageOf(error)}`),
    );
    await this.#sandbox.close();
    const { verdict, message } = rejection ?? { verdict: "correct", message: this.#whyUntimed };
    const at = rejection && this.#case;
    return {
      verdict,
      message,
      timings: rejection || this.#whyUntimed ? [] : this.#timings,
      failure: at
        ? { case: at.name, values: at.values, timed: this.#isTiming, ...rejection.spot }
        : null,
      maxError: this.#maxError,
      log: String(this.#sandbox.log),
      output: String(this.#sandbox.output),
    };
  }

  async #runAll(source: string): Promise<undefined> {
    const { problem } = this.#setting;
    await this.#sandbox.connect();
    await this.#sandbox.load(source, problem.entry, problem.allowsCublas);
    await this.#onDevice(false, async () => {
      // The device's context is made here, which is none of the solution's time.
      await this.#sandbox.prepare(problem.tests[0]!);
      await this.#sandbox.callWithin(problem.seconds, "initialize");
    });
    for (const test of problem.tests) await this.#test(test);
    for (const benchmark of problem.benchmarks) {
      const { hasReadBack } = await this.#test(benchmark);
      if (hasReadBack) this.#whyUntimed ||= READS_BACK;
      if (!this.#whyUntimed) await this.#time(benchmark);
    }
  }

  /** A solution that has missed its deadline is ended before the next one gets the device. */
  #onDevice<T>(isAlone: boolean, step: () => Promise<T>): Promise<T> {
    return this.#setting.device.run(isAlone, () =>
      step().catch(async (error: unknown) => {
        await this.#sandbox.close();
        throw error;
      }),
    );
  }

  #test(wanted: Case) {
    [this.#case, this.#runs, this.#isTiming] = [wanted, 0, false];
    return this.#checkedRun(wanted, async () => {
      const notes = await this.#sandbox.callWithin(this.#setting.problem.seconds, "run");
      this.#mishap = notes.mishap;
      return notes;
    });
  }

  async #time(wanted: Case): Promise<void> {
    const { problem } = this.#setting;
    this.#isTiming = true;
    // The inputs of the timed runs do not exist yet, so host code can do none of their work.
    const notes = await this.#onDevice(false, () =>
      this.#sandbox.callWithin(problem.seconds, "record"),
    );
    this.#mishap = notes.mishap;
    if (notes.hasReadBack) this.#whyUntimed = READS_BACK;
    else if (notes.refusal)
      this.#whyUntimed = `no time: what it queues cannot be recorded: ${notes.refusal.message}`;
    else this.#timings.push(await this.#sample(wanted));
  }

  async #sample(wanted: Case): Promise<CaseTiming> {
    const { seconds, timing } = this.#setting.problem;
    const replay = () =>
      this.#checkedRun(wanted, () =>
        this.#sandbox.callWithin(seconds, "replay", timing.flushCache),
      );
    await replay();

    const deadline = performance.now() + timing.seconds * 1000;
    const samples: number[] = [];
    const wantsMore = () =>
      samples.length < timing.maxRuns &&
      performance.now() < deadline &&
      !summarize(samples).isStable;
    let alone = true;
    while (samples.length < timing.minRuns || wantsMore()) {
      const { milliseconds, wasAlone } = await replay();
      samples.push(milliseconds);
      alone &&= wasAlone;
    }
    const { median, spread } = summarize(samples);
    const figures = {
      median_ms: rounded(median),
      spread_ms: rounded(spread),
      runs: samples.length,
    };
    return { values: wanted.values, ...figures, speedup: null, alone };
  }

  /** Gives `run` fresh inputs, and checks all that it leaves. */
  async #checkedRun<T>(wanted: Case, run: () => Promise<T>): Promise<T> {
    const { reference } = this.#setting;
    const sandbox = this.#sandbox;
    const { author } = this.#setting.problem;
    const inputs = await makeInputs(author, wanted, this.#seed, this.#runs++);
    const reserves = this.#isAlone || this.#isTiming;
    const [result, outputs] = await this.#onDevice(reserves, async () => {
      await sandbox.prepare(wanted);
      await sandbox.call("write", inputs);
      if (reserves) await sandbox.call("reserve", true);
      const returned = await run();
      if (reserves) await sandbox.call("reserve", false);
      return [returned, await sandbox.call("read")] as const;
    });
    checkUntouched(wanted.tensors, inputs, outputs);
    // Only now do this run's answers come to exist.
    const answers = await reference.answer(wanted, inputs).catch((error: unknown) => {
      throw new Rejection("server_error", `the reference failed: ${messageOf(error)}`);
    });
    if (!author?.hasCheck) this.#compare(wanted, answers, outputs);
    else {
      const reason = await author.check(
        wanted,
        inputs.map(insideOf),
        answers,
        outputs.map(insideOf),
      );
      if (reason !== undefined)
        throw new Rejection("wrong_answer", reason || "the problem's check refused the outputs");
    }
    return result;
  }

  #compare({ tensors }: Case, answers: Bytes[], outputs: Bytes[]): void {
    const comparisons = tensors.flatMap((tensor, i) =>
      tensor.role === "input" ? [] : compareOutput(tensor, answers[i]!, insideOf(outputs[i]!)),
    );
    this.#maxError = Math.max(this.#maxError ?? 0, ...comparisons.map(({ maxError }) => maxError));
    const rejection = comparisons.find((each) => each.rejection)?.rejection;
    if (!rejection) return;
    const mishap = this.#mishap;
    throw mishap ? new Rejection(mishap.verdict, mishap.message, rejection.spot) : rejection;
  }
}
