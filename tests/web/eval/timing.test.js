// Benchmarks and reservations between sessions. The conformance suite has each backend's part.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { connect } from "placewire";

import { SPIN } from "../../support/endless.js";
import { sanitized } from "../../support/paths.js";
import { eventually } from "../../support/process.js";
import { startProxy } from "../../support/proxy.js";
import { withServer } from "../../support/server.js";
import { withTenants } from "../../support/tenants.js";

const RUNS = { warmupRuns: 0, minRuns: 3, maxRuns: 3, seconds: 600 };

function recordFill(session) {
  const cpu = session.context("cpu");
  const cell = cpu.zeros("int32", [1]);
  return { cpu, cell, recording: session.record((r) => cell.fill(r.variable("value"))) };
}

const timeFill = ({ cpu, recording }, options) =>
  cpu.benchmark(recording, { variables: { value: { start: 1, step: 1 } }, ...options });

/** Gives `body` two sessions of a server of their own. */
const withPair = (limits, body) =>
  withServer({ build: sanitized, config: { limits } }, async (server) => {
    const sessions = [await connect(server.url), await connect(server.url)];
    await body(...sessions, server).finally(() =>
      Promise.all(sessions.map((each) => each.close())),
    );
  });

describe("a benchmark", () => {
  it("ends at its runs, its precision or its budget", () =>
    withPair({}, async (session) => {
      const fill = recordFill(session);
      const timing = await timeFill(fill, { ...RUNS, warmupRuns: 2, flushCache: true });
      assert.deepEqual([timing.runs, timing.wasAlone], [3, true]);
      assert.deepEqual(await fill.cell.read(), Int32Array.of(5));
      assert.equal((await fill.cpu.memoryStats()).allocated, 4);

      const stable = await timeFill(fill, { minRuns: 7, precision: 1e9, seconds: 600 });
      assert.deepEqual([stable.runs, stable.isStable], [7, true]);
      const hurried = await timeFill(fill, { seconds: 1e-9 });
      assert.deepEqual([hurried.runs, hurried.isStable], [1, false]);
      await assert.rejects(timeFill(fill, { seconds: -1 }), /seconds must be a positive number/);
      await assert.rejects(timeFill(fill, { maxRuns: 1e6 }), /at most 10000 runs/);
    }));

  it("is one command, so that the network has no part in it", () =>
    withServer({}, async (server) => {
      const proxy = await startProxy(server);
      const session = await connect(proxy.url);
      const fill = recordFill(session);
      await session.ping();
      const before = proxy.commands.length;
      assert.equal((await timeFill(fill, RUNS)).runs, 3);
      assert.deepEqual(
        proxy.commands.slice(before).map(({ name }) => name),
        ["benchmark"],
      );
      await session.close();
      proxy.close();
    }));

  it("says that it was not alone beside a kernel that it could not hold back", () =>
    withPair({}, async (session, neighbour) => {
      const cpu = neighbour.context("cpu");
      const spin = (await cpu.compile(SPIN)).kernel("spin");
      spin.launch({ grid: 1, block: 1 }, cpu.zeros("int32", [1]));
      await neighbour.ping();
      const fill = recordFill(session);
      assert.equal((await timeFill(fill, RUNS)).wasAlone, false);
      assert.equal((await timeFill(fill, { ...RUNS, exclusive: true })).wasAlone, false);
    }));

  it("is exclusive only with the grant exclusive_timing", () =>
    withTenants([{ grants: ["exclusive_timing"] }, {}], {}, async ([granted, plain]) => {
      const exclusive = { ...RUNS, minRuns: 500, maxRuns: 500, exclusive: true };
      await granted.visit(async (open) => {
        assert.equal((await timeFill(recordFill(await open()), exclusive)).runs, 500);
      });
      await plain.visit(async (open) => {
        const refusal = { code: "unauthorized", message: /exclusive_timing/ };
        const fill = recordFill(await open());
        await assert.rejects(timeFill(fill, exclusive), refusal);
        assert.equal((await timeFill(fill, RUNS)).runs, 3);
      });
    }));
});

describe("a reservation holds back other sessions", () => {
  async function holdBack(session, neighbour) {
    const fill = recordFill(session);
    await fill.cpu.reserve();
    const held = { isDone: false };
    const read = neighbour.context("cpu").zeros("int32", [1]).read();
    held.done = read.then(() => (held.isDone = true));
    return { fill, held };
  }

  it("until it is given up, also those that come later", () =>
    withPair({ exclusive_seconds: 600 }, async (session, _, server) => {
      const cpu = session.context("cpu");
      await cpu.reserve();
      const latecomer = await connect(server.url);
      const { fill, held } = await holdBack(session, latecomer);
      const timing = await timeFill(fill, { ...RUNS, minRuns: 2000, maxRuns: 2000 });
      assert.deepEqual([timing.wasAlone, held.isDone], [true, false]);
      await cpu.reserve(false);
      await held.done;
      await latecomer.close();
    }));

  it("but not past its end, however soon the next one follows", () =>
    withPair({ exclusive_seconds: 600 }, async (session, neighbour) => {
      const { fill, held } = await holdBack(session, neighbour);
      await eventually("the neighbour's turn", async () => {
        await Promise.all([fill.cpu.reserve(false), fill.cpu.reserve()]);
        return held.isDone;
      });
    }));

  it("until its session ends", () =>
    withPair({ exclusive_seconds: 600 }, async (session, neighbour) => {
      const { held } = await holdBack(session, neighbour);
      await session.close();
      assert.ok(await held.done);
    }));

  it("for limits.exclusive_seconds at most", () =>
    withPair({ exclusive_seconds: 0.1 }, async (session, neighbour) => {
      const { held } = await holdBack(session, neighbour);
      assert.ok(await held.done);
    }));
});
