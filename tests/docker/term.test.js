// A term with 40 students on one machine, by the steps of docs/class.md.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { connect } from "placewire";

import { listSessions, scrape } from "../support/observe.js";
import { withPool } from "../support/pool.js";
import { eventually, scratchDirectory, succeed } from "../support/process.js";
import { command, editConfig, reload } from "../support/server.js";
import { holdTensor } from "../support/session.js";
import { refusal } from "../support/tenants.js";
import { needing } from "../support/tools.js";

const MIB = 2 ** 20;
const NAMES = Array.from({ length: 40 }, (_, i) => `Élève ${i + 1}`);
const TOO_MUCH = refusal("quota_exceeded", "memory_bytes");

function writeRoster() {
  const rows = NAMES.map((name, i) => `${name};lab${i % 2}`);
  const file = path.join(scratchDirectory(), "roster.csv");
  writeFileSync(file, ["\ufeffGPU programming;", ";", "Name;Group", ...rows, ""].join("\r\n"));
  return file;
}

async function playTerm(t, pool) {
  const env = { PLACEWIRE_URL: pool.url, PLACEWIRE_CA_FILE: pool.caFile };
  const placewire = (...args) => succeed(command(), args, { env });
  const token = (...args) => placewire("token", ...args, "--config", pool.configFile);
  const [oldServer] = pool.servers;
  const students = new Map();
  const warn = t.mock.method(console, "warn", () => {});

  async function join(name, url) {
    const session = await connect(url, { caFile: pool.caFile });
    students.set(name, { url, session, check: await holdTensor(session) });
  }
  /** Each step ends with everyone's tensors intact. */
  const step = (title, body) =>
    t.test(title, async () => {
      await body();
      assert.equal(students.size, NAMES.length);
      await Promise.all([...students.values()].map(({ check }) => check()));
    });
  t.after(() => Promise.all([...students.values()].map(({ session }) => session.close())));

  await step("import the roster, and connect everyone", async () => {
    const [, ...rows] = (await token("import", writeRoster(), "--url", pool.url)).split(/\r?\n/);
    for (const [name, , url] of rows.map((row) => row.split(","))) await join(name, url);
    assert.deepEqual([...students.keys()], NAMES);
  });

  await step("find the heaviest, and end it", async () => {
    const name = NAMES[16];
    const { url, session, check } = students.get(name);
    await holdTensor(session, 48 * MIB);
    const [heaviest, ...others] = await listSessions(pool);
    assert.deepEqual([heaviest.token, others.length], [name, 39]);
    await placewire("sessions", "end", heaviest.id);
    await assert.rejects(check(), /operator ended this session/);
    await join(name, url);
  });

  await step("raise a limit for all, and further for one group", async () => {
    const [inLab0, inLab1] = NAMES.map((name) => students.get(name).session);
    await assert.rejects(holdTensor(inLab0, 80 * MIB), TOO_MUCH);
    editConfig(pool.configFile, { limits: { memory_bytes: "96MiB" } });
    await placewire("serve", "--check", "--config", pool.configFile);
    await reload(oldServer);
    await holdTensor(inLab0, 80 * MIB);

    await token("update", "--group", "lab1", "--limit", "memory_bytes=1G");
    await eventually("the group's limit", () => holdTensor(inLab1, 128 * MIB).catch(() => false));
    await assert.rejects(holdTensor(inLab0, 128 * MIB), TOO_MUCH);
  });

  await step("rotate a token", async () => {
    const name = NAMES[5];
    const old = students.get(name);
    await join(name, await token("rotate", name, "--url", pool.url));
    await assert.rejects(old.check(), { code: "unauthorized" });
    await assert.rejects(connect(old.url, { caFile: pool.caFile }), { code: "unauthorized" });
  });

  await step("start the new server, and retire the old one", async () => {
    await pool.startServer(1);
    oldServer.child.kill("SIGUSR1");
    for (const { session } of students.values()) await eventually("notice", () => session.deadline);
    assert.equal(warn.mock.callCount(), NAMES.length);

    const early = students.get(NAMES[0]);
    await early.session.close();
    await join(NAMES[0], early.url);
    const servers = (await listSessions(pool)).map(({ server_id }) => server_id).sort();
    assert.deepEqual(servers, [...Array(39).fill("server0"), "server1"]);
  });

  await step("break every connection", async () => {
    await pool.untilPassedOver(0);
    await pool.restartProxy();
    await Promise.all([...students.values()].map(({ check }) => check()));
    assert.ok((await scrape(oldServer)).resumes_total >= 39);
  });

  await step("let the old server end with its last session", async () => {
    for (const name of NAMES.slice(1)) {
      const { url, session, check } = students.get(name);
      await check();
      await session.close();
      await join(name, url);
    }
    assert.equal(await oldServer.ended, 0);
  });
}

test("a term", needing("haproxy"), (t) => {
  const config = { limits: { memory_bytes: "64MiB" } };
  return withPool({ config, grants: ["admin"], size: 2, running: 1 }, (pool) => playTerm(t, pool));
});
