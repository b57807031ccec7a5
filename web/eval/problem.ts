// Reads and checks a problem file, with all the files that it names.
import path from "node:path";

import {
  type RandomFill,
  type ScalarArgument,
  type TensorArgument,
  USUAL_TOLERANCE,
  readArguments,
  readName,
  readTolerance,
} from "./arguments.js";
import { type Frame, isRandom, readCase } from "./cases.js";
import type { Bytes } from "./elements.js";
import type { Entry } from "./entry.js";
import { sha256 } from "./files.js";
import { Folder } from "./folder.js";
import { Formula } from "./formula.js";
import { readJson } from "./json.js";
import { TIME_UNITS } from "./quantities.js";
import type { Values } from "./verdicts.js";

export type StatedContents =
  RandomFill | { kind: "constant"; value: number } | { kind: "file"; bytes: Bytes };

export type Contents =
  | StatedContents
  /** From `Author.generate`, which is given the `start`. A case has only such inputs, or none. */
  | { kind: "generated"; start: StatedContents | undefined };

export interface CaseTensor extends Pick<TensorArgument, "name" | "dtype" | "role" | "tolerance"> {
  shape: number[];
  count: number;
  /** For an output. Else it starts poisoned. */
  startsAsZeros: boolean;
  /** Undefined for an output. */
  contents: Contents | undefined;
  expected: Bytes | undefined;
  /** For an output of few elements: the default `atol` of a typical run. It is found at the start. */
  typicalAtol?: number;
}

export interface Case {
  /** Such as "tests[2]". */
  name: string;
  values: Values;
  tensors: CaseTensor[];
  scalars: Pick<ScalarArgument, "name" | "dtype">[];
  /** A scalar's value, a small array in the host's memory, or null for the next tensor. */
  parameters: (number | bigint | Bytes | null)[];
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

/** What is known of a reference in Python, once it has been loaded. */
export interface PythonFacts {
  hasGenerate: boolean;
  /** Of the files that it has loaded. */
  digests: string[];
}

const VERSION = 1;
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
  "flops",
  "bytes",
];

function readTiming(entry: Entry): TimingRules {
  entry.optionalKeys(["min_runs", "max_runs", "seconds", "flush_cache"]);
  const most = entry.member("max_runs");
  const limit = most.integer(1, 10_000, 10_000);
  const minRuns = entry.member("min_runs").integer(1, limit, Math.min(5, limit));
  return {
    minRuns,
    maxRuns: most.exists ? limit : Math.max(minRuns, 50),
    seconds: entry.member("seconds").number(0, 3600, 1, TIME_UNITS),
    flushCache: entry.member("flush_cache").flag(false),
  };
}

/** The keys that are not about tensors. */
export function readRules(root: Entry) {
  return {
    entry: root.member("entry").exists ? readName(root.member("entry")) : "solution",
    seconds: root.member("seconds").number(0.001, 86_400, 10, TIME_UNITS),
    allowsCublas: root.member("cublas").flag(false),
    allowsTrivialAnswers: root.member("allow_trivial").flag(false),
    timing: readTiming(root.member("timing")),
  };
}

function checkKeys(root: Entry): void {
  // A later version's keys would else be blamed in its place.
  const version = root.member("version");
  const number = version.asNumber();
  if (number !== undefined && number > VERSION)
    version.fail(`it is ${number}, and this placewire reads ${VERSION}; upgrade it`);
  root.keys(KEYS);
  if (number !== VERSION) version.fail(`it must be the number ${VERSION}`);
}

function isOpenToRememberedAnswers({ tensors }: Case): boolean {
  const starts = tensors.map(({ contents }) =>
    contents?.kind === "generated" ? contents.start : contents,
  );
  return !tensors.some(isRandom) || starts.some((start) => start?.kind === "file");
}

function interpret(root: Entry, folder: Folder, python?: PythonFacts): Problem {
  checkKeys(root);
  const tolerance = readTolerance(root.member("tolerance"), USUAL_TOLERANCE);
  const frame: Frame = {
    arguments: readArguments(root.member("arguments"), tolerance),
    flops: new Formula(root.member("flops")),
    bytes: new Formula(root.member("bytes")),
    folder,
    hasReference: root.member("reference").exists,
    hasGenerate: python?.hasGenerate ?? false,
  };
  const reference = python ? undefined : folder.source(root.member("reference"));
  const baseline = folder.source(root.member("baseline"));
  const readCases = (list: Entry) => list.items().map((item) => readCase(item, frame));
  const tests = readCases(root.member("tests"));
  const benchmarks = root.member("benchmarks").exists ? readCases(root.member("benchmarks")) : [];
  if (tests.length === 0) root.member("tests").fail("it is empty");
  if (baseline && benchmarks.length === 0)
    root.member("baseline").fail("there are no benchmarks to time it on");
  return {
    ...readRules(root),
    tests,
    benchmarks,
    reference,
    author: undefined,
    baseline,
    isOpenToRememberedAnswers: [...tests, ...benchmarks].some(isOpenToRememberedAnswers),
    sha256: sha256(JSON.stringify([root.value, [...folder.digests, ...(python?.digests ?? [])]])),
  };
}

export const readProblem = (file: string, python?: PythonFacts) =>
  interpret(readJson(file), new Folder(path.dirname(file)), python);
