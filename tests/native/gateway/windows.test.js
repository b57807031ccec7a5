// Windows grow for transfers that a long link holds up, out of one budget.
import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "placewire";

import { sanitized } from "../../support/paths.js";
import { eventually } from "../../support/process.js";
import { startProxy } from "../../support/proxy.js";
import { RawSession, hello } from "../../support/raw_session.js";
import { withServer } from "../../support/server.js";
import { PIECE_SIZE, encode } from "../../support/wire.js";

const MIB = 2 ** 20;

/** Gives the window in MiB. */
async function borrow(raw) {
  raw.socket.send(encode("borrow"));
  return Number((await raw.take("lent")).window) / MIB;
}

test("sessions borrow their shares until none is left, and repay", () =>
  withServer(
    { build: sanitized, config: { limits: { lent_queue_bytes: "400MiB" } } },
    async (server) => {
      const raws = await Promise.all([1, 2, 3, 4, 5].map(() => RawSession.open(server)));
      const windows = [];
      for (const raw of [raws[0], raws[0], ...raws]) windows.push(await borrow(raw));
      assert.deepEqual(windows, [128, 132, 132, 128, 128, 128, 44]);

      raws[0].socket.send(encode("repay"));
      raws[0].socket.send(encode("probe"));
      await raws[0].take("ack");
      assert.equal(await borrow(raws[4]), 132);
    },
  ));

for (const limits of [{ queued_bytes: "32MiB" }, { per_token: { queued_bytes: "1GiB" } }]) {
  test(`nothing is lent with ${JSON.stringify(limits)}`, () =>
    withServer({ config: { limits } }, async (server) => {
      assert.equal(await borrow(await RawSession.open(server)), 32);
    }));
}

test("nothing is lent while the worker is behind", () =>
  withServer({}, async (server) => {
    const raw = await RawSession.open(server);
    const storage = raw.allocate(PIECE_SIZE);
    // It takes none of the replies, so the worker stops.
    for (let i = 0; i < 100; i++) raw.ask("read", { storage, size: PIECE_SIZE });
    for (let i = 0; i < 100; i++) raw.queue("write", { storage }, Buffer.alloc(PIECE_SIZE));
    assert.equal(await borrow(raw), 32);
  }));

test("replies get more room once a full window's first one is acknowledged", () =>
  withServer({}, async (server) => {
    const raw = await RawSession.dial(server);
    raw.socket.send(hello(server.token, { window: 48 * MIB }));
    await raw.take("welcome");
    raw.ask("read", { storage: raw.allocate(64 * MIB), size: 64 * MIB });
    async function expectPieces(count) {
      const pieces = () => raw.messages.filter(({ name }) => name === "result").length;
      await eventually("the pieces", () => pieces() >= count);
      raw.socket.send(encode("probe"));
      await raw.take("ack");
      assert.equal(pieces(), count);
    }
    await expectPieces((32 * MIB) / PIECE_SIZE - 1);
    raw.socket.send(encode("ack", { acknowledged: 1 }));
    await expectPieces((48 * MIB) / PIECE_SIZE);
  }));

test("a distant client borrows for an upload, and repays before it is idle", () =>
  withServer({}, async (server) => {
    const proxy = await startProxy(server, {
      roundTripMs: 0,
      withhold: { from: "allocate", until: "borrow" },
    });
    const session = await connect(proxy.url);
    const data = new Uint32Array(10 * MIB).map((_, i) => i);
    const tensor = session.context("cpu").array(data);
    assert.deepEqual(await tensor.slice(data.length - 2).read(), data.slice(-2));
    await eventually("a repay", () => proxy.commands.some(({ name }) => name === "repay"));
    await session.close();
    proxy.close();
  }));
