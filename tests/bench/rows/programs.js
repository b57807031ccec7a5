// How long small programs take.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";

import { connect } from "placewire";

const programThatPrints = (number) => `#include <cstdio>
__global__ void put(int *cell) { *cell = ${number}; }
int main() {
  int *cell, value;
  cudaMalloc(&cell, sizeof value);
  put<<<1, 1>>>(cell);
  cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d", value);
}`;

async function timeRun(session, number) {
  let printed = "";
  const onStdout = (text) => (printed += text);
  const start = performance.now();
  await session.run(programThatPrints(number), { device: "cpu", onStdout });
  const milliseconds = performance.now() - start;
  assert.equal(printed, String(number));
  return milliseconds;
}

const programRow = (words, atMost, chooseNumber) => ({
  name: `A small program, ${words}`,
  unit: "ms",
  atMost,
  async start(lab) {
    const session = await connect((await lab.server()).url);
    lab.atEnd(() => session.close());
    return { ours: () => timeRun(session, chooseNumber()) };
  },
});

const DELAY_MS = 40;

/** Prints the milliseconds of its loop. */
const ALLOCATING_LOOP = `#include <chrono>
#include <cstdio>
__global__ void put(int *cells) { cells[threadIdx.x] = 1; }
int main() {
  const auto start = std::chrono::steady_clock::now();
  for (int turn = 0; turn < 1000; turn++) {
    int *cells;
    cudaMalloc(&cells, 1 << 16);
    put<<<1, 32>>>(cells);
    cudaFree(cells);
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("%f", std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
}`;

const allocationRow = {
  name: `A program's 1,000 cudaMalloc, launch and cudaFree, at ${DELAY_MS} ms`,
  unit: "ms",
  atMost: 10 * DELAY_MS,
  async start(lab) {
    const session = await connect(await lab.delayed(await lab.server(), DELAY_MS));
    lab.atEnd(() => session.close());
    return {
      async ours() {
        let printed = "";
        const onStdout = (text) => (printed += text);
        assert.equal((await session.run(ALLOCATING_LOOP, { device: "cpu", onStdout })).status, 0);
        return Number(printed);
      },
    };
  },
};

export const programRows = [
  programRow("built and run", 1500, () => randomInt(2 ** 31)),
  programRow("run from the server's cache", 100, () => 1),
  allocationRow,
];
