// The libraries' headers, against the Toolkit's.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { fromRoot } from "../support/paths.js";
import { scratchDirectory, succeed } from "../support/process.js";
import { withoutNvcc } from "../web/runner/sources.js";

const OURS = fromRoot("client/cuda/include");
const THEIRS = path.join(process.env.CUDA_HOME ?? "/usr/local/cuda", "include");

const INCLUDES = ["cublas_v2.h", "cublasLt.h", "cufft.h", "curand.h", "cusparse.h"]
  .map((name) => `#include <${name}>\n`)
  .join("");
const STRUCTS = ["MatmulHeuristicResult", "MatmulAlgo", "MatmulDescOpaque", "MatrixLayoutOpaque"];

// player.cpp gives the overloaded functions their types. CUDA 13.0 has dropped cuFFT's constants, and
// does not yet have the scale.
const LEFT_OUT = new RegExp(
  "^(cublasGemm\\w*Ex|cublas[GS]etEmulationStrategy|\\w+_PER_BATCH_SCALAR_32F|" +
    "CUFFT_(INCOMPLETE_PARAMETER_LIST|PARSE_ERROR|LICENSE_ERROR))$",
);

test("prototypes, enumerators and structs are the Toolkit's", { skip: withoutNvcc }, async () => {
  const cwd = scratchDirectory();
  const compile = (source, ...options) => {
    writeFileSync(path.join(cwd, "listing.cpp"), source);
    return succeed("c++", ["-w", "listing.cpp", ...options], { cwd });
  };
  const declared = await compile(INCLUDES, "-E", "-P", "-I", OURS);
  const named = (pattern) => declared.match(pattern).filter((name) => !LEFT_OUT.test(name));
  const lines = [
    ...named(/\bcu(blas|fft|rand|sparse)[A-Z]\w+(?<!_t)(?=\()/g).map(
      (name) => `printf("${name} %s\\n", typeid(${name}).name());`,
    ),
    ...named(/\bCU(BLAS|FFT|RAND|SPARSE|DA_[RC]_|DA_EMULATION)\w+/g).map(
      (name) => `printf("${name} %d\\n", (int)${name});`,
    ),
    ...STRUCTS.map((name) => `printf("${name} %zu\\n", sizeof(cublasLt${name}_t));`),
  ];
  assert.ok(lines.length > 600);

  const listing = `${INCLUDES}#include <stdio.h>\n#include <typeinfo>
    int main() {\n${lines.join("\n")}\n}\n`;
  const listedWith = async (folder, ...options) => {
    await compile(listing, "-I", folder, ...options);
    return (await succeed("./a.out", [], { cwd })).split("\n");
  };
  assert.deepEqual(await listedWith(OURS), await listedWith(THEIRS, "-include", "cufftXt.h"));
});
