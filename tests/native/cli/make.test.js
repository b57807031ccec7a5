// make NVCC="placewire cc", with objects, libraries and a link step.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { run, scratchDirectory } from "../../support/process.js";
import { command, startServer } from "../../support/server.js";

const cwd = scratchDirectory();
const save = (name, text) => writeFileSync(path.join(cwd, name), text);

save(
  "Makefile",
  `NVCC = nvcc
NVCCFLAGS = -O3 -arch=sm_80 -Xcompiler -Wall -I/usr/local/cuda/include -MMD -MP
program: main.o libparts.a
\t$(NVCC) -o $@ main.o -L. -lparts -L/usr/local/cuda/lib64 -lcudart -lcufft -lunused
libparts.a: two.o three.o
\tar rcs $@ $^
main.o: main.cpp
\t$(NVCC) $(NVCCFLAGS) -fPIC -Wshadow -Iextra -include first.h -c $<
two.o: part.cpp
\t$(NVCC) $(NVCCFLAGS) -x cu -DNAME=two -DFACTOR=2 -c $< -o $@
three.o: part.cpp
\t$(NVCC) $(NVCCFLAGS) -x cu -DNAME=three -Xcompiler -DFACTOR=3 -c $< -o $@
`,
);
save("first.h", 'extern "C" int printf(const char *, ...);\nint two(), three();');
save("base value.h", "#define BASE 10");
mkdirSync(path.join(cwd, "extra"));
save("extra/optional.h", "");
save(
  "main.cpp",
  `# define SETTINGS "base value.h"
  #include SETTINGS
  #if !__has_include("absent.h") && __has_include(<optional.h>)
  int main() { printf("%d %d %d\\n", BASE, two(), three()); }
  #endif`,
);
save(
  "part.cpp",
  `#include "base value.h"
  static __global__ void put(int *x) { *x = BASE * FACTOR; }
  int NAME() {
    int *x, value;
    cudaMalloc(&x, 4);
    put<<<1, 1>>>(x);
    cudaMemcpy(&value, x, 4, cudaMemcpyDeviceToHost);
    return value;
  }`,
);

describe("placewire cc under make", () => {
  let server, env;
  const make = async (...args) => {
    const made = await run("make", [`NVCC=${command()} cc`, ...args], { cwd, env });
    assert.equal(made.status, 0, made.stderr);
  };
  const output = async () => (await run(path.join(cwd, "program"), [], { env })).stdout;

  before(async () => {
    server = await startServer();
    env = { PLACEWIRE_URL: server.url };
  });
  after(() => server.stop());

  it("gives each object its own flags", async () => {
    await make();
    assert.equal(await output(), "10 20 30\n");
    const rules = readFileSync(path.join(cwd, "two.d"), "utf8");
    assert.match(rules, /^two\.o: \\\n .*part\.cpp \\\n .*base\\ value\.h\n\n.*value\.h:\n$/);
  });

  it("leaves an object as it was built, when a header changes", async () => {
    save("base value.h", "#define BASE 7");
    await make("-W", "main.cpp");
    assert.equal(await output(), "7 20 30\n");
  });

  it("links device code that was compiled apart", async () => {
    save("half.cu", "__device__ int half(int x) { return x / 2; }");
    save(
      "caller.cu",
      `#include <cstdio>
      __device__ int half(int);
      __global__ void say() { printf("%d\\n", half(42)); }
      int main() { say<<<1, 1>>>(); cudaDeviceSynchronize(); }`,
    );
    for (const step of [
      "-dc half.cu caller.cu",
      "-dlink half.o caller.o -o link.o",
      "half.o caller.o link.o -o program",
    ]) {
      const result = await run(command(), ["cc", ...step.split(" ")], { cwd, env });
      assert.equal(result.status, 0, result.stderr);
    }
    assert.equal(await output(), "21\n");
  });

  it("refuses an object that was cut short", async () => {
    save("cut.o", readFileSync(path.join(cwd, "main.o")).subarray(0, 60));
    const { stderr } = await run(command(), ["cc", "cut.o"], { cwd, env });
    assert.match(stderr, /cut\.o is damaged/);
  });
});
