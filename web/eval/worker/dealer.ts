// The judge's session, which has the reference, the kernels that make and compare tensors, and so
// every seed and answer. No submission's code runs in it.
import type { Pointer } from "../../client/abi.js";
import { sleep } from "../../runner/events.js";
import type { Bytes } from "../elements.js";
import type { Arguments } from "../layout.js";
import { Rejection } from "../verdicts.js";
import { type Buffer, Solution } from "./solution.js";

/** A buffer's bytes from some offset on. */
export interface Place {
  id: bigint;
  offset: number;
}

export type Step =
  | { kind: "launch"; kernel: string; job: Bytes; blocks: number }
  | { kind: "fill"; to: Place; size: number; byte: number }
  | { kind: "copy"; to: Place; from: Place; size: number }
  | { kind: "write"; to: Place; bytes: Bytes }
  | { kind: "read"; from: Place; size: number }
  | { kind: "solve"; buffer: Buffer; wanted: Arguments }
  | { kind: "reserve"; isReserved: boolean }
  | { kind: "lend" | "recall" | "free"; id: bigint }
  | { kind: "emptyCache" };

const PIECE_BYTES = 2 ** 24;
const PIECES_UNDER_WAY = 4;

export class Dealer extends Solution {
  #threads = 1;
  /** The reads that are under way, and where each belongs. */
  readonly #readings: [Pointer, Bytes][] = [];

  async begin(source: string, threads: number): Promise<void> {
    const text = this.core.passText(source);
    await this.ask((own) => own.compileKernels(text));
    this.#threads = threads;
  }

  /** With a pause before each, every process on the way must be woken. */
  async timeRoundTrips(count: number, pauseMs: number): Promise<number[]> {
    const times: number[] = [];
    while (times.length < count) {
      await sleep(pauseMs);
      times.push(await this.timeRoundTrip());
    }
    return times;
  }

  /** Queues them all, and waits at most once. Gives the bytes of each read and recall. */
  async perform(steps: Step[]): Promise<Bytes[]> {
    const results: Bytes[] = [];
    for (const step of steps) await this.#queue(step, results);
    // A solution's deadline begins when its turn is known to have.
    if (steps.some(({ kind }) => kind === "lend")) await this.ask((own) => own.awaitServer());
    else await this.flush();
    while (this.#readings.length > 0) await this.#finishReading();
    return results;
  }

  async #queue(step: Step, results: Bytes[]): Promise<unknown> {
    switch (step.kind) {
      case "launch": {
        const { job, kernel, blocks } = step;
        const passed = this.core.passBytes(
          Uint8Array.of(...job, ...new TextEncoder().encode(kernel), 0),
        );
        return this.ask((own) => own.launchKernel(passed, job.length, blocks, this.#threads));
      }
      case "fill":
        return this.ask((own) => own.fillBuffer(step.to.id, step.to.offset, step.size, step.byte));
      case "copy": {
        const { to, from, size } = step;
        return this.ask((own) => own.copyBuffer(to.id, to.offset, from.id, from.offset, size));
      }
      case "write":
        return this.#write(step.to, step.bytes);
      case "read":
        results.push(new Uint8Array(step.size));
        return this.#startReading(step.from, results.at(-1)!);
      case "recall":
        results.push(new Uint8Array(8));
        return this.#readings.push([this.own.startRecall(step.id), results.at(-1)!]);
      case "solve":
        return this.#solve(step.buffer, step.wanted);
      case "reserve":
        return this.ask((own) => own.reserveDevice(Number(step.isReserved)));
      case "lend":
        return this.ask((own) => own.lend(step.id));
      case "free":
        return this.ask((own) => own.freeBuffer(step.id));
      case "emptyCache":
        return this.ask((own) => own.emptyDeviceCache());
    }
  }

  async #solve(buffer: Buffer, wanted: Arguments): Promise<void> {
    await this.bind(buffer, wanted);
    await this.ask((own) => own.holdDevice());
    await this.callUntimed();
    await this.ask((own) => own.holdDevice());
    await this.ask((own) => own.freeArguments());
    const { mishap } = this.takeNotes();
    if (mishap?.verdict === "quota_exceeded") throw new Rejection(mishap.verdict, mishap.message);
  }

  async #write({ id, offset }: Place, bytes: Bytes): Promise<void> {
    for (const [start, piece] of pieces(bytes)) {
      const passed = this.core.passBytes(piece);
      await this.ask((own) => own.writeBuffer(id, offset + start, passed, piece.length));
    }
  }

  async #startReading({ id, offset }: Place, target: Bytes): Promise<void> {
    for (const [start, piece] of pieces(target)) {
      if (this.#readings.length >= PIECES_UNDER_WAY && piece.length === PIECE_BYTES)
        await this.#finishReading();
      this.#readings.push([this.own.startRead(id, offset + start, piece.length), piece]);
    }
  }

  async #finishReading(): Promise<void> {
    const [started, target] = this.#readings.shift()!;
    const [bytes] = await this.ask((own) => own.finishReading(started));
    target.set(bytes);
  }
}

function* pieces(bytes: Bytes): Generator<[number, Bytes]> {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES)
    yield [start, bytes.subarray(start, start + PIECE_BYTES)];
}
