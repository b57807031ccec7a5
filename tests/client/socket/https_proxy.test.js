// https_proxy and no_proxy in each client. Only the test's own proxy knows the host "gpu.test".
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { after, before, beforeEach, describe, it } from "node:test";

import { systemPython, unpackNativeWheel } from "../../python/support.js";
import { makeCertificate } from "../../support/certificates.js";
import { fromRoot, sanitized } from "../../support/paths.js";
import { run, start, succeed } from "../../support/process.js";
import { assertSucceeded, nativeClient } from "../../support/scenario.js";
import { command, startServer } from "../../support/server.js";
import { importTypeScript } from "../../support/typescript.js";
import { problemFor, sourcePath, writeFile, writeProblem } from "../../web/eval/harness.js";

const UNSET = { https_proxy: "", HTTPS_PROXY: "", no_proxy: "", NO_PROXY: "" };

describe("the choice of a proxy", () => {
  const MALFORMED =
    "https_proxy must be of the form http://[USER:PASSWORD@]HOST:PORT; to go without it, put the server's host in no_proxy";
  const PROXIED = "proxy.test 3128";
  let chooseProxy;
  before(
    async () => ({ chooseProxy } = await importTypeScript("web/client/platform/node_proxy.ts")),
  );

  function chooseInNode(url, env) {
    try {
      const proxy = chooseProxy(new URL(url), env);
      return proxy ? `${proxy.host} ${proxy.port} ${proxy.credentials}`.trim() : "direct";
    } catch (error) {
      return error.message;
    }
  }

  async function check(url, variables, expected) {
    const env = { ...UNSET, https_proxy: "http://proxy.test:3128", ...variables };
    const program = path.join(sanitized.dir, "tests/client/socket/choose_proxy");
    const choices = [await succeed(program, [url], { env }), chooseInNode(url, env)];
    assert.deepEqual(choices, [expected, expected], `${url} ${JSON.stringify(variables)}`);
  }

  it("is none for ws:// and for loopback", async () => {
    await check("ws://gpu.test", {}, "direct");
    const hosts = "LOCALHOST localhost. a.localhost 127.9.0.1 127.1 0.0.0.0 [::1] [::ffff:7f00:1]";
    for (const host of hosts.split(" ")) await check(`wss://${host}:8765`, {}, "direct");
    for (const host of ["127.0.0.1.test", "notlocalhost"])
      await check(`wss://${host}`, {}, PROXIED);
  });

  it("follows https_proxy as people write it", async () => {
    const cases = [
      [{ https_proxy: "" }, "direct"],
      [{ https_proxy: "", HTTPS_PROXY: "upper.test:1" }, "upper.test 1"],
      [{ HTTPS_PROXY: "upper.test:1" }, PROXIED],
      [{ https_proxy: " HTTP://proxy.test/\r" }, "proxy.test 80"],
      [{ https_proxy: "http://[::1]:8080" }, "::1 8080"],
      [{ https_proxy: "http://a%40b:p@ss/%C3%A9%@proxy.test:3128/" }, `${PROXIED} a@b:p@ss/é%`],
      [{ https_proxy: "ada@proxy.test:3128" }, `${PROXIED} ada:`],
      [{ https_proxy: "socks5://ada:secret@proxy.test:1080" }, MALFORMED],
      [{ https_proxy: "https://proxy.test" }, MALFORMED],
      [{ https_proxy: "http://proxy.test/wpad.dat" }, MALFORMED],
      [{ https_proxy: "http://proxy.test:99999" }, MALFORMED],
      [{ https_proxy: "socks5://proxy.test", NO_PROXY: "gpu.test" }, "direct"],
    ];
    for (const [variables, expected] of cases) await check("wss://gpu.test", variables, expected);
  });

  it("follows no_proxy", async () => {
    const cases = {
      "gpu.lab.test": [
        ["*", "a.test, LAB.test", ".lab.test", "*.lab.test.", "gpu.lab.test:443"],
        ["ab.test", "gpu.lab", "gpu.lab.test:8765", ", ."],
      ],
      "192.0.2.130:8765": [
        ["192.0.2.130", "192.0.2.128/25", "192.0.2.130:8765"],
        ["2.130", "192.0.2.0/25", "192.0.2.130/33", "192.0.2.130/"],
      ],
      "[2001:db8::5]": [
        ["2001:DB8:0::5", "[2001:db8::5]:443", "2001:db8::/32"],
        ["2001:db9::/32", "0.0.0.0/0"],
      ],
    };
    for (const [host, [matching, others]] of Object.entries(cases)) {
      for (const no_proxy of matching) await check(`wss://${host}`, { no_proxy }, "direct");
      for (const no_proxy of others) await check(`wss://${host}`, { no_proxy }, PROXIED);
    }
  });
});

