// A program's module and its instance. It gets its memory, the runtime's calls and the system's, and
// no more.
import { thread } from "#thread";

import { invalid } from "../client/checks.js";
import { PlacewireError } from "../client/error.js";
import { type Limits, Reader, SECTIONS, readImports, readSections } from "./binary.js";
import { crashOf } from "./crashes.js";
import { has64BitMemory, promiseIntegration, trap } from "./engine.js";
import type { Eventually } from "./events.js";
import { UnknownInstruction } from "./lowering/code.js";
import { lowerModule } from "./lowering/module.js";
import { PAGE_SIZE, type ProgramMemory } from "./memory.js";

export type Import = (...args: never[]) => unknown;

export interface Imports {
  findCuda(name: string): Import | undefined;
  system: Record<string, Import>;
}

export interface CompiledProgram {
  module: WebAssembly.Module;
  /** Its sources and flags. */
  section: Uint8Array;
  /** What its variables and stack take. */
  initialBytes: number;
}

const SECTION = "placewire.program";
const WAITING_SYSTEM_CALLS = ["read", "write", "sleep"];

const notAProgram = () => invalid("the bytes are not a program that placewire has built");

function importedMemory(bytes: Uint8Array): Limits {
  const sections = readSections(bytes);
  const imports = sections.find(({ id }) => id === SECTIONS.import);
  const types = imports ? readImports(imports.body).map(({ type }) => type) : [];
  const memory = types.find((type) => typeof type !== "number");
  // A memory of its own would not be held to the limit.
  if (!memory || sections.some(({ id }) => id === SECTIONS.memory)) throw notAProgram();
  return memory;
}

function ownSection(bytes: Uint8Array): Uint8Array {
  for (const { id, body } of readSections(bytes)) {
    const reader = new Reader(body);
    if (id === SECTIONS.custom && new TextDecoder().decode(reader.sized()) === SECTION)
      return body.subarray(reader.position);
  }
  throw notAProgram();
}

function refusalOf(error: unknown): PlacewireError {
  if (error instanceof PlacewireError) return error;
  if (!(error instanceof UnknownInstruction)) return notAProgram();
  const message = `the program has an instruction (${error.message}) that runs only on an engine with 64-bit memory, such as Node 24`;
  return new PlacewireError("unsupported", message);
}

/** The first release built such programs. They do not run, but hold their CUDA sources. */
export function sectionIf32Bit(bytes: Uint8Array): Uint8Array | undefined {
  try {
    return importedMemory(bytes).is64Bit ? undefined : ownSection(bytes);
  } catch (error) {
    throw refusalOf(error);
  }
}

export async function compile(bytes: Uint8Array): Promise<CompiledProgram> {
  try {
    const { is64Bit, initial } = importedMemory(bytes);
    if (!is64Bit) throw invalid("the program is a 32-bit one, so build it again");
    const module = await WebAssembly.compile(
      (has64BitMemory ? bytes : lowerModule(bytes)) as BufferSource,
    );
    return { module, section: ownSection(bytes), initialBytes: initial * PAGE_SIZE };
  } catch (error) {
    throw refusalOf(error);
  }
}

export class ProgramInstance {
  #exports!: WebAssembly.Exports;
  /** What an import threw, to end the call. */
  #ending: { error: unknown } | undefined;

  /** None of its code runs yet. */
  static async create(
    { module, initialBytes }: CompiledProgram,
    memory: ProgramMemory,
    imports: Imports,
  ): Promise<ProgramInstance> {
    if (!memory.growTo(initialBytes)) {
      const message = `the program's variables and stack take ${initialBytes} bytes, and its memory is limited to ${memory.limit}`;
      throw new PlacewireError("quota_exceeded", message);
    }
    const program = new ProgramInstance();
    const linked = { ...program.#link(module, imports), env: { memory: memory.memory } };
    program.#exports = (await WebAssembly.instantiate(module, linked)).exports;
    return program;
  }

  /** Undefined if it exports no such function. */
  parameterCount(name: string): number | undefined {
    const exported = this.#exports[name];
    return typeof exported === "function" ? exported.length : undefined;
  }

  /** An exit or a crash rejects with an Exit. */
  async call(name: string, ...args: unknown[]): Promise<unknown> {
    const exported = this.#exports[name] as (...args: unknown[]) => unknown;
    this.#ending = undefined;
    try {
      return await (thread.receive ? exported : promiseIntegration.promising(exported))(...args);
    } catch (error) {
      throw this.#causeOf(error);
    }
  }

  #causeOf(error: unknown): unknown {
    if (this.#ending) return this.#ending.error;
    const stackPointer = this.#exports.__stack_pointer as WebAssembly.Global | undefined;
    return crashOf(error, Number(stackPointer?.value)) ?? error;
  }

  #link(module: WebAssembly.Module, served: Imports): WebAssembly.Imports {
    const imports: Record<"cuda" | "system", WebAssembly.ModuleImports> = { cuda: {}, system: {} };
    for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
      if (kind === "memory") continue;
      const isSystems = from === "system" && Object.hasOwn(served.system, name);
      const body = isSystems ? served.system[name] : from === "cuda" && served.findCuda(name);
      if (!body) throw invalid(`the program imports ${from}.${name}, which programs do not have`);
      const guarded = this.#guard(body);
      const suspends = !thread.receive && (!isSystems || WAITING_SYSTEM_CALLS.includes(name));
      imports[isSystems ? "system" : "cuda"][name] = suspends
        ? new promiseIntegration.Suspending(guarded)
        : guarded;
    }
    return imports;
  }

  /** The program must not see an import's exception: its destructors would run. */
  #guard(body: Import): Import {
    const stop = (error: unknown) => {
      this.#ending ??= { error };
      trap();
    };
    return (...args): Eventually<unknown> => {
      try {
        const result = body(...args);
        return result instanceof Promise ? result.catch(stop) : result;
      } catch (error) {
        return stop(error);
      }
    };
  }
}
