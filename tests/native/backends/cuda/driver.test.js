// The whole server on the driver's double: how it starts, waits, counts and keeps contexts warm.
import assert from "node:assert/strict";
import { readdirSync, readlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { connect } from "placewire";

import { capture } from "../../../web/runner/capture.js";
import { readSource } from "../../../web/runner/sources.js";
import { helpers } from "../../../support/inspect.js";
import { release, sanitized } from "../../../support/paths.js";
import { eventually, run, scratchDirectory } from "../../../support/process.js";
import { command, editConfig, reload, withServer, writeConfig } from "../../../support/server.js";
import { withSession } from "../../../support/session.js";
import { refusal, urlWith, writeTokens } from "../../../support/tenants.js";
import { pathWithout } from "../../../support/tools.js";
import { prepareNaps, runCases, writeCaseTokens } from "./driver_cases.js";
import targetsOf from "./target.js";

const [{ skip }] = targetsOf(sanitized);

function onDouble({ build = sanitized, config = {}, configFile, env = {} }, body) {
  const [target] = targetsOf(build);
  const confinement = { variables: Object.keys(env) };
  return withServer(
    {
      build,
      configFile,
      config: { ...target.config, confinement, ...config },
      env: { ...target.env, ...env },
    },
    body,
  );
}

test("the driver's cases on its double", { skip, concurrency: 4 }, (t) =>
  onDouble({ config: { tokens: writeCaseTokens() } }, (server) => runCases(t, server)),
);

test("a call that waits unasked for a long queue kills nobody", { skip }, () => {
  const config = { limits: { kernel_seconds: 0.6 } };
  return onDouble({ config, env: { DOUBLE_ALLOCATION_WAITS: "1" } }, ({ url }) =>
    withSession(url, async (session) => {
      const gpu = session.context("gpu:0");
      const { nap, counted } = await prepareNaps(gpu);
      nap(10, 150);
      gpu.zeros("uint8", [2 ** 24]);
      nap(1, 0);
      assert.equal(await counted(), 11);
    }),
  );
});

async function discover(env, limits) {
  const variables = Object.keys(env);
  const config = writeConfig({ backends: ["cuda"], confinement: { variables }, limits });
  const { stdout } = await run(command(), ["devices", "--json", "--config", config], {
    env: { ...targetsOf(release)[0].env, ...env },
  });
  const { backends, devices } = JSON.parse(stdout);
  return { ...backends.find(({ name }) => name === "cuda"), devices: devices.slice(1) };
}

test(
  "a confined driver finds no MPS, starts, and tells the device's figures",
  { skip },
  async () => {
    const { reason, devices } = await discover({});
    assert.match(reason, /loaded, with 2 devices$/);
    assert.deepEqual(devices[0], {
      ...devices[0],
      clock_khz: 1_000_000,
      memory_clock_khz: 2_000_000,
      memory_bus_bits: 384,
      l2_cache_bytes: 6 << 20,
      max_threads_per_multi_processor: 1536,
    });
  },
);

test("the list of devices shows what a session would meet", { skip }, async () => {
  const file = path.join(scratchDirectory(), "needed");
  writeFileSync(file, "");
  const stopped = await discover({ DOUBLE_CONTEXT_NEEDS_FILE: file });
  assert.match(stopped.reason, /^confinement stops it .*creating a context/);
  assert.deepEqual(stopped.devices, []);

  for (const digits of ["1", "01"]) {
    const busy = await discover({ DOUBLE_BUSY_DEVICES: digits });
    assert.match(
      busy.reason,
      RegExp(`but its device ${digits[0]} cannot be opened: .*UNAVAILABLE`),
    );
    assert.equal(busy.devices.length, 2);
  }
  const slow = await discover({ DOUBLE_SLOW_CONTEXTS: "1" }, { probe_seconds: 2 });
  assert.match(slow.reason, /2 devices, but opening them .* longer than limits.probe_seconds/);
});

test("a program that was built elsewhere gets the driver's figures", { skip }, async () => {
  let program;
  await withServer({}, async ({ url }) => {
    program = await withSession(url, (session) =>
      session.context("cpu").build(readSource("properties.cu")),
    );
  });
  // This server has no compiler for WebAssembly.
  const env = { PATH: pathWithout(/\+\+|clang|wasm|^cc$/) };
  await onDouble({ build: release, env }, async ({ url }) => {
    const result = await withSession(url, (session) => capture(session, program));
    const stdout = [
      "cache 6291456, bus 384, slot 16",
      "clocks 1000000 and 2000000",
      "a multiprocessor holds 1536 threads, 24 blocks and 164864 bytes",
      "occupancy 8 and 2, best with 8 blocks of 704\n",
    ].join("\n");
    assert.deepEqual(result, { status: 0, stdout, stderr: "", writes: {} });
  });
});

test("the limits that a program raises count as its memory", { skip }, () => {
  const source = `#include <cstdio>
    void set(cudaLimit limit, size_t size) {
      const cudaError_t error = cudaDeviceSetLimit(limit, size);
      cudaDeviceGetLimit(&size, limit);
      printf("%s %zu\\n", cudaGetErrorName(error), size >> 10);
    }
    int main() {
      void *memory;
      set(cudaLimitMallocHeapSize, 200 << 20);
      set(cudaLimitStackSize, 256 << 10);
      set(cudaLimitStackSize, 2 << 10);
      set(cudaLimitMallocHeapSize, 80 << 20);
      puts(cudaGetErrorName(cudaMalloc(&memory, 60 << 20)));
    }`;
  const config = { limits: { memory_bytes: "128MiB" } };
  return onDouble({ build: release, config }, async ({ url }) => {
    const { stdout } = await withSession(url, (session) => capture(session, source));
    const refused = "cudaErrorMemoryAllocation";
    assert.equal(
      stdout,
      `${refused} 8192\n${refused} 1\ncudaSuccess 2\ncudaSuccess 81920\n${refused}\n`,
    );
  });
});

function linksOf(pid) {
  try {
    return readdirSync(`/proc/${pid}/fd`).map((name) => readlinkSync(`/proc/${pid}/fd/${name}`));
  } catch {
    return [];
  }
}

/** The workers that have a context on the device. */
const holders = (server, device) =>
  helpers(server, "worker")
    .map(({ pid }) => pid)
    .filter((pid) => linksOf(pid).some((link) => link.includes(`cuda-double-context-${device}`)));

const untilHolders = (server, device, count) =>
  eventually(`${count} contexts on device ${device}`, () => {
    const found = holders(server, device);
    return found.length === count && found;
  });

/** The spare says that it is ready a moment after its context shows. */
const settle = () => new Promise((resolve) => setTimeout(resolve, 300));

const use = (session, device = "gpu:0") => session.context(device).zeros("int8", [1]).read();

test("a session and a reset each get a context that was made beforehand", { skip }, () =>
  onDouble({}, async (server) => {
    const [first] = await untilHolders(server, 0, 1);
    await settle();
    await withSession(server.url, async (session) => {
      await use(session);
      const [second] = (await untilHolders(server, 0, 2)).filter((pid) => pid !== first);
      await session.reset();
      await use(session);
      await eventually("the first worker to go", () => !holders(server, 0).includes(first));
      assert.ok((await untilHolders(server, 0, 2)).includes(second));
    });
    await eventually("the second to go with its session", () => holders(server, 0).length === 1);
    assert.deepEqual(holders(server, 1), []);
  }),
);

test("a warm spare goes only to a token that may use its device", { skip }, () => {
  const tokens = writeTokens([{ devices: ["cpu"] }, { devices: ["gpu:1"] }]);
  return onDouble({ config: { tokens } }, async (server) => {
    const [[onFirst], [onSecond]] = [
      await untilHolders(server, 0, 1),
      await untilHolders(server, 1, 1),
    ];
    await settle();
    await withSession(urlWith(server, "secret-0"), (session) => use(session, "cpu"));
    await withSession(urlWith(server, "secret-1"), use);
    await eventually("the second's spare to go", () => !holders(server, 1).includes(onSecond));
    assert.deepEqual(holders(server, 0), [onFirst]);
  });
});

test("a warm context counts toward the device's totals, and keeps nobody out", { skip }, () =>
  onDouble({ config: { limits: { per_device: { sessions: 1 } } } }, async (server) => {
    const [warm] = await untilHolders(server, 0, 1);
    await settle();
    const [idle, busy, late] = [
      await connect(server.url),
      await connect(server.url),
      await connect(server.url),
    ];
    await settle();
    assert.deepEqual(holders(server, 0), [warm], "the first session has the only one");
    await use(busy);
    await eventually("the unused context to go", () => !holders(server, 0).includes(warm));
    await settle();
    assert.equal(holders(server, 0).length, 1);
    for (const session of [idle, late])
      await assert.rejects(use(session), refusal("quota_exceeded", "per_device.sessions"));
    await busy.close();
    await use(idle);
    await Promise.all([idle.close(), late.close()]);
  }),
);

test("unused contexts stay few, and go when the device is out of memory", { skip }, () =>
  onDouble({}, async (server) => {
    const sessions = [];
    for (let i = 0; i < 5; i++) {
      await settle();
      sessions.push(await connect(server.url));
    }
    await settle();
    await untilHolders(server, 0, 3);
    sessions[0].context("gpu:0").zeros("uint8", [8100 * 2 ** 20]);
    await assert.rejects(sessions[0].ping(), { code: "out_of_memory" });
    await eventually("only its own and a new spare's", () => holders(server, 0).length <= 2);
    await Promise.all(sessions.map((session) => session.close()));
  }),
);

test(
  "a warm spare can read the files of a reload, and goes when the server retires",
  { skip },
  () => {
    const configFile = writeConfig(targetsOf(sanitized)[0].config);
    const weights = path.join(scratchDirectory(), "weights");
    writeFileSync(weights, "*");
    return onDouble({ configFile }, async (server) => {
      const [stale] = await untilHolders(server, 0, 1);
      editConfig(configFile, { files: { weights } });
      await reload(server);
      await eventually("the old spare to go", () => !holders(server, 0).includes(stale));
      await untilHolders(server, 0, 1);
      await settle();
      await withSession(server.url, async (session) => {
        const tensor = session.context("gpu:0").zeros("uint8", [1]);
        tensor.load("weights");
        assert.deepEqual(await tensor.read(), Uint8Array.of(42));
        await untilHolders(server, 0, 2);
        server.child.kill("SIGUSR1");
        await untilHolders(server, 0, 1);
        assert.deepEqual(await tensor.read(), Uint8Array.of(42));
      });
      await server.ended;
    });
  },
);

test("warm_spare false leaves an unused device alone", { skip }, () =>
  onDouble({ config: { limits: { per_device: { warm_spare: false } } } }, async (server) => {
    await withSession(server.url, use);
    await untilHolders(server, 0, 0);
    await settle();
    assert.deepEqual(holders(server, 0), []);
  }),
);
