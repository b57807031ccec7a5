// The files beside a problem.
import path from "node:path";

import type { TensorArgument } from "./arguments.js";
import type { Bytes } from "./elements.js";
import type { Entry } from "./entry.js";
import { SOURCE_BYTES_MAX, checkSource, decodeText, readFile, sha256 } from "./files.js";
import { isPython } from "./location.js";
import { type NpyArray, parseNpy } from "./npy.js";

/** Node reads no more at once. */
const ARRAY_BYTES_MAX = 2 ** 31 - 1;

export class Folder {
  readonly digests: string[] = [];
  readonly #directory: string;
  readonly #arrays = new Map<string, NpyArray>();

  constructor(directory: string) {
    this.#directory = directory;
  }

  source(entry: Entry): string | undefined {
    if (!entry.exists) return undefined;
    return entry.aboutFile((name) => {
      if (name.endsWith(".npy")) throw new Error(`answers go under "expected" in each case`);
      const bytes = this.#read(name, SOURCE_BYTES_MAX);
      if (isPython(name)) throw new Error("it is Python, and must be CUDA");
      return checkSource(decodeText(bytes));
    });
  }

  array(entry: Entry, { name, dtype }: TensorArgument, shape: number[]): Bytes {
    return entry.aboutFile((file) => {
      const array = this.#arrays.get(file) ?? parseNpy(this.#read(file, ARRAY_BYTES_MAX));
      this.#arrays.set(file, array);
      if (array.dtype !== dtype) throw new Error(`it is ${array.dtype}, and ${name} is ${dtype}`);
      const [has, needs] = [array.shape.join(", "), shape.join(", ")];
      if (has !== needs) throw new Error(`its shape is [${has}], and that of ${name} [${needs}]`);
      return array.bytes;
    });
  }

  #read(name: string, limit: number): Buffer {
    const bytes = readFile(path.resolve(this.#directory, name), limit);
    this.digests.push(sha256(bytes));
    return bytes;
  }
}
