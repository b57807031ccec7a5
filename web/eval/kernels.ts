// The source of the judge's kernels, and the bytes that they take and leave. See kernels.cu.
import { type Bytes, type Dtype, sizeOf } from "./elements.js";
import SOURCE from "./kernels.cu";

export const BLOCK_ITEMS = 4096;
export const FINDINGS_BYTES = 88;
export const BINADES_BYTES = 2048 * 4;
export const FILLS = ["constant", "uniform", "normal"] as const;
export const PLACES = ["back", "front", "inside"] as const;

export type Kernel =
  | "noise"
  | "duplicate"
  | "differ"
  | "quote"
  | "choose_atol"
  | `${"draw" | "survey" | "compare"}_${Dtype}`;

export interface Job {
  first?: bigint;
  second?: bigint;
  findings?: bigint;
  count: number;
  option?: number;
  reals?: number[];
  key?: Uint8Array;
}

export interface Findings {
  /** Byte offsets, of the first change or mistake in each place. */
  places: Partial<Record<(typeof PLACES)[number], number>>;
  wrongCount: number;
  maxError: number;
  expected: Bytes;
  actual: Bytes;
  /** The default one, if that was wanted. */
  atol: number;
  /** Of a sample of the finite answers, if there are any. */
  range: [number, number] | undefined;
}

const INTEGERS: Record<number, string> = { 1: "char", 2: "short", 4: "int", 8: "long long" };
const REALS: Partial<Record<Dtype, string>> = {
  float16: "float16",
  bfloat16: "bfloat16",
  float32: "float",
  float64: "double",
};

const typeOf = (dtype: Dtype) =>
  REALS[dtype] ?? `${dtype.startsWith("int") ? "signed" : "unsigned"} ${INTEGERS[sizeOf(dtype)]}`;

export function sourceFor(dtypes: Dtype[], threads: number): string {
  const instances = [...new Set(dtypes)].sort().map((each) => `KERNELS(${each}, ${typeOf(each)})`);
  return [`#define THREADS ${threads}`, SOURCE, ...instances].join("\n");
}

export function packJob(job: Job): Bytes {
  const { first = 0n, second = 0n, findings = 0n, count, option = 0 } = job;
  const bytes = new Uint8Array(96);
  new BigUint64Array(bytes.buffer).set([first, second, findings, BigInt(count), BigInt(option)]);
  new Float64Array(bytes.buffer).set(job.reals ?? [], 5);
  bytes.set(job.key ?? [], 64);
  return bytes;
}

const inverted = (bits: bigint) => BigInt.asUintN(64, ~bits);
const asReal = (bits: bigint) => new Float64Array(BigUint64Array.of(bits).buffer)[0]!;
const fromOrdered = (bits: bigint) => asReal(bits >> 63n ? bits ^ (1n << 63n) : inverted(bits));

export function unpackFindings(bytes: Bytes): Findings {
  const words = [...new BigUint64Array(bytes.slice().buffer)];
  const [wrongCount, maxError, , , lowest, highest, , atol] = words.slice(PLACES.length);
  const places: Findings["places"] = {};
  for (const [i, place] of PLACES.entries())
    if (words[i]) places[place] = Number(inverted(words[i]));
  return {
    places,
    wrongCount: Number(wrongCount),
    maxError: asReal(maxError!),
    expected: bytes.slice(40, 48),
    actual: bytes.slice(48, 56),
    atol: asReal(atol!),
    range: highest ? [fromOrdered(inverted(lowest!)), fromOrdered(highest)] : undefined,
  };
}
