import type { Status } from "./abi.js";
import { dtypeValue } from "./arrays.js";
import { checkArray, checkSeed, checkText } from "./checks.js";
import type { Program } from "./compile.js";
import type { ConnectionHandler, ConnectionState } from "./connection.js";
import { type Device, Devices } from "./devices.js";
import type { Dtype } from "./dtype.js";
import { runGuarded } from "./guard.js";
import type { Link } from "./link.js";
import type { OutputHandler } from "./output.js";
import { Place } from "./place.js";
import { type Endpoint, type RunOptions, type RunResult, runInSession } from "./program/run.js";
import { type Recorder, Recording } from "./recording.js";
import { idOf } from "./resource.js";
import { vouchForMethods } from "./scope.js";
import { Stream } from "./stream.js";
import { type AllocateOptions, Tensor } from "./tensor.js";

export interface Traffic {
  /** Requests that needed the server's answer. */
  waits: number;
  /** Times that a message had to wait for credit. */
  stalls: number;
  bytesSent: number;
  bytesReceived: number;
  /** Not yet sent. */
  bytesQueued: number;
}

/**
 * A connection to a server, from `connect`.
 *
 * A method that returns a promise costs a round trip. Any other is answered locally or queued, and
 * throws at once for what the client can see. If a queued call fails on the server, the next wait
 * rejects with that failure, and the session goes on. After a crash every call fails until `reset`.
 */
export class Session extends Devices {
  /** Closes it at the end of an `await using` block, on engines that have the symbol. */
  declare [Symbol.asyncDispose]: () => Promise<void>;

  static {
    vouchForMethods(this.prototype);
    if (typeof Symbol.asyncDispose === "symbol") {
      this.prototype[Symbol.asyncDispose] = function (this: Session) {
        return this.close();
      };
    }
  }

  readonly #endpoint: Endpoint;

  /** @internal */
  constructor(link: Link, endpoint: Endpoint) {
    super(link);
    this.#endpoint = endpoint;
  }

  get [Symbol.toStringTag](): string {
    return "Session";
  }

  /** The server's description of itself, its backends and its devices. */
  get greeting(): Record<string, unknown> {
    return this.link.greeting;
  }

  /** A session reconnects by itself, with its memory intact, and runs each call exactly once. */
  get connectionState(): ConnectionState {
    return this.link.connection.state;
  }

  /** When a server that is draining will end this session, at the latest. */
  get deadline(): Date | undefined {
    const seconds = Number(this.link.exports.deadline());
    return seconds > 0 ? new Date(seconds * 1000) : undefined;
  }

  /** Hears of each change of `connectionState`. */
  get onConnectionChange(): ConnectionHandler | undefined {
    return this.link.connection.handler;
  }

  set onConnectionChange(handler: ConnectionHandler | undefined) {
    this.link.connection.handler = handler;
  }

  /** Resolves once the session has ended, on either side. It never rejects. */
  get closed(): Promise<void> {
    return this.link.closed;
  }

  /** The size in bytes of each file that the server publishes, by name, for `Tensor.load`. */
  get files(): Map<string, number> {
    const given = this.link.call(this.link.exports.files());
    const files = new Map<string, number>();
    for (let i = 0; i < given.length; i += 2) files.set(given[i] as string, given[i + 1] as number);
    return files;
  }

  /**
   * Takes what kernels print, before any result that follows it. While it is undefined, the text
   * goes to the standard output in Node, and line by line to the console in a browser.
   */
  get onOutput(): OutputHandler | undefined {
    return this.link.kernelOutput.handler;
  }

  set onOutput(handler: OutputHandler | undefined) {
    this.link.kernelOutput.handler = handler;
  }

  /**
   * Records the session's calls in place of running them, while `body` runs. If it throws, the
   * recording is abandoned. It must not be async. It may return the promise of one call, such as
   * `stream.synchronize()`, and then the recording comes as a promise too.
   */
  record<D extends Dtype = Dtype>(
    body: (recorder: Recorder) => PromiseLike<unknown>,
  ): Promise<Recording<D>>;
  record<D extends Dtype = Dtype>(body: (recorder: Recorder) => unknown): Recording<D>;
  record(body: (recorder: Recorder) => unknown): unknown {
    return Recording.record(this.link, body);
  }

