// Supervises one session's worker: its socket, its output and its deadlines.
import { platform } from "#platform";

import type { SocketOptions, Thread } from "../client/platform/platform.js";
import type { FromWorker } from "../client/program/messages.js";
import { Relay } from "../client/program/relay.js";
import type { Builds, HostHalf } from "./builds.js";
import { refuseForeignLanguage } from "./languages.js";
import type { Reply, Roles } from "./messages.js";
import type { Threads } from "./threads.js";
import { Rejection } from "./verdicts.js";
import type { Solution, Wishes } from "./worker/solution.js";

export interface Target extends Wishes {
  socket: SocketOptions;
  runtime: WebAssembly.Module;
  builds: Builds | undefined;
  threads: Threads;
  /** Which server of a pool, or undefined for any. */
  serverId?: string | undefined;
}

export interface Deadline {
  seconds: number;
  /** They count from when this resolves. */
  from?: Promise<unknown>;
}

type Arguments<Method> = Method extends (...args: infer Given) => unknown ? Given : never;
type Result<Method> = Method extends (...args: never[]) => infer Given ? Awaited<Given> : never;

/** For the harness's own steps, which take this long only if the server has stalled. */
const STALL_SECONDS = 600;
const LOG_BYTES_MAX = 64 * 1024;
const OUTPUT_BYTES_MAX = 4096;

const wasClosed = () => new Rejection("server_error", "its session was closed");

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

export class Sandbox<Role extends keyof Roles> {
  /** Resolves once the server has freed its session. */
  readonly closed: Promise<void>;
  isOnCpu = false;
  serverId = "";
  readonly log = new Capture(LOG_BYTES_MAX);
  readonly output = new Capture(OUTPUT_BYTES_MAX);
  readonly #role: Role;
  readonly #target: Target;
  readonly #thread: Thread;
  readonly #relay: Relay;
  readonly #forgetExit: () => void;
  #capture = this.log;
  #markClosed!: () => void;
  /** The call that the worker has yet to answer. */
  #pending: { resolve(value: unknown): void; reject(error: Rejection): void } | undefined;
  #hasLostConnection = false;
  #isClosed = false;

  constructor(role: Role, target: Target) {
    this.closed = new Promise((resolve) => (this.#markClosed = resolve));
    this.#role = role;
    this.#target = target;
    this.#thread = target.threads.take({
      onMessage: (message) => this.#serve(message as FromWorker | Reply),
      onError: (cause) =>
        this.#pending?.reject(new Rejection("server_error", `a worker thread failed: ${cause}`)),
    });
    this.#relay = new Relay(this.#thread, target.socket);
    this.#forgetExit = platform.onExit(() => void this.#relay.close());
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** It is closed if this fails. */
  async connect(): Promise<Result<Solution["connect"]>> {
    const { runtime, url, device, isChecked, isCpuOnly } = this.#target;
    const args = [runtime, { url, device, isChecked, isCpuOnly }];
    try {
      const found = await this.#ask<Result<Solution["connect"]>>("connect", args);
      this.isOnCpu = found.place === "cpu";
      this.serverId = found.serverId;
      return found;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async build(source: string, entry: string): Promise<HostHalf> {
    const { builds } = this.#target;
    const kept = builds?.find(source, entry);
    if (kept) return kept;
    const built = await this.#ask<HostHalf>("build", [source, entry]).catch((error: Rejection) => {
      throw (error.verdict === "compile_error" && refuseForeignLanguage(source, entry)) || error;
    });
    builds?.keep(source, entry, built);
    return built;
  }

  async load(hostHalf: HostHalf, entry: string, allowsCublas: boolean): Promise<void> {
    await this.#ask("load", [hostHalf, entry, allowsCublas]);
    this.#capture = this.output;
  }

  call<M extends keyof Roles[Role] & string>(method: M, ...args: Arguments<Roles[Role][M]>) {
    return this.#ask<Result<Roles[Role][M]>>(method, args);
  }

  /** For a step that runs the solution's code. After a missed deadline, close the sandbox. */
  callWithin<M extends keyof Roles[Role] & string>(
    deadline: Deadline,
    method: M,
    ...args: Arguments<Roles[Role][M]>
  ): Promise<Result<Roles[Role][M]>> {
    this.#hasLostConnection = false;
    return this.#send(method, args, deadline, () =>
      this.#hasLostConnection
        ? new Rejection("server_error", "the connection broke, and was not mended in time")
        : new Rejection(
            "deadline_exceeded",
            `it ran for longer than its ${deadline.seconds} seconds`,
          ),
    );
  }

  /** Ends its host code and its kernels, whatever they are doing. */
  close(): Promise<void> {
    if (this.#isClosed) return this.closed;
    this.#isClosed = true;
    this.#pending?.reject(wasClosed());
    this.#forgetExit();
    if (this.#pending) this.#target.threads.stop(this.#thread);
    else this.#target.threads.giveBack(this.#thread);
    return this.#relay.close().then(this.#markClosed);
  }

  #ask<T>(method: string, args: unknown[]): Promise<T> {
    const late = () =>
      new Rejection("server_error", `nothing happened for ${STALL_SECONDS} seconds`);
    return this.#send(method, args, { seconds: STALL_SECONDS }, late);
  }

  async #send<T>(method: string, args: unknown[], deadline: Deadline, late: () => Rejection) {
    if (this.#isClosed) throw wasClosed();
    const reply = new Promise<T>((resolve, reject) => (this.#pending = { resolve, reject }));
    reply.catch(() => {});
    this.#thread.post({ kind: "call", role: this.#role, method, args });
    await deadline.from;
    const timer = setTimeout(() => this.#pending?.reject(late()), deadline.seconds * 1000);
    return reply.finally(() => clearTimeout(timer));
  }

  /** A pool's proxy routes it as it does a reconnect. */
  #routed(address: string): string {
    const url = new URL(address);
    if (this.#target.serverId && !url.searchParams.has("server"))
      url.searchParams.set("server", this.#target.serverId);
    return url.href;
  }

  #takePending() {
    const pending = this.#pending;
    this.#pending = undefined;
    return pending;
  }

  #serve(message: FromWorker | Reply): void {
    if (this.#isClosed) return;
    switch (message.kind) {
      case "open":
        return this.#relay.open(message.socket, this.#routed(message.address));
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
        return this.#takePending()?.resolve(message.value);
      case "rejected":
        this.log.add(Buffer.from(message.log));
        return this.#takePending()?.reject(
          new Rejection(message.finding.verdict, message.finding.message),
        );
    }
  }
}
