// Connections that break, and servers that shut down.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "placewire";

import { BROWSERS } from "../../support/browser.js";
import { startCuttingProxy } from "../../support/cutting_proxy.js";
import { SPIN } from "../../support/endless.js";
import { helpers } from "../../support/inspect.js";
import { sanitized } from "../../support/paths.js";
import { eventually, run } from "../../support/process.js";
import { RawSession } from "../../support/raw_session.js";
import { startServer, withServer } from "../../support/server.js";
import { encode } from "../../support/wire.js";
import { PAUSE } from "../backends/cuda/driver_cases.js";
import { checkCuts, clientNames } from "../../client/core/chain.js";
import { assertSucceeded, nativeClient, wasmClient } from "../../support/scenario.js";

const build = sanitized;
const SPARE_WORKERS = 2;

const sessionsAre = (server, count) =>
  eventually(`${count} sessions`, () => helpers(server, "worker").length === SPARE_WORKERS + count);

async function observed(url) {
  const states = [];
  return {
    states,
    session: await connect(url, { onConnectionChange: (state) => states.push(state) }),
  };
}

async function startObserver(client, url) {
  const program = client.start(["observe", url]);
  await eventually("the client to connect", () => program.output.stdout);
  return program;
}

test("order-sensitive work ends right after cuts at seeded bytes", async (t) => {
  for (const name of clientNames) {
    const browser = BROWSERS.find((kind) => kind.name === name);
    // Only the release has the page's files.
    const options = browser ? {} : { build };
    await t.test(name, { skip: browser?.skip }, () =>
      withServer(options, (server) => checkCuts(server, name, 25)),
    );
  }
});

test("a session", (t) =>
  withServer({ build }, async (server) => {
    await t.test("is freed at once by a close, or by the end of its Node process", async () => {
      const session = await connect(server.url);
      await session.ping();
      await session.close();
      const script = 'await (await import("placewire")).connect(); process.exit()';
      const args = ["--input-type=module", "-e", script];
      assertSucceeded(await run(process.execPath, args, { env: { PLACEWIRE_URL: server.url } }));
      await sessionsAre(server, 0);
    });

    await t.test("queues calls through an outage, backs off, and reports its state", async () => {
      const proxy = await startCuttingProxy(server);
      const { session, states } = await observed(proxy.url);
      const tensor = session.context("cpu").array(Int32Array.of(1, 2));
      await session.ping();
      proxy.isDown = true;
      proxy.sever();
      await eventually("the break", () => session.connectionState === "reconnecting");
      tensor.slice(0, 1).fill(5);
      setTimeout(() => (proxy.isDown = false), 400);
      assert.deepEqual(await tensor.read(), Int32Array.of(5, 2));
      await session.close();
      proxy.close();
      assert.deepEqual(states, ["reconnecting", "connected", "closed"]);
      assert.ok(proxy.refused >= 2 && proxy.refused <= 10, `${proxy.refused} attempts`);
      assert.equal(proxy.requests[1], `GET /?server=${session.greeting.server_id} HTTP/1.1`);
    });

    await t.test("goes to the latest attempt, and fences the socket before", async () => {
      const first = await RawSession.open(server);
      await first.call("ping");
      const second = await first.resume(server, { attempt: 2 });
      assert.equal((await second.take("resumed")).received, 1);
      assert.equal((await second.take("result")).number, 1);
      await first.closed();
      assert.deepEqual(first.messages, []);

      const refusals = [
        [{ attempt: 1 }, /^protocol_error: a later attempt/],
        [{ attempt: 3, received: 2 }, /^protocol_error: .*does not fit/],
      ];
      for (const [fields, pattern] of refusals)
        await (await first.resume(server, fields)).expect("goodbye", pattern);
      first.secret = Buffer.alloc(32);
      await (
        await first.resume(server, { attempt: 9 })
      ).expect("goodbye", /^disconnected: .*no longer has/);
      second.socket.send(encode("probe"));
      assert.equal((await second.take("ack")).acknowledged, 1);
    });

    for (const client of [nativeClient, wasmClient]) {
      await t.test(`can be polled and cancelled (${client.name})`, async () => {
        assertSucceeded(await client.run(["cancel", server.url]), "cancelled\nsame\n");
      });
    }
  }));

