// A solution in its sandbox, with its session.
import { type EvaluationExports, REASONS, type Status } from "../../client/abi.js";
import type { Core } from "../../client/core.js";
import { PlacewireError, codeOf } from "../../client/error.js";
import { type Eventually, andThen } from "../../runner/events.js";
import { ProgramMemory } from "../../runner/memory.js";
import { MemoryDisk } from "../../runner/memory_disk.js";
import { ProgramInstance, compile } from "../../runner/program.js";
import { Runtime } from "../../runner/runtime.js";
import { systemImports } from "../../runner/system.js";
import { warn } from "../../runner/terminal.js";
import type { HostHalf } from "../builds.js";
import type { Bytes } from "../elements.js";
import type { Arguments } from "../layout.js";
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

export interface Buffer {
  id: bigint;
  address: bigint;
}

/** A "stopping lender" keeps the borrower's worker stopped between its turns. */
type Side = "borrower" | "lender" | "stopping lender";

type Import = ReturnType<Runtime["find"]>;

export interface Wishes {
  url: string;
  /** Empty for the server's default. */
  device: string;
  isChecked?: boolean;
  /** The session cannot reach any other device. */
  isCpuOnly?: boolean;
}

const MEMORY_BYTES = 2 ** 30;
/** Only a collection frees a program's memory, so its thread must end if that is any larger. */
const LINGERING_BYTES_MAX = 2 ** 25;
const DISK_BYTES = 2 ** 24;
const HOST_ARRAYS_BYTES = 4096;
const HOST_ARRAY_ALIGNMENT = 16;

