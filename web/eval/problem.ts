// Reads and checks a problem file, with all the files that it names.
import path from "node:path";

import { messageOf } from "../client/error.js";
import {
  type Argument,
  CASE_KEYS,
  LENGTH_MAX,
  type RandomFill,
  type ScalarArgument,
  type TensorArgument,
  USUAL_TOLERANCE,
  isTensor,
  readArguments,
  readElement,
  readName,
  readTolerance,
} from "./arguments.js";
import { type Bytes, sizeOf } from "./elements.js";
import { Entry } from "./entry.js";
import { SOURCE_BYTES_MAX, checkSource, decodeText, readFile, sha256 } from "./files.js";
import { type NpyArray, parseNpy } from "./npy.js";
import { UsageError, type Values } from "./verdicts.js";

export type Contents =
  | RandomFill
  | { kind: "constant"; value: number }
  | { kind: "file"; bytes: Bytes }
  /** From `Author.generate`. A case has only such inputs, or none. */
  | { kind: "generated" };

export interface CaseTensor extends Pick<TensorArgument, "name" | "dtype" | "role" | "tolerance"> {
  count: number;
  /** For an output. Else it starts poisoned. */
  startsAsZeros: boolean;
  /** Undefined for an output. */
  contents: Contents | undefined;
  expected: Bytes | undefined;
}

export interface Case {
  /** Such as "tests[2]". */
  name: string;
  values: Values;
  tensors: CaseTensor[];
  /** A scalar's value, or null for the next tensor. */
  parameters: (number | null)[];
  /** The work of one call, for rates. */
  flops: number | undefined;
  bytes: number | undefined;
}

/**
 * The problem's Python code, in a process of its own. Each list has an item for each of the case's
 * tensors, without guards. An item that means nothing, such as an input's answer, is empty or is
 * ignored. Calls may overlap and take turns. If the code fails, they reject with an Error.
 */
export interface Author {
  /** Whether `check` takes the place of comparing within tolerances. */
  readonly hasCheck: boolean;
  /** For a case whose inputs are "generated". The same label gives the same inputs. */
  generate(wanted: Case, label: string): Promise<Bytes[]>;
  answer(wanted: Case, inputs: Bytes[]): Promise<Bytes[]>;
  /** Why the outputs are wrong, or undefined if they are right. */
  check(
    wanted: Case,
    inputs: Bytes[],
    answers: Bytes[],
    outputs: Bytes[],
  ): Promise<string | undefined>;
}

export interface TimingRules {
  minRuns: number;
  maxRuns: number;
  seconds: number;
  flushCache: boolean;
}

export interface Problem {
  tests: Case[];
  benchmarks: Case[];
  /** The name of the function that solutions define. */
  entry: string;
  /** CUDA source. With a Python reference, there is `author` in its place. */
  reference: string | undefined;
  author: Author | undefined;
  baseline: string | undefined;
  seconds: number;
  allowsCublas: boolean;
  /** It is meant that zeros, a constant or an input would pass. */
  allowsTrivialAnswers: boolean;
  timing: TimingRules;
  isOpenToRememberedAnswers: boolean;
  /** Of the file and of all that it names. */
  sha256: string;
}

const VERSION = 1;
const CASE_BYTES_MAX = 2 ** 31 - 1;
const KEYS = [
  "version",
  "description",
  "arguments",
  "tests",
  "benchmarks",
  "reference",
  "baseline",
  "tolerance",
  "seconds",
  "cublas",
  "entry",
  "allow_trivial",
  "timing",
];

