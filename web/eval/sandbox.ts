// Supervises one solution's worker: its socket, its output and its deadlines.
import { platform } from "#platform";

import type { SocketOptions, Thread } from "../client/platform/platform.js";
import type { FromWorker } from "../client/program/messages.js";
import { Relay } from "../client/program/relay.js";
import type { Builds } from "./builds.js";
import { GUARD_BYTES, byteCountOf } from "./inputs.js";
import { refuseForeignLanguage } from "./languages.js";
import type { Method, Reply } from "./messages.js";
import type { Case } from "./problem.js";
import { Rejection } from "./verdicts.js";
import type { Solution } from "./worker/solution.js";

/** The bundle of worker/main.ts, which the build puts here. */
declare const WORKER_SOURCE: string;

export interface Target {
  url: string;
  /** Empty for the server's default. */
  device: string;
  socket: SocketOptions;
  runtime: WebAssembly.Module;
  builds: Builds | undefined;
}

type Result<M extends Method> = Awaited<ReturnType<Solution[M]>>;

/** For the harness's own steps, which take this long only if the server has stalled. */
const STALL_SECONDS = 600;
const LOG_BYTES_MAX = 64 * 1024;
const OUTPUT_BYTES_MAX = 4096;

/** Keeps the beginning of what it is given. */
class Capture {
  readonly #limit: number;
  #bytes = Buffer.alloc(0);

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(bytes: Uint8Array): void {
    const room = this.#limit - this.#bytes.length;
    if (room > 0) this.#bytes = Buffer.concat([this.#bytes, bytes.subarray(0, room)]);
  }

  toString(): string {
    return this.#bytes.toString();
  }
}

export class Sandbox {
  readonly log = new Capture(LOG_BYTES_MAX);
  readonly output = new Capture(OUTPUT_BYTES_MAX);
  readonly #target: Target;
  readonly #thread: Thread;
  readonly #relay: Relay;
  readonly #forgetExit: () => void;
  #capture = this.log;
  #preparedCase: Case | undefined;
  #pending: { resolve(value: unknown): void; reject(error: Rejection): void } | undefined;
  #hasLostConnection = false;
  #isClosed = false;

  constructor(target: Target) {
    this.#target = target;
    this.#thread = platform.startThread(WORKER_SOURCE, {
      onMessage: (message) => this.#serve(message as FromWorker | Reply),
      onError: (cause) =>
        this.#pending?.reject(new Rejection("server_error", `a worker thread failed: ${cause}`)),
    });
    this.#relay = new Relay(this.#thread, target.socket);
    this.#forgetExit = platform.onExit(() => void this.#relay.close());
  }

  connect(): Promise<Result<"connect">> {
    const { runtime, url, device } = this.#target;
    return this.call("connect", runtime, url, device);
  }

  async load(source: string, entry: string, allowsCublas: boolean): Promise<void> {
    const { builds } = this.#target;
    const kept = builds?.find(source, entry);
    const hostHalf = kept ?? (await this.#build(source, entry));
    if (!kept) builds?.keep(source, entry, hostHalf);
    await this.call("load", hostHalf, entry, allowsCublas);
    this.#capture = this.output;
  }

  async prepare(wanted: Case): Promise<void> {
    if (this.#preparedCase === wanted) return;
    await this.call("prepare", wanted.tensors.map(byteCountOf), GUARD_BYTES, wanted.parameters);
    this.#preparedCase = wanted;
  }

  call<M extends Method>(method: M, ...args: Parameters<Solution[M]>): Promise<Result<M>> {
    const late = () =>
      new Rejection("server_error", `nothing happened for ${STALL_SECONDS} seconds`);
    return this.#send(method, args, STALL_SECONDS, late);
  }

  /** For a step that runs the solution's code. After a missed deadline, close the sandbox. */
  callWithin<M extends Method>(
    seconds: number,
    method: M,
    ...args: Parameters<Solution[M]>
  ): Promise<Result<M>> {
    this.#hasLostConnection = false;
    return this.#send(method, args, seconds, () =>
      this.#hasLostConnection
        ? new Rejection("server_error", "the connection broke, and was not mended in time")
        : new Rejection("deadline_exceeded", `it ran for longer than its ${seconds} seconds`),
    );
  }

  /** Ends its host code and its kernels, whatever they are doing. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#forgetExit();
    this.#thread.stop();
    await this.#relay.close();
  }

  async #build(source: string, entry: string): Promise<Result<"build">> {
    try {
      return await this.call("build", source, entry);
    } catch (error) {
      if (!(error instanceof Rejection) || error.verdict !== "compile_error") throw error;
      throw refuseForeignLanguage(source, entry) ?? error;
    }
  }

  #send<T>(method: Method, args: unknown[], seconds: number, late: () => Rejection): Promise<T> {
    const reply = new Promise<T>((resolve, reject) => (this.#pending = { resolve, reject }));
    const timer = setTimeout(() => this.#pending?.reject(late()), seconds * 1000);
    this.#thread.post({ kind: "call", method, args });
    return reply.finally(() => clearTimeout(timer));
  }

  #serve(message: FromWorker | Reply): void {
    if (this.#isClosed) return;
    switch (message.kind) {
      case "open":
        return this.#relay.open(message.socket, message.address);
      case "send":
        return this.#relay.send(message.bytes);
      case "drop":
        this.#hasLostConnection = true;
        return this.#relay.drop();
      case "output":
        return this.#capture.add(message.bytes);
      case "read":
      case "flush":
        return this.#thread.post({ kind: "answer", bytes: new Uint8Array() });
      case "returned":
        return this.#pending?.resolve(message.value);
      case "rejected":
        this.log.add(Buffer.from(message.log));
        return this.#pending?.reject(
          new Rejection(message.finding.verdict, message.finding.message),
        );
    }
  }
}