/** A `main` of the solution's own is allowed, and never runs. */
const ENTRY_SOURCE = `#include <stdio.h>
void __wasm_call_ctors(void);
__attribute__((weak)) int __main_argc_argv(int argc, char **argv) { return 0; }
__attribute__((export_name("initialize"))) void __plw_initialize(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    __wasm_call_ctors();
}
__attribute__((export_name("host_arrays"))) char *__plw_host_arrays(void)
{
    static _Alignas(${HOST_ARRAY_ALIGNMENT}) char room[${HOST_ARRAYS_BYTES}];
    return room;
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
  protected runtime!: Runtime;
  protected isOnCpu = false;
  readonly #memory = new ProgramMemory(MEMORY_BYTES);
  #program!: ProgramInstance;
  /** The name in its source. It is always exported as "solution". */
  #entry = "";
  #parameters: string[] = [];
  #failedLaunch: Finding | undefined;
  #defersWaits = false;
  #owesWait = false;

  async connect(runtime: WebAssembly.Module, { url, device, isChecked, isCpuOnly }: Wishes) {
    this.runtime = await Runtime.create(runtime);
    await this.runtime.connect(url, isCpuOnly);
    await this.runtime.begin(device, this.#memory, isChecked);
    const [text, name, totalBytes] = await this.ask((own) => own.beginEvaluation());
    const place = text.replace(/^Place\((.*)\)$/, "$1");
    this.isOnCpu = place === "cpu";
    const serverId = this.core.readText(this.core.exports.serverId());
    return { place, name, totalBytes, serverId };
  }

  async build(source: string, entry: string): Promise<HostHalf> {
    const sources = this.core.passText(`${source}\0${ENTRY_SOURCE}\0__PLW_ENTRY=${entry}`);
    const [bytes, log] = await this.ask((own) => own.buildSolution(sources));
    return { bytes: bytes as Bytes, log };
  }

  /** Compiles the device half, and prints the compilers' logs. None of the host half runs yet. */
  async load({ bytes, log }: HostHalf, entry: string, allowsCublas: boolean): Promise<void> {
    this.#entry = entry;
    warn(log);
    const compiled = await compile(bytes);
    this.runtime.readImage(compiled.section);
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
    await this.ask((own) => own.compileSolution());
  }

  /** Runs its static constructors. */
  async initialize(): Promise<void> {
    await this.#program.call("initialize");
  }

  async awaitDevice(): Promise<void> {
    await this.ask((own) => own.awaitDevice());
  }

  async createBuffer(size: number): Promise<Buffer> {
    const [id, address] = await this.ask((own) => own.createBuffer(size));
    return { id, address };
  }

  async createJoint(size: number, key: bigint, side: Side): Promise<Buffer> {
    const [isLender, stops] = [Number(side !== "borrower"), Number(side === "stopping lender")];
    const [id, address] = await this.ask((own) => own.createJoint(size, key, isLender, stops));
    return { id, address };
  }

  /** Gives whether its thread may have another. */
  async close(): Promise<boolean> {
    await this.runtime.close();
    return this.#memory.size <= LINGERING_BYTES_MAX;
  }

  takeNotes(): Notes {
    const [readBack, status, reason, message] = this.core.take(this.own.takeNotes());
    const refusal =
      status === 0 ? undefined : findingOfStatus(codeOf(status), REASONS[reason], message);
    const shortage = this.#memory.hasRunOut ? OUT_OF_HOST_MEMORY : undefined;
    const mishap = refusal ?? this.#failedLaunch ?? shortage;
    this.#failedLaunch = undefined;
    return { hasReadBack: readBack !== 0, refusal, mishap };
  }

  /** Chooses the arguments of its calls. In `parameters`, null stands for the next tensor. */
  protected async bind({ id, address }: Buffer, { tensors, parameters }: Arguments): Promise<void> {
    const count = this.#program.parameterCount("solution");
    if (count !== parameters.length)
      throw invalid(`${this.#entry} has ${count} parameters, and the problem ${parameters.length}`);
    await this.ask((own) => own.freeArguments());
    for (const { offset, size } of tensors)
      await this.ask((own) => own.addArgument(id, address, offset, size));
    const addresses = tensors.map(({ offset }) => address + BigInt(offset));
    const values = await this.#placeHostArrays(parameters);
    // Text converts to whichever type the parameter has, so size_t works beside uint64_t.
    this.#parameters = values.map((value) => String(value ?? addresses.shift()));
  }

  protected async flush(): Promise<void> {
    await this.ask(() => this.core.exports.flush());
  }

  protected async timeRoundTrip(): Promise<number> {
    const began = performance.now();
    await this.ask((own) => own.awaitServer());
    return performance.now() - began;
  }

  protected get core(): Core {
    return this.runtime.core;
  }

  protected get own(): EvaluationExports {
    return this.core.exports as unknown as EvaluationExports;
  }

  /** Calls an export of the runtime, and returns what that gave. */
  protected async ask<Given extends unknown[]>(enter: (own: EvaluationExports) => Status<Given>) {
    return this.core.take(await this.runtime.call(() => enter(this.own)));
  }

  protected async callSolution(): Promise<void> {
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

  /** Its work may still be under way afterwards, even if it has waited for the device. */
  protected async callUntimed(): Promise<void> {
    this.#defersWaits = true;
    try {
      await this.callSolution();
    } finally {
      this.#defersWaits = this.#owesWait = false;
    }
  }

  #findImport(name: string, allowsCublas: boolean): Import {
    const served = this.runtime.find(name);
    if ((name === "call" || name === "enter_library") && !allowsCublas) {
      return () => {
        throw invalid(
          "it calls cuBLAS or another of the numerical libraries, which the problem does not allow",
        );
      };
    }
    if (!served) return undefined;
    if (name === "launch")
      return (...args) => andThen(served(...args), (error) => this.#noteLaunch(error));
    if (name === "device_synchronize") return () => this.#synchronize();
    return (...args) =>
      this.#owesWait ? andThen(this.#wait(), () => served(...args)) : served(...args);
  }

  /** Launches cannot tell a wait from a hold, which is no round trip. Any other call might. */
  #synchronize(): Eventually<number> {
    if (!this.#defersWaits || this.own.hasReadBack()) return this.#wait();
    this.#owesWait = true;
    return andThen(
      this.runtime.call(() => this.own.holdDevice()),
      () => 0,
    );
  }

  #wait(): Eventually<number> {
    this.#owesWait = false;
    return this.runtime.find("device_synchronize")!();
  }

  /** Copies each array into the solution's memory, and gives its address in its place. */
  async #placeHostArrays(parameters: Arguments["parameters"]) {
    const start = Number(await this.#program.call("host_arrays"));
    const room = this.#memory.view(start, HOST_ARRAYS_BYTES)!;
    let end = 0;
    return parameters.map((value) => {
      if (!(value instanceof Uint8Array)) return value;
      const offset = Math.ceil(end / HOST_ARRAY_ALIGNMENT) * HOST_ARRAY_ALIGNMENT;
      room.set(value, offset);
      end = offset + value.length;
      return start + offset;
    });
  }

  #noteLaunch(error: number): number {
    if (error === 0) return error;
    const message = `a launch failed: ${LAUNCH_ERRORS[error] ?? `CUDA's error ${error}`}`;
    this.#failedLaunch ??= { verdict: "launch_error", message };
    return error;
  }
}
