// What scoring costs: a large case beside its timed runs, and many small submissions.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";

import { command } from "../../support/server.js";
import { writeFile, writeProblem } from "../../web/eval/harness.js";

const TIMED_RUNS = 5;
const BATCH = 24;

const relu = (comment = "") => `// ${comment}
__global__ void relu(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = fmaxf(x[i], 0);
}
extern "C" void solution(const float *x, float *y, int n) {
  relu<<<(n + 255) / 256, 256>>>(x, y, n);
  cudaDeviceSynchronize();
}`;

const problemOf = (n, more) => ({
  version: 1,
  arguments: [
    { name: "x", dtype: "float32", shape: ["n"], role: "input", fill: { uniform: [-1, 1] } },
    { name: "y", dtype: "float32", shape: ["n"], role: "output" },
    { name: "n", dtype: "int32" },
  ],
  tests: [{ n: 1000 }],
  benchmarks: [{ n }],
  reference: writeFile("reference.cu", relu()),
  ...more,
});

/** A harness that stays warm. It gives the lines of some sources, and their milliseconds in all. */
function startHarness(lab, url, problem) {
  const args = ["eval", writeProblem(problem), "--stdin", "--url", url, "--device", "cpu"];
  const child = spawn(command(), args, { stdio: ["pipe", "pipe", "ignore"] });
  const ended = once(child, "close");
  lab.atEnd(() => child.stdin.end() && ended);
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return async (sources) => {
    const start = performance.now();
    for (const source of sources) child.stdin.write(`${JSON.stringify({ source })}\n`);
    const lines = [];
    while (lines.length < sources.length) lines.push(JSON.parse((await answers.next()).value));
    for (const { verdict, message } of lines) assert.equal(verdict, "correct", message);
    return { lines, milliseconds: performance.now() - start };
  };
}

const largeRow = (words, atMost, roundTripMs) => ({
  name: `Scoring a 4096² ReLU, warm${words}`,
  baseline: "its five timed runs",
  unit: "ms",
  atMost,
  async start(lab, { effort }) {
    const server = await lab.server();
    const url = roundTripMs ? await lab.delayed(server, roundTripMs) : server.url;
    const timing = { min_runs: TIMED_RUNS, max_runs: TIMED_RUNS };
    const score = startHarness(lab, url, problemOf(Math.ceil(4096 ** 2 * effort), { timing }));
    return {
      ours: async () => (await score([relu()])).milliseconds,
      baseline: async () => TIMED_RUNS * (await score([relu()])).lines[0].median_ms,
    };
  },
});

const batchRow = {
  name: "Scoring new small submissions",
  unit: "a minute",
  atLeast: 120,
  async start(lab, { effort }) {
    const baseline = writeFile("baseline.cu", relu());
    const score = startHarness(lab, (await lab.server()).url, problemOf(2 ** 16, { baseline }));
    const length = Math.ceil(BATCH * effort);
    async function ours() {
      const sources = Array.from({ length }, () => relu(randomInt(2 ** 40)));
      return (length * 60_000) / (await score(sources)).milliseconds;
    }
    return { ours };
  },
};

export const evaluationRows = [largeRow("", 15), largeRow(", at 40 ms", 30, 40), batchRow];
