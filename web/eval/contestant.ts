// A solution in its session, at a table of the judge's, where it takes turns.
import { randomBytes } from "node:crypto";

import { messageOf } from "../client/error.js";
import type { HostHalf } from "./builds.js";
import { findTrespass } from "./findings.js";
import type { Judge, JudgeSession } from "./judge.js";
import { argumentsOf, isLarge, sizeOfCase } from "./layout.js";
import type { Lock } from "./lock.js";
import type { Case, Problem } from "./problem.js";
import { Round } from "./round.js";
import type { Deadline, Target } from "./sandbox.js";
import { Script } from "./script.js";
import type { Seat, Seats } from "./seats.js";
import { Table } from "./table.js";
import { type Finding, Rejection } from "./verdicts.js";

export interface Setting {
  problem: Problem;
  target: Target;
  judge: Judge;
  seats: Seats;
  /** Keeps the batch's other work off the device during timed runs and large cases. */
  device: Lock;
  isOnCpu: boolean;
}

export interface Rules {
  /** With a case's name and a run's number, it determines the inputs. */
  label: string;
  seconds: number;
  /** Else nobody looks at what it leaves. */
  isCompared: boolean;
  /** It reserves the device for every run, and not only for timed ones. */
  isAlone: boolean;
}

/** A run that is over, and whose outputs are still on the table. */
export interface Turn<T = unknown> {
  result: T;
  /** Known after `finish`. */
  serverMs: number;
  /** Rejects if the outputs are wrong. `next` is performed too, in the same round trip. */
  finish(next?: Script): Promise<void>;
}

export interface PlayOptions {
  isTimed?: boolean;
  /** To be finished as this one begins. */
  previous?: Turn | undefined;
}

/** Well below the server's usual limit, after which it would end in the middle of a run. */
const RESERVATION_MS = 2000;

/** What goes wrong in the judge's session or the problem's code is no solution's fault. */
export const forTheJudge = <T>(step: Promise<T>): Promise<T> =>
  step.catch((error: unknown) => {
    throw new Rejection("server_error", `the reference failed: ${messageOf(error)}`);
  });

export class Contestant {
  readonly seat: Seat;
  maxError: number | null = null;
  /** The likely cause of a wrong answer in its latest call. */
  mishap: Finding | undefined;
  readonly #setting: Setting;
  readonly #rules: Rules;
  #table: Table | undefined;
  #case!: Case;
  #runs = 0;
  /** Of turns that are not finished. */
  #reservations = 0;
  #reservedAt = 0;

  constructor(setting: Setting, seat: Seat, rules: Rules) {
    this.#setting = setting;
    this.seat = seat;
    this.#rules = rules;
  }

  /** The session that has its table. */
  get judge(): JudgeSession {
    return this.#table!.judge;
  }

  /** On cpu, compilers use the device too. */
  compile<T>(step: () => Promise<T>): Promise<T> {
    return this.#setting.isOnCpu ? this.#setting.device.run(false, step) : step();
  }

