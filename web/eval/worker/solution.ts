// One solution in its sandbox, with its session. It sees inputs, and never a seed or an answer.
import { type EvaluationExports, REASONS, type Status } from "../../client/abi.js";
import type { Core } from "../../client/core.js";
import { PlacewireError, codeOf } from "../../client/error.js";
import { andThen } from "../../runner/events.js";
import { ProgramMemory } from "../../runner/memory.js";
import { MemoryDisk } from "../../runner/memory_disk.js";
import { ProgramInstance, compile } from "../../runner/program.js";
import { Runtime } from "../../runner/runtime.js";
import { systemImports } from "../../runner/system.js";
import { warn } from "../../runner/terminal.js";
import type { HostHalf } from "../builds.js";
import type { Bytes } from "../elements.js";
import type { Case } from "../problem.js";
import { type Finding, Rejection } from "../verdicts.js";
import { findingOfStatus } from "./failures.js";

/** What happened during a call, beside its work. */
export interface Notes {
  hasReadBack: boolean;
  /** A call that the client or the server refused. */
  refusal: Finding | undefined;
  /** That, a launch that failed, or a lack of host memory: the likely cause of whatever goes wrong next. */
  mishap: Finding | undefined;
}

const MEMORY_BYTES = 2 ** 30;
const DISK_BYTES = 2 ** 24;
const PIECE_BYTES = 2 ** 24;

/** A `main` of the solution's own is allowed, and never runs. */
const ENTRY_SOURCE = `#include <stdio.h>
void __wasm_call_ctors(void);
__attribute__((weak)) int __main_argc_argv(int argc, char **argv) { return 0; }
__attribute__((export_name("initialize"))) void __plw_initialize(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    __wasm_call_ctors();
}`;

const LAUNCH_ERRORS: Record<number, string> = {
  1: "it asks for more dynamic shared memory than the kernel is allowed",
  9: "its grid or block is empty, or larger than the device takes",
  400: "its stream does not exist",
  701: "its block is too large for the kernel",
};

const OUT_OF_HOST_MEMORY: Finding = {
  verdict: "quota_exceeded",
  message: "its host code wanted more than 1 GiB of memory",
};

const invalid = (message: string) => new Rejection("invalid_submission", message);

export class Solution {
  readonly #memory = new ProgramMemory(MEMORY_BYTES);
  #runtime!: Runtime;
  #program!: ProgramInstance;
  /** The name in its source. It is always exported as "solution". */
  #entry = "";
  #sizes: number[] = [];
  #parameters: string[] = [];
  #failedLaunch: Finding | undefined;

  async connect(runtime: WebAssembly.Module, url: string, device: string) {
    this.#runtime = await Runtime.create(runtime);
    await this.#runtime.connect(url);
    await this.#runtime.begin(device, this.#memory);
    const [place, name] = await this.#ask((own) => own.beginEvaluation());
    return { place: place.replace(/^Place\((.*)\)$/, "$1"), name };
  }

  async build(source: string, entry: string): Promise<HostHalf> {
    const sources = this.#core.passText(`${source}\0${ENTRY_SOURCE}\0__PLW_ENTRY=${entry}`);
    const [bytes, log] = await this.#ask((own) => own.buildSolution(sources));
    return { bytes: bytes as Bytes, log };
  }

  /** Compiles the device half, and prints the compilers' logs. None of the host half runs yet. */
  async load({ bytes, log }: HostHalf, entry: string, allowsCublas: boolean): Promise<void> {
    this.#entry = entry;
    warn(log);
    const compiled = await compile(bytes);
    this.#runtime.readImage(compiled.section);
    if (compiled.initialBytes > MEMORY_BYTES)
      throw new PlacewireError("quota_exceeded", "its host variables take more than 1 GiB");
    this.#program = await ProgramInstance.create(compiled, this.#memory, {
      findCuda: (name) => this.#findImport(name, allowsCublas),
      system: systemImports(this.#memory, new MemoryDisk([], DISK_BYTES), []),
    });
    if (this.#program.parameterCount("solution") === undefined)
      throw invalid(
        `it must define the host function ${entry}, and mark it extern "C" if it has overloads`,
      );
    await this.#ask((own) => own.compileSolution());
  }

  /** Runs its static constructors. */
  async initialize(): Promise<void> {
    await this.#program.call("initialize");
    await this.#ask((own) => own.awaitDevice());
  }

