// Fuzzes the readers of `placewire eval`. They are TypeScript, so libFuzzer cannot guide this.
import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { fromRoot } from "../support/paths.js";
import { scratchDirectory } from "../support/process.js";
import { randomNumbers } from "../support/random.js";
import { importTypeScript } from "../support/typescript.js";

const { readProblem } = await importTypeScript("web/eval/problem.ts");
const { parseExpression } = await importTypeScript("web/eval/expression.ts");

const PROBLEM = `{ // A comment
  "version": 1, "entry": "solve", "reference": "a.cu", "baseline": "a.cu", "seconds": "5s",
  "arguments": [
    { "name": "x", "dtype": "float32", "shape": ["n"], "role": "input", "fill": { "normal": [0, 1] } },
    { "name": "y", "dtype": "int8", "shape": ["n - k + 1", 2], "role": "output", "fill": { "constant": 0 } },
    { "name": "k", "dtype": "int32", "value": "n // 2" },
  ],
  "tests": [{ "n": 8, "k": 3 }, { "n": 2, "inputs": { "x": "x.npy" } }],
  "benchmarks": [{ "n": "64Ki" }], "flops": "2 * n * k", "bytes": 8,
  "tolerance": { "rtol": 1e-4, "equal_nan": true }, "timing": { "min_runs": 2 },
}`;
const ARRAY =
  "\x93NUMPY\x01\0\x37\0{'descr': '<f4', 'fortran_order': True, 'shape': (2,)}\n12345678";
const EXPRESSION = "max(n - k + 1, 2) * ceil(log2(n)) ** 2 // (1_000 % 7) + -1.5e3 / 64Ki << 1";

const TOKEN = /"[^"]*"|[\w.]+|[^]/g;
const ODD_TOKENS = [
  ...["null", "true", "[]", "{}", "-1", "0", "0.5", "1e999", "9007199254740993", "/*", "\0", "("],
  ...['""', '"__proto__"', '"constructor"', '"k"', '"1 / 0"', '"2 ** 60"', '"inout"', '"expected"'],
];

/** Mostly it swaps a word for a word, so that many inputs get past the syntax. */
function mutate(text, random) {
  const indexBelow = (count) => Math.floor(random() * count);
  const pick = (items) => items[indexBelow(items.length)];
  const tokens = text.match(TOKEN);
  const words = [...tokens.keys()].filter((i) => /\w/.test(tokens[i]));
  const edits = [
    () => (tokens[pick(words)] = pick(ODD_TOKENS)),
    () => (tokens[pick(words)] = tokens[pick(words)]),
    () => (tokens[pick(words)] = JSON.stringify(mutate(EXPRESSION, random))),
    () => (tokens[indexBelow(tokens.length)] = String.fromCharCode(indexBelow(256))),
    () =>
      (tokens[indexBelow(tokens.length)] = pick(tokens)
        .slice(0, 9)
        .repeat(pick([0, 2, 900]))),
  ];
  do pick(edits)();
  while (random() < 0.3);
  return tokens.join("");
}

const folder = scratchDirectory();
writeFileSync(path.join(folder, "a.cu"), "void solve();");

function readFiles(problem, array) {
  // A file that is written over is flushed to the disk, which is slow.
  for (const name of ["problem.json", "x.npy"]) rmSync(path.join(folder, name), { force: true });
  writeFileSync(path.join(folder, "problem.json"), problem);
  writeFileSync(path.join(folder, "x.npy"), array, "latin1");
  const { tests, benchmarks } = readProblem(path.join(folder, "problem.json"));
  for (const { tensors, parameters, flops } of [...tests, ...benchmarks]) {
    const counts = tensors.flatMap(({ shape, count }) => [...shape, count]);
    assert.ok(counts.every((count) => Number.isSafeInteger(count) && count >= 0));
    assert.ok([...parameters, flops].every((value) => Number.isFinite(value ?? 0)));
  }
}

/** Each has a valid input, what reads one, and the only error that it may throw. */
const TARGETS = {
  problem: [PROBLEM, (text) => readFiles(text, ARRAY), "UsageError"],
  npy: [ARRAY, (text) => readFiles(PROBLEM, text), "UsageError"],
  expression: [
    EXPRESSION,
    (text) => assert.ok(Number.isFinite(parseExpression(text).evaluate(() => 9))),
    "Error",
  ],
};

/** Whether it was accepted. An input that fails stays beside the other fuzzers' findings. */
function tryInput(name, input) {
  const [, read, refusal] = TARGETS[name];
  try {
    read(input);
    return true;
  } catch (error) {
    if (error.constructor.name === refusal && !/undefined|call stack/.test(error.message))
      return false;
    const findings = fromRoot("build", "fuzz", "findings");
    mkdirSync(findings, { recursive: true });
    writeFileSync(path.join(findings, name), input);
    throw error;
  }
}

export function testReaders(title, { seed, runs = Infinity, seconds = Infinity }) {
  for (const [name, [valid]] of Object.entries(TARGETS)) {
    test(`${title}: ${name}`, (t) => {
      assert.ok(tryInput(name, valid));
      const [random, end] = [randomNumbers(seed), performance.now() + seconds * 1000];
      let [tried, accepted] = [0, 0];
      for (; tried < runs && performance.now() < end; tried++)
        accepted += tryInput(name, mutate(valid, random));
      t.diagnostic(`seed ${seed}: ${accepted} of ${tried} were accepted`);
      assert.ok(accepted > 0 && accepted < tried);
    });
  }
}