test("after limits.resume_seconds everything is freed, and calls say why", () =>
  withServer({ build, config: { limits: { resume_seconds: 0.4 } } }, async (server) => {
    const proxy = await startCuttingProxy(server);
    const session = await connect(proxy.url);
    const programs = await Promise.all(
      [nativeClient, wasmClient].map((client) => startObserver(client, proxy.url)),
    );
    const raw = await RawSession.open(server);
    raw.socket.terminate();
    proxy.close();

    const message = /lost, and did not come back within 0.4 seconds \(limits.resume_seconds\)/;
    await assert.rejects(session.ping(), { code: "disconnected", message });
    for (const { output, ended } of programs) {
      assert.deepEqual([await ended, output.stdout], [1, "state 0\nstate 1\nstate 3\n"]);
      assert.match(output.stderr, message);
    }
    await sessionsAre(server, 0);
    await (
      await raw.resume(server)
    ).expect("goodbye", /^disconnected: .*freed \(limits.resume_seconds\)/);
  }));

test("a client that goes away soon loses its session, unless it comes back", () =>
  withServer({ build }, async (server) => {
    const GOING_AWAY = 1001;
    const [returning, cut, gone] = await Promise.all([1, 2, 3].map(() => RawSession.open(server)));
    returning.socket.close(GOING_AWAY);
    await once(returning.socket, "close");
    const returned = await returning.resume(server);
    await returned.take("resumed");
    returned.socket.terminate();
    cut.socket.terminate();
    gone.socket.close(GOING_AWAY);

    await sessionsAre(server, 2);
    await (await gone.resume(server)).expect("goodbye", /^disconnected: .*"going away"/);
    await (await cut.resume(server)).take("resumed");
  }));

test("SIGTERM stops admission, tells the clients, and lets work finish up to a deadline", async () => {
  const server = await startServer({
    build,
    config: { limits: { drain_seconds: 3.5, sessions: 3 } },
  });
  const proxy = await startCuttingProxy(server);
  const [finishing, endless] = [await observed(proxy.url), await observed(server.url)];
  const program = await startObserver(nativeClient, server.url);
  async function startSpinning({ session }) {
    const cpu = session.context("cpu");
    const flag = cpu.zeros("int32", [1]);
    (await cpu.compile(SPIN)).kernel("spin").launch({ grid: 1, block: 1 }, flag);
    return { flag, stream: cpu.createStream() };
  }
  const [{ flag, stream }] = await Promise.all([finishing, endless].map(startSpinning));

  process.kill(server.pid, "SIGTERM");
  await eventually("the notice", () => finishing.session.connectionState === "draining");
  await assert.rejects(connect(server.url), { code: "server_busy", message: /shutting down/ });
  const health = await fetch(new URL("/health", server.pageUrl));
  assert.deepEqual([health.status, (await health.json()).status], [503, "draining"]);

  proxy.sever();
  flag.write(Int32Array.of(41), { stream });
  assert.deepEqual(await flag.read(), Int32Array.of(42));
  await finishing.session.close();
  assert.deepEqual(finishing.states, ["draining", "reconnecting", "draining", "closed"]);

  const late = { code: "disconnected", message: /shut down.*\(limits.drain_seconds\)/ };
  await assert.rejects(endless.session.synchronize(), late);
  assert.deepEqual(
    [await program.ended, program.output.stdout],
    [1, "state 0\nstate 2\nstate 3\n"],
  );
  assert.equal(program.output.stderr, "disconnected: the server has shut down\n");
  assert.equal(await server.ended, 0, server.output.stderr);
  proxy.close();
});

test("a drain keeps a result until its client comes back for it", async () => {
  const server = await startServer({ build });
  const raw = await RawSession.open(server);
  const module = await raw.compile(`${PAUSE}
    __global__ void nap(int *out) { pause_for(500); *out = 7; }`);
  const storage = raw.allocate(4);
  raw.launch(module, storage);
  const answer = raw.ask("read", { storage, size: 4 });
  raw.socket.send(encode("probe"));
  await raw.take("ack");
  raw.socket.terminate();

  process.kill(server.pid, "SIGTERM");
  await sleep(6500);
  const resumed = await raw.resume(server);
  assert.equal((await resumed.result(answer)).readInt32LE(), 7);
  assert.equal(await server.ended, 0, server.output.stderr);
});
