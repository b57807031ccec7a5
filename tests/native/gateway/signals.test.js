// What an operator's tools do to a server's processes, short of stopping it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { connect } from "placewire";

import { env, runInWorker } from "../confine/native_code.js";
import { descendants, helpers } from "../../support/inspect.js";
import { eventually } from "../../support/process.js";
import { startBystander } from "../../support/raw_session.js";
import { reload, withServer } from "../../support/server.js";

test("a SIGHUP to all of the server's processes costs no session", () =>
  withServer({}, async (server) => {
    const checkBystander = await startBystander(server);
    for (const { pid } of descendants(server.pid)) process.kill(pid, "SIGHUP");
    assert.match(await reload(server), /reloaded the configuration/);
    await checkBystander();
    await startBystander(server);
  }));

test("the server outlives the reader of its log", () =>
  withServer({ env }, async (server) => {
    server.child.stderr.destroy();
    const session = await connect(server.url);
    assert.deepEqual(await runInWorker(session, '*out = write(2, "oh\\n", 3);'), [3]);
    const count = () => helpers(server, "worker").length;
    const before = count();
    await session.close();
    await eventually("its worker to go", () => count() < before);
    await startBystander(server);
  }));
