// Kernels, beside the same work on a local runtime.
import { randomInt } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import path from "node:path";

import { connect } from "placewire";

import { run, scratchDirectory, succeed } from "../../support/process.js";
import { command, withServer } from "../../support/server.js";
import { findTool } from "../../support/tools.js";
import { program } from "../lab.js";
import { milliseconds, onEach, perSecond } from "./trials.js";

const LAUNCHES = 100_000;

/** A server of the machine's first CUDA device. Without one, the row is not measured. */
export async function gpuServer(lab) {
  const server = await lab.server({ config: { backends: ["cuda", "cpu"] } });
  const { stdout } = await run(command(), ["devices", "--json", "--url", server.url]);
  return JSON.parse(stdout).devices.some(({ place }) => place === "gpu:0") ? server : undefined;
}

const [SAXPY, STENCIL, REDUCTION, ...COOPERATING] = [
  { words: "saxpy on 16 Mi elements", workload: "saxpy", n: 1 << 24 },
  { words: "a 4096 by 4096 stencil", workload: "stencil", n: 4096 },
  { words: "a reduction of 4 Mi elements", workload: "reduce", n: 1 << 22 },
  { words: "a tiled 512 matmul", workload: "tiled_matmul", n: 512 },
  { words: "a scan of 4 Mi elements", workload: "scan", n: 1 << 22 },
  { words: "a 4096 by 4096 transpose", workload: "transpose", n: 4096 },
  { words: "a warp-shuffle softmax of 4 Mi elements", workload: "softmax", n: 1 << 22 },
];

/** The geometric mean of the kernels' times. A ratio of two of these is the mean of the ratios. */
const meanTime = (contender, kernels) => async () => {
  let product = 1;
  for (const { workload, n } of kernels) product *= await milliseconds(contender, workload, n)();
  return product ** (1 / kernels.length);
};

const cpuRow = (kernels, atMost, words = kernels[0].words) => ({
  name: `cpu kernel: ${words}`,
  baseline: "OpenCL C on PoCL",
  unit: "ms",
  atMost,
  async start(lab) {
    const ours = lab.cpu(await lab.server());
    return onEach({ ours, baseline: lab.native("opencl") }, meanTime, kernels);
  },
});

const checkedRow = ({ words, workload, n }) => ({
  name: `cpu, checked: ${words}`,
  baseline: "unchecked",
  unit: "ms",
  atMost: 20,
  async start(lab) {
    const server = await lab.server();
    const sides = { ours: lab.cpu(server, { checked: true }), baseline: lab.cpu(server) };
    return onEach(sides, milliseconds, workload, n);
  },
});

/** No cache has seen it. */
const newKernel = () => `
__global__ void saxpy(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = ${randomInt(2 ** 40)}.0f * a[i] + b[i];
}`;

const compileTime = (compile) => async () => {
  const source = newKernel();
  const start = performance.now();
  await compile(source);
  return performance.now() - start;
};

const compileRow = {
  name: "cpu: compiling a small new kernel",
  baseline: "nvcc -cubin",
  unit: "ms",
  atMost: 0.4,
  async start(lab) {
    const nvcc = findTool("nvcc");
    if (!nvcc) return undefined;
    const session = await connect((await lab.server()).url);
    lab.atEnd(() => session.close());
    const context = session.context("cpu");
    const file = path.join(scratchDirectory(), "kernel.cu");
    return {
      ours: compileTime((source) => context.compile(source)),
      baseline: compileTime((source) => {
        writeFileSync(file, source);
        return succeed(nvcc, ["-cubin", "-arch=sm_80", "-o", `${file}bin`, file]);
      }),
    };
  },
};

const restartRow = {
  name: "cpu: a compile that the server saw before its restart",
  baseline: "the same from its memory",
  unit: "ms",
  atMost: 1.5,
  start() {
    const options = { config: { compile_cache: scratchDirectory() } };
    /** Times the last of the sources, in a new server. */
    async function compileInTurn(...sources) {
      let milliseconds;
      await withServer(options, async ({ url }) => {
        const session = await connect(url);
        for (const source of sources) {
          const start = performance.now();
          await session.context("cpu").compile(source);
          milliseconds = performance.now() - start;
        }
        await session.close();
      });
      return milliseconds;
    }
    return {
      async ours() {
        const source = newKernel();
        await compileInTurn(source);
        return compileInTurn(newKernel(), source);
      },
      baseline() {
        const source = newKernel();
        return compileInTurn(source, source);
      },
    };
  },
};

const gpuRow = (words, baseline, atLeast, trials) => ({
  name: `GPU: ${words}`,
  baseline,
  unit: "/s",
  atLeast,
  async start(lab) {
    const server = existsSync(program("cuda")) && (await gpuServer(lab));
    if (!server) return undefined;
    return trials(lab.native("placewire", server.url, "gpu:0", "zero"), lab.native("cuda"));
  },
});

export const kernelRows = [
  cpuRow([SAXPY], 0.9),
  cpuRow([STENCIL], 0.9),
  cpuRow([REDUCTION], 1),
  ...COOPERATING.map((kernel) => cpuRow([kernel], 1.2)),
  cpuRow(COOPERATING, 0.8, "the geometric mean of those four"),
  compileRow,
  restartRow,
  ...[SAXPY, STENCIL, REDUCTION, ...COOPERATING].map(checkedRow),

  gpuRow("queued launches", "the local driver", 0.9, (ours, baseline) =>
    onEach({ ours, baseline }, perSecond, "launch", LAUNCHES),
  ),
  gpuRow("launches by replay", "the local driver's plain launches", 1.5, (ours, baseline) => ({
    ours: perSecond(ours, "replay", LAUNCHES),
    baseline: perSecond(baseline, "launch", LAUNCHES),
  })),
  gpuRow("a 4096 matmul", "local cuBLAS", 0.98, (ours, baseline) =>
    onEach({ ours, baseline }, perSecond, "library_matmul", 4096),
  ),
];
