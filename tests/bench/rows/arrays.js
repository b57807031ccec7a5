// placewire.numpy beside NumPy on the same cores, and beside CuPy on the same GPU.
import { existsSync } from "node:fs";

import { systemPython, unpackNativeWheel } from "../../python/support.js";
import { fromRoot } from "../../support/paths.js";
import { run } from "../../support/process.js";
import { gpuServer } from "./kernels.js";
import { milliseconds, onEach } from "./trials.js";

const SIDE = 4096;
const DELAY_MS = 40;
const STEPS = 100;

const WORKLOADS = [
  ["chain", "a chain of six operations and a sum", 0.5],
  ["add", "x + y", 1.5],
  ["broadcast", "x times a row", 1.5],
  ["exp", "exp", 1.5],
  ["tanh", "tanh", 1.5],
  ["sum0", "a sum down the columns", 1.5],
  ["sum1", "a sum along the rows", 1.5],
  ["max0", "a maximum down the columns", 1.5],
  ["max1", "a maximum along the rows", 1.5],
  ["argmax1", "argmax along the rows", 1.5],
  ["sort", "a sort", 1.5],
  ["sort1", "a sort along the rows", 1.5],
  ["argsort1", "argsort along the rows", 1.5],
  ["cumsum", "a running sum", 1.5],
  ["mask", "picking by a mask", 1.5],
];

// Its NumPy is more recent than a system's, and so faster.
const toolsPython = fromRoot("build/python/tools/bin/python");

const cpu = {
  name: "cpu",
  device: "cpu",
  baseline: "NumPy",
  python: existsSync(toolsPython) ? toolsPython : systemPython,
  openServer: (lab) => lab.server(),
};
const gpu = {
  name: "GPU",
  device: "gpu:0",
  baseline: "CuPy",
  python: systemPython,
  openServer: gpuServer,
};

async function ours(lab, { python, device }, url) {
  return lab.arrays(python, ["placewire.numpy", url, device], await unpackNativeWheel());
}

const operationRow = (place, workload, words, atMost) => ({
  name: `${place.name} arrays: ${words}, on 16 Mi floats`,
  baseline: place.baseline,
  unit: "ms",
  atMost,
  async start(lab, { effort }) {
    const module = place.baseline.toLowerCase();
    if ((await run(place.python, ["-c", `import ${module}`])).status !== 0) return undefined;
    const server = await place.openServer(lab);
    if (!server) return undefined;
    const sides = {
      ours: await ours(lab, place, server.url),
      baseline: lab.arrays(place.python, [module]),
    };
    return onEach(sides, milliseconds, workload, SIDE * Math.sqrt(effort));
  },
});

/** The figure is a difference of two times, so any that rounds to one meets the target. */
const trainingRow = {
  name: `cpu arrays: what ${DELAY_MS} ms add to ${STEPS} steps of training`,
  unit: "round trips",
  atMost: 1.5,
  async start(lab, { effort }) {
    const server = await lab.server();
    const near = await ours(lab, cpu, server.url);
    const far = await ours(lab, cpu, await lab.delayed(server, DELAY_MS));
    const time = (side) => milliseconds(side, "train", STEPS * effort)();
    return { ours: async () => ((await time(far)) - (await time(near))) / DELAY_MS };
  },
};

export const arrayRows = [
  ...WORKLOADS.map((workload) => operationRow(cpu, ...workload)),
  trainingRow,
  ...WORKLOADS.map(([workload, words]) => operationRow(gpu, workload, words, 1.5)),
];
