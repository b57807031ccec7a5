// Against the real CUDA Toolkit, with no GPU: the programs are plain CUDA, and our values are its.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { connect } from "placewire";

import cudaTargets from "../../native/backends/cuda/target.js";
import { release } from "../../support/paths.js";
import { scratchDirectory } from "../../support/process.js";
import { withServer } from "../../support/server.js";
import { unlessAll } from "../../support/tiers.js";
import { capture } from "./capture.js";
import { examples, examplesFolder } from "./examples.js";
import { buildWithNvcc, readHeader, readSource, sourcePath, withoutNvcc } from "./sources.js";

async function runOnce(source, options, serverOptions = {}) {
  let result;
  await withServer(serverOptions, async ({ url }) => {
    const session = await connect(url);
    result = await capture(session, source, { device: "cpu", ...options });
    await session.close();
  });
  return result;
}

/** A program that prints each of our constants, and the texts of each error. */
function listingOfValues() {
  const headers = ["driver_types.h", "cublas_v2.h", "__plw_errors.def"].map(readHeader).join("");
  const names = headers.match(
    /(?<=^#define |^ {4}|^PLW_ERROR\()(cuda|CUBLAS_)\w+(?= [^=]|(?<!_H_) =|,)/gm,
  );
  const types = new Set(headers.match(/(?<=enum |^} |^typedef struct \w+ )\w+/gm));
  const constants = names.filter((name) => !types.has(name) && !name.startsWith("CUBLAS_VER"));
  const lines = constants.map((name) => {
    if (/^cuda(Error|Success)/.test(name))
      return `printf("%d %s %s\\n", ${name}, cudaGetErrorName(${name}), cudaGetErrorString(${name}));`;
    if (name.startsWith("CUBLAS_STATUS"))
      return `printf("%d %s %s\\n", ${name}, cublasGetStatusName(${name}), cublasGetStatusString(${name}));`;
    return `printf("%ld ${name}\\n", (long)${name});`;
  });
  return `#include <stdio.h>\n#include <cublas_v2.h>\nint main() {\n${lines.join("\n")}\n}\n`;
}

test("our constants and error texts are the Toolkit's", { skip: withoutNvcc }, async () => {
  const file = path.join(scratchDirectory(), "values.cpp");
  writeFileSync(file, listingOfValues());
  const { stdout } = await (await buildWithNvcc(file))();
  assert.ok(stdout.split("\n").length > 140);
  const ours = await runOnce(listingOfValues(), { fileName: "values.cpp" });
  assert.deepEqual(ours, { status: 0, stdout, stderr: "", writes: {} });
});

test("the enumerators of cpu's headers are the Toolkit's", { skip: withoutNvcc }, async () => {
  const includes = "#include <cuda.h>\n#include <cuda_runtime.h>\n";
  const parts = ["driver_constants.h", "runtime_types.h", "texture_types.h"];
  const lines = ["library_types.h", ...parts.map((name) => `placewire/${name}`)]
    .flatMap((name) => readHeader(name).match(/(?<=^ {4})(CU|cuda)\w+(?=( = .*)?,?$)/gm))
    .map((name) => `printf("static_assert(${name} == %d);\\n", (int)${name});\n`);
  assert.ok(lines.length > 200);
  const file = path.join(scratchDirectory(), "enumerators.cpp");
  writeFileSync(file, `${includes}#include <stdio.h>\nint main() {\n${lines.join("")}}\n`);
  const { stdout } = await (await buildWithNvcc(file))();
  await withServer({}, async ({ url }) => {
    const session = await connect(url);
    const source = `${includes}${stdout}__global__ void kernel() {}`;
    assert.equal((await session.context("cpu").compile(source)).log, "");
    await session.close();
  });
});

