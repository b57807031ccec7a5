import assert from "node:assert/strict";

import { connect } from "placewire";

/** Runs `body` with a session of its own, and gives what that gives. */
export async function withSession(url, body) {
  const session = await connect(url);
  try {
    return await body(session);
  } finally {
    await session.close();
  }
}

/** Gives a function that checks a new tensor of so many bytes, which holds values of its own. */
export async function holdTensor(session, bytes = 4096) {
  const values = Float64Array.from({ length: 512 }, Math.random);
  const tensor = session.context("cpu").zeros("float64", [bytes / 8]);
  const start = tensor.slice(0, values.length);
  start.write(values);
  const check = async () => assert.deepEqual(await start.read(), values);
  await check();
  return check;
}
