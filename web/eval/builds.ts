// Host halves that are kept in a directory, so that a server with no toolchain can judge them too.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";

import type { Bytes } from "./elements.js";
import { sha256 } from "./files.js";

export interface HostHalf {
  bytes: Bytes;
  log: string;
}

export class Builds {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  find(source: string, entry: string): HostHalf | undefined {
    const stem = this.#stemOf(source, entry);
    if (!existsSync(`${stem}.wasm`)) return undefined;
    return { bytes: readFileSync(`${stem}.wasm`), log: readFileSync(`${stem}.log`, "utf8") };
  }

  /** The module comes last and whole, so a run that is cut short leaves nothing to be found. */
  keep(source: string, entry: string, { bytes, log }: HostHalf): void {
    const stem = this.#stemOf(source, entry);
    const partial = `${stem}.${randomUUID()}`;
    writeFileSync(`${stem}.log`, log);
    writeFileSync(partial, bytes);
    renameSync(partial, `${stem}.wasm`);
  }

  #stemOf(source: string, entry: string): string {
    return path.join(this.#directory, sha256(`${entry}\n${source}`));
  }
}