  /** Makes the tensors of a case. In `parameters`, null stands for the next of them. */
  async prepare(sizes: number[], guardSize: number, parameters: Case["parameters"]): Promise<void> {
    const count = this.#program.parameterCount("solution");
    if (count !== parameters.length)
      throw invalid(`${this.#entry} has ${count} parameters, and the problem ${parameters.length}`);
    await this.#ask((own) => own.freeArguments());
    const addresses: bigint[] = [];
    for (const size of sizes)
      addresses.push(...(await this.#ask((own) => own.addArgument(size, guardSize))));
    this.#sizes = sizes.map((size) => size + 2 * guardSize);
    // Text converts to whichever type the parameter has, so size_t works beside uint64_t.
    this.#parameters = parameters.map((value) => String(value ?? addresses.shift()));
  }

  async write(tensors: Bytes[]): Promise<void> {
    for (const { index, offset, piece } of pieces(tensors)) {
      const bytes = this.#core.passBytes(piece);
      await this.#ask((own) => own.writeArgument(index, offset, bytes, piece.length));
    }
    await this.#ask((own) => own.awaitDevice());
  }

  async read(): Promise<Bytes[]> {
    const tensors = this.#sizes.map((size) => new Uint8Array(size));
    for (const { index, offset, piece } of pieces(tensors)) {
      const bytes = this.#core.scratch(piece.length);
      await this.#ask((own) => own.readArgument(index, offset, bytes, piece.length));
      piece.set(this.#core.bytes.subarray(bytes, bytes + piece.length));
    }
    return tensors;
  }

  async reserve(isReserved: boolean): Promise<void> {
    await this.#ask((own) => own.reserveDevice(Number(isReserved)));
  }

  /** Calls the solution, and waits for its work on every stream. */
  async run(): Promise<Notes> {
    await this.#callSolution();
    await this.#ask((own) => own.awaitDevice());
    return this.takeNotes();
  }

  /** Calls the solution, and keeps what it queues in place of running that. */
  async record(): Promise<Notes> {
    await this.#ask((own) => own.beginRecording());
    await this.#callSolution();
    await this.#ask((own) => own.endRecording());
    await this.#ask((own) => own.awaitDevice());
    return this.takeNotes();
  }

  async replay(flushCache: boolean): Promise<{ milliseconds: number; wasAlone: boolean }> {
    const [milliseconds, alone] = await this.#ask((own) => own.timeRecording(Number(flushCache)));
    return { milliseconds, wasAlone: alone !== 0 };
  }

  takeNotes(): Notes {
    const [readBack, status, reason, message] = this.#core.take(this.#own.takeNotes());
    const refusal =
      status === 0 ? undefined : findingOfStatus(codeOf(status), REASONS[reason], message);
    const shortage = this.#memory.hasRunOut ? OUT_OF_HOST_MEMORY : undefined;
    const mishap = refusal ?? this.#failedLaunch ?? shortage;
    this.#failedLaunch = undefined;
    return { hasReadBack: readBack !== 0, refusal, mishap };
  }

  get #core(): Core {
    return this.#runtime.core;
  }

  get #own(): EvaluationExports {
    return this.#core.exports as unknown as EvaluationExports;
  }

  /** Calls an export of the runtime, and returns what that gave. */
  async #ask<Given extends unknown[]>(enter: (own: EvaluationExports) => Status<Given>) {
    return this.#core.take(await this.#runtime.call(() => enter(this.#own)));
  }

  async #callSolution(): Promise<void> {
    this.takeNotes();
    try {
      await this.#program.call("solution", ...this.#parameters);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      throw invalid(
        `${this.#entry} takes an integer where the problem has a floating-point number`,
      );
    }
  }

  #findImport(name: string, allowsCublas: boolean): ReturnType<Runtime["find"]> {
    const served = this.#runtime.find(name);
    if ((name === "call" || name === "enter_library") && !allowsCublas) {
      return () => {
        throw invalid(
          "it calls cuBLAS or another of the numerical libraries, which the problem does not allow",
        );
      };
    }
    if (name !== "launch" || !served) return served;
    return (...args) => andThen(served(...args), (error) => this.#noteLaunch(error));
  }

  #noteLaunch(error: number): number {
    if (error === 0) return error;
    const message = `a launch failed: ${LAUNCH_ERRORS[error] ?? `CUDA's error ${error}`}`;
    this.#failedLaunch ??= { verdict: "launch_error", message };
    return error;
  }
}

function* pieces(tensors: Bytes[]) {
  for (const [index, bytes] of tensors.entries()) {
    for (let offset = 0; offset < bytes.length; offset += PIECE_BYTES)
      yield { index, offset, piece: bytes.subarray(offset, offset + PIECE_BYTES) };
  }
}
