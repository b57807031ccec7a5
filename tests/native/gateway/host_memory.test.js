// All sessions together stay within the host's memory. Large tensors here are never touched.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "placewire";

import hipTargets from "../backends/hip/target.js";
import openclTargets from "../backends/opencl/target.js";
import { confinement, ENDLESS_SOURCE } from "../../support/endless.js";
import { helpers } from "../../support/inspect.js";
import { scrape, untilMetric } from "../../support/observe.js";
import { release, sanitized } from "../../support/paths.js";
import { eventually, run, scratchDirectory } from "../../support/process.js";
import { RawSession } from "../../support/raw_session.js";
import { withServer } from "../../support/server.js";
import { refusal, runKernel } from "../../support/tenants.js";

const MIB = 2 ** 20;
const STORE = "__global__ void store(int *out) { *out = 7; }";

const FULL = { code: "out_of_memory", message: /bytes of the host's memory left/ };
const AT_LIMIT = refusal("out_of_memory", "server_memory_bytes");
const limits = { server_memory_bytes: "1GiB" };

function withSessions(count, options, body) {
  return withServer(options, async (server) => {
    const sessions = await Promise.all(Array.from({ length: count }, () => connect(server.url)));
    await body(sessions, server).finally(() => Promise.all(sessions.map((one) => one.close())));
  });
}

const held = [];

async function allocate(session, bytes, device = "cpu") {
  const tensor = session.context(device).zeros("uint8", [Math.floor(bytes)]);
  held.push(tensor);
  await session.ping();
  return tensor;
}

const residentBytes = (pid) =>
  1024 * /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

const freeBytes = async (session) => (await session.context("cpu").memoryStats()).deviceFree;

test("by default one session may have most of the host, and two may not", () =>
  withSessions(2, {}, async ([first, second]) => {
    const most = 0.6 * Math.min(os.freemem(), process.constrainedMemory() || Infinity);
    await allocate(first, most);
    await assert.rejects(allocate(second, most), FULL);
    assert.deepEqual(await runKernel(second, STORE), [7]);
    await first.reset();
    await allocate(second, most);
  }));

test("limits.server_memory_bytes", (t) =>
  withSessions(3, { build: sanitized, config: { limits } }, async (sessions, server) => {
    const [first, second, third] = sessions;
    t.afterEach(() => Promise.all(sessions.map((session) => session.reset())));

    await t.test("what is said to be free can be had, and a newcomer still has room", async () => {
      await allocate(first, 300 * MIB);
      const free = await freeBytes(second);
      assert.ok(free > 100 * MIB && free < 500 * MIB, `${free} bytes`);
      await assert.rejects(allocate(second, free + 100 * MIB), AT_LIMIT);
      // On a busy machine, spare workers are still starting and being measured.
      await allocate(second, free - 40 * MIB);
      const newcomer = await connect(server.url);
      assert.deepEqual(await runKernel(newcomer, STORE), [7]);
      await newcomer.close();
    });

    await t.test("an idle session's pool gives up what another needs", async () => {
      (await allocate(first, 400 * MIB)).free();
      await first.synchronize();
      await allocate(second, 400 * MIB);
      assert.equal((await first.context("cpu").memoryStats()).reserved, 0);
    });

    await t.test("a kernel that mallocs past it costs only its own session", async () => {
      const kept = (await allocate(first, 450 * MIB)).slice(0, 4).fill(5);
      const hog = `__global__ void hog(int *out) {
        for (int i = 0; i < 700 * 256; i++) *(volatile char *)malloc(4096) = 1;
      }`;
      const loss = () => eventually("the loss", () => second.ping().then(() => false));
      await assert.rejects(runKernel(second, hog).then(loss), AT_LIMIT);
      assert.deepEqual(await kept.read(), Uint8Array.of(5, 5, 5, 5));
      assert.deepEqual(await runKernel(third, STORE), [7]);
    });
  }));

test("late measurements do not count a freed tensor against its session", () => {
  const config = { limits: { host_memory_bytes: "100MiB" } };
  return withSessions(1, { config }, async ([session], server) => {
    const cpu = session.context("cpu");
    const module = await cpu.compile(
      "__global__ void count() { for (volatile int i = 0; i < 500000000;) i = i + 1; }",
    );
    const tensor = (await allocate(session, 300 * MIB)).fill(1);
    await session.synchronize();
    const [worker] = helpers(server, "worker").filter(({ pid }) => residentBytes(pid) > 200 * MIB);

    // Measurements pile up while the kernel runs, and the tensor's memory goes after it.
    module.kernel("count").launch({ grid: 1, block: 1 });
    tensor.free();
    cpu.emptyCache();
    await sleep(50);
    server.child.kill("SIGSTOP");
    await eventually("the release", () => residentBytes(worker.pid) < 100 * MIB).finally(() =>
      server.child.kill("SIGCONT"),
    );
    await sleep(100);
    await session.synchronize();
  });
});

const [opencl] = await openclTargets(release);

test("tensors on an OpenCL device that is the CPU count too", { skip: opencl.skip }, () =>
  withSessions(2, { config: { ...opencl.config, limits } }, async ([first, second]) => {
    await allocate(first, 400 * MIB, opencl.device);
    await assert.rejects(allocate(second, 400 * MIB), AT_LIMIT);
    await assert.rejects(allocate(second, 400 * MIB, opencl.device), AT_LIMIT);
  }),
);

const [hip] = hipTargets(release);

test(
  "tensors on a GPU count only if it is integrated, as the double's second is",
  { skip: hip.skip },
  () =>
    withSessions(
      2,
      { config: { ...hip.config, limits }, env: hip.env },
      async ([first, second]) => {
        await allocate(first, 400 * MIB);
        await allocate(second, 400 * MIB, "gpu:0");
        await assert.rejects(allocate(second, 400 * MIB, "gpu:1"), AT_LIMIT);
      },
    ),
);

// A folder of the test's stands in for /sys/fs/cgroup, in a mount namespace that only the server has.
// Its root is an ancestor of every group. Each has one core, 2 GiB, and 1.5 GiB of files in its cache.
const GROUPS = [
  {
    name: "version 2",
    membership: /^0::/m,
    usage: "memory.current",
    files: {
      "memory.max": 2048 * MIB,
      "memory.stat": `anon 0\ninactive_file ${256 * MIB}\nactive_file ${1280 * MIB}`,
      "cpu.max": "100000 100000",
    },
  },
  {
    name: "version 1",
    membership: /:memory:/,
    usage: "memory/memory.usage_in_bytes",
    files: {
      "cpu/cpu.cfs_quota_us": 50000,
      "cpu/cpu.cfs_period_us": 100000,
      "memory/memory.limit_in_bytes": 2048 * MIB,
      "memory/memory.stat": `total_inactive_file ${256 * MIB}\ntotal_active_file ${1280 * MIB}`,
    },
  },
];

const canMount = (await run("unshare", ["-rm", "mount", "--bind", "/usr", "/usr"])).status === 0;

/** Gives a wrapper that puts a server in the group, and a way to set what it uses beside its cache. */
function makeGroup({ usage, files }) {
  const groups = scratchDirectory();
  for (const controller of ["memory", "cpu"]) mkdirSync(path.join(groups, controller));
  const write = (file, value) => writeFileSync(path.join(groups, file), `${value}\n`);
  for (const [file, value] of Object.entries(files)) write(file, value);
  const setUsage = (bytes) => write(usage, 1536 * MIB + bytes);
  setUsage(0);
  const mount = `mount --bind "${groups}" /sys/fs/cgroup && exec "$@"`;
  return { wrapper: ["unshare", "-rm", "sh", "-c", mount, "sh"], setUsage };
}

for (const group of GROUPS) {
  const { name, membership } = group;
  const skip =
    (!canMount && "this user may not make a mount namespace") ||
    (!membership.test(readFileSync("/proc/self/cgroup", "utf8")) && "the host has no such groups");

  test(`a control group of ${name} bounds tensors and compilers by default`, { skip }, () => {
    const { wrapper, setUsage } = makeGroup(group);

    return withSessions(
      2,
      { wrapper, config: { confinement } },
      async ([first, second], server) => {
        const compiling = await RawSession.open(server);
        for (const name of ["a", "b"]) compiling.startCompiling(`${ENDLESS_SOURCE}// ${name}`);
        await untilMetric(server, "compiles_running", 1);
        await untilMetric(server, "compiles_queued", 1);
        await sleep(100);
        assert.equal((await scrape(server)).compiles_running, 1);
        await compiling.reset();

        await allocate(first, 1100 * MIB);
        await assert.rejects(allocate(second, 1100 * MIB), FULL);
        assert.equal((await first.context("cpu").memoryStats()).deviceTotal, 2048 * MIB);
        assert.ok((await freeBytes(second)) > 200 * MIB);

        // Another program of the group takes 400 MiB.
        setUsage(400 * MIB);
        await eventually("the server to notice", async () => (await freeBytes(second)) < 100 * MIB);
        await assert.rejects(allocate(second, 200 * MIB), FULL);
        await first.ping();
      },
    );
  });

  test(`in a group of ${name}, what was just freed can be had again`, { skip }, () => {
    const { wrapper, setUsage } = makeGroup(group);
    return withSessions(1, { wrapper }, async ([session]) => {
      for (let round = 0; round < 3; round++) {
        const tensor = (await allocate(session, 300 * MIB)).fill(1);
        await session.synchronize();
        setUsage(300 * MIB);
        await sleep(100);
        await freeBytes(session);

        setUsage(0);
        tensor.free();
        await allocate(session, 1300 * MIB);
        await session.reset();
      }
    });
  });

  test(`in a group of ${name}, a tensor that was just filled counts once`, { skip }, () => {
    const { wrapper, setUsage } = makeGroup(group);
    return withSessions(1, { wrapper }, async ([session], server) => {
      const [launcher] = helpers(server, "launcher");
      const tensor = await allocate(session, 300 * MIB);
      process.kill(launcher.pid, "SIGSTOP");
      const fillAndAllocate = async () => {
        tensor.fill(1);
        await session.synchronize();
        setUsage(300 * MIB);
        await sleep(50);
        await Promise.all([
          allocate(session, 1000 * MIB),
          sleep(20).then(() => process.kill(launcher.pid, "SIGCONT")),
        ]);
      };
      await fillAndAllocate().finally(() => process.kill(launcher.pid, "SIGCONT"));
    });
  });
}
