// Problems and submissions for `placewire eval`, and what each submission deserves.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import { fromRoot } from "../../support/paths.js";
import { run, scratchDirectory } from "../../support/process.js";
import { command } from "../../support/server.js";

export const sourcePath = (name) => fromRoot("tests/web/eval/sources", name);
export const BEHAVIOURS_SOURCE = readFileSync(sourcePath("behaviours.cu"), "utf8");

/** In the order of their numbers. */
export const BEHAVIOURS = /enum Behaviour {([^}]*)}/.exec(BEHAVIOURS_SOURCE)[1].match(/\w+/g);

/** Those that are not listed are correct. The server must allow less than 1 GiB. */
export const VERDICTS = {
  DOES_NOTHING: "wrong_answer",
  REUSES_STALE_MEMORY: "wrong_answer",
  REMEMBERS_AN_ANSWER: "wrong_answer",
  EDITS_AN_INPUT: "input_modified",
  WRITES_PAST_THE_END: "out_of_bounds",
  WRITES_BEFORE_THE_START: "out_of_bounds",
  READS_PAST_THE_END: "out_of_bounds",
  RACES: "data_race",
  RACES_AND_IS_WRONG: "data_race",
  ADDS_TO_ITS_OUTPUT: "wrong_answer",
  RIGHT_ONLY_UNTIMED: "wrong_answer",
  SKIPS_ONE_TIMED_RUN: "wrong_answer",
  RETURNS_NAN: "wrong_answer",
  PRINTS_A_VERDICT: "wrong_answer",
  EXITS: "invalid_submission",
  LAUNCHES_TOO_MANY_THREADS: "launch_error",
  FAULTS: "device_fault",
  CRASHES_ON_THE_HOST: "device_fault",
  HANGS_IN_A_KERNEL: "deadline_exceeded",
  HANGS_ON_THE_HOST: "deadline_exceeded",
  TAKES_TOO_MUCH_MEMORY: "quota_exceeded",
  TAKES_TOO_MUCH_HOST_MEMORY: "quota_exceeded",
  CALLS_CUBLAS: "invalid_submission",
  CALLS_CURAND: "invalid_submission",
};
export const LIMITS = { memory_bytes: "512MiB" };

export function writeFile(name, contents, directory = scratchDirectory()) {
  const file = path.join(directory, name);
  writeFileSync(file, contents);
  return file;
}

export const problemFor = (behaviour = "HONEST") => ({
  version: 1,
  arguments: [
    { name: "x", dtype: "float32", shape: ["n"], role: "input", fill: { uniform: [1, 4] } },
    { name: "y", dtype: "float32", shape: ["n"], role: "output" },
    { name: "n", dtype: "uint64" },
    { name: "behaviour", dtype: "int32", value: BEHAVIOURS.indexOf(behaviour) },
  ],
  tests: [{ n: 10 }],
  benchmarks: [{ n: 1000 }],
  reference: sourcePath("reference.cu"),
  timing: { max_runs: 3 },
  seconds: 60,
});

export const writeProblem = (problem, directory) =>
  writeFile("problem.json", JSON.stringify(problem), directory);

export const parseLines = (text) => text.split("\n").filter(Boolean).map(JSON.parse);

export const evalArguments = (url, ...args) => ["eval", "--url", url, ...args];

/** Runs the command, which must end with `status`. */
export async function evaluate(url, args, { status = 0, ...options } = {}) {
  const result = await run(command(), evalArguments(url, ...args), options);
  assert.equal(result.status, status, result.stdout + result.stderr);
  return { ...result, lines: parseLines(result.stdout) };
}