/** The files beside a problem. */
class Folder {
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
      return checkSource(decodeText(this.#read(name, SOURCE_BYTES_MAX)));
    });
  }

  array(entry: Entry, { name, dtype }: TensorArgument, shape: number[]): Bytes {
    return entry.aboutFile((file) => {
      const array = this.#arrays.get(file) ?? parseNpy(this.#read(file, CASE_BYTES_MAX));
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

function readContents(entry: Entry, tensor: TensorArgument, shape: number[], folder: Folder) {
  const file = entry.member("inputs").member(tensor.name);
  const fill = file.exists ? ({ kind: "file", name: file } as const) : tensor.fill;
  if (!fill) return file.fail(`it is missing, and the argument ${tensor.name} has no fill`);
  return fill.kind === "file"
    ? { kind: fill.kind, bytes: folder.array(fill.name, tensor, shape) }
    : fill;
}

function readTensor(entry: Entry, tensor: TensorArgument, folder: Folder): CaseTensor {
  const shape = tensor.shape.map((axis) =>
    typeof axis === "number" ? axis : entry.member(axis).integer(0, LENGTH_MAX),
  );
  const answer = entry.member("expected").member(tensor.name);
  return {
    ...tensor,
    count: shape.reduce((product, length) => product * length, 1),
    startsAsZeros: tensor.role === "output" && tensor.fill !== undefined,
    contents: tensor.role === "output" ? undefined : readContents(entry, tensor, shape, folder),
    expected: answer.exists ? folder.array(answer, tensor, shape) : undefined,
  };
}

const isRandom = ({ contents }: CaseTensor) => contents !== undefined && "parameters" in contents;

function checkAnswers(entry: Entry, tensors: CaseTensor[], hasReference: boolean): void {
  const answers = entry.member("expected");
  if (!answers.exists && !hasReference)
    entry.fail(`it has no "expected" files, and the problem has no "reference"`);
  if (!answers.exists) return;
  const random = tensors.find(isRandom);
  if (random) answers.fail(`fixed answers need fixed inputs, and ${random.name} is random`);
  const lacking = tensors.find(({ role, expected }) => role !== "input" && !expected);
  if (lacking) answers.member(lacking.name).fail("it is missing");
}

function readScalar(entry: Entry, { name, dtype, value }: ScalarArgument): number {
  const given = entry.member(name);
  return readElement(given.exists || !value.exists ? given : value, dtype);
}

function readCase(entry: Entry, all: Argument[], folder: Folder, hasReference: boolean): Case {
  const declared = all.filter(isTensor);
  const names = all.flatMap((each) => (isTensor(each) ? each.shape : [each.name]));
  const known = new Set(names.filter((name) => typeof name === "string"));
  const given = entry.keys([...known, ...CASE_KEYS]).filter((key) => known.has(key));
  const allBut = (role: string) =>
    declared.flatMap((each) => (each.role === role ? [] : each.name));
  entry.member("inputs").optionalKeys(allBut("output"));
  entry.member("expected").optionalKeys(allBut("input"));

  const tensors = declared.map((tensor) => readTensor(entry, tensor, folder));
  const bytes = tensors.reduce((sum, { count, dtype }) => sum + count * sizeOf(dtype), 0);
  if (bytes > CASE_BYTES_MAX) entry.fail(`its tensors take ${bytes} bytes; the limit is 2 GiB`);
  checkAnswers(entry, tensors, hasReference);
  return {
    name: entry.key,
    values: Object.fromEntries(given.map((key) => [key, entry.member(key).value])) as Values,
    tensors,
    parameters: all.map((each) => (isTensor(each) ? null : readScalar(entry, each))),
    flops: undefined,
    bytes: undefined,
  };
}

function readTiming(entry: Entry): TimingRules {
  entry.optionalKeys(["min_runs", "max_runs", "seconds", "flush_cache"]);
  const most = entry.member("max_runs");
  const limit = most.integer(1, 10_000, 10_000);
  const minRuns = entry.member("min_runs").integer(1, limit, Math.min(5, limit));
  return {
    minRuns,
    maxRuns: most.exists ? limit : Math.max(minRuns, 50),
    seconds: entry.member("seconds").number(0, 3600, 1),
    flushCache: entry.member("flush_cache").flag(false),
  };
}

function parseJson(text: string): Entry {
  try {
    return new Entry(JSON.parse(text));
  } catch (error) {
    const [, position] = /at position (\d+)/.exec(messageOf(error)) ?? [];
    const line = position && ` (line ${text.slice(0, Number(position)).split("\n").length})`;
    throw new UsageError(`it is not JSON${line ?? ""}: ${messageOf(error).replace(/\s+/g, " ")}`);
  }
}

function interpret(root: Entry, folder: Folder): Problem {
  // A later version's keys would else be blamed in its place.
  const version = root.member("version");
  if (Number(version.value) > VERSION)
    version.fail(`it is ${String(version.value)}, and this placewire reads ${VERSION}; upgrade it`);
  root.keys(KEYS);
  if (version.value !== VERSION) version.fail(`it must be the number ${VERSION}`);

  const tolerance = readTolerance(root.member("tolerance"), USUAL_TOLERANCE);
  const all = readArguments(root.member("arguments"), tolerance);
  const reference = folder.source(root.member("reference"));
  const baseline = folder.source(root.member("baseline"));
  const readCases = (list: Entry) =>
    list.items().map((item) => readCase(item, all, folder, reference !== undefined));
  const tests = readCases(root.member("tests"));
  const benchmarks = root.member("benchmarks").exists ? readCases(root.member("benchmarks")) : [];
  if (tests.length === 0) root.member("tests").fail("it is empty");
  if (baseline && benchmarks.length === 0)
    root.member("baseline").fail("there are no benchmarks to time it on");
  return {
    tests,
    benchmarks,
    entry: root.member("entry").exists ? readName(root.member("entry")) : "solution",
    reference,
    author: undefined,
    baseline,
    seconds: root.member("seconds").number(0.001, 86_400, 10),
    allowsCublas: root.member("cublas").flag(false),
    allowsTrivialAnswers: root.member("allow_trivial").flag(false),
    timing: readTiming(root.member("timing")),
    isOpenToRememberedAnswers: [...tests, ...benchmarks].some(
      ({ tensors }) =>
        !tensors.some(isRandom) || tensors.some(({ contents }) => contents?.kind === "file"),
    ),
    sha256: sha256(JSON.stringify([root.value, folder.digests])),
  };
}

export function readProblem(file: string): Problem {
  try {
    const root = parseJson(decodeText(readFile(file, SOURCE_BYTES_MAX)));
    return interpret(root, new Folder(path.dirname(file)));
  } catch (error) {
    throw new UsageError(`${file}: ${messageOf(error)}`);
  }
}
