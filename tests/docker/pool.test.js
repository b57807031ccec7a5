// Where HAProxy sends new sessions and resumes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import { describe, it } from "node:test";

import { connect } from "placewire";

import { startCuttingProxy } from "../support/cutting_proxy.js";
import { confinement, ENDLESS_SOURCE } from "../support/endless.js";
import { healthOf, listSessions, scrape, untilMetric } from "../support/observe.js";
import { withPool } from "../support/pool.js";
import { run, succeed } from "../support/process.js";
import { command } from "../support/server.js";
import { needing } from "../support/tools.js";

// Each running server listens for this process's exit.
process.setMaxListeners(20);

const loads = ({ servers }) =>
  Promise.all(servers.map(async (server) => (await scrape(server)).sessions));

/** A session that holds a tensor, over a link that can be cut. */
async function join(pool, t) {
  const link = await startCuttingProxy(pool);
  const session = await connect(link.url, { caFile: pool.caFile });
  t.after(() => session.close().finally(link.close));
  const values = Float64Array.from({ length: 1000 }, Math.random);
  const tensor = session.context("cpu").array(values);
  const check = async () => assert.deepEqual(await tensor.read(), values);
  await check();
  return { session, check, cut: link.sever };
}

/** Gives one client for each of the empty servers, in their order. */
async function joinEach(pool, t) {
  const clients = [];
  for (let i = 0; i < pool.servers.length; i++) {
    const client = await join(pool, t);
    clients[(await loads(pool)).findIndex((load, at) => load === 1 && !clients[at])] = client;
  }
  assert.deepEqual(await loads(pool), [1, 1, 1]);
  return clients;
}

async function statusOf({ port, caFile }, path) {
  const options = { host: "127.0.0.1", port, path, ca: readFileSync(caFile), agent: false };
  const [response] = await once(https.get(options), "response");
  return response.resume().statusCode;
}

describe("a pool", { concurrency: true, ...needing("haproxy") }, () => {
  it("sends a new session to the least loaded, and a resume to its own server", (t) =>
    withPool({}, async (pool) => {
      const clients = await joinEach(pool, t);
      for (let round = 0; round < 3; round++) {
        await clients[1].session.close();
        await untilMetric(pool.servers[1], "sessions", 0);
        clients[1] = await join(pool, t);
        assert.deepEqual(await loads(pool), [1, 1, 1]);
      }
      for (const client of [...clients, ...clients]) {
        client.cut();
        await client.check();
      }
      for (const server of pool.servers) assert.equal((await scrape(server)).resumes_total, 2);

      await pool.restartProxy();
      await Promise.all(clients.map((client) => client.check()));
      assert.equal(await statusOf(pool, "/placewire.js"), 200);
      assert.equal(await statusOf(pool, "/metrics"), 404);
    }));

  it("gives a draining server its resumes, and no new session", (t) =>
    withPool({ config: { confinement, limits: { drain_seconds: 600 } } }, async (pool) => {
      const [staying] = await joinEach(pool, t);
      const [draining, ...others] = pool.servers;
      // Unfinished work keeps the drain going.
      const work = assert.rejects(staying.session.context("cpu").compile(ENDLESS_SOURCE));
      await untilMetric(draining, "compiles_running", 1);
      draining.child.kill("SIGTERM");
      await untilMetric(draining, "draining", 1);
      assert.equal(await healthOf(draining), "draining");

      // The first ones come before the proxy's checks have noticed.
      for (let i = 0; i < 4; i++) await join(pool, t);
      await pool.untilPassedOver(0);
      for (let i = 0; i < 2; i++) await join(pool, t);
      assert.deepEqual(await loads(pool), [1, 4, 4]);
      staying.cut();
      await staying.check();

      await Promise.all([staying.session.close(), work]);
      assert.equal(await draining.ended, 0);
      assert.deepEqual(await loads({ servers: others }), [4, 4]);
    }));

  it("lists and ends the sessions of each server, and says which one is away", (t) =>
    withPool({ grants: ["admin"] }, async (pool) => {
      const [first, second] = await joinEach(pool, t);
      await pool.servers[2].kill();
      const env = { PLACEWIRE_URL: pool.url, PLACEWIRE_CA_FILE: pool.caFile };
      const { stdout, stderr } = await run(command(), ["sessions"], { env });
      assert.deepEqual(stdout.match(/server\d/g).sort(), ["server0", "server1"]);
      assert.match(stderr, /server2 is not running/);

      const { id } = (await listSessions(pool)).find(({ server_id }) => server_id === "server1");
      await succeed(command(), ["sessions", "end", id], { env });
      await assert.rejects(second.check(), /operator ended/);
      await first.check();
      assert.equal(await statusOf(pool, "/sessions?server=server0"), 401);
      assert.equal(await statusOf(pool, "/sessions?server=elsewhere"), 503);
    }));

  it("gives a full server its resumes, and says when all are full", (t) =>
    withPool({ config: { limits: { sessions: 2 } } }, async (pool) => {
      const [first] = await joinEach(pool, t);
      // The proxy does not see this one, and so takes its server for the least loaded.
      const direct = await connect(pool.servers[0].url);
      t.after(() => direct.close());
      assert.equal(await healthOf(pool.servers[0]), "full");
      await join(pool, t);
      await join(pool, t);
      assert.deepEqual(await loads(pool), [2, 2, 2]);

      await Promise.all([0, 1, 2].map(pool.untilPassedOver));
      await assert.rejects(connect(pool.url, { caFile: pool.caFile }), { code: "server_busy" });
      first.cut();
      await first.check();
    }));

  it("tells a killed server's clients at once, and serves the rest", (t) =>
    withPool({ config: { limits: { resume_seconds: 3600 } } }, async (pool) => {
      const [doomed, ...others] = await joinEach(pool, t);
      await pool.servers[0].kill();
      const expected = { code: "disconnected", message: /no longer has this session/ };
      await assert.rejects(doomed.check(), expected);
      for (let i = 0; i < 2; i++) others.push(await join(pool, t));
      await Promise.all(others.map((client) => client.check()));
    }));
});