/** It leads every tunnel to the one server, if it is given the password. */
async function startProxy(server) {
  const sockets = new Set();
  const proxy = { targets: [], carried: [] };
  const listener = http.createServer().on("connect", ({ url, headers }, client) => {
    sockets.add(client.on("error", () => {}));
    if (headers["proxy-authorization"] !== `Basic ${btoa("ada:p@ss")}`)
      return client.end("HTTP/1.1 407 Who is it\r\nContent-Length: 2\r\n\r\nno");
    proxy.targets.push(url);
    proxy.onTunnel?.();
    const upstream = net.connect(server.port, "127.0.0.1").on("error", () => client.destroy());
    sockets.add(upstream);
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    client.on("data", (bytes) => proxy.carried.push(bytes));
    client.pipe(upstream).pipe(client);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  proxy.authority = `127.0.0.1:${listener.address().port}`;
  proxy.sever = () => sockets.forEach((socket) => socket.destroy());
  proxy.close = () => listener.close() && proxy.sever();
  return proxy;
}

const NODE_ECHO = `
  const session = await (await import("placewire")).connect(process.argv[1]);
  const read = await session.context("cpu").array(Int32Array.of(7)).read();
  console.log(read[0] === 7 ? "same" : "different");
  await session.close();`;
const PYTHON_ECHO = `
import sys, numpy, placewire
with placewire.connect(sys.argv[1]) as session:
    read = session.context("cpu").array(numpy.array([7], "int32")).read()
    print("same" if read[0] == 7 else "different")`;
const PROGRAM = `#include <cstdio>
  __global__ void greet() { printf("same\\n"); }
  int main() { greet<<<1, 1>>>(); cudaDeviceSynchronize(); }`;

describe("a server behind a proxy", () => {
  const tls = makeCertificate("DNS:gpu.test,IP:127.0.0.1");
  let server, proxy, url, env;
  before(async () => {
    server = await startServer({ config: { tls } });
    proxy = await startProxy(server);
    url = `wss://gpu.test/#token=${server.token}`;
    env = {
      ...UNSET,
      ...(await unpackNativeWheel()),
      https_proxy: `http://ada:p%40ss@${proxy.authority}`,
      PLACEWIRE_CA_FILE: tls.certificate,
    };
  });
  beforeEach(() => Object.assign(proxy, { targets: [], carried: [], onTunnel: undefined }));
  after(() => proxy?.close());
  after(() => server?.stop());

  const inNode = (source, address, variables) =>
    run(process.execPath, ["--input-type=module", "--eval", source, address], {
      env: variables,
      cwd: fromRoot(),
    });
  const clients = {
    native: (address, variables) => nativeClient.run(["echo", address], { env: variables }),
    Node: (address, variables) => inNode(NODE_ECHO, address, variables),
    Python: (address, variables) =>
      run(systemPython, ["-c", PYTHON_ECHO, address], { env: variables }),
  };

  for (const [name, echo] of Object.entries(clients)) {
    it(`is reached by the ${name} client, whose token the proxy cannot see`, async () => {
      assertSucceeded(await echo(url, env), "same\n");
      assertSucceeded(await echo(server.url, env), "same\n");
      assert.deepEqual(proxy.targets, ["gpu.test:443"]);
      assert.ok(!Buffer.concat(proxy.carried).includes(server.token));
    });
  }

  for (const name of ["native", "Node"]) {
    it(`is refused by the ${name} client with the cause, and without the password`, async () => {
      const wrong = { ...env, https_proxy: `ada:secret@${proxy.authority}` };
      const refused = await clients[name](url, wrong);
      assert.match(refused.stderr, /the proxy 127.0.0.1:\d+ of https_proxy: .*407; give/);
      assert.doesNotMatch(refused.stderr, /secret/);
      const impostor = await clients[name](url.replace("gpu", "other"), env);
      assert.match(impostor.stderr, /hostname mismatch|altnames/i);
    });
  }

  it("is resumed through the proxy", async () => {
    const source = `
      const session = await (await import("placewire")).connect(process.argv[1]);
      const tensor = session.context("cpu").array(Int32Array.of(7));
      await tensor.read();
      const broken = new Promise((resolve) => (session.onConnectionChange = resolve));
      console.log("ready");
      await broken;
      console.log(...(await tensor.read()));
      await session.close();`;
    const args = ["--input-type=module", "--eval", source, url];
    const { child, output, ended } = start(process.execPath, args, { env, cwd: fromRoot() });
    child.stdout.once("data", proxy.sever);
    assertSucceeded({ status: await ended, ...output }, "ready\n7\n");
    assert.equal(proxy.targets.length, 2);
  });

  /** The command becomes Node, which opens the last tunnel. */
  async function runConfined(args) {
    const { child, output, ended } = start(command(), [...args, "--url", url], {
      env: { ...env, BYSTANDER: "1" },
    });
    const about = (file) => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
    let seen;
    proxy.onTunnel = () => (seen = about("status") + about("environ"));
    assert.equal(await ended, 0, output.stderr);
    assert.match(seen, /^Seccomp:\s+2$/m);
    assert.ok(!seen.includes("BYSTANDER"));
    return output.stdout;
  }

  it("is reached by run and eval, which stay confined", async () => {
    assert.equal(await runConfined(["run", writeFile("a.cu", PROGRAM)]), "same\n");
    const line = await runConfined([
      "eval",
      writeProblem(problemFor()),
      sourcePath("reference.cu"),
    ]);
    assert.equal(JSON.parse(line).verdict, "correct");
  });

  it("is reached by a program that Python runs", async () => {
    const source = "import sys, placewire; placewire.connect(sys.argv[1]).run(sys.argv[2])";
    await succeed(systemPython, ["-c", source, url, PROGRAM], { env });
    assert.deepEqual(proxy.targets, ["gpu.test:443", "gpu.test:443"]);
  });
});
