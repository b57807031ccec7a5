// Messages to and from the problem's Python, whose end is python/placewire_author/link.py.
import { Socket } from "node:net";

import type { Bytes } from "./elements.js";
import { Lock } from "./lock.js";

const LENGTH_BYTES = 4;
const PIECE_BYTES = 2 ** 26;

export class PythonLink {
  /** Settles if the process ends before `close`. */
  readonly lost: Promise<void>;
  readonly #socket: Socket;
  readonly #turns = new Lock();
  #unread: Uint8Array[] = [];
  #onData = () => {};
  #isClosed = false;

  constructor(descriptor: number) {
    this.#socket = new Socket({ fd: descriptor });
    this.#socket.on("data", (chunk) => {
      this.#unread.push(chunk);
      this.#onData();
    });
    // It closes after an error too.
    this.#socket.on("error", () => {});
    this.lost = new Promise((resolve) =>
      this.#socket.on("close", () => this.#isClosed || resolve()),
    );
  }

  /** Rejects with what the problem's code raised. */
  ask<Header>(header: object, blobs: Bytes[] = []): Promise<[Header, Bytes[]]> {
    return this.#turns.run(true, () => {
      this.#send(header, blobs);
      return this.#receive<Header>();
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#socket.destroy();
  }

  #send(header: object, blobs: Bytes[]): void {
    const sizes = blobs.map(({ length }) => length);
    const text = Buffer.from(JSON.stringify({ ...header, sizes }));
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32LE(text.length);
    for (const bytes of [length, text, ...blobs]) {
      for (let offset = 0; offset < bytes.length; offset += PIECE_BYTES)
        this.#socket.write(bytes.subarray(offset, offset + PIECE_BYTES));
    }
  }

  async #receive<Header>(): Promise<[Header, Bytes[]]> {
    const length = Buffer.from(await this.#read(LENGTH_BYTES)).readUInt32LE();
    const text = new TextDecoder().decode(await this.#read(length));
    const header = JSON.parse(text) as Header & { sizes: number[]; error?: string };
    const blobs: Bytes[] = [];
    for (const size of header.sizes) blobs.push(await this.#read(size));
    if (header.error !== undefined) throw new Error(header.error);
    return [header, blobs];
  }

  async #read(size: number): Promise<Bytes> {
    const bytes = new Uint8Array(size);
    for (let filled = 0; filled < size;) {
      if (this.#unread.length === 0) await new Promise<void>((wake) => (this.#onData = wake));
      const chunk = this.#unread.shift()!;
      const taken = Math.min(chunk.length, size - filled);
      bytes.set(chunk.subarray(0, taken), filled);
      filled += taken;
      if (taken < chunk.length) this.#unread.unshift(chunk.subarray(taken));
    }
    return bytes;
  }
}
