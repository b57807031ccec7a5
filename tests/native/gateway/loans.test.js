// Joint storage, which one session lends another in turns, and sessions that keep to cpu.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, readlinkSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { helpers } from "../../support/inspect.js";
import { release, sanitized } from "../../support/paths.js";
import { eventually } from "../../support/process.js";
import { RawSession, hello } from "../../support/raw_session.js";
import { startServer, withServer } from "../../support/server.js";
import { writeTokens } from "../../support/tenants.js";
import { recordReader } from "../../support/wire.js";
import cudaTargets from "../backends/cuda/target.js";

const SIZE = 8192;
let lastKey = 0;

function askForJoint(session, fields) {
  const storage = session.newHandle();
  return { storage, answer: session.ask("create_joint", { storage, size: SIZE, ...fields }) };
}

async function createJoint(session, fields) {
  const { storage, answer } = askForJoint(session, fields);
  await session.result(answer);
  return storage;
}

describe("joint storage", () => {
  let server;
  const sessions = [];
  before(async () => {
    const config = { tokens: writeTokens([{}]), limits: { memory_bytes: "1MiB" } };
    server = await startServer({ build: sanitized, config });
  });
  after(() => {
    for (const session of sessions) session.socket.terminate();
    return server?.stop();
  });

  async function open(options) {
    sessions.push(await RawSession.open(server, options));
    return sessions.at(-1);
  }

  async function openPair(fields) {
    const [borrower, lender, key] = [await open(), await open(), ++lastKey];
    const borrowed = await createJoint(borrower, { key });
    borrower.queue("give_back", { storage: borrowed });
    const lent = await createJoint(lender, { key, is_lender: 1, ...fields });
    return { borrower, borrowed, lender, lent };
  }

  const isStopped = ({ pid }) => /^State:\s*T/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  const stoppedCount = () => helpers(server, "worker").filter(isStopped).length;

  it("reaches the borrower only in its turns, which the gateway times", async () => {
    const { borrower, borrowed, lender, lent } = await openPair({ stops_borrower: 1 });
    const seen = borrower.readInt(borrowed);
    await eventually("the borrower to be stopped", () => stoppedCount() === 1);
    lender.queue("write", { storage: lent }, Buffer.of(7, 0, 0, 0));
    lender.queue("lend", { storage: lent });
    assert.equal(await seen, 7);

    await sleep(20);
    borrower.queue("write", { storage: borrowed }, Buffer.of(8, 0, 0, 0));
    borrower.queue("give_back", { storage: borrowed });
    await eventually("the borrower to be stopped again", () => stoppedCount() === 1);
    assert.ok((await lender.call("recall", { storage: lent })).readBigUInt64LE() >= 19_000n);
    assert.equal(await lender.readInt(lent), 8);

    lender.queue("release", { object: lent });
    assert.equal(await borrower.readInt(borrowed), 8);
  });

  it("is recalled from a borrower that does not give it back, which keeps its count", async () => {
    const { borrower, borrowed, lender, lent } = await openPair({ stops_borrower: 1 });
    lender.queue("lend", { storage: lent });
    await borrower.call("ping");
    await lender.call("recall", { storage: lent });
    await eventually("the borrower to be stopped", () => stoppedCount() === 1);
    borrower.queue("give_back", { storage: borrowed });
    lender.queue("lend", { storage: lent });
    await borrower.call("ping");
  });

  it("leaves either side free when the other has gone", async () => {
    const first = await openPair({ stops_borrower: 1 });
    await first.lender.reset();
    await first.borrower.call("ping");

    const { borrower, lender, lent } = await openPair({ stops_borrower: 1 });
    await borrower.reset();
    lender.queue("lend", { storage: lent });
    await lender.call("recall", { storage: lent });
    assert.equal(await lender.readInt(lent), 0);
  });

  it("refuses another token, key or size, a second loan, and more than the limit", async () => {
    const [borrower, lender, stranger] = [
      await open(),
      await open(),
      await open({ token: "secret-0" }),
    ];
    const key = ++lastKey;
    const storage = await createJoint(borrower, { key });
    for (const [session, fields, cause] of [
      [stranger, { key, is_lender: 1 }, /no other session of the token/],
      [borrower, { key, is_lender: 1 }, /no other session of the token/],
      [lender, { key: 999, is_lender: 1 }, /no other session of the token/],
      [lender, { key, is_lender: 1, size: 2 * SIZE }, /no other session of the token/],
      [borrower, { key: 999 }, /only one joint storage/],
      [lender, { key: 999, size: 0 }, /is not empty/],
      [lender, { key: 999, size: 2 ** 21 }, /limits\.memory_bytes/],
    ])
      await session.expect(askForJoint(session, fields).answer, cause);
    await borrower.expect(borrower.ask("recall", { storage }), /does not lend that storage/);

    borrower.queue("release", { object: storage });
    await borrower.call("ping");
    await lender.expect(askForJoint(lender, { key, is_lender: 1 }).answer, /no other session/);
    const files = `/proc/${server.pid}/fd`;
    const names = readdirSync(files).map((name) => readlinkSync(`${files}/${name}`));
    assert.ok(!names.some((name) => name.includes("placewire-joint")));
  });
});

const [{ skip, env }] = cudaTargets(release);

it("a session that keeps to cpu has no GPU, and runs kernels if it was given cpu", { skip }, () => {
  const restricted = [{ devices: ["gpu:0"] }, { devices: ["gpu:0", "cpu"] }];
  const config = { backends: ["cuda"], tokens: writeTokens([{}, ...restricted]) };
  return withServer({ config, env }, async (server) => {
    async function open(fields, token = "secret-0") {
      const session = await RawSession.dial(server);
      session.socket.send(hello(token, fields));
      const records = recordReader()((await session.take("welcome")).payload);
      return [session, records.filter((record) => "total_memory" in record).length];
    }
    const [[usual, usualCount], [own, ownCount]] = [await open(), await open({ is_cpu_only: 1 })];
    assert.deepEqual([usualCount > 1, ownCount], [true, 1]);
    const source = "__global__ void count(int *n) { ++*n; }";
    await usual.expect(usual.startCompiling(source).answer, /cpu_kernels/);
    await own.reset();
    await own.compile(source);
    await own.expect(own.ask("memory_stats", { device: 1 }), /device/);

    const [without] = await open({ is_cpu_only: 1 }, "secret-1");
    await without.expect(without.startCompiling(source).answer, /whose devices leave it out/);
    const [given] = await open({ is_cpu_only: 1 }, "secret-2");
    await given.compile(source);
    for (const session of [usual, own, without, given]) session.socket.terminate();
  });
});
