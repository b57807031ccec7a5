// From what the judge's kernels found in a tensor to a verdict and its words.
import { type Bytes, elementOf, sizeOf } from "./elements.js";
import type { Findings } from "./kernels.js";
import type { Slot } from "./layout.js";
import { Rejection, type Spot } from "./verdicts.js";

export type Examined = Slot & Findings;

function shown({ tensor }: Slot, bytes: Bytes): number | string {
  const value = elementOf(tensor.dtype, bytes);
  const isPlain =
    typeof value === "bigint" ? Number.isSafeInteger(Number(value)) : Number.isFinite(value);
  return isPlain ? Number(value) : String(value);
}

const indexAt = ({ tensor }: Slot, offset: number) => Math.floor(offset / sizeOf(tensor.dtype));

function spotInside(each: Examined): Spot | undefined {
  if (each.places.inside === undefined) return undefined;
  const [expected, actual] = [shown(each, each.expected), shown(each, each.actual)];
  return { argument: each.tensor.name, index: indexAt(each, each.places.inside), expected, actual };
}

function overrun(each: Examined): Rejection | undefined {
  const { back, front } = each.places;
  if (back === undefined && front === undefined) return undefined;
  const offset = back === undefined ? each.front + front! : each.end + back;
  const [argument, index] = [each.tensor.name, indexAt(each, offset - each.start)];
  const message = `it wrote to ${argument}[${index}], and ${argument} has ${each.tensor.count} elements`;
  return new Rejection("out_of_bounds", message, { argument, index, expected: null, actual: null });
}

function changedInput(each: Examined): Rejection | undefined {
  const spot = each.tensor.role === "input" ? spotInside(each) : undefined;
  const message = `it changed ${spot?.argument}[${spot?.index}], an input`;
  return spot && new Rejection("input_modified", message, spot);
}

function mistake(each: Examined): Rejection | undefined {
  const spot = each.tensor.role === "input" ? undefined : spotInside(each);
  if (!spot) return undefined;
  const { argument, index, actual, expected } = spot;
  const message = `${argument}[${index}] is ${actual}, and should be ${expected}; wrong: ${each.wrongCount} of ${each.tensor.count}`;
  return new Rejection("wrong_answer", message, spot);
}

/** For a run that wrote outside its outputs. */
export const findTrespass = (all: Examined[]) =>
  [...all.map(overrun), ...all.map(changedInput)].find(Boolean);

export const findMistake = (all: Examined[]) => all.map(mistake).find(Boolean);

/** For an answer that no output could match. It is the reference's fault. */
export function findBadAnswer(all: Examined[]): Rejection | undefined {
  const spot = all
    .filter(({ tensor }) => !tensor.tolerance.equalNan)
    .map((each) => mistake(each)?.spot)
    .find((each) => each?.expected === "NaN");
  const message = `${spot?.argument}[${spot?.index}] is NaN or was not written; if NaN is meant, set tolerance.equal_nan, and if the output should start as zeros, give it "fill": {"constant": 0}`;
  return spot && new Rejection("wrong_answer", message);
}
