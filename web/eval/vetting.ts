// Finds a problem's own faults, before any submission could be blamed or rewarded for them.
import { messageOf } from "../client/error.js";
import { isReal } from "./elements.js";
import { type Examined, findBadAnswer, findTrespass } from "./findings.js";
import type { JudgeSession } from "./judge.js";
import { type Slot, isLarge, isOutput, sizeOfCase, slotsOf } from "./layout.js";
import type { Case } from "./problem.js";
import { Round } from "./round.js";
import { quantile } from "./samples.js";
import { Script } from "./script.js";
import { Table } from "./table.js";
import { needsTypicalAtol } from "./tolerance.js";
import { Rejection, UsageError } from "./verdicts.js";

/** The judge's two, and the submission's. */
const COPIES = 3;
/** One number, or a few, may be a constant's by chance. */
const SMALL_CASE_DRAWS = 8;
const TYPICAL_ATOL_DRAWS = 5;

/** A way to fill an output with no work: leaving it as it is, copying an input, or a constant. */
type Shortcut = { input: string } | { constant: number };

export function problemError(key: string, error: unknown): Error {
  if (error instanceof Rejection && error.verdict === "server_error") return error;
  return new UsageError(`the problem's ${key}: ${messageOf(error)}`);
}

/** Deals a case and answers it, for `body`. Its labels are fixed, so a problem always fares alike. */
async function withAnswers<T>(
  judge: JudgeSession,
  wanted: Case,
  draw: number,
  body: (table: Table, round: Round, script: Script) => Promise<T>,
): Promise<T> {
  const table = new Table(judge, sizeOfCase(wanted));
  const round = new Round(table, wanted);
  const failAs = (key: string) => (error: unknown) => Promise.reject(problemError(key, error));
  const source = round.hasFiles ? `${wanted.name}.expected` : `reference, in ${wanted.name}`;
  try {
    await table.open().catch(failAs(`${wanted.name} does not fit`));
    const [dealing, answering] = [new Script(), new Script()];
    await round
      .deal(dealing, `start ${wanted.name} ${draw}`)
      .catch(failAs(`generate, in ${wanted.name}`));
    table.show(dealing, wanted);
    await judge.perform(dealing).catch(failAs(wanted.name));
    await round.answer(answering).catch(failAs(source));
    return await body(table, round, answering).catch(failAs(source));
  } finally {
    await table.close();
  }
}

function checkSize({ device }: JudgeSession, wanted: Case): void {
  const size = sizeOfCase(wanted);
  if (device.totalBytes === 0 || COPIES * size <= device.totalBytes) return;
  throw new UsageError(
    `the problem's ${wanted.name} does not fit: its tensors take ${size} bytes, an evaluation holds them ${COPIES} times, and ${device.place} has ${device.totalBytes}`,
  );
}

/** Gives its outputs, with the ranges of their answers. */
function vetAnswers(judge: JudgeSession, wanted: Case, draw = 0) {
  return withAnswers(judge, wanted, draw, async (table, round, script) => {
    // The reference ran on the kept side, so here it is the shown one that is as it was dealt.
    const inspected = table.inspect(script, wanted);
    const compared = table.compare(script, wanted, "kept");
    await judge.perform(script);
    const hasCheck = judge.problem.author?.hasCheck;
    const fault = findTrespass(inspected()) ?? (hasCheck ? undefined : findBadAnswer(compared()));
    if (fault) throw fault;
    if (hasCheck) await round.vetCheck();
    return compared().filter(isOutput);
  });
}

async function findTypicalAtols(judge: JudgeSession, wanted: Case): Promise<void> {
  const tensors = wanted.tensors.filter(needsTypicalAtol);
  if (tensors.length === 0 || judge.problem.author?.hasCheck) return;
  const found: Examined[] = [];
  for (let draw = 1; draw <= TYPICAL_ATOL_DRAWS; draw++)
    found.push(...(await vetAnswers(judge, wanted, draw)));
  for (const tensor of tensors) {
    const atols = found.filter((each) => each.tensor === tensor).map(({ atol }) => atol);
    tensor.typicalAtol = quantile(atols, 0.5);
  }
}

