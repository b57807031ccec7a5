// A program's device, pinned and managed memory, as WebAssembly and natively.
import assert from "node:assert/strict";
import os from "node:os";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { connect } from "placewire";

import cudaTargets from "../../native/backends/cuda/target.js";
import { release } from "../../support/paths.js";
import { run, scratchDirectory } from "../../support/process.js";
import { startProxy } from "../../support/proxy.js";
import { command, startServer, withServer } from "../../support/server.js";
import { withSession } from "../../support/session.js";
import { capture } from "./capture.js";
import { readSource, sourcePath } from "./sources.js";

const ALL_CHECKED = { status: 0, stdout: "checked\n", stderr: "" };
const ROUND_TRIP_MS = 50;

describe("a program's memory", { concurrency: 2 }, () => {
  let server, session, cases;
  const runCase = (name, options, through = session) =>
    capture(through, cases, { args: [name], ...options });

  before(async () => {
    server = await startServer();
    session = await connect(server.url);
    cases = await session.context("cpu").build(readSource("memory_limits.cu"));
  });
  after(async () => {
    await session.close();
    await server.stop();
  });

  async function runCaseFromAfar(name, proxyOptions) {
    const proxy = await startProxy(server, proxyOptions);
    try {
      return await withSession(proxy.url, (distant) => runCase(name, {}, distant));
    } finally {
      proxy.close();
    }
  }

  async function buildNatively(fileName) {
    const program = path.join(scratchDirectory(), "program");
    const built = await run(command(), ["cc", "--native", sourcePath(fileName), "-o", program]);
    assert.equal(built.status, 0, built.stderr);
    return (...args) => run(program, args, { env: { PLACEWIRE_URL: server.url } });
  }

  for (const checked of [false, true]) {
    it(`is as CUDA documents it${checked ? ", also when checked" : ""}`, async () => {
      const result = await capture(session, readSource("memory.cu"), { checked });
      assert.deepEqual(result, { ...ALL_CHECKED, writes: {} });
    });
  }

  it("is as CUDA documents it in a native executable", async () => {
    assert.deepEqual(await (await buildNatively("memory.cu"))(), ALL_CHECKED);
  });

  it("keeps another thread's writes, or says that it cannot", async () => {
    const program = await buildNatively("memory_threads.cu");
    assert.deepEqual(await program(), { status: 0, stdout: "nothing was lost\n", stderr: "" });
    const { status, stderr } = await program("same");
    assert.equal(status, 1);
    assert.match(stderr, /a kernel and a host thread both wrote the byte at 0x/);
    assert.match((await program("device")).stderr, /crashed: .*through a device pointer/);
  });

  const skip = os.freemem() < 6 * 2 ** 30 && "the machine has less than 6 GiB free";
  it("can be larger than 4 GiB", { skip }, async () => {
    assert.equal((await runCase("beyond_4_gib")).stdout, "cudaSuccess\n7 0\n");
  });

  it("is zeroed for kernels that are not given it", async () => {
    assert.equal((await runCase("zeroing")).stdout, "0000");
  });

  it("needs no answer to copy pinned memory, or to reuse a pool's", async () => {
    const withhold = { from: "launch", until: "synchronize_device" };
    assert.equal((await runCaseFromAfar("pipeline", { roundTripMs: 2, withhold })).stdout, "0123");
  });

  it("is allocated again without an answer, and is then as good as new", async () => {
    const proxy = await startProxy(server, { roundTripMs: 0 });
    const { stdout } = await withSession(proxy.url, (distant) => runCase("churn", {}, distant));
    proxy.close();
    assert.equal(stdout, "0");
    assert.ok(proxy.commands.filter(({ name }) => name === "allocate").length <= 10);
  });

  it("is freed between all earlier work and all later work", async () => {
    assert.equal((await runCase("freeing_orders")).stdout, "22");
  });

  it("is mirrored outside the time between events", async () => {
    const { stdout } = await runCaseFromAfar("timing", { roundTripMs: ROUND_TRIP_MS });
    const [value, betweenEvents, whole] = stdout.split(" ").map(Number);
    assert.equal(value, 8);
    // Each of four launches has waited for a round trip, and a slow machine only adds to that.
    assert.ok(betweenEvents >= 0 && whole - betweenEvents > 4 * ROUND_TRIP_MS, stdout);
  });

  it("says when a kernel may have used pinned memory that is not mapped", async () => {
    const { stdout, stderr } = await runCase("hidden_pointer");
    assert.equal(stdout, "cudaErrorIllegalAddress\n");
    assert.match(stderr, /call cudaHostGetDevicePointer/);
  });

  it("says when a kernel may have used the host's address of a managed variable", async () => {
    const source = `__managed__ int value, *pointer;
      __global__ void put() { *pointer = 1; }
      int main() { pointer = &value; put<<<1, 1>>>(); cudaDeviceSynchronize(); }`;
    assert.match((await capture(session, source)).stderr, /address of a __managed__ variable/);
  });

  it("has exact bounds when checked", async () => {
    const failureOf = async (name) => (await runCase(name, { checked: true })).failure;
    assert.match(await failureOf("managed_overrun"), /^device_fault: .*overrun[^]*four/);
    assert.match(await failureOf("use_after_free"), /^device_fault: [^]*pointed to freed memory/);
  });

  it("is held to the server's limits", () => {
    const config = { limits: { memory_bytes: "64MiB", kernel_seconds: 1 } };
    return withServer({ config }, ({ url }) =>
      withSession(url, async (limited) => {
        const { stdout, stderr } = await runCase("quota", {}, limited);
        const fits = stdout.split("\n", 9).map((name) => name === "cudaSuccess");
        assert.deepEqual(fits, [true, false, false, true, false, true, true, true, true], stderr);
        assert.equal(stderr.match(/limits\.memory_bytes/g).length, 3);
        assert.equal((await runCase("tight_fit", {}, limited)).stdout, "cudaSuccess\n");
        assert.match(
          (await runCase("waiting_kernel", {}, limited)).failure,
          /^deadline_exceeded: [^]*a kernel that waits for the host/,
        );
      }),
    );
  });
});

const [double] = cudaTargets(release);

it("is shared between the CUDA double's two devices", { skip: double.skip }, () =>
  withServer(double, async ({ url }) => {
    const source = readSource("memory_peers.cu");
    const result = await withSession(url, (session) => capture(session, source));
    assert.deepEqual(result, { ...ALL_CHECKED, writes: {} });
  }),
);
