// One suite, on each kind of Python.
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { serverOf } from "../paddle/servers.js";
import { startCuttingProxy } from "../support/cutting_proxy.js";
import { fromRoot } from "../support/paths.js";
import { scratchDirectory } from "../support/process.js";
import { startServer } from "../support/server.js";
import { runChecks } from "../support/tap.js";
import { unlessAll } from "../support/tiers.js";
import { systemPython, unpackNativeWheel } from "./support.js";
import { lacksTools, toolsPython } from "./tools.js";

const harness = ["-c", "import asyncio, harness; asyncio.run(harness.main())"];
const inPyodide = fromRoot("tests/python/in_pyodide.js");
const runtimes = await serverOf(["xpu", "opencl"]);

/** Takes connections, and then says nothing or hangs up. */
async function startListener(onConnection) {
  const listener = net.createServer(onConnection).listen(0, "127.0.0.1").unref();
  await once(listener, "listening");
  return `ws://127.0.0.1:${listener.address().port}/#token=any`;
}

function createPyodideSite() {
  const site = scratchDirectory();
  cpSync(fromRoot("node_modules/pyodide"), site, { recursive: true });
  writeFileSync(path.join(site, "index.html"), "<!doctype html>");
  return site;
}

describe("the Python suite", { skip: runtimes.skip }, () => {
  let server, expiring, env;

  before(async () => {
    const digits = path.join(scratchDirectory(), "digits");
    writeFileSync(digits, "0123456789");
    const limits = { memory_bytes: 2 ** 30 };
    const config = { ...runtimes.config, files: { digits }, limits, site: createPyodideSite() };
    server = await startServer({ config, env: runtimes.env });
    expiring = await startServer({
      config: { backends: ["cpu"], limits: { idle_seconds: 1 } },
      args: ["--allow-origin", new URL(server.pageUrl).origin],
    });
    env = {
      ...(await unpackNativeWheel()),
      PLACEWIRE_URL: server.url,
      EXPIRING_URL: expiring.url,
      UNREACHABLE_URL: await startListener((socket) => socket.destroy()),
      SILENT_URL: await startListener((socket) => socket.on("error", () => {}).resume()),
    };
  });
  after(() => Promise.all([server?.stop(), expiring?.stop()]));

  async function check(t, command, ...args) {
    const proxy = await startCuttingProxy(server, { cuts: 3 });
    try {
      const cwd = fromRoot("tests/python/suite");
      await runChecks(t, command, args, { cwd, env: { ...env, CUTTING_URL: proxy.url } });
    } finally {
      proxy.close();
    }
  }

  it("on the system's CPython", (t) => check(t, systemPython, ...harness));
  it("on conda-forge's CPython", { skip: lacksTools || unlessAll }, (t) =>
    check(t, toolsPython, ...harness),
  );
  it("on Pyodide in Chromium", (t) => check(t, process.execPath, inPyodide, "chromium"));
  it("on Pyodide in Node", { skip: unlessAll }, (t) =>
    check(t, process.execPath, inPyodide, "node"),
  );
});
