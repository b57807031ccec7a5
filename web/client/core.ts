// One instance of the C client, and the ways into and out of its memory.
import { platform } from "#platform";

import type { Exports, Pointer, Status } from "./abi.js";
import { INT32_MAX, checkArray, checkInteger } from "./checks.js";
import { PlacewireError, codeOf } from "./error.js";

/** Where the core's output goes. */
export interface Output {
  canSend(): boolean;
  /** The bytes are valid during the call only. */
  send(bytes: Uint8Array): void;
}

/** Bytes that came for the user: what a kernel printed, or one iteration's read. */
export interface Arrival {
  bytes: Uint8Array;
  read?: { reader: number; iteration: number };
}

const FIRST_SCRATCH_SIZE = 4096;
const WASM_PAGE_SIZE = 64 * 1024;
const GROWTH_MAX = 256 * 1024 * 1024;
const NO_BYTES: Uint8Array = new Uint8Array(0);
const NOTHING: unknown[] = [];
const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Core {
  exports!: Exports;
  output: Output | undefined;
  /** Takes warnings in place of the console. */
  onWarning: ((line: string) => void) | undefined;
  /** Puts a piece of a read in its target. Nothing may throw through the core. */
  fillSink = (sink: number, offset: number, piece: Uint8Array): void => {
    const target = this.#sinks.get(sink);
    // Its owner may have transferred the array away.
    if (target && offset + piece.length <= target.length) target.set(piece, offset);
  };

  #bytes = NO_BYTES;
  #view = new DataView(NO_BYTES.buffer);
  #scratch = 0;
  #scratchSize = 0;
  #given: unknown[] = [];
  readonly #arrivals: Arrival[] = [];

  // The arrays that the core copies from and to, without holding them in its memory.
  #input = NO_BYTES;
  #source = NO_BYTES;
  readonly #sinks = new Map<number, Uint8Array>();
  #lastSink = 0;

  static async create(module: WebAssembly.Module, more?: WebAssembly.Imports): Promise<Core> {
    const core = new Core();
    const instance = await WebAssembly.instantiate(module, { ...core.#imports(), ...more });
    core.exports = instance.exports as unknown as Exports;
    core.#renewViews();
    core.exports._initialize();
    return core;
  }

  /** The memory. Any call into the core may replace these views. */
  get bytes(): Uint8Array {
    return this.#bytes;
  }

  get view(): DataView {
    return this.#view;
  }

  /** Throws an export's failure, or returns what it gave. */
  take<Given extends unknown[]>(status: Status<Given>): Given {
    if (status !== 0) throw this.failure(status);
    const given = this.#given;
    if (given.length === 0) return NOTHING as Given;
    this.#given = [];
    return given as Given;
  }

  /** The error of the export that has just failed. */
  failure(status: number): PlacewireError {
    return new PlacewireError(codeOf(status), this.readText(this.exports.lastError()));
  }

  readText(text: Pointer): string {
    return decoder.decode(this.#bytes.subarray(text, this.#bytes.indexOf(0, text)));
  }

  /** Room for one argument of the next call. Every `pass` method reuses it. */
  scratch(size: number): Pointer {
    if (size > this.#scratchSize || this.#scratch === 0) {
      const wanted = Math.max(size, FIRST_SCRATCH_SIZE);
      const larger = wanted <= INT32_MAX ? this.exports.growScratch(wanted) : 0;
      if (larger === 0) {
        throw new PlacewireError(
          "out_of_memory",
          `no host memory for an argument of ${size} bytes`,
        );
      }
      this.#scratch = larger;
      this.#scratchSize = wanted;
    }
    return this.#scratch;
  }

  passBytes(bytes: Uint8Array): Pointer {
    const pointer = this.scratch(bytes.length);
    this.#bytes.set(bytes, pointer);
    return pointer;
  }

  passText(text: string): Pointer {
    return this.passBytes(encoder.encode(`${text}\0`));
  }

  passShape(shape: readonly number[]): Pointer {
    const pointer = this.scratch(checkArray(shape, "the shape").length * 8);
    for (let axis = 0; axis < shape.length; axis++) {
      const length = checkInteger(shape[axis], "each length in a shape");
      this.#view.setUint32(pointer + axis * 8, length >>> 0, true);
      this.#view.setUint32(pointer + axis * 8 + 4, length / 2 ** 32, true);
    }
    return pointer;
  }

  /** Makes a call that uploads `source`. */
  withSource<T>(source: Uint8Array, call: () => T): T {
    this.#source = source;
    try {
      return call();
    } finally {
      this.#source = NO_BYTES;
    }
  }

  /** Numbers the target of a read, until it is closed. */
  openSink(target: Uint8Array): number {
    this.#lastSink = (this.#lastSink + 1) | 0;
    this.#sinks.set(this.#lastSink, target);
    return this.#lastSink;
  }

  closeSink(sink: number): void {
    this.#sinks.delete(sink);
  }

  /** Returns what the message held for the user, whose code must not run inside the core. */
  receive(message: Uint8Array): Arrival[] {
    this.#input = message;
    this.exports.receive(message.length);
    this.#input = NO_BYTES;
    return this.#arrivals.splice(0);
  }

  #renewViews(): void {
    this.#bytes = new Uint8Array(this.exports.memory.buffer);
    this.#view = new DataView(this.exports.memory.buffer);
  }

  /** Each growth can cost a full garbage collection, so one is followed by a doubling. */
  #onGrowth(): void {
    const { memory } = this.exports;
    try {
      memory.grow(Math.min(memory.buffer.byteLength, GROWTH_MAX) / WASM_PAGE_SIZE);
    } catch {
      // The core has got what it asked for.
    }
    this.#renewViews();
  }

  #imports(): WebAssembly.Imports {
    const host = {
      giveNumber: (number: number) => this.#given.push(number),
      giveBigInt: (integer: bigint) => this.#given.push(integer),
      giveText: (text: Pointer) => this.#given.push(this.readText(text)),
      giveBytes: (at: Pointer, size: number) => this.#given.push(this.#bytes.slice(at, at + size)),

      canSend: () => this.output?.canSend() ?? false,
      send: (at: Pointer, size: number) => this.output?.send(part(this.#bytes, at, size)),
      copyInput: (position: number, to: Pointer, size: number) => {
        this.#bytes.set(part(this.#input, position, size), to);
      },
      placeInput: (position: number, sink: number, offset: number, size: number) => {
        this.fillSink(sink, offset, part(this.#input, position, size));
      },
      copySource: (offset: number, to: Pointer, size: number) => {
        this.#bytes.set(part(this.#source, offset, size), to);
      },
      copyToSink: (sink: number, offset: number, from: Pointer, size: number) => {
        this.fillSink(sink, offset, part(this.#bytes, from, size));
      },

      takeOutput: (at: Pointer, size: number) => {
        this.#arrivals.push({ bytes: this.#bytes.slice(at, at + size) });
      },
      takeRead: (reader: number, iteration: number, at: Pointer, size: number) => {
        this.#arrivals.push({
          bytes: this.#bytes.slice(at, at + size),
          read: { reader, iteration },
        });
      },

      getVariable: (name: Pointer, to: Pointer, capacity: number) => {
        const value = platform.getVariable(this.readText(name));
        if (value === undefined) return false;
        const { written } = encoder.encodeInto(value, part(this.#bytes, to, capacity - 1));
        this.#bytes[to + written] = 0;
        return true;
      },
      log: (isWarning: number, line: Pointer) => {
        if (isWarning && this.onWarning) this.onWarning(this.readText(line));
        else console.warn("placewire: %s%s", isWarning ? "warning: " : "", this.readText(line));
      },
    };
    return { host, env: { emscripten_notify_memory_growth: () => this.#onGrowth() } };
  }
}

function part(bytes: Uint8Array, start: number, size: number): Uint8Array {
  return size === bytes.length ? bytes : bytes.subarray(start, start + size);
}
