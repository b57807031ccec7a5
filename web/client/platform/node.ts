import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { type LookupFunction, type Socket as Stream, isIP, isIPv4 } from "node:net";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";

import WebSocket from "ws";

import { PlacewireError, messageOf } from "../error.js";
import { FrameWriter } from "./node_frames.js";
import { chooseProxy, tunnelThrough } from "./node_proxy.js";
import type {
  Platform,
  Socket,
  SocketEvents,
  SocketOptions,
  Thread,
  ThreadEvents,
} from "./platform.js";
import { after } from "./timers.js";
import { NOT_BINARY, SOCKET_BYTES_MAX } from "./platform.js";

function isLoopback({ hostname }: URL): boolean {
  if (isIPv4(hostname)) return hostname.startsWith("127.");
  return hostname === "localhost" || hostname === "[::1]";
}

function readAuthorities(caFile: string): Buffer {
  try {
    return readFileSync(caFile);
  } catch (cause) {
    const message = `cannot read certificates from ${caFile}: ${messageOf(cause)}`;
    throw new PlacewireError("invalid_argument", message, { cause });
  }
}

const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;

/** Adds the usual remedy to the failure of a handshake. */
function adviceOn(code: string, { protocol }: URL): string {
  if (UNTRUSTED.test(code)) return "; give a private authority in PLACEWIRE_CA_FILE or caFile";
  if (protocol === "ws:") return code === "ECONNRESET" ? "; a server with TLS takes wss://" : "";
  return code === "EPROTO" || code === "ECONNRESET" ? "; a server without TLS takes ws://" : "";
}

// Node 18 would else try only a name's first address, which for localhost is often IPv6's.
const TRY_EACH_ADDRESS = { autoSelectFamily: true };

function lookupIn(addresses: string[]): LookupFunction {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_host, { all }, give) => give(null, all ? found : (addresses[0] ?? ""), found[0]?.family);
}

class NodeSocket implements Socket {
  readonly #socket: WebSocket;
  readonly #events: SocketEvents;
  readonly #closed: Promise<void>;
  #stream: Stream | undefined;
  #bytesHeard = 0;
  #frames: FrameWriter | undefined;
  #isFull = false;

  constructor(address: URL, { masking, caFile, addresses }: SocketOptions, events: SocketEvents) {
    this.#events = events;
    const hasZeroMask = masking === "zero" || (masking === "auto" && isLoopback(address));
    const dialing = { ...TRY_EACH_ADDRESS, ...(addresses && { lookup: lookupIn(addresses) }) };
    const proxy = chooseProxy(address, process.env);
    const abandon = new AbortController();
    const socket = new WebSocket(address, {
      perMessageDeflate: false,
      ...(proxy ? tunnelThrough(proxy, address, dialing, abandon.signal) : dialing),
      ca: caFile && address.protocol === "wss:" ? readAuthorities(caFile) : undefined,
    });
    // Fragments are bytes of the stream like any others, so they need not be joined.
    socket.binaryType = "fragments";
    let hasOpened = false;
    socket.on("upgrade", (response) => {
      this.#stream = response.socket;
      this.#frames = new FrameWriter(response.socket, !hasZeroMask, this.#onSent);
    });
    socket.on("open", () => {
      hasOpened = true;
      events.onWritable();
    });
    socket.on("message", (fragments, isBinary) => {
      if (!isBinary) return events.onEnd(NOT_BINARY);
      for (const fragment of fragments as Buffer[]) events.onMessage(fragment);
    });
    socket.on("error", (error: NodeJS.ErrnoException) => {
      // A failure on each of a host's several addresses has a code and no message.
      const cause = error.message.trim() || (error.code ?? "the connection failed");
      // A reconnect asks for a server, and its scheme has worked before.
      const isFirstHandshake = !hasOpened && !address.searchParams.has("server");
      events.onEnd(isFirstHandshake ? cause + adviceOn(error.code ?? "", address) : cause);
    });
    socket.on("close", () => events.onEnd("the server closed the connection"));
    socket.once("close", () => abandon.abort());
    this.#closed = new Promise((resolve) => socket.once("close", () => resolve()));
    this.#socket = socket;
  }

  canSend(): boolean {
    this.#isFull = this.#socket.bufferedAmount >= SOCKET_BYTES_MAX;
    return this.#socket.readyState === WebSocket.OPEN && !this.#isFull;
  }

  send(bytes: Uint8Array): void {
    this.#frames?.write(bytes);
  }

  hasHeard(): boolean {
    const before = this.#bytesHeard;
    this.#bytesHeard = this.#stream?.bytesRead ?? 0;
    return this.#bytesHeard > before;
  }

  close(): Promise<void> {
    this.#socket.close(1000);
    return this.#closed;
  }

  destroy(): void {
    this.#socket.terminate();
  }

  readonly #onSent = (): void => {
    if (this.#isFull) this.#events.onWritable();
  };
}

// One listener serves all sessions, since Node warns of more than ten.
const exitCallbacks = new Set<() => void>();
const callExitCallbacks = (): void => exitCallbacks.forEach((callback) => callback());

function onExit(callback: () => void): () => void {
  if (exitCallbacks.size === 0) process.on("exit", callExitCallbacks);
  exitCallbacks.add(callback);
  return () => {
    exitCallbacks.delete(callback);
    if (exitCallbacks.size === 0) process.off("exit", callExitCallbacks);
  };
}

let collect: (() => void) | undefined;

/** V8 gives its `gc` to contexts that are made after this. Unsetting it would race with workers. */
function findCollect(): () => void {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc") as () => void;
}

function startThread(source: string, events: ThreadEvents): Thread {
  // A worker that is blocked sees no event, but can wait for this to change.
  const posted = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  // It gets neither the variables, which may hold the token, nor this process's options.
  const worker = new Worker(source, { eval: true, env: {}, execArgv: [], workerData: posted });
  worker.on("message", (message) => events.onMessage(message));
  worker.on("error", (error) => events.onError(messageOf(error)));
  return {
    post(message, transfer) {
      worker.postMessage(message, transfer);
      Atomics.add(posted, 0, 1);
      Atomics.notify(posted, 0);
    },
    stop: () => void worker.terminate(),
  };
}

export const platform: Platform = {
  load: (location) => readFile(location) as Promise<BufferSource>,
  getVariable: (name) => process.env[name],
  random64: () => randomBytes(8).readBigUInt64LE(),
  openSocket: (address, options, events) => new NodeSocket(address, options, events),
  after,
  onExit,
  collectGarbage: () => (collect ??= findCollect())(),
  nextTask: () => setImmediate(),
  openPrinter: (stream) => ({ write: (text) => void process[stream].write(text), end() {} }),
  startThread,
  diagnose: () => Promise.resolve(undefined),
};
