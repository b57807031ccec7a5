// Servers behind real HAProxy, with the configuration that docker/ ships.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";

import { makeCertificate } from "./certificates.js";
import { fromRoot } from "./paths.js";
import { eventually, start } from "./process.js";
import { startServer, writeConfig } from "./server.js";
import { writeTokens } from "./tenants.js";
import { findTool, freePort } from "./tools.js";

async function startProxy(serverPorts, port, certificate) {
  const addresses = serverPorts.map((port, i) => [`PLACEWIRE_SERVER_${i}`, `127.0.0.1:${port}`]);
  const env = {
    PLACEWIRE_BIND: `127.0.0.1:${port}`,
    PLACEWIRE_CERTIFICATE: certificate,
    ...Object.fromEntries(addresses),
  };
  const args = ["-W", "-db", "-f", fromRoot("docker/haproxy/haproxy.cfg")];
  const proxy = start(findTool("haproxy"), args, { env });
  await eventually("HAProxy to listen", () => {
    assert.equal(proxy.child.exitCode, null, proxy.output.stderr);
    return proxy.output.stderr.includes("Loading success");
  });
  return proxy;
}

/**
 * Runs `body` with a pool. Its `url` has a token with `grants` that every server takes, and clients
 * must trust `caFile`. Of its `size` servers, only the first `running` are started.
 */
export async function withPool(options, body) {
  const { config, grants, size = 3, running = size } = options;
  const tokens = writeTokens([{ grants }]);
  const configFile = writeConfig({ backends: ["cpu"], ...config, tokens });
  const servers = [];
  const ports = [];
  async function startMember(i) {
    const args = ["--server-id", `server${i}`, "--listen", `127.0.0.1:${ports[i] ?? 0}`];
    servers[i] = await startServer({ configFile, args });
    ports[i] = servers[i].port;
  }
  await Promise.all(Array.from({ length: running }, (_, i) => startMember(i)));
  while (ports.length < size) ports.push(await freePort());
  const { certificate, key } = makeCertificate();
  copyFileSync(key, `${certificate}.key`);
  const port = await freePort();
  let proxy = await startProxy(ports, port, certificate);

  async function stopProxy() {
    proxy.child.kill("SIGTERM");
    await proxy.ended;
  }

  try {
    await body({
      servers,
      port,
      url: `wss://127.0.0.1:${port}/#token=secret-0`,
      caFile: certificate,
      tokens,
      configFile,
      /** Starts the server at this position, and waits until the proxy has found it. */
      async startServer(index) {
        const before = proxy.output.stdout.length;
        await startMember(index);
        await eventually("the proxy's check", () =>
          proxy.output.stdout.includes(`sessions/server${index} is UP`, before),
        );
      },
      /** Waits until the proxy sends no new sessions to the server at this position. */
      untilPassedOver: (index) =>
        eventually("the proxy's check", () =>
          proxy.output.stdout.includes(`sessions/server${index} is DOWN`),
        ),
      async restartProxy() {
        await stopProxy();
        proxy = await startProxy(ports, port, certificate);
      },
    });
  } finally {
    await Promise.all([stopProxy(), ...servers.map((server) => server.kill())]);
  }
}
