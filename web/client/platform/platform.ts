// What differs between Node and browsers. The package's "#platform" import picks one.
import type { Output } from "../core.js";
import type { PlacewireError } from "../error.js";

export interface SocketOptions {
  masking: "auto" | "random" | "zero";
  /** Empty for the system's authorities. */
  caFile: string;
  /** Node only: the IP addresses of the host or its proxy, for a process that cannot look them up. */
  addresses?: string[];
}

/** Output beyond this waits in the core, where it is counted and a reset can drop it. */
export const SOCKET_BYTES_MAX = 4 * 1024 * 1024;

export const NOT_BINARY = "the server sent text, so it is no placewire server";

export interface SocketEvents {
  /** The socket has opened, or has room again. */
  onWritable(): void;
  onMessage(bytes: Uint8Array): void;
  /** May come more than once. */
  onEnd(cause: string): void;
}

export interface Socket extends Output {
  /** Whether any byte has come since the last call. A browser shows only whole messages. */
  hasHeard?(): boolean;
  /** Closes in good order, and resolves once it is closed. */
  close(): Promise<void>;
  /** Lets go, without telling the server that the session is over. */
  destroy(): void;
}

/** Where kernels' text goes unless the user takes it. */
export interface Printer {
  write(text: string): void;
  end(): void;
}

/** A worker, as the thread that started it sees it. */
export interface Thread {
  post(message: unknown, transfer?: ArrayBuffer[]): void;
  stop(): void;
}

export interface ThreadEvents {
  onMessage(message: unknown): void;
  onError(cause: string): void;
}

export interface Platform {
  load(location: string | URL): Promise<BufferSource>;
  getVariable(name: string): string | undefined;
  random64(): bigint;
  openSocket(address: URL, options: SocketOptions, events: SocketEvents): Socket;
  /** Calls back once, unless the function that it returns is called first. */
  after(milliseconds: number, callback: () => void): () => void;
  /** Calls back when the page or the process ends. Returns a function that undoes that. */
  onExit(callback: () => void): () => void;
  /** Runs a full garbage collection at once. A browser cannot. */
  collectGarbage?(): void;
  /** Resolves in a later task. Only a platform that can collect needs it. */
  nextTask?(): Promise<void>;
  openPrinter(stream: "stdout" | "stderr"): Printer;
  startThread(source: string, events: ThreadEvents): Thread;
  /** A better reason for a failed connection than the socket gave, if there is one. */
  diagnose(address: URL, timeoutMs: number): Promise<PlacewireError | undefined>;
}
