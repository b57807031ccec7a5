// A solution that is being judged. It sees inputs in its turns, and never a seed or an answer.
import type { Arguments } from "../layout.js";
import { type Buffer, type Notes, Solution } from "./solution.js";

export interface Sample {
  milliseconds: number;
  /** Unknown to the wall clock. */
  wasAlone: boolean | null;
}

export class Player extends Solution {
  #joint: Buffer | undefined;
  /** Where its arguments lie. On cpu that is the joint storage. */
  #buffer: Buffer | undefined;
  #size = 0;
  #roundTripMs = Infinity;

  /** Makes room for cases of up to `size` bytes, and waits for its first turn. */
  async sit(size: number, key: bigint): Promise<void> {
    await this.leave();
    this.#joint = await this.createJoint(size, key, "borrower");
    this.#buffer = this.isOnCpu ? this.#joint : await this.createBuffer(size);
    const { id } = this.#joint;
    await this.ask((own) => own.giveBack(id));
  }

  /** It takes effect when the judge has let go too. */
  async leave(): Promise<void> {
    await this.ask((own) => own.freeArguments());
    for (const buffer of new Set([this.#joint, this.#buffer]))
      if (buffer) await this.ask((own) => own.freeBuffer(buffer.id));
    this.#joint = this.#buffer = undefined;
    await this.flush();
  }

  async prepare(wanted: Arguments, size: number): Promise<void> {
    await this.bind(this.#buffer!, wanted);
    this.#size = size;
  }

  /** Calls the solution, and waits for its work on every stream. */
  async run(): Promise<Notes> {
    await this.#beginTurn();
    await this.callUntimed();
    await this.ask((own) => own.endTurn());
    return this.takeNotes();
  }

  /** Keeps what the solution queues, and warms that up. If it cannot be kept, it is run. */
  async record(): Promise<Notes & { isRecorded: boolean }> {
    await this.#beginTurn();
    await this.ask((own) => own.beginRecording());
    await this.callSolution();
    await this.ask((own) => own.endRecording());
    const notes = this.takeNotes();
    if (notes.hasReadBack || notes.refusal) {
      await this.callSolution();
      await this.ask((own) => own.endTurn());
      return { ...this.takeNotes(), isRecorded: false };
    }
    await this.ask((own) => own.timeRecording(0));
    return { ...notes, isRecorded: true };
  }

  async replay(flushCache: boolean): Promise<Sample> {
    await this.#beginTurn();
    const [milliseconds, alone] = await this.ask((own) => own.timeRecording(Number(flushCache)));
    return { milliseconds, wasAlone: alone !== 0 };
  }

  /**
   * Times a whole call by this thread's clock. Of each wait for a request that came after all work,
   * up to one round trip is left out: the device is idle while such a request's answer travels.
   */
  async runTimed(roundTripMs: number): Promise<Sample> {
    await this.#beginTurn();
    await this.ask((own) => own.awaitDevice());
    this.#roundTripMs = Math.min(this.#roundTripMs, roundTripMs, await this.timeRoundTrip());

    const waits = new Map<bigint, number>();
    this.runtime.onWaited = (milliseconds) => {
      const request = this.own.lastRequest();
      if (request !== 0n) waits.set(request, (waits.get(request) ?? 0) + milliseconds);
    };
    await this.ask((own) => own.setLockstep(1));
    const began = performance.now();
    await this.callSolution();
    await this.ask((own) => own.awaitDevice());
    let milliseconds = performance.now() - began;
    this.runtime.onWaited = undefined;
    await this.ask((own) => own.setLockstep(0));
    await this.ask((own) => own.endTurn());

    for (const waited of waits.values()) milliseconds -= Math.min(waited, this.#roundTripMs);
    return { milliseconds, wasAlone: null };
  }

  async freeRecordings(): Promise<void> {
    await this.ask((own) => own.freeRecordings());
  }

  async #beginTurn(): Promise<void> {
    await this.ask((own) => own.beginTurn(this.#joint!.id, this.#buffer!.id, this.#size));
  }
}
