// placewire.numpy against NumPy 2, whose rules it follows, and against NVIDIA's compiler.
import assert from "node:assert/strict";
import { it } from "node:test";

import cudaTargets from "../native/backends/cuda/target.js";
import { fromRoot, release } from "../support/paths.js";
import { succeed } from "../support/process.js";
import { startServer } from "../support/server.js";
import { unlessAll } from "../support/tiers.js";
import { checkArrays, systemPython, unpackNativeWheel } from "./support.js";
import { lacksTools, toolsPython } from "./tools.js";

const [double] = cudaTargets(release);

it("arrays give what NumPy's do", { skip: lacksTools }, async (t) => {
  const server = await startServer({ config: { backends: ["cpu"] } });
  t.after(() => server.stop());
  await checkArrays(t, toolsPython, server.url);
});

it("NVRTC compiles the kernels of arrays", { skip: double.skip || unlessAll }, async (t) => {
  const server = await startServer(double);
  t.after(() => server.stop());
  const env = { ...(await unpackNativeWheel()), PLACEWIRE_URL: server.url };
  const dtypes = ["bool", "int8", "uint64", "float16", "bfloat16", "float64", "complex64"];
  const script = fromRoot("tests/python/compile_arrays.py");
  const count = await succeed(systemPython, [script, ...dtypes], { env });
  assert.ok(Number(count) > 5 * dtypes.length, count);
});
