// The worker checks each call by itself, whatever its client has checked.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { RawSession } from "../support/raw_session.js";
import { startServer } from "../support/server.js";

const [GEMM, FFT, ISAMAX] = [0, 3, 64];
const [FLOAT, COMPUTE_32F, C2C] = [0, 68, 0x29];

let server, session, storage;

before(async () => {
  server = await startServer({ config: { limits: { memory_bytes: "8MiB" } } });
  session = await RawSession.open(server);
  storage = session.allocate(64);
});
after(async () => {
  session.socket.terminate();
  await server.stop();
});

function call(routine, words, fields) {
  const form = Buffer.from(new BigInt64Array(words.flat(2).map(BigInt)).buffer);
  session.queue("call", { routine, ...fields }, form);
  return session.ask("ping");
}

async function isRefused(pattern, ...given) {
  call(...given);
  await session.expect("call_failed", pattern);
}

const onDevice = { has_device_scalars: 1 };
const largest = (count, offset, step) => [count, [storage, offset], step, [storage, 0]];

function product({ batch = 1, stride = 0, type = FLOAT }) {
  const matrices = [[storage, 0], type, 2, stride];
  const [scalars, epilogue] = [4, 26].map((count) => Array(count).fill(0));
  return [
    0,
    0,
    2,
    2,
    2,
    batch,
    COMPUTE_32F,
    FLOAT,
    scalars,
    matrices,
    matrices,
    matrices,
    epilogue,
  ];
}

test("an operand may end where its storage does, and no later", async () => {
  await session.result(call(ISAMAX, largest(8, 4, 2), onDevice));
  assert.equal(await session.readInt(storage), 1);
  const outside = /Isamax: x: 60 bytes at offset 8 are outside the storage/;
  await isRefused(outside, ISAMAX, largest(8, 8, 2), onDevice);
  await isRefused(/gemm: a: 68 bytes/, GEMM, product({ batch: 2, stride: 13 }));
  await isRefused(/outside the storage/, GEMM, product({ batch: 5, stride: 2n ** 62n }));
});

test("no call carries an address", async () => {
  await isRefused(/invalid_argument.*x: /, ISAMAX, [1, [0, 4096], 1, [storage, 0]], onDevice);
  await isRefused(/result must be in device memory/, ISAMAX, largest(1, 0, 1));
  await isRefused(/gemm: alpha: /, GEMM, product({}), onDevice);
});

test("a call that is not well formed is refused", async () => {
  await isRefused(/no routine 63/, 63, []);
  await isRefused(/no routine 64 of that form/, ISAMAX, [1]);
  await isRefused(/n cannot be 4294967297/, ISAMAX, largest(2 ** 32 + 1, 0, 1), onDevice);
  await isRefused(/x: it is not aligned to 4 bytes/, ISAMAX, largest(1, 2, 1), onDevice);
  await isRefused(/^unsupported.*type 99/, GEMM, product({ type: 99 }));
});

test("a workspace counts toward the quota while its call needs it", async () => {
  const signal = [[session.allocate(2 ** 21), 0], 0, 0, 0, 1, 0];
  const transform = (size) => [C2C, -1, 1, size, 0, 0, 1, 1, signal, signal];
  await isRefused(/^quota_exceeded.*workspace.*memory_bytes/, FFT, transform(2 ** 18));
  for (let i = 0; i < 4; i++) await session.result(call(FFT, transform(2 ** 16)));
  assert.deepEqual(
    session.messages.filter(({ name }) => name === "call_failed"),
    [],
  );
});
