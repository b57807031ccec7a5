// Folders in the layouts of LeetGPU and Tensara. PyTorch is a double, unless TORCH_PYTHON names a
// Python that has the real one.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { systemPython } from "../../python/support.js";
import { fromRoot } from "../../support/paths.js";
import { startServer } from "../../support/server.js";
import { unlessAll } from "../../support/tiers.js";
import { evaluate, sourcePath, writeFile } from "./harness.js";

const inSets = (name) => fromRoot("tests/web/eval/sets", name);
const [CHALLENGE, PROBLEM] = ["challenge/challenge.py", "problem/def.py"].map(inSets);
const env = process.env.TORCH_PYTHON
  ? { PLACEWIRE_PYTHON: process.env.TORCH_PYTHON }
  : { PLACEWIRE_PYTHON: systemPython, PYTHONPATH: inSets("doubles") };

function changed(file, from, to) {
  const text = readFileSync(file, "utf8");
  assert.ok(text.includes(from));
  return writeFile(path.basename(file), text.replace(from, to));
}

const right = sourcePath("row_sums.cu");
const rightForFewColumns = changed(right, "<<<rows, columns>>>", "<<<rows, min(columns, 32)>>>");

describe("placewire eval, with a folder", () => {
  let server;
  before(async () => (server = await startServer()));
  after(() => server?.stop());

  const score = (file, ...args) => evaluate(server.url, [path.dirname(file), ...args], { env });

  it("scores a challenge of LeetGPU, with new inputs in spite of its own seed", async () => {
    const { lines, stdout } = await score(CHALLENGE, right, rightForFewColumns);
    const [good, bad] = lines;
    assert.deepEqual([good.verdict, bad.verdict], ["correct", "wrong_answer"], stdout);
    assert.deepEqual(good.benchmarks[0].values, { rows: 20, columns: 30, factor: 0.5 });
    assert.equal(good.open_to_remembered_answers, false);
    assert.deepEqual([bad.failure.case, bad.failure.argument], ["tests[2]", "sums"]);
  });

  it("scores a problem of Tensara by its own check", async () => {
    const { lines, stdout } = await score(PROBLEM, right, rightForFewColumns);
    const [good, bad] = lines;
    assert.deepEqual([good.verdict, bad.verdict], ["correct", "wrong_answer"], stdout);
    assert.equal(good.benchmarks.length, 2);
    assert.equal(good.open_to_remembered_answers, false);
    assert.equal(bad.failure.case, "benchmarks[0]");
    assert.match(bad.message, /a sum is off; sums\[\d\] is .*, and the reference has/);
  });

  it(
    "gives a shape on the device if Tensara's problem puts it there",
    { skip: unlessAll },
    async () => {
      const problem = changed(PROBLEM, "dtype=torch.int64", 'dtype=torch.int64, device="cuda"');
      const copy = "size_t on_host[2]; cudaMemcpy(on_host, shape, 16, cudaMemcpyDeviceToHost);";
      const copying = changed(right, "    solve(", `${copy} shape = on_host; solve(`);
      const { lines, stdout } = await score(problem, copying, right, "--benchmarks=0");
      assert.deepEqual([lines[0].verdict, lines[1].verdict], ["correct", "device_fault"], stdout);
    },
  );

  it("keeps only the first cases if asked, and marks those that never change", async () => {
    const { lines } = await score(CHALLENGE, rightForFewColumns, "--tests=2", "--benchmarks=0");
    const { verdict, benchmarks, open_to_remembered_answers: isOpen } = lines[0];
    assert.deepEqual([verdict, benchmarks, isOpen], ["correct", [], true]);
  });

  const refusals = [
    [/it uses float4 \(fp4\)/, PROBLEM, '"type": "float"', '"type": "float4"'],
    [/it uses float8 \(fp8\)/, PROBLEM, "dtype=dtype", "dtype=torch.float8_e4m3fn"],
    [/it needs 2 GPUs/, CHALLENGE, "rtol = 1e-4", "rtol = 1e-4\n    num_gpus = 2"],
    [/matrix is a Tensor/, CHALLENGE, '(floats, "in")', '(torch.Tensor, "in")'],
    [/PyTorch's random numbers/, CHALLENGE, "* factor", "* torch.rand((rows,))"],
  ];
  for (const [index, [cause, ...change]] of refusals.entries()) {
    const skip = index > 0 && unlessAll;
    it(`refuses one with the cause: ${cause.source.replaceAll("\\", "")}`, { skip }, async () => {
      const file = changed(...change);
      const { stderr } = await evaluate(server.url, [file, right], { env, status: 2 });
      assert.ok(stderr.includes(`${file}: it cannot be scored`), stderr);
      assert.match(stderr, cause);
    });
  }
});
