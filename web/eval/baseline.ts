// The baseline, which is timed beside each submission.
import { messageOf } from "../client/error.js";
import type { HostHalf } from "./builds.js";
import { Contestant, type Setting } from "./contestant.js";
import { Lock } from "./lock.js";
import type { Case } from "./problem.js";
import { quantile } from "./samples.js";
import type { Seat } from "./seats.js";
import { Series, type Timing, timeTogether } from "./stopwatch.js";
import { Rejection } from "./verdicts.js";

/** By so much the baseline may differ from its usual time, before the machine counts as changed. */
const DRIFT_MAX = 0.05;
const TIMES_KEPT = 25;

function blame(error: unknown): never {
  throw new Rejection("server_error", `the baseline failed: ${messageOf(error)}`);
}

export class Baseline {
  readonly #setting: Setting;
  readonly #hostHalf: HostHalf;
  readonly #opening = new Lock();
  readonly #stableTimes = new Map<Case, number[]>();
  /** By the ids of their servers. */
  readonly #warm = new Map<string, Contestant>();

  /** It has been judged, and so is not checked again. */
  constructor(setting: Setting, hostHalf: HostHalf) {
    this.#setting = setting;
    this.#hostHalf = hostHalf;
  }

  /** Gives it a session of its own on a submission's server, if that has room. */
  open(serverId: string): Promise<void> {
    const { seats, target } = this.#setting;
    return this.#opening.run(true, async () => {
      if (this.#warm.get(serverId)?.seat.isClosed === false) return;
      const seat = await seats.tryExtra({ ...target, serverId }).catch(blame);
      if (seat) this.#warm.set(serverId, await this.#load(seat));
    });
  }

  /** Times a submission, and the baseline too if that has a session. The caller has the device. */
  async timeBeside(series: Series, wanted: Case): Promise<Timing[]> {
    const warm = this.#warm.get(series.contestant.seat.serverId);
    if (!warm || warm.seat.isClosed) return timeTogether([series], this.#setting.problem.timing);
    // After any failure it may be in the middle of a turn.
    return warm.orClose(() => this.#time(warm, wanted, [series]));
  }

  /** For a server with no room for both: it takes the session that the submission has left. */
  async timeAlone(cases: Case[], serverId: string): Promise<Timing[]> {
    const { seats, target, device } = this.#setting;
    const contestant = await this.#load(await seats.take({ ...target, serverId }));
    const timings: Timing[] = [];
    try {
      for (const wanted of cases)
        timings.push(...(await device.run(true, () => this.#time(contestant, wanted, []))));
      return timings;
    } finally {
      await contestant.close();
    }
  }

  /** Whether a time is stable, and like its earlier ones. It joins those. */
  isAsUsual(wanted: Case, { median, isStable }: Timing): boolean {
    if (!isStable) return false;
    const earlier = this.#stableTimes.get(wanted) ?? [];
    this.#stableTimes.set(wanted, [...earlier, median].slice(-TIMES_KEPT));
    return earlier.length === 0 || Math.abs(median / quantile(earlier, 0.5) - 1) <= DRIFT_MAX;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#warm.values()].map((warm) => warm.close()));
  }

  async #load(seat: Seat): Promise<Contestant> {
    const { seconds } = this.#setting.problem;
    const rules = { label: "baseline", seconds, isCompared: false, isAlone: false };
    const contestant = new Contestant(this.#setting, seat, rules);
    await contestant.orClose(() => contestant.load(this.#hostHalf, true)).catch(blame);
    return contestant;
  }

  async #time(contestant: Contestant, wanted: Case, others: Series[]): Promise<Timing[]> {
    const { timing } = this.#setting.problem;
    await contestant.begin(wanted).catch(blame);
    const { hasReadBack } = await contestant.run().catch(blame);
    const own = new Series(contestant, timing, hasReadBack, blame);
    const timings = await timeTogether([...others, own], timing);
    await contestant.seat.call("freeRecordings").catch(blame);
    await contestant.end().catch(blame);
    return timings;
  }
}
