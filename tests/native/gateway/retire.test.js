// SIGUSR1: a server that makes way for a new version keeps its sessions.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "placewire";

import { pyodideWheel, systemPython, unpackNativeWheel } from "../../python/support.js";
import { startCuttingProxy } from "../../support/cutting_proxy.js";
import { descendants } from "../../support/inspect.js";
import { healthOf, untilLogged } from "../../support/observe.js";
import { release } from "../../support/paths.js";
import { eventually, run, start } from "../../support/process.js";
import { command, startServer } from "../../support/server.js";
import { holdTensor } from "../../support/session.js";
import { runKernel } from "../../support/tenants.js";
import { unlessAll } from "../../support/tiers.js";

const WARNING = /warning: the server is being replaced, and keeps this session until 20\d\d-/;
const LONGER_THAN_A_DRAIN_WAITS_MS = 2500;

async function startRetiring(t, limits) {
  const server = await startServer({ config: { limits } });
  t.after(server.kill);
  const link = await startCuttingProxy(server);
  t.after(link.close);
  const session = await connect(link.url);
  t.after(() => session.close());
  const warn = t.mock.method(console, "warn", () => {});
  const warnings = () => warn.mock.calls.map((call) => call.arguments.slice(1).join(""));
  return { server, link, session, warnings, check: await holdTensor(session) };
}

test("it keeps idle sessions and their resumes, and exits after the last", async (t) => {
  const { server, link, session, warnings, check } = await startRetiring(t);
  assert.equal(session.deadline, undefined);
  // As `systemctl kill` does.
  for (const { pid } of [server, ...descendants(server.pid)]) process.kill(pid, "SIGUSR1");
  await eventually("the notice", () => session.connectionState === "draining");
  assert.ok(Math.abs((session.deadline - Date.now()) / 3600e3 - 4) < 0.1);
  assert.equal(await healthOf(server), "draining");
  await assert.rejects(connect(server.url), { code: "server_busy" });
  const { stderr } = await run(command(), ["sessions", "--url", server.url]);
  assert.match(stderr, /takes no new sessions, and ends its own by 20\d\d-/);

  await sleep(LONGER_THAN_A_DRAIN_WAITS_MS);
  link.sever();
  await check();
  assert.equal(warnings().length, 1);
  assert.match(warnings()[0], WARNING);
  await session.reset();
  assert.deepEqual(await runKernel(session, "__global__ void k(int *out) { *out = 7; }"), [7]);
  await session.close();
  assert.equal(await server.ended, 0);
});

test("its deadline ends the rest, with the cause", async (t) => {
  const { server, check } = await startRetiring(t, { retire_seconds: 0.2 });
  server.child.kill("SIGUSR1");
  assert.equal(await server.ended, 0);
  const cause = /has been replaced.*\(limits.retire_seconds\)/;
  await assert.rejects(check(), { code: "disconnected", message: cause });
});

test("Python hears of the deadline, and SIGTERM cuts it short", async (t) => {
  const { server, check } = await startRetiring(t);
  const script = `
import placewire, time
session = placewire.connect()
print("connected", flush=True)
while not session.deadline:
    time.sleep(0.02)
    session.ping()
print(session.connection_state, round((session.deadline.timestamp() - time.time()) / 3600))`;
  const env = { ...(await unpackNativeWheel()), PLACEWIRE_URL: server.url };
  const python = start(systemPython, ["-c", script], { env });
  await eventually("Python to connect", () => python.output.stdout);
  server.child.kill("SIGUSR1");
  assert.equal(await python.ended, 0, python.output.stderr);
  assert.equal(python.output.stdout, "connected\ndraining 4\n");
  assert.match(python.output.stderr, WARNING);

  await untilLogged(server, /retiring: .* keeping the 2 open until/);
  server.child.kill("SIGTERM");
  assert.equal(await server.ended, 0);
  await assert.rejects(check(), /the server has shut down/);
});

test("Python in Pyodide prints the warning itself", { skip: unlessAll }, async (t) => {
  const { server } = await startRetiring(t);
  const { loadPyodide } = await import("pyodide");
  const lines = [];
  const env = { PLACEWIRE_URL: server.url };
  const pyodide = await loadPyodide({ env, stdout() {}, stderr: (line) => lines.push(line) });
  await pyodide.loadPackage(new URL(`/wheels/${pyodideWheel}`, server.pageUrl).href);
  await pyodide.runPythonAsync("import placewire; session = await placewire.connect_async()");
  server.child.kill("SIGUSR1");
  await pyodide.runPythonAsync(`
while not session.deadline:
    await session.ping_async()
await session.ping_async()
await session.close_async()`);
  assert.match(lines.join("\n"), WARNING);
});

test("a helper refuses a server of another version", async () => {
  const worker = path.join(release.prefix, "libexec/placewire/placewire-worker");
  const { status, stderr } = await run(worker, [], { env: { PLW_SERVER_VERSION: "0.0.1" } });
  assert.notEqual(status, 0);
  assert.match(stderr, /installed over this running server of 0.0.1/);
});
