// The served wheel, on this machine's Python.
import assert from "node:assert/strict";
import { test } from "node:test";

import { checkArrays, systemPython, unpackNativeWheel } from "../../python/support.js";
import { fromRoot } from "../../support/paths.js";
import { run, succeed } from "../../support/process.js";
import { prepared, unlessCodeRuns, withTarget } from "../target.js";

async function runTour(url, ...args) {
  const env = { ...(await unpackNativeWheel()), PLACEWIRE_URL: url };
  return JSON.parse(await succeed(systemPython, [fromRoot("tests/gpu/tour.py"), ...args], { env }));
}

test("Python's kernels, streams, replays and products", () =>
  withTarget(async ({ url }) =>
    assert.deepEqual(await runTour(url), {
      saxpy: [2.5, 5, 7.5],
      replayed: [27.5, 55, 82.5],
      product: [7, 10, 15, 22],
      large: true,
    }),
  ));

test("Python runs a whole program", { skip: unlessCodeRuns }, () =>
  withTarget(async ({ url }) => {
    const { status, stdout } = await runTour(url, prepared("programs/vector_add.cu.wasm"));
    assert.deepEqual([status, stdout], [0, "166 + 740 = 906\n0 of 50000 sums are wrong\n"]);
  }),
);

test("arrays give what NumPy's do", { skip: unlessCodeRuns }, async (t) => {
  const { status } = await run(systemPython, ["-c", "from numpy import unstack"]);
  if (status !== 0) return t.skip("it needs NumPy 2.1");
  await withTarget(({ url }) => checkArrays(t, systemPython, url));
});
