// The benchmark's GPU rows, in fewer rounds. A target that is missed is reported, and fails nothing.
import assert from "node:assert/strict";
import { test } from "node:test";

import { measure } from "../../bench/measure.js";
import { arrayRows } from "../../bench/rows/arrays.js";
import { kernelRows } from "../../bench/rows/kernels.js";
import { modelRows } from "../../bench/rows/model.js";
import { tableRow } from "../../bench/table.js";
import { unlessGpu as skip } from "../target.js";

// For the baseline, which links to cuBLAS.
const toolkit = `${process.env.CUDA_HOME ?? "/usr/local/cuda"}/lib64`;
process.env.LD_LIBRARY_PATH = [process.env.LD_LIBRARY_PATH, toolkit].filter(Boolean).join(":");

const options = { rounds: 5, effort: 1 };

const rows = [...kernelRows, ...modelRows, ...arrayRows];

for (const row of rows.filter(({ name }) => name.startsWith("GPU"))) {
  test(row.name, { skip }, async (t) => {
    const result = await measure(row, options);
    if (result.verdict === "not measured")
      return t.skip(`it needs an NVIDIA GPU and ${row.baseline === "CuPy" ? "CuPy" : "cuBLAS"}`);
    assert.notEqual(result.verdict, "failed");
    t.diagnostic(tableRow(result, options));
  });
}
