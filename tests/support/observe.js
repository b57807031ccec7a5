// A server as its operator sees it.
import assert from "node:assert/strict";

import { eventually, succeed } from "./process.js";
import { command } from "./server.js";

export const askMetrics = (server, token) =>
  fetch(new URL("/metrics", server.pageUrl), {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });

/** The samples by name and labels, without the common prefix. */
export async function scrape(server) {
  const response = await askMetrics(server, server.token);
  assert.equal(response.status, 200);
  const samples = (await response.text()).matchAll(/^placewire_(.+) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, name, value]) => [name, Number(value)]));
}

export const untilMetric = (server, name, value) =>
  eventually(`${name} to be ${value}`, async () => (await scrape(server))[name] === value);

export const healthOf = async (server) =>
  (await (await fetch(new URL("/health", server.pageUrl))).json()).status;

/** What `placewire sessions --json` prints, for a server or a pool. */
export async function listSessions({ url, caFile = "" }, ...args) {
  const env = { PLACEWIRE_URL: url, PLACEWIRE_CA_FILE: caFile };
  return JSON.parse(await succeed(command(), ["sessions", "--json", ...args], { env }));
}

/** Waits for a line of the log. */
export const untilLogged = (server, pattern) =>
  eventually(`the log to have ${pattern}`, () =>
    server.output.stderr.split("\n").find((line) => pattern.test(line)),
  );
