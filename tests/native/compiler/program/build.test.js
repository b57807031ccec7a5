// What the server builds as a whole program, and what it refuses.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { connect } from "placewire";

import { release } from "../../../support/paths.js";
import { scratchDirectory } from "../../../support/process.js";
import { startServer, withServer } from "../../../support/server.js";
import { capture } from "../../../web/runner/capture.js";
import { programs } from "./programs.js";

const MAIN = "int main() {}";
const withOther = (text, ...flags) => ({ sources: { "other.cu": text }, flags });

const refusals = [
  ["int main() {\r\n  oops();\r\n}", /^compile_error: program.cu:2:3: error: .*'oops'/],
  [`\ufeff__global__ void k() {\n\n  oops();\n}\n${MAIN}`, /^compile_error: program.cu:3:.*oops/],
  ['#include "a/b.h"', /^compile_error: a\/b.h:2:\d+: error/, { headers: { "a/b.h": "\nint 3;" } }],
  ["int main() { cudaDeviceSyncronize(); }", /did you mean 'cudaDeviceSynchronize'/],
  ["\n#include <mpi.h>", /program.cu:2:.*MPI is not available/],
  ["#include <GL/freeglut.h>", /<GL\/freeglut.h> is missing: graphics/],
  [
    "#include <cusolverDn.h>\ncusolverDnHandle_t h;",
    /:2:.*'cusolverDnHandle_t' .* cuSOLVER is not/,
  ],
  ["#include <nccl.h>\nint main() { ncclGroupStart(); }", /'ncclGroupStart' .* NCCL is not/],
  ["#include <cuda.h>\nvoid f(CUmemAllocationProp *);", /'CUmemAllocationProp' .* virtual memory/],
  [
    "#include <cufftXt.h>\nint main() { return CUFFT_CB_LD_REAL; }",
    /a.c:2:.* cuFFT with callbacks is not available/,
    { fileName: "a.c" },
  ],
  [
    "#include <cusparse.h>\ncusparseSpGEMMDescr_t d;",
    /not among the names of cuSPARSE that are supported\n/,
  ],
  [
    "int main() { cusparseCreateSlicedEll(); }",
    /'cusparseCreateSlicedEll' is missing: neither the program nor placewire's libraries have it/,
    { fileName: "a.c" },
  ],
  ["cusparseHandle_t forgotten;", /unknown type name 'cusparseHandle_t'/],
  ["#include <helper_cuda.h>", /helper_cuda.h comes with NVIDIA's samples/],
  ["texture<float, 2> image;", /CUDA 12 dropped texture references/],
  ["surface<void, 2> image;", /CUDA 12 dropped surface references/],
  [
    'extern "C" int half(double);\nint main() { return half(1); }',
    /signature mismatch: half/,
    { sources: { "half.c": "float half(float x) { return x / 2; }" } },
  ],
  [
    "template <int n> __global__ void k() {\n  if (n) { k<0><<<1, 1>>>(); }\n}\nint main() { k<1><<<1, 1>>>(); }",
    /program.cu:2:.*dynamic parallelism/,
    { flags: ["-rdc=true"] },
  ],
  ["int x;", /the program has no main function/],
  [
    "\nvoid f(int);\nint main() { f(1); }",
    /program.cu:2: error: 'f' is used, and no source defines/,
  ],
  ["extern int x;\nint main() { return x; }", /program.cu: undefined symbol: x/],
  [MAIN, /duplicate symbol[^]*program.cu[^]*other.cu/, withOther(MAIN)],
  [
    "int main() { cudaGraphicsUnregisterResource(0); cudaGraphicsMapResources(0, 0); }",
    /placewire's CUDA lacks cudaGraphicsUnregisterResource, cudaGraphicsMapResources\n/,
  ],
  [
    "#include <thread>\nint main() { std::thread([] {}).join(); }",
    /host threads \(pthread_create\) are not supported; `placewire cc --native`/,
  ],
  ["#include <unistd.h>\nint main() { fork(); }", /other processes \(fork\)/],
  ["#include <cfenv>\nint main() { std::fesetround(FE_UPWARD); }", /rounding modes need .*native/],
  ["#include <sys/socket.h>\nint main() { socket(0, 0, 0); }", /system lacks socket/],
  [
    `__attribute__((import_module("js"))) void run();\nint main() { run(); }`,
    /imports js\..*no JavaScript/,
  ],
  [
    "#include <tuple>\nstruct Row { std::tuple<int, char> *cells; } row{new std::tuple<int, char>};\n__global__ void k(Row) {}",
    /program.cu:3:.*a std::tuple cannot pass between host and device/,
  ],
  [
    "#include <string_view>\n__device__ std::pair<int, std::string_view> entry;",
    /a std::basic_string_view cannot pass/,
  ],
  [MAIN, /"-Xcompiler -fshort-enums" is not supported/, { flags: ["-Xcompiler=-fshort-enums"] }],
  [
    MAIN,
    /other.cu has -default-stream per-thread and program.cu does not/,
    withOther("", "--for-file=other.cu", "-default-stream=per-thread"),
  ],
  [
    `__device__ int f() { return 1; }\n${MAIN}`,
    /multiple definitions of 'f\(\)'/,
    withOther("__device__ int f() { return 2; }", "-rdc=true"),
  ],
  [
    MAIN,
    /give both the same flags for arithmetic/,
    withOther("", "-rdc=true", "--for-file=other.cu", "--use_fast_math"),
  ],
];

describe("building a whole program", () => {
  let server, session;

  before(async () => {
    server = await startServer();
    session = await connect(server.url);
  });
  after(async () => {
    await session.close();
    await server.stop();
  });

  for (const { name, source, options, prints } of programs) {
    it(`takes ${name}`, async () => {
      const { failure, status, stdout } = await capture(session, source, options);
      assert.deepEqual([failure, status, stdout], [undefined, 0, prints]);
    });
  }

  for (const [source, pattern, options] of refusals) {
    it(`refuses ${JSON.stringify(source)} ${options?.flags?.join(" ") ?? ""}`, async () => {
      assert.match((await capture(session, source, options)).failure, pattern);
    });
  }

  it("gives only the first few of many messages", async () => {
    const build = (line) => session.context("cpu").build(`int main() {\n${line.repeat(40)}}`);
    const count = (text, word) => text.split(`: ${word}: `).length - 1;
    assert.equal(count((await build('printf("%d");\n')).log, "warning"), 5);
    await assert.rejects(build("oops();\n"), ({ message }) => count(message, "error") <= 6);
    await assert.rejects(build('void f(); f(); printf("%d");\n'), ({ message }) => {
      return count(message, "warning") === 0;
    });
  });

  it("needs the libraries, which running does not", async () => {
    const prefix = scratchDirectory();
    const system = path.join(prefix, "libexec/placewire/system");
    for (const part of ["bin", "libexec"]) {
      const copy = { recursive: true, filter: (_, to) => to !== system };
      cpSync(path.join(release.prefix, part), path.join(prefix, part), copy);
    }
    const built = await session.context("cpu").build("int main() { return 7; }");
    await withServer({ build: { prefix } }, async ({ url }) => {
      const bare = await connect(url);
      const failure = async () => (await capture(bare, MAIN)).failure;
      assert.match(await failure(), /^backend_unavailable: .*lacks the libraries/);
      writeFileSync(`${system}.building`, "");
      assert.match(await failure(), /^backend_unavailable: .*still building .* try again/);
      assert.equal((await capture(bare, built)).status, 7);
      await bare.close();
    });
  });
});