/** An output's own name comes first, since only the first try finds it as it was dealt. */
function listShortcuts(output: Slot, slots: Slot[], [low, high]: number[]): Shortcut[] {
  const { name, dtype, role } = output.tensor;
  const inputs = slots.filter(({ tensor }) => tensor.role === "input" && tensor.dtype === dtype);
  const middle = low! / 2 + high! / 2;
  const constant = isReal(dtype) ? Number(middle.toPrecision(15)) : Math.round(middle);
  return [
    ...(role === "inout" ? [{ input: name }] : []),
    { constant: 0 },
    ...inputs.map(({ tensor }) => ({ input: tensor.name })),
    ...(constant ? [{ constant }] : []),
  ];
}

/** False if the case's shapes rule it out. */
function take(table: Table, script: Script, output: Slot, slots: Slot[], shortcut: Shortcut) {
  if ("constant" in shortcut) {
    table.showConstant(script, output, shortcut.constant);
    return true;
  }
  const input = slots.find(({ tensor }) => tensor.name === shortcut.input);
  if (input?.tensor.count !== output.tensor.count) return false;
  if (input.start !== output.start) table.showCopy(script, output, input);
  return true;
}

/** Strikes out each output's shortcuts that fail on one draw of a case. */
function tryShortcuts(
  judge: JudgeSession,
  wanted: Case,
  draw: number,
  all: Map<string, Shortcut[]>,
) {
  const slots = slotsOf(wanted);
  const outputs = slots.filter(isOutput);
  const left = outputs.map(({ tensor }) => all.get(tensor.name) ?? []);
  const kept = outputs.map((): Shortcut[] => []);
  return withAnswers(judge, wanted, draw, async (table, round, first) => {
    for (let turn = 0; left.some((each) => turn < each.length); turn++) {
      const script = turn === 0 ? first : new Script();
      // The problem's own check judges all the outputs at once, so each needs its best.
      const tried = left.map((each, i) => each[turn] ?? kept[i]![0]);
      const fits = outputs.map(
        (output, i) => !!tried[i] && take(table, script, output, slots, tried[i]),
      );
      const review = await round.review(script);
      for (const [i, { wrongCount }] of review.outputs.entries()) {
        const passes = judge.problem.author?.hasCheck ? !review.mistake : wrongCount === 0;
        if (passes && fits[i] && turn < left[i]!.length) kept[i]!.push(tried[i]!);
      }
    }
    outputs.forEach(({ tensor }, i) => all.set(tensor.name, kept[i]!));
  });
}

function describe(name: string, shortcut: Shortcut): string {
  if ("input" in shortcut)
    return shortcut.input === name
      ? `${name} left as it is`
      : `the input ${shortcut.input} as ${name}`;
  return shortcut.constant === 0
    ? `zeros as ${name}`
    : `the constant ${shortcut.constant} as ${name}`;
}

async function refuseIfTrivial(judge: JudgeSession, cases: Case[], ranges: Map<string, number[]>) {
  const slots = slotsOf(cases[0]!);
  const all = new Map<string, Shortcut[]>();
  for (const output of slots.filter(isOutput)) {
    const { name } = output.tensor;
    all.set(name, listShortcuts(output, slots, ranges.get(name) ?? [0, 0]));
  }
  for (let draw = 1; draw <= SMALL_CASE_DRAWS; draw++) {
    for (const wanted of cases.filter((each) => draw === 1 || !isLarge(each))) {
      await tryShortcuts(judge, wanted, draw, all);
      if ([...all.values()].some(({ length }) => length === 0)) return;
    }
  }
  const ways = [...all].map(([name, [shortcut]]) => describe(name, shortcut!));
  throw new UsageError(
    `the problem is trivial: ${ways.join(" and ")} would pass in every case; tighten its tolerance or change its inputs, or if this is meant, set "allow_trivial": true or give --allow-trivial`,
  );
}

export async function vet(judge: JudgeSession): Promise<void> {
  const { tests, benchmarks, allowsTrivialAnswers } = judge.problem;
  const cases = [...tests, ...benchmarks];
  for (const wanted of cases) checkSize(judge, wanted);
  const ranges = new Map<string, number[]>();
  for (const wanted of cases) {
    for (const { tensor, range } of await vetAnswers(judge, wanted)) {
      const ends = [...(ranges.get(tensor.name) ?? []), ...(range ?? [])];
      if (range) ranges.set(tensor.name, [Math.min(...ends), Math.max(...ends)]);
    }
    await findTypicalAtols(judge, wanted);
  }
  cases.sort((a, b) => sizeOfCase(a) - sizeOfCase(b));
  if (!allowsTrivialAnswers) await refuseIfTrivial(judge, cases, ranges);
}
