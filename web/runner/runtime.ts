// The instance of placewire-cudart.wasm that serves a program's CUDA calls, and its session.
import { type LoaderExports, type Pointer, REASONS } from "../client/abi.js";
import { Connection, socketAddress } from "../client/connection.js";
import { Core } from "../client/core.js";
import { PlacewireError, codeOf } from "../client/error.js";
import { STDOUT } from "../client/program/messages.js";
import { type Eventually, after, andThen, waitFor } from "./events.js";
import type { ProgramMemory, Unsigned } from "./memory.js";
import { type SuspendableExports, Suspender } from "./suspender.js";
import { print, warn } from "./terminal.js";

/** It also serves each import of the module "cuda". */
interface RuntimeExports extends LoaderExports, SuspendableExports {
  [name: `cuda.${string}`]: ((...args: Unsigned[]) => number) | undefined;
}

export class Runtime {
  /** It is told how long each wait for the server took. */
  onWaited: ((milliseconds: number) => void) | undefined;
  readonly #suspender = new Suspender();
  #core!: Core;
  #exports!: RuntimeExports;
  #memory: ProgramMemory | undefined;
  #connection: Connection | undefined;
  #hasChanged = false;

  static async create(module: WebAssembly.Module): Promise<Runtime> {
    const runtime = new Runtime();
    runtime.#core = await Core.create(module, { loader: runtime.#imports() });
    runtime.#exports = runtime.#core.exports as unknown as RuntimeExports;
    runtime.#suspender.attach(runtime.#exports);
    return runtime;
  }

  readImage(section: Uint8Array): void {
    this.#exports.readImage(this.#core.passBytes(section), section.length);
  }

  async connect(url: string, isCpuOnly = false): Promise<void> {
    const core = this.#core;
    const [isSecure, authority, target, connected] = core.take(
      core.exports.create(core.passText(url), 0, 0n),
    );
    if (isCpuOnly) core.take(this.#exports.keepToCpu(core.passText(url)));
    const onChange = () => {
      core.exports.sendOutput();
      connection.update();
      this.#hasChanged = true;
    };
    const onMessage = (message: Uint8Array) => {
      core.receive(message);
      onChange();
    };
    // The supervisor, which holds the socket, has its options.
    const options = { masking: "auto", caFile: "" } as const;
    const connection = new Connection(core, socketAddress(isSecure, authority, target), options, {
      onMessage,
      onChange,
    });
    this.#connection = connection;
    connection.open();
    await this.#suspender.call(() => this.#exports.awaitWelcome(connected));
  }

  /** Has the server build a program again, from its custom section. */
  async rebuild(device: string, section: Uint8Array): Promise<Uint8Array> {
    const name = new TextEncoder().encode(`${device}\0`);
    const passed = this.#core.scratch(name.length + section.length);
    this.#core.bytes.set(name, passed);
    this.#core.bytes.set(section, passed + name.length);
    const status = await this.call(() => this.#exports.rebuild(passed, section.length));
    return this.#core.take(status)[0];
  }

  /** Compiles the device half. */
  async begin(device: string, memory: ProgramMemory, isChecked = false): Promise<void> {
    this.#memory = memory;
    // Here a sink points to the address of a download's target: see client/cuda/transfers.c.
    this.#core.fillSink = (sink, offset, piece) => {
      const start = new DataView(this.#core.bytes.buffer).getBigUint64(sink >>> 0, true);
      memory.view(start + BigInt(offset), piece.length)?.set(piece);
    };
    const name = this.#core.passText(device);
    await this.#suspender.call(() => this.#exports.begin(name, Number(isChecked)));
  }

  async end(): Promise<void> {
    await this.#suspender.call(() => this.#exports.end());
  }

  /** For a thread that goes on. Its supervisor hears nothing of this session afterwards. */
  async close(): Promise<void> {
    this.#core.exports.shutDown();
    this.#connection?.update();
    await this.#connection?.closed;
  }

  get core(): Core {
    return this.#core;
  }

  /** Calls any export that may have to wait. */
  call<T>(enter: () => T): Eventually<T> {
    return this.#suspender.call(enter);
  }

  /** What serves the import `cuda.NAME`, if there is such a one. */
  find(name: string): ((...args: Unsigned[]) => Eventually<number>) | undefined {
    const call = this.#exports[`cuda.${name}`];
    return call && ((...args) => this.#suspender.call(() => call(...args)));
  }

  /** C's UINT32_MAX, which means no timeout, arrives as -1. */
  #waitForChange(timeoutMs: number): Eventually<void> {
    this.#hasChanged = false;
    const cancel = timeoutMs < 0 ? undefined : after(timeoutMs, () => (this.#hasChanged = true));
    const began = performance.now();
    const changed = waitFor(() => this.#hasChanged || undefined);
    return andThen(changed, () => {
      cancel?.();
      this.onWaited?.(performance.now() - began);
    });
  }

  #imports(): WebAssembly.ModuleImports {
    return {
      holds: (start: Unsigned, size: Unsigned) => this.#memory?.holds(start, size) ?? false,
      read: (from: Unsigned, to: Pointer, size: number) => {
        const view = this.#memory?.view(from, size);
        if (view) this.#core.bytes.set(view, to);
        return view !== undefined;
      },
      write: (to: Unsigned, from: Pointer, size: number) => {
        const view = this.#memory?.view(to, size);
        view?.set(this.#core.bytes.subarray(from, from + size));
        return view !== undefined;
      },
      wait: this.#suspender.wrap((timeoutMs: number) => this.#waitForChange(timeoutMs)),
      print: (text: Pointer, size: number) =>
        print(STDOUT, this.#core.bytes.subarray(text, text + size)),
      warn: (text: Pointer) => warn(this.#core.readText(text)),
      end: (status: number, reason: number, cause: Pointer) => {
        const error = new PlacewireError(codeOf(status), this.#core.readText(cause));
        error.reason = REASONS[reason];
        throw error;
      },
    };
  }
}