  async load(hostHalf: HostHalf, allowsCublas: boolean): Promise<void> {
    const { problem, device } = this.#setting;
    await this.compile(() => this.seat.load(hostHalf, problem.entry, allowsCublas));
    await device.run(false, () =>
      this.orClose(async () => {
        // The device's context is made here, which is none of the solution's time.
        if (!this.seat.isOnCpu) await this.seat.call("awaitDevice");
        await this.seat.callWithin(this.#rules, "initialize");
      }),
    );
  }

  /** One that has failed is ended before the next gets the device. */
  orClose<T>(step: () => Promise<T>): Promise<T> {
    return step().catch(async (error: unknown) => {
      await this.#closeNow();
      throw error;
    });
  }

  /** The small cases share one table. */
  async begin(wanted: Case): Promise<void> {
    const { tests, benchmarks } = this.#setting.problem;
    const together = isLarge(wanted)
      ? []
      : [...tests, ...benchmarks].filter((each) => !isLarge(each));
    const size = together.map(sizeOfCase).reduce((a, b) => Math.max(a, b), sizeOfCase(wanted));
    if (this.#table?.size !== size || this.#table.judge.isClosed) await this.#sit(size);
    await this.seat.call("prepare", argumentsOf(wanted), sizeOfCase(wanted));
    [this.#case, this.#runs, this.#reservedAt] = [wanted, 0, performance.now()];
  }

  async end(): Promise<void> {
    if (!isLarge(this.#case)) return;
    await Promise.all([this.seat.call("leave"), this.#leaveTable()]);
  }

  /** Deals fresh inputs, and gives it a turn in which `act` calls it. */
  async play<T>(
    act: (deadline: Deadline) => Promise<T>,
    options: PlayOptions = {},
  ): Promise<Turn<T>> {
    const { isTimed = false, previous } = options;
    const { label, seconds, isAlone, isCompared } = this.#rules;
    const table = this.#table!;
    const [round, script] = [new Round(table, this.#case), new Script()];
    // The kept side stays as it was dealt, unless it gets answers.
    if (isCompared || this.#runs === 0)
      await forTheJudge(round.deal(script, `${label} ${this.#case.name} ${this.#runs}`));
    this.#runs++;
    table.show(script, this.#case);
    if (isTimed && this.seat.isOnCpu && this.#setting.problem.timing.flushCache)
      await table.judge.flushCache(script);
    const reserves = isTimed || isAlone;
    if (reserves) script.add({ kind: "reserve", isReserved: true });
    this.#reservations += Number(reserves);
    table.lend(script);

    const lent = previous?.finish(script) ?? forTheJudge(table.judge.perform(script));
    const acting = act({ seconds, from: lent });
    // If both fail, the earlier run's failure counts.
    acting.catch(() => {});
    await lent;
    const turn: Turn<T> = {
      result: await acting,
      serverMs: NaN,
      finish: async (next) => {
        turn.serverMs = await this.#finish(table, round, reserves, next);
        this.#reservations -= Number(reserves);
      },
    };
    return turn;
  }

  /** An untimed call. */
  async run() {
    const turn = await this.play((deadline) => this.seat.callWithin(deadline, "run"));
    this.mishap = turn.result.mishap;
    // The next turn, or the table's end, does all that an uncompared one needs.
    if (this.#rules.isCompared) await turn.finish();
    return turn.result;
  }

  /** Not for a caller that has the device. It would disturb a timed run, and so waits for that. */
  close(): Promise<void> {
    return this.#setting.device.run(false, () => this.#closeNow());
  }

  async #closeNow(): Promise<void> {
    await this.seat.close();
    await this.#leaveTable();
  }

  async #sit(size: number): Promise<void> {
    const judge = await forTheJudge(this.#setting.judge.session(this.seat.serverId));
    // Its worker goes on once the judge has let go of the last table.
    void this.#leaveTable();
    const key = randomBytes(8).readBigUInt64LE();
    const sitting = this.seat.call("sit", size, key);
    sitting.catch(() => {});
    const join = () => sitting.then(() => judge.createJoint(size, key, this.seat.isOnCpu));
    this.#table = new Table(judge, size);
    try {
      await this.#table.open(join);
    } catch (error) {
      await sitting;
      // Memory may be short because of the batch's other work, so that is tried again alone.
      const isShort = error instanceof Rejection && error.verdict === "quota_exceeded";
      const message = `the judge cannot hold the case: ${messageOf(error)}`;
      throw new Rejection(isShort ? "quota_exceeded" : "server_error", message);
    }
  }

  async #leaveTable(): Promise<void> {
    const table = this.#table;
    this.#table = undefined;
    await table?.close(this.#reservations > 0);
  }

  /** The server may rest after each reservation, so one serves several short runs. */
  #mayKeepReservation(): boolean {
    const now = performance.now();
    const mayKeep = !this.#setting.problem.author && now - this.#reservedAt < RESERVATION_MS;
    if (!mayKeep) this.#reservedAt = now;
    return mayKeep;
  }

  async #finish(table: Table, round: Round, reserves: boolean, next?: Script): Promise<number> {
    const script = new Script();
    const serverMs = table.recall(script);
    if (reserves && !(next && this.#mayKeepReservation()))
      script.add({ kind: "reserve", isReserved: false });
    if (!this.#rules.isCompared) {
      script.add(...(next?.steps ?? []));
      await forTheJudge(table.judge.perform(script));
      return serverMs();
    }
    table.collect(script, round.wanted);
    const inspected = table.inspect(script, round.wanted);
    // The problem's own code may take long, and the device need not be reserved meanwhile.
    const rest = this.#setting.problem.author ? new Script() : script;
    if (rest !== script) await forTheJudge(table.judge.perform(script));
    // Only now do this run's answers come to exist.
    await forTheJudge(round.answer(rest));
    const { outputs, mistake } = await forTheJudge(round.review(rest, next));

    const trespass = findTrespass(inspected());
    if (trespass) throw trespass;
    this.maxError = Math.max(this.maxError ?? 0, ...outputs.map(({ maxError }) => maxError));
    if (mistake && this.mishap)
      throw new Rejection(this.mishap.verdict, this.mishap.message, mistake.spot);
    if (mistake) throw mistake;
    return serverMs();
  }
}
