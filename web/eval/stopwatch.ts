// Times solutions on one case. They take turns run by run, so that they meet the same conditions.
import { type Contestant, type Turn, forTheJudge } from "./contestant.js";
import type { TimingRules } from "./problem.js";
import { allOf, summarize } from "./samples.js";
import type { Deadline } from "./sandbox.js";
import type { Clock } from "./verdicts.js";
import type { Sample } from "./worker/player.js";

export interface Timing {
  median: number;
  spread: number;
  runs: number;
  isStable: boolean;
  wasAlone: boolean | null;
  clock: Clock;
}

/** What a turn on cpu may take beside its work, to wake the worker and to hear from it. */
const HANDOVER_MS = 0.5;
/** And more after long work, which leaves the caches cold. */
const HANDOVER_SHARE = 0.03;
/** A turn wakes about twice as many threads as a round trip does. */
const JITTERS = 2;
/** No clock here tells shorter times apart. */
const LEAST_MS = 1e-4;

/** A solution's timed runs. */
export class Series {
  readonly contestant: Contestant;
  readonly #rules: TimingRules;
  readonly #turns: Turn<Sample>[] = [];
  #isRecorded: boolean;

  /** `blame` gets each of its failures, and throws. */
  readonly #blame: (error: unknown) => never;

  constructor(contestant: Contestant, rules: TimingRules, hasReadBack: boolean, blame = rethrow) {
    this.contestant = contestant;
    this.#rules = rules;
    this.#isRecorded = !hasReadBack;
    this.#blame = blame;
  }

  get isStable(): boolean {
    return summarize(this.#samples).isStable;
  }

  /** The inputs of the timed runs do not exist yet, so host code can do none of their work. */
  async warmUp(previous: Turn | undefined): Promise<Turn | undefined> {
    if (!this.#isRecorded) return previous;
    const { seat } = this.contestant;
    const record = (deadline: Deadline) => seat.callWithin(deadline, "record").catch(this.#blame);
    const turn = await this.contestant.play(record, { previous });
    this.contestant.mishap = turn.result.mishap;
    this.#isRecorded = turn.result.isRecorded;
    return turn;
  }

  async addRun(previous: Turn | undefined): Promise<Turn> {
    const { seat, judge } = this.contestant;
    // On cpu the judge empties the cache, so that this is no part of the turn.
    const flushes = this.#rules.flushCache && !seat.isOnCpu;
    const run = (deadline: Deadline) =>
      (this.#isRecorded
        ? seat.callWithin(deadline, "replay", flushes)
        : seat.callWithin(deadline, "runTimed", judge.roundTripMs)
      ).catch(this.#blame);
    const turn = await this.contestant.play(run, { isTimed: true, previous });
    this.#turns.push(turn);
    return turn;
  }

  /** Once its last turn is finished. */
  async conclude(): Promise<Timing> {
    const timing: Timing = {
      ...summarize(this.#samples),
      runs: this.#turns.length,
      wasAlone: allOf(this.#turns.map(({ result }) => result.wasAlone)),
      clock: this.#isRecorded ? "events" : "wall_clock",
    };
    if (!this.#isRecorded || !this.contestant.seat.isOnCpu) return timing;
    // The shortest, since a busy machine can only lengthen a turn.
    const least = Math.min(...this.#turns.map(({ serverMs }) => serverMs)) - HANDOVER_MS;
    if (timing.median >= least * (1 - HANDOVER_SHARE)) return timing;
    // Its worker is stopped, and so has no part in this.
    const jitter = await forTheJudge(this.contestant.judge.measureJitter());
    if (timing.median >= least - JITTERS * jitter) return { ...timing, isStable: false };
    return { ...timing, median: least, isStable: false, clock: "server_clock" };
  }

  /** A kernel on cpu can make its worker say anything. */
  get #samples(): number[] {
    return this.#turns.map(({ result: { milliseconds } }) =>
      milliseconds > LEAST_MS && milliseconds < Infinity ? milliseconds : LEAST_MS,
    );
  }
}

function rethrow(error: unknown): never {
  throw error;
}

export async function timeTogether(all: Series[], rules: TimingRules): Promise<Timing[]> {
  let last: Turn | undefined;
  for (const series of all) last = await series.warmUp(last);
  const deadline = performance.now() + rules.seconds * 1000 * all.length;
  const wantsMore = (runs: number) =>
    runs < rules.maxRuns && performance.now() < deadline && !all.every(({ isStable }) => isStable);
  for (let runs = 0; runs < rules.minRuns || wantsMore(runs); runs++) {
    for (const series of all) last = await series.addRun(last);
  }
  await last?.finish();
  return Promise.all(all.map((series) => series.conclude()));
}
