// A problem of LeetGPU or Tensara, from what its Python has said of it.
import { elementCountOf } from "../client/arrays.js";
import { type Tolerance, USUAL_TOLERANCE, readTolerance } from "./arguments.js";
import type { DescribedArgument, DescribedCase, DescribedSet } from "./author.js";
import { type Dtype, isReal } from "./elements.js";
import { Entry } from "./entry.js";
import { sha256 } from "./files.js";
import { type Case, type CaseTensor, type Problem, readRules } from "./problem.js";

function scalarOf({ dtype, value }: { dtype: Dtype; value: string }): number | bigint {
  if (isReal(dtype)) return Number(value.replace("inf", "Infinity"));
  return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
}

function parameterOf(argument: DescribedArgument): Case["parameters"][number] {
  if ("hostBytes" in argument) return Uint8Array.from(argument.hostBytes);
  return "value" in argument ? scalarOf(argument) : null;
}

function caseOf(name: string, described: DescribedCase, tolerance: Tolerance): Case {
  const all = described.arguments;
  const scalars = all.filter((each) => "value" in each);
  const tensors = all
    .filter((each) => each.role !== undefined)
    .map((tensor): CaseTensor => {
      const isOutput = tensor.role === "output";
      return {
        ...tensor,
        tolerance,
        count: elementCountOf(tensor.shape),
        // Their solutions count on it.
        startsAsZeros: isOutput,
        contents: isOutput ? undefined : { kind: "generated", start: undefined },
        expected: undefined,
      };
    });
  return {
    name,
    values: Object.fromEntries(scalars.map((each) => [each.name, Number(scalarOf(each))])),
    tensors,
    scalars,
    parameters: all.map(parameterOf),
    flops: described.flops ?? undefined,
    bytes: undefined,
  };
}

export function problemOfSet(set: DescribedSet, digests: string[]): Problem {
  const tolerance = readTolerance(new Entry(set.tolerance, "tolerance"), USUAL_TOLERANCE);
  const casesOf = (group: "tests" | "benchmarks") =>
    set[group].map((each, i) => caseOf(`${group}[${i}]`, each, tolerance));
  const isFixed = (each: DescribedCase) => each.isFixed;
  return {
    ...readRules(new Entry({ entry: set.entry, seconds: set.seconds })),
    tests: casesOf("tests"),
    benchmarks: casesOf("benchmarks"),
    reference: undefined,
    author: undefined,
    baseline: undefined,
    // Nearly all have a few tests that are written out, and those alone give nothing away.
    isOpenToRememberedAnswers:
      set.benchmarks.some(isFixed) || [...set.tests, ...set.benchmarks].every(isFixed),
    sha256: sha256(JSON.stringify(digests)),
  };
}
