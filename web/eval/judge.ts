// The judge's session, which is opened again after it has failed.
import { sourceFor } from "./kernels.js";
import { Lock } from "./lock.js";
import type { Problem } from "./problem.js";
import { Sandbox, type Target } from "./sandbox.js";
import type { Script } from "./script.js";
import type { Buffer } from "./worker/solution.js";

const GPU_THREADS = 256;
/** Several times the last cache of today's processors. */
const FLUSH_BYTES = 2 ** 27;

/** One session. What was made in it ends with it. */
export class JudgeSession {
  readonly problem: Problem;
  device = { place: "", name: "", totalBytes: 0 };
  roundTripMs = 0;
  readonly #sandbox: Sandbox<"dealer">;
  readonly #turns = new Lock();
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
    this.device = await this.#sandbox.connect();
  }

  async load(): Promise<void> {
    const { reference, entry, tests, benchmarks } = this.problem;
    const dtypes = [...tests, ...benchmarks].flatMap(({ tensors }) =>
      tensors.map(({ dtype }) => dtype),
    );
    const threads = this.isOnCpu ? 1 : GPU_THREADS;
    this.roundTripMs = await this.#sandbox.call("begin", sourceFor(dtypes, threads), threads);
    if (reference === undefined) return;
    await this.#sandbox.load(await this.#sandbox.build(reference, entry), entry, true);
    await this.#sandbox.call("initialize");
  }

  createBuffer(size: number): Promise<Buffer> {
    return this.#turns.run(true, () => this.#sandbox.call("createBuffer", size));
  }

  createJoint(size: number, key: bigint, stopsBorrower: boolean): Promise<Buffer> {
    const side = stopsBorrower ? "stopping lender" : "lender";
    return this.#turns.run(true, () => this.#sandbox.call("createJoint", size, key, side));
  }

  /** Adds what empties the cache of cpu. */
  async flushCache(script: Script): Promise<void> {
    this.#flushed ??= this.createBuffer(FLUSH_BYTES);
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
}

export class Judge {
  readonly #problem: Problem;
  readonly #target: Target;
  readonly #opening = new Lock();
  #session: JudgeSession | undefined;

  constructor(problem: Problem, target: Target) {
    this.#problem = problem;
    this.#target = target;
  }

  session(): Promise<JudgeSession> {
    return this.#opening.run(true, async () => {
      if (this.#session && !this.#session.isClosed) return this.#session;
      const session = (this.#session = new JudgeSession(this.#problem, this.#target));
      try {
        await session.connect();
        await session.load();
        return session;
      } catch (error) {
        await session.close();
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    await this.#session?.close();
  }
}
