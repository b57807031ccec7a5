// One attempt at a submission: every test, and then every benchmark, until something is wrong.
import type { Baseline } from "./baseline.js";
import type { HostHalf } from "./builds.js";
import { CHECKS_VERDICTS, CheckedRuns } from "./checked.js";
import { Contestant, type Setting } from "./contestant.js";
import { isLarge } from "./layout.js";
import type { Case } from "./problem.js";
import { Series, type Timing, timeTogether } from "./stopwatch.js";
import { type Failure, type Finding, Rejection, type Verdict } from "./verdicts.js";

export interface Measurement {
  wanted: Case;
  own: Timing;
  baseline: Timing | undefined;
}

export interface Outcome extends Finding {
  measurements: Measurement[];
  failure: Failure | null;
  maxError: number | null;
  checkedTests: number;
  log: string;
  output: string;
  hostHalf?: HostHalf | undefined;
}

export interface Terms {
  seed: number;
  /** It reserves the device for every run, and not only for timed ones. */
  isAlone: boolean;
  /** The problem's own baseline may use any library, and is not checked for races. */
  isTrusted: boolean;
  baseline: Baseline | undefined;
}

/** A race or an overrun may well be the cause of these. */
const OUTRANKED: Verdict[] = ["wrong_answer", "device_fault"];
/** Checks that the server cut short are tried again, since they might have found one. */
const OUTRANKING: Verdict[] = [...CHECKS_VERDICTS, "server_error"];

const isPoisoned = ({ role, startsAsZeros }: Case["tensors"][number]) =>
  role === "output" && !startsAsZeros;

export class Attempt {
  readonly #setting: Setting;
  readonly #terms: Terms;
  readonly #measurements: Measurement[] = [];
  #contestant: Contestant | undefined;
  #hostHalf: HostHalf | undefined;
  #checked: CheckedRuns | undefined;
  #case: Case | undefined;
  #isTiming = false;

  constructor(setting: Setting, terms: Terms) {
    this.#setting = setting;
    this.#terms = terms;
  }

  async judge(source: string): Promise<Outcome> {
    let rejection = await this.#runAll(source).catch(Rejection.of);
    void this.#contestant?.close();
    rejection = await this.#addChecks(rejection);
    rejection ??= await this.#timeBaseline().catch(Rejection.of);
    const at = rejection && this.#case;
    return {
      verdict: rejection?.verdict ?? "correct",
      message: rejection?.message ?? this.#checked?.excuse ?? "",
      measurements: rejection ? [] : this.#measurements,
      failure: at
        ? { case: at.name, values: at.values, timed: this.#isTiming, ...rejection?.spot }
        : null,
      maxError: this.#contestant?.maxError ?? null,
      checkedTests: this.#checked?.count ?? 0,
      log: String(this.#contestant?.seat.log ?? ""),
      output: String(this.#contestant?.seat.output ?? ""),
      hostHalf: this.#hostHalf,
    };
  }

  async #runAll(source: string): Promise<undefined> {
    const { problem, target, seats, device } = this.#setting;
    const { seed, isAlone, isTrusted, baseline } = this.#terms;
    const seat = await seats.take(target);
    const rules = { label: String(seed), seconds: problem.seconds, isCompared: true, isAlone };
    const contestant = (this.#contestant = new Contestant(this.#setting, seat, rules));
    const building = contestant.compile(() => seat.build(source, problem.entry));
    if (!isTrusted) this.#checked = new CheckedRuns(this.#setting, building, rules.label);
    this.#hostHalf = await building;
    await contestant.load(this.#hostHalf, isTrusted || problem.allowsCublas);

    for (const wanted of [...problem.tests, ...problem.benchmarks]) {
      const isBenchmark = problem.benchmarks.includes(wanted);
      if (isBenchmark) await baseline?.open(seat.serverId);
      await device.run(isAlone || isBenchmark || isLarge(wanted), () =>
        contestant.orClose(() => this.#runCase(contestant, wanted, isBenchmark)),
      );
    }
  }

  async #runCase(contestant: Contestant, wanted: Case, isBenchmark: boolean): Promise<void> {
    if (isBenchmark && this.#checked?.mistake) return;
    [this.#case, this.#isTiming] = [wanted, false];
    await contestant.begin(wanted);
    const { hasReadBack } = await contestant.run().catch(async (error: unknown) => {
      throw await this.#explain(contestant, wanted, Rejection.of(error));
    });
    if (isBenchmark) {
      this.#isTiming = true;
      const { timing } = this.#setting.problem;
      const series = new Series(contestant, timing, hasReadBack);
      const [own, baseline] = await (this.#terms.baseline?.timeBeside(series, wanted) ??
        timeTogether([series], timing));
      this.#measurements.push({ wanted, own: own!, baseline });
    }
    await contestant.end();
  }

  /** Tries the same inputs with outputs that start as zeros. The verdict stands either way. */
  async #explain(contestant: Contestant, wanted: Case, rejection: Rejection): Promise<Rejection> {
    const names = wanted.tensors.filter(isPoisoned).map(({ name }) => name);
    if (rejection.verdict !== "wrong_answer" || names.length === 0) return rejection;
    const tensors = wanted.tensors.map((tensor) => ({ ...tensor, startsAsZeros: true }));
    const { maxError } = contestant;
    try {
      await contestant.begin({ ...wanted, tensors });
      await contestant.run();
    } catch {
      return rejection;
    } finally {
      contestant.maxError = maxError;
    }
    const hint = `it is right if ${names.join(" and ")} ${names.length > 1 ? "start" : "starts"} as zeros, which this problem does not promise`;
    return new Rejection("wrong_answer", `${rejection.message}; ${hint}`, rejection.spot);
  }

  async #addChecks(rejection: Rejection | undefined): Promise<Rejection | undefined> {
    const checked = this.#checked;
    if (rejection && !OUTRANKED.includes(rejection.verdict)) {
      await checked?.stop();
      return rejection;
    }
    await checked?.done;
    const mistake = checked?.mistake;
    if (!mistake || (rejection && !OUTRANKING.includes(mistake.rejection.verdict)))
      return rejection;
    [this.#case, this.#isTiming] = [mistake.wanted, false];
    return mistake.rejection;
  }

  /** For the benchmarks at which the baseline had no session. */
  async #timeBaseline(): Promise<undefined> {
    const { baseline } = this.#terms;
    const lacking = this.#measurements.filter((each) => !each.baseline);
    if (!baseline || lacking.length === 0) return;
    const cases = lacking.map(({ wanted }) => wanted);
    const timings = await baseline.timeAlone(cases, this.#contestant!.seat.serverId);
    lacking.forEach((each, i) => (each.baseline = timings[i]));
  }
}
