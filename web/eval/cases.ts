// The "tests" and "benchmarks" of a problem file.
import { elementCountOf } from "../client/arrays.js";
import {
  type Argument,
  CASE_KEYS,
  LENGTH_MAX,
  type ScalarArgument,
  type TensorArgument,
  isTensor,
  readElement,
} from "./arguments.js";
import { sizeOf } from "./elements.js";
import type { Entry } from "./entry.js";
import type { Folder } from "./folder.js";
import { Formula } from "./formula.js";
import type { Case, CaseTensor, StatedContents } from "./problem.js";
import type { Values } from "./verdicts.js";

/** What the rest of the problem says of every case. */
export interface Frame {
  arguments: Argument[];
  flops: Formula;
  bytes: Formula;
  folder: Folder;
  hasReference: boolean;
  hasGenerate: boolean;
}

const CHAIN_MAX = 20;

export const isRandom = ({ contents }: CaseTensor) =>
  contents !== undefined && (contents.kind === "generated" || "parameters" in contents);

/** One case's sizes and scalars, which may depend on each other. */
class Numbers {
  readonly names: ReadonlySet<string>;
  readonly #case: Entry;
  readonly #scalars: Map<string, ScalarArgument>;
  readonly #known = new Map<string, number>();
  readonly #chain: string[] = [];

  constructor(wanted: Entry, { arguments: all, flops, bytes }: Frame) {
    this.#case = wanted;
    const scalars = all.filter((each) => each.role === undefined);
    this.#scalars = new Map(scalars.map((each) => [each.name, each]));
    const formulas = all.flatMap((each) => (isTensor(each) ? each.shape : each.value));
    const used = [...formulas, flops, bytes].flatMap(({ names }) => names);
    this.names = new Set([...this.#scalars.keys(), ...used]);
  }

  named(name: string): number {
    const value = this.#known.get(name) ?? this.#workOut(name);
    this.#known.set(name, value);
    return value;
  }

  resultOf(formula: Formula): Entry {
    formula.checkUnits(this.names);
    return formula.in(this.#case, (name) => this.named(name));
  }

  #workOut(name: string): number {
    const [given, scalar] = [this.#case.member(name), this.#scalars.get(name)];
    if (this.#chain.includes(name)) given.fail("it depends on itself");
    if (this.#chain.push(name) > CHAIN_MAX) given.fail("too many names depend on each other");
    const result = this.resultOf(
      !given.exists && scalar?.value.exists ? scalar.value : new Formula(given, scalar?.dtype),
    );
    this.#chain.pop();
    return scalar ? readElement(result, scalar.dtype) : result.integer(0, LENGTH_MAX);
  }
}

function readStated(wanted: Entry, tensor: TensorArgument, shape: number[], folder: Folder) {
  const file = wanted.member("inputs").member(tensor.name);
  const fill = file.exists ? ({ kind: "file", name: file } as const) : tensor.fill;
  if (fill?.kind !== "file") return fill;
  return { kind: fill.kind, bytes: folder.array(fill.name, tensor, shape) };
}

function chooseContents(
  wanted: Entry,
  name: string,
  stated: StatedContents | undefined,
  frame: Frame,
) {
  const hasFiles = CASE_KEYS.some((key) => wanted.member(key).exists);
  if (frame.hasGenerate && !hasFiles) return { kind: "generated", start: stated } as const;
  const file = wanted.member("inputs").member(name);
  return stated ?? file.fail(`it is missing, and the argument ${name} has no fill`);
}

function readTensor(wanted: Entry, tensor: TensorArgument, numbers: Numbers, frame: Frame) {
  const { name, role, fill } = tensor;
  const shape = tensor.shape.map((axis) => numbers.resultOf(axis).integer(0, LENGTH_MAX));
  const stated = readStated(wanted, tensor, shape, frame.folder);
  const answer = wanted.member("expected").member(name);
  return {
    ...tensor,
    shape,
    count: elementCountOf(shape),
    startsAsZeros: role === "output" && fill !== undefined,
    contents: role === "output" ? undefined : chooseContents(wanted, name, stated, frame),
    expected: answer.exists ? frame.folder.array(answer, tensor, shape) : undefined,
  };
}

function checkAnswers(wanted: Entry, tensors: CaseTensor[], hasReference: boolean): void {
  const answers = wanted.member("expected");
  if (!answers.exists && !hasReference)
    wanted.fail(`it has no "expected" files, and the problem has no "reference"`);
  if (!answers.exists) return;
  const random = tensors.find(isRandom);
  if (random) answers.fail(`fixed answers need fixed inputs, and ${random.name} is random`);
  const lacking = tensors.find(({ role, expected }) => role !== "input" && !expected);
  if (lacking) answers.member(lacking.name).fail("it is missing");
}

export function readCase(wanted: Entry, frame: Frame): Case {
  const all = frame.arguments;
  const declared = all.filter(isTensor);
  const numbers = new Numbers(wanted, frame);
  const keys = wanted.keys([...numbers.names, ...CASE_KEYS]);
  const allBut = (role: string) =>
    declared.flatMap((each) => (each.role === role ? [] : each.name));
  wanted.member("inputs").optionalKeys(allBut("output"));
  wanted.member("expected").optionalKeys(allBut("input"));

  const tensors = declared.map((tensor) => readTensor(wanted, tensor, numbers, frame));
  const size = tensors.reduce((sum, { count, dtype }) => sum + count * sizeOf(dtype), 0);
  if (!(size <= LENGTH_MAX)) wanted.fail(`its tensors take ${size} bytes, which no device has`);
  checkAnswers(wanted, tensors, frame.hasReference);

  const values: Values = {};
  for (const name of keys.filter((key) => !CASE_KEYS.includes(key))) {
    const number = numbers.named(name);
    values[name] = wanted.member(name).asFlag() ?? number;
  }
  const workOf = (work: Formula) => (work.exists ? numbers.resultOf(work).number(0) : undefined);
  return {
    name: wanted.key,
    values,
    tensors,
    scalars: all.filter((each) => !isTensor(each)).map(({ name, dtype }) => ({ name, dtype })),
    parameters: all.map((each) => (isTensor(each) ? null : numbers.named(each.name))),
    flops: workOf(frame.flops),
    bytes: workOf(frame.bytes),
  };
}
