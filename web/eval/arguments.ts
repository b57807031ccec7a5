// The "arguments" of a problem file.
import { DTYPES, type Dtype, isReal, rangeOf } from "./elements.js";
import type { Entry } from "./entry.js";
import { Formula } from "./formula.js";

export type Role = "input" | "output" | "inout";

export type RandomFill = { kind: "uniform" | "normal"; parameters: [number, number] };
export type Fill = RandomFill | { kind: "constant"; value: number } | { kind: "file"; name: Entry };

/** What is undefined follows the dtype and the answers: see tolerance.ts. */
export interface Tolerance {
  rtol: number | undefined;
  atol: number | undefined;
  equalNan: boolean;
}

export interface TensorArgument {
  name: string;
  dtype: Dtype;
  role: Role;
  shape: Formula[];
  fill: Fill | undefined;
  tolerance: Tolerance;
}

export interface ScalarArgument {
  name: string;
  dtype: Dtype;
  role?: undefined;
  /** For cases that give none. */
  value: Formula;
}

export type Argument = TensorArgument | ScalarArgument;

export const LENGTH_MAX = Number.MAX_SAFE_INTEGER;
export const CASE_KEYS = ["inputs", "expected"];
export const USUAL_TOLERANCE: Tolerance = { rtol: undefined, atol: undefined, equalNan: false };

const SCALAR_DTYPES = DTYPES.filter((dtype) => !dtype.endsWith("float16"));

export const isTensor = (argument: Argument) => argument.role !== undefined;

export function readTolerance(entry: Entry, usual: Tolerance): Tolerance {
  entry.optionalKeys(["rtol", "atol", "equal_nan"]);
  const read = (key: "rtol" | "atol") =>
    entry.member(key).exists ? entry.member(key).number(0) : usual[key];
  return {
    rtol: read("rtol"),
    atol: read("atol"),
    equalNan: entry.member("equal_nan").flag(usual.equalNan),
  };
}

export function readElement(entry: Entry, dtype: Dtype): number {
  if (dtype === "bool" && entry.asFlag() !== undefined) return Number(entry.flag());
  return isReal(dtype) ? entry.number() : entry.integer(...rangeOf(dtype));
}

export function readName(entry: Entry): string {
  const name = entry.text();
  if (!/^[A-Za-z]\w*$/.test(name)) entry.fail(`"${name}" is not a name like "x" or "row_count"`);
  if (CASE_KEYS.includes(name)) entry.fail(`"${name}" is a key of cases, and cannot be a name`);
  return name;
}

function readRandomFill(kind: RandomFill["kind"], entry: Entry, dtype: Dtype): RandomFill {
  const [first, second, ...more] = entry.items();
  if (!first || !second || more.length > 0)
    entry.fail(`it must be ${kind === "uniform" ? "[low, high]" : "[mean, deviation]"}`);
  if (kind === "normal") {
    if (!isReal(dtype)) entry.fail(`${dtype} cannot be normal; use uniform`);
    return { kind, parameters: [first.number(), second.number(0)] };
  }
  const low = readElement(first, dtype);
  const high = isReal(dtype) ? second.number() : second.integer(low, rangeOf(dtype)[1] + 1);
  if (high <= low) entry.fail("its high end, which is left out, must be above its low end");
  return { kind, parameters: [low, high] };
}

function readFill(entry: Entry, dtype: Dtype): Fill {
  const kinds = ["uniform", "normal", "constant", "file"];
  const [kind, ...more] = entry.keys(kinds);
  if (!kind || more.length > 0) entry.fail(`it must have one of the keys ${kinds.join(", ")}`);
  const given = entry.member(kind);
  if (kind === "uniform" || kind === "normal") return readRandomFill(kind, given, dtype);
  return kind === "file"
    ? { kind, name: given }
    : { kind: "constant", value: readElement(given, dtype) };
}

function readArgument(entry: Entry, tolerance: Tolerance): Argument {
  const keys = entry.keys(["name", "dtype", "shape", "role", "fill", "tolerance", "value"]);
  const name = readName(entry.member("name"));
  if (keys.every((key) => ["name", "dtype", "value"].includes(key))) {
    const dtype = entry.member("dtype").choice(SCALAR_DTYPES);
    return { name, dtype, value: new Formula(entry.member("value"), dtype) };
  }
  const dtype = entry.member("dtype").choice(DTYPES);
  const role = entry.member("role").choice<Role>(["input", "output", "inout"]);
  const axes = entry.member("shape").items();
  const fill = entry.member("fill");
  if (role === "output" && fill.exists && fill.member("constant").asNumber() !== 0)
    fill.fail(`an output starts poisoned, or as zeros with {"constant": 0}; make it inout`);
  if (keys.includes("value")) entry.member("value").fail("only a scalar has one; use fill");
  return {
    name,
    dtype,
    role,
    shape: axes.map((axis) => new Formula(axis)),
    fill: fill.exists ? readFill(fill, dtype) : undefined,
    tolerance: readTolerance(entry.member("tolerance"), tolerance),
  };
}

export function readArguments(entry: Entry, tolerance: Tolerance): Argument[] {
  const all: Argument[] = [];
  for (const item of entry.items()) {
    const argument = readArgument(item, tolerance);
    if (all.some(({ name }) => name === argument.name))
      item.member("name").fail(`another argument is named "${argument.name}"`);
    all.push(argument);
  }
  if (!all.some(({ role }) => role === "output" || role === "inout"))
    entry.fail("none has the role output or inout, so there is nothing to check");
  return all;
}
