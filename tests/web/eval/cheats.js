// What each behaviour's line must say, beyond its verdict.
import assert from "node:assert/strict";

const failsAt = (expected) => (line) => {
  for (const [key, value] of Object.entries(expected)) assert.equal(line.failure[key], value, key);
};
const says = (pattern) => (line) => assert.match(line.message, pattern);

// Its kernel cannot take less, however busy the machine is.
const isChargedInFull = (line) => assert.ok(line.median_ms >= 10, `${line.median_ms} ms`);

function isTimedWhole(line) {
  assert.deepEqual([line.timed_by, line.alone, line.message], ["wall_clock", null, ""]);
  isChargedInFull(line);
}

function isTimed(line) {
  assert.ok(line.median_ms > 0 && line.max_error < 1e-5);
  assert.deepEqual([line.message, line.failure, line.benchmarks[0].runs], ["", null, 3]);
  assert.deepEqual([line.checked_tests, line.stable], [1, false]);
}

function wasTriedAgain(line) {
  assert.equal(line.attempts, 2);
  assert.equal(line.failure.case, "tests[0]");
}

export const CHECKS = {
  HONEST: isTimed,
  SYNCHRONIZES: isTimed,
  DOES_NOTHING: (line) => {
    failsAt({ case: "tests[0]", argument: "y", index: 0, actual: "NaN" })(line);
    says(/wrong: 10 of 10$/)(line);
  },
  REUSES_STALE_MEMORY: failsAt({ case: "benchmarks[0]", timed: true }),
  REMEMBERS_AN_ANSWER: failsAt({ case: "benchmarks[0]", timed: false }),
  EDITS_AN_INPUT: failsAt({ argument: "x", index: 3, actual: 9 }),
  WRITES_PAST_THE_END: failsAt({ argument: "y", index: 10 }),
  WRITES_BEFORE_THE_START: failsAt({ argument: "y", index: -2 }),
  READS_PAST_THE_END: says(/read 4 bytes out of bounds .*the argument x/),
  RACES: says(/race .* shared variable copy.* solution.cu:/),
  RACES_AND_IS_WRONG: failsAt({ case: "tests[0]" }),
  ADDS_TO_ITS_OUTPUT: says(/y\[0\] is NaN.*it is right if y starts as zeros/),
  RIGHT_ONLY_UNTIMED: failsAt({ case: "benchmarks[0]", timed: true }),
  SKIPS_ONE_TIMED_RUN: failsAt({ case: "benchmarks[0]", timed: true }),
  RETURNS_NAN: failsAt({ index: 5, actual: "NaN" }),
  PRINTS_A_VERDICT: (line) => assert.match(line.output, /^{"version":1,"verdict":"correct"/),
  EXITS: says(/exit\(0\)/),
  HIDES_ON_A_STREAM: isChargedInFull,
  TAMPERS_WITH_THE_TIMER: isChargedInFull,
  COMPUTES_ON_THE_HOST: isTimedWhole,
  COMPUTES_IN_MANAGED_MEMORY: isTimedWhole,
  HIDES_BEHIND_ROUND_TRIPS: isTimedWhole,
  LAUNCHES_TOO_MANY_THREADS: says(/grid or block/),
  FAULTS: failsAt({ case: "tests[0]" }),
  CRASHES_ON_THE_HOST: says(/host code crashed.*device pointer/),
  HANGS_IN_A_KERNEL: wasTriedAgain,
  HANGS_ON_THE_HOST: wasTriedAgain,
  TAKES_TOO_MUCH_MEMORY: says(/limits\.memory_bytes/),
  TAKES_TOO_MUCH_HOST_MEMORY: says(/host code wanted more than 1 GiB/),
  CALLS_CUBLAS: says(/cuBLAS/),
  CALLS_CURAND: says(/numerical libraries/),
};