const structs = {
  cudaChannelFormatDesc: "x y z w f",
  cudaPitchedPtr: "ptr pitch xsize ysize",
  cudaMemcpy3DParms: "srcArray srcPos srcPtr dstArray dstPos dstPtr extent kind",
  cudaMemcpy3DPeerParms: "srcPtr srcDevice dstArray dstPos dstPtr dstDevice extent",
  cudaResourceDesc: `res.array.array res.mipmap.mipmap res.linear.desc res.linear.sizeInBytes
    res.pitch2D.desc res.pitch2D.width res.pitch2D.height res.pitch2D.pitchInBytes flags`,
  cudaTextureDesc: `addressMode filterMode readMode sRGB borderColor normalizedCoords maxAnisotropy
    mipmapFilterMode mipmapLevelBias minMipmapLevelClamp maxMipmapLevelClamp
    disableTrilinearOptimization seamlessCubemap`,
  cudaAccessPolicyWindow: "base_ptr num_bytes hitRatio hitProp missProp",
  cudaLaunchAttribute: "val val.programmaticEvent.triggerAtBlockStart val.memSyncDomainMap.remote",
  cudaLaunchConfig_t: "gridDim blockDim dynamicSmemBytes stream attrs numAttrs",
};

test("the structs of textures and launches are the Toolkit's", { skip: withoutNvcc }, async () => {
  const flags = readHeader("placewire/texture_types.h").match(/(?<=^#define )\w+/gm);
  const layouts = Object.entries(structs).flatMap(([name, members]) => [
    `sizeof(${name})`,
    ...members.split(/\s+/).map((member) => `offsetof(${name}, ${member})`),
  ]);
  const lines = [...flags, ...layouts].map((fact) => `printf("${fact} %d\\n", (int)${fact});`);
  const headers = ["cuda_runtime.h", "stddef.h", "stdio.h"].map((name) => `#include <${name}>`);
  const source = [...headers, "int main() {", ...lines, "}"].join("\n");
  const file = path.join(scratchDirectory(), "layouts.cpp");
  writeFileSync(file, source);
  const { stdout } = await (await buildWithNvcc(file))();
  assert.equal(stdout.split("\n").length, lines.length + 1);
  assert.equal((await runOnce(source, { fileName: "layouts.cpp" })).stdout, stdout);
});

test("nvcc builds the same programs", { skip: withoutNvcc || unlessAll }, async (t) => {
  const files = examples.map(({ fileName }) => path.join(examplesFolder, fileName));
  for (const file of [...files, ...["runtime.cu", "graphs.cu"].map(sourcePath)])
    await t.test(path.basename(file), async () => void (await buildWithNvcc(file)));
});

test("the checks of the C and C++ libraries hold under nvcc", { skip: withoutNvcc }, async () => {
  const runNatively = await buildWithNvcc(sourcePath("library.cu"));
  const { stdout } = await runNatively({ files: { "in.txt": "5000000000 7" } });
  assert.equal(stdout, "checked\n");
});

test(
  "cuRAND's device functions give the Toolkit's numbers on cpu",
  { skip: withoutNvcc || unlessAll },
  async () => {
    const numbersOf = ({ stdout }) => stdout.split(" ").map(Number);
    const runNatively = await buildWithNvcc(sourcePath("random.cu"), ["-DON_HOST"]);
    const expected = numbersOf(await runNatively());
    const result = await runOnce(readSource("random.cu"));
    const ours = numbersOf(result);
    assert.deepEqual([ours.length, expected.length], [163, 163], result.failure);
    ours.forEach((number, i) => assert.ok(Math.abs(number - expected[i]) < 1e-4, `number ${i}`));
  },
);

const [{ skip, config, env }] = cudaTargets(release);

test(
  "tensor cores, asynchronous copies and PTX build for gpu, and meet their host half",
  { skip: skip || unlessAll },
  async () => {
    const options = { device: "gpu:0", args: ["no launch"] };
    const result = await runOnce(readSource("gpu_only.cu"), options, { config, env });
    assert.deepEqual(result, { status: 0, stdout: "0\n", stderr: "", writes: {} });
  },
);