  /**
   * Runs a whole CUDA program, from its source or as it was built. Its host half runs in a sandbox
   * in a worker. It has a session of its own, so it cannot disturb this one's tensors.
   *
   * A crash of the host half is a status, with a line on the standard error. A compile error, a
   * device fault, a lost server, the time limit and the signal each reject.
   */
  async run(program: string | Program | Uint8Array, options?: RunOptions): Promise<RunResult> {
    return runInSession(this, this.#endpoint, program, options);
  }

  traffic(): Traffic {
    const [waits, stalls, bytesSent, bytesReceived, bytesQueued] = this.link.call(
      this.link.exports.traffic(),
    );
    return { waits, stalls, bytesSent, bytesReceived, bytesQueued };
  }

  /** Starts queued work on its way now. Otherwise it leaves when the caller next yields. */
  flush(): void {
    this.link.call(this.link.exports.flush());
  }

  /** Resolves once the network has taken all that is queued, without waiting for it to run. */
  async drain(): Promise<void> {
    return this.link.drain();
  }

  /** Waits for the server's worker, and for no device. */
  async ping(): Promise<void> {
    await this.link.wait(this.link.exports.ping());
  }

  /** Stops all work at once, and frees the memory. Calls fail with `cancelled` until `reset`. */
  cancel(): void {
    this.link.call(this.link.exports.cancel());
  }

  /**
   * Stops all work and frees all memory. Older tensors and recordings then fail with
   * `device_lost`. Modules, streams and events go on working, as if they were new.
   */
  async reset(): Promise<void> {
    this.link.collector.discountAll();
    await this.link.wait(this.link.exports.reset());
  }

  /** Abandons queued work and frees everything. Pending calls reject with `disconnected`. */
  async close(): Promise<void> {
    return this.link.close();
  }

  /** Waits for a device or, by default, for the current place. */
  async synchronize(device?: Device): Promise<void> {
    await this.context(device).synchronize();
  }

  /** Waits for the current place. Gives false for cpu and ipu, as PaddleNLP does, and else true. */
  async trySynchronize(): Promise<boolean> {
    const [result] = await this.link.wait(this.link.exports.trySynchronize());
    return result !== 0;
  }

  /** Seeds every context's generator. */
  setSeed(seed: bigint | number): void {
    this.link.call(this.link.exports.setEverySeed(checkSeed(seed)));
  }

  /**
   * Makes a device current while `body` runs, and gives what that returns. It must not be async,
   * but may return the promise of one call, such as `tensor.read()`.
   */
  deviceGuard<T>(device: Device, body: () => T): T {
    return runGuarded(this.contextOf(device), undefined, body);
  }

  /** Like `deviceGuard`, for a stream and its place. */
  streamGuard<T>(stream: Stream, body: () => T): T {
    idOf(this.link, stream, Stream, "the stream");
    return runGuarded(stream.context, stream, body);
  }

  /** A tensor without storage, for `allocateTensor`. A null dtype is Paddle's undefined one. */
  createTensor(dtype: Dtype | null, shape: readonly number[]): Tensor {
    const { core, exports } = this.link;
    const value = dtypeValue(dtype);
    const lengths = core.passShape(shape);
    const [id] = this.link.call(exports.createTensor(value, shape.length, lengths));
    return new Tensor(this.link, id);
  }

  /** Allocates without a context: on the CPU, where, as in Paddle, a null dtype is taken as given. */
  async allocateTensor(tensor: Tensor, options?: AllocateOptions): Promise<void> {
    return Tensor.allocate(this.context("cpu"), 0, tensor, options);
  }

  /** Each tensor's place, in order. */
  getPlaceList(tensors: readonly Tensor[]): Place[] {
    const { core, exports } = this.link;
    return this.#idsOf(tensors).map((id) => new Place(core, core.take(exports.tensorPlace(id))));
  }

  /** The places' texts, joined with commas. */
  getKeyFromPlaces(places: readonly Place[]): string {
    const pointer = Place.pass(this.link.core, places);
    return this.link.call(this.link.exports.placesKey(pointer, places.length))[0];
  }

  /** Whether every tensor is on a CUDA or ROCm device, at any index. True for no tensors. */
  checkTensorsInCudaPlace(tensors: readonly Tensor[]): boolean {
    return this.#areAll(tensors, (id) => this.link.exports.isInCudaPlace(id));
  }

  /** The same for XPU devices. */
  checkTensorsInXpuPlace(tensors: readonly Tensor[]): boolean {
    return this.#areAll(tensors, (id) => this.link.exports.isInXpuPlace(id));
  }

  /** The same for the custom devices of exactly this type. */
  checkTensorsInCustomPlace(tensors: readonly Tensor[], type: string): boolean {
    const text = this.link.core.passText(checkText(type, "the type"));
    return this.#areAll(tensors, (id) => this.link.exports.isInCustomPlace(id, text));
  }

  #idsOf(tensors: readonly Tensor[]): bigint[] {
    const list = checkArray(tensors, "the list of tensors");
    return Array.from(list, (tensor) => idOf(this.link, tensor, Tensor, "a tensor in the list"));
  }

  // Every tensor is asked, so that one without storage fails wherever it stands.
  #areAll(tensors: readonly Tensor[], isIn: (id: bigint) => Status<[number]>): boolean {
    const answers = this.#idsOf(tensors).map((id) => this.link.call(isIn(id))[0]);
    return !answers.includes(0);
  }
}
