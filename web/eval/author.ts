// Asks the problem's own Python for inputs, answers and judgements.
import { createHash } from "node:crypto";

import type { Role } from "./arguments.js";
import type { Bytes, Dtype } from "./elements.js";
import type { Author, Case, CaseTensor, PythonFacts } from "./problem.js";
import type { PythonLink } from "./python_link.js";

export type DescribedArgument =
  | { name: string; dtype: Dtype; role: Role; shape: number[] }
  | { name: string; dtype: Dtype; role?: undefined; value: string }
  | { name: string; role?: undefined; hostBytes: number[] };

export interface DescribedCase {
  arguments: DescribedArgument[];
  /** Whether every run has the same inputs. */
  isFixed: boolean;
  flops: number | null;
}

/** What a problem of LeetGPU or Tensara says in place of a problem file. */
export interface DescribedSet {
  entry: string;
  seconds: number;
  tolerance?: { rtol: number; atol: number };
  tests: DescribedCase[];
  benchmarks: DescribedCase[];
}

export interface Description extends PythonFacts {
  hasCheck: boolean;
  set?: DescribedSet;
}

const LOADING_SECONDS = 3600;
const NOTHING = new Uint8Array();

/** How many of a problem's cases to keep. By default, all. */
export interface Limits {
  tests?: number;
  benchmarks?: number;
}

/** A set's cases take a while to make, so those past the limits are left out at once. */
export async function describe(link: PythonLink, { tests, benchmarks }: Limits) {
  const request = { call: "describe", seconds: LOADING_SECONDS, limits: { tests, benchmarks } };
  const [description] = await link.ask<Description>(request);
  return description;
}

const startOf = ({ contents }: CaseTensor) =>
  contents?.kind === "generated" ? contents.start : undefined;

function describeTensor(tensor: CaseTensor) {
  const { name, dtype, role, shape, startsAsZeros } = tensor;
  const start = startOf(tensor);
  const fill = start?.kind === "file" ? undefined : start;
  return { name, dtype, role, shape, startsAsZeros, fill };
}

function describeArguments({ tensors, scalars, parameters }: Case) {
  let [tensor, scalar] = [0, 0];
  // Python knows the arrays in the host's memory, which never change.
  const given = parameters.filter((value) => !(value instanceof Uint8Array));
  return given.map((value) =>
    value === null
      ? describeTensor(tensors[tensor++]!)
      : { ...scalars[scalar++]!, value: String(value) },
  );
}

const without = (role: Role, { tensors }: Case, list: Bytes[]) =>
  tensors.map((tensor, i) => (tensor.role === role ? NOTHING : list[i]!));

export class PythonAuthor implements Author {
  readonly hasCheck: boolean;
  readonly #link: PythonLink;
  readonly #seconds: number;

  /** `seconds` is a submission's. Like a reference in CUDA, this is written to be right, not fast. */
  constructor(link: PythonLink, { hasCheck }: Description, seconds: number) {
    this.hasCheck = hasCheck;
    this.#link = link;
    this.#seconds = Math.max(10 * seconds, 60);
  }

  async generate(wanted: Case, label: string): Promise<Bytes[]> {
    // NumPy's global generator takes no more than 32 bits.
    const seed = createHash("sha256").update(label).digest().readUInt32LE();
    const files = wanted.tensors
      .map(startOf)
      .map((start) => (start?.kind === "file" ? start.bytes : NOTHING));
    const [, inputs] = await this.#ask({ call: "generate", seed }, wanted, files);
    return inputs;
  }

  async answer(wanted: Case, inputs: Bytes[]): Promise<Bytes[]> {
    const blobs = without("output", wanted, inputs);
    const [, answers] = await this.#ask({ call: "answer" }, wanted, blobs);
    return answers;
  }

  async check(wanted: Case, inputs: Bytes[], answers: Bytes[], outputs: Bytes[]) {
    const [{ reason }] = await this.#ask<{ reason: string | null }>({ call: "check" }, wanted, [
      ...without("output", wanted, inputs),
      ...without("input", wanted, answers),
      ...without("input", wanted, outputs),
    ]);
    return reason ?? undefined;
  }

  #ask<Header>(request: object, wanted: Case, blobs: Bytes[]) {
    const about = { case: wanted.name, arguments: describeArguments(wanted) };
    return this.#link.ask<Header>({ ...request, ...about, seconds: this.#seconds }, blobs);
  }
}
