// The judge's session on each server that solutions come to. It is opened again after a failure.
import { sourceFor } from "./kernels.js";
import { Lock } from "./lock.js";
import type { Problem } from "./problem.js";
import { quantile } from "./samples.js";
import { Sandbox, type Target } from "./sandbox.js";
import { Script } from "./script.js";
import { Rejection } from "./verdicts.js";
import type { Buffer } from "./worker/solution.js";

const GPU_THREADS = 256;
/** Several times the last cache of today's processors. */
const FLUSH_BYTES = 2 ** 27;

/** Of buffers that no table has. Only small ones are kept when another is created. */
const SPARE_BYTES_MAX = 2 ** 29;
const SMALL_SPARE_BYTES = 2 ** 20;

/** One session. What was made in it ends with it. */
export class JudgeSession {
  readonly problem: Problem;
  device = { place: "", name: "", totalBytes: 0, serverId: "" };
  /** The shortest so far. */
  roundTripMs = Infinity;
  readonly #sandbox: Sandbox<"dealer">;
  readonly #turns = new Lock();
  #spares: { buffer: Buffer; size: number }[] = [];
  #flushed: Promise<Buffer> | undefined;

  constructor(problem: Problem, target: Target) {
    this.problem = problem;
    this.#sandbox = new Sandbox("dealer", target);
  }

  get isOnCpu(): boolean {
    return this.device.place === "cpu";
  }

  get isClosed(): boolean {
    return this.#sandbox.isClosed;
  }

  async connect(): Promise<void> {
    this.device = await this.#sandbox.connect().catch(({ message }: Error) => {
      throw new Rejection("server_error", message);
    });
  }

  async load(): Promise<void> {
    const { reference, entry, tests, benchmarks } = this.problem;
    const dtypes = [...tests, ...benchmarks].flatMap(({ tensors }) =>
      tensors.map(({ dtype }) => dtype),
    );
    const threads = this.isOnCpu ? 1 : GPU_THREADS;
    await this.#sandbox.call("begin", sourceFor(dtypes, threads), threads);
    await this.#timeRoundTrips(3, 0);
    if (reference === undefined) return;
    await this.#sandbox.load(await this.#sandbox.build(reference, entry), entry, true);
    await this.#sandbox.call("initialize");
  }

  /** Its contents are undefined. */
  async takeBuffer(size: number): Promise<Buffer> {
    const index = this.#spares.findIndex((spare) => spare.size === size);
    if (index >= 0) return this.#spares.splice(index, 1)[0]!.buffer;
    await this.#freeSpares((spare) => spare > SMALL_SPARE_BYTES);
    return this.#turns.run(true, () => this.#sandbox.call("createBuffer", size));
  }

  /** Keeps it for the next table of its size, which saves a round trip and its zeroing. */
  async giveBack(buffer: Buffer, size: number): Promise<void> {
    this.#spares.push({ buffer, size });
    const total = this.#spares.reduce((sum, spare) => sum + spare.size, 0);
    if (total > SPARE_BYTES_MAX) await this.#freeSpares(() => true);
  }

  createJoint(size: number, key: bigint, stopsBorrower: boolean): Promise<Buffer> {
    const side = stopsBorrower ? "stopping lender" : "lender";
    return this.#turns.run(true, () => this.#sandbox.call("createJoint", size, key, side));
  }

  /** By how much a busy machine or network now delays a message, when it does. */
  async measureJitter(): Promise<number> {
    const times = await this.#turns.run(true, () => this.#timeRoundTrips(8, 1));
    return quantile(times, 0.9) - this.roundTripMs;
  }

  /** Adds what empties the cache of cpu. */
  async flushCache(script: Script): Promise<void> {
    this.#flushed ??= this.takeBuffer(FLUSH_BYTES);
    const { id } = await this.#flushed.catch((error: unknown) => {
      this.#flushed = undefined;
      throw error;
    });
    // Not zeros, which some C libraries store without filling the cache.
    script.add({ kind: "fill", to: { id, offset: 0 }, size: FLUSH_BYTES, byte: 0x5a });
  }

  /** A failure ends the session. */
  perform(script: Script): Promise<void> {
    const { steps } = script;
    // The reference is written to be right, not fast.
    const seconds = Math.max(10 * this.problem.seconds, 60);
    return this.#turns.run(true, async () => {
      try {
        script.results = await (steps.some(({ kind }) => kind === "solve")
          ? this.#sandbox.callWithin({ seconds }, "perform", steps)
          : this.#sandbox.call("perform", steps));
      } catch (error) {
        await this.close();
        throw error;
      }
    });
  }

  close(): Promise<void> {
    return this.#sandbox.close();
  }

  async #freeSpares(isUnwanted: (size: number) => boolean): Promise<void> {
    const script = new Script();
    for (const { buffer, size } of this.#spares)
      if (isUnwanted(size)) script.add({ kind: "free", id: buffer.id });
    if (script.steps.length === 0) return;
    this.#spares = this.#spares.filter(({ size }) => !isUnwanted(size));
    // The pool would else keep them from the solutions' own buffers.
    script.add({ kind: "emptyCache" });
    await this.perform(script);
  }

  async #timeRoundTrips(count: number, pauseMs: number): Promise<number[]> {
    const times = await this.#sandbox.call("timeRoundTrips", count, pauseMs);
    this.roundTripMs = Math.min(this.roundTripMs, ...times);
    return times;
  }
}

export class Judge {
  readonly #problem: Problem;
  readonly #target: Target;
  readonly #opening = new Lock();
  readonly #sessions = new Map<string, JudgeSession>();

  constructor(problem: Problem, target: Target) {
    this.#problem = problem;
    this.#target = target;
  }

  /** Without an id, on any server. */
  session(serverId?: string): Promise<JudgeSession> {
    return this.#opening.run(true, async () => {
      const present = this.#sessions.get(serverId ?? "");
      if (present && !present.isClosed) return present;
      const session = new JudgeSession(this.#problem, { ...this.#target, serverId });
      try {
        await session.connect();
        if (serverId && session.device.serverId !== serverId)
          throw new Rejection(
            "server_error",
            `the pool's proxy does not route ?server=${serverId}`,
          );
        await session.load();
      } catch (error) {
        await session.close();
        throw error;
      }
      this.#sessions.set(session.device.serverId, session);
      return session;
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
  }
}
