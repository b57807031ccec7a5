// One client on one link: round trips, bulk transfers and queued calls.
import os from "node:os";

import { makeCertificate } from "../../support/certificates.js";
import { prepareChromium } from "../chromium.js";
import { MIB, bulkRate, microseconds, onEach, perSecond } from "./trials.js";

/** The client, the gateway and the worker each have a core, and one is left. */
const HAS_SPARE_CORES = os.availableParallelism() >= 4;
const DELAY_MS = 40;
const DIRECTIONS = { up: "upload", down: "download" };

export async function native(lab, masking = "zero") {
  return {
    ours: lab.native("placewire", (await lab.server()).url, "cpu", masking),
    baseline: lab.native("bare_client", await lab.listener("bare_server"), masking),
  };
}

async function nativeAndPeer(lab, { peer }) {
  return { ...(await native(lab)), ...(peer && { peer: lab.peer() }) };
}

async function secure(lab) {
  const { certificate, key } = makeCertificate();
  const server = await lab.server({ config: { tls: { certificate, key } } });
  const port = await lab.listener("bare_server", certificate, key);
  return {
    ours: lab.native("placewire", server.url, "cpu", "zero", certificate),
    baseline: lab.native("bare_client", port, "zero", "tls"),
  };
}

async function distant(lab) {
  const server = await lab.server();
  const port = await lab.listener("delay", await lab.listener("bare_server"), DELAY_MS);
  return {
    ours: lab.native("placewire", await lab.delayed(server, DELAY_MS), "cpu", "zero"),
    baseline: lab.native("bare_client", port, "zero"),
  };
}

const bareUrl = async (lab) => `ws://127.0.0.1:${await lab.listener("bare_server", "websocket")}`;

async function node(lab, masking = "zero") {
  return {
    ours: lab.node("placewire", (await lab.server()).url, masking),
    baseline: lab.node("bare", await bareUrl(lab), masking),
  };
}

async function chromium(lab) {
  const [ours, baseline] = [await prepareChromium(lab), await prepareChromium(lab)];
  const server = await lab.server({ config: { allowed_origins: [ours.origin] } });
  return {
    ours: await ours.open("placewire", server.url),
    baseline: await baseline.open("bare", await bareUrl(lab)),
  };
}

const readRow = (client, baseline, atMost, open, count) => ({
  name: `${client}, 4-byte read`,
  baseline,
  unit: "µs",
  atMost,
  start: async (lab, options) =>
    onEach(await open(lab, options), microseconds, "read", count * options.effort),
});

const bulkRows = (client, baseline, atLeast, open, { mebibytes = 64, repeats = 2 } = {}) =>
  Object.entries(DIRECTIONS).map(([word, direction]) => ({
    name: `${client}, ${mebibytes} MiB ${word}`,
    baseline,
    unit: "GB/s",
    atLeast,
    async start(lab, options) {
      const size = Math.ceil(mebibytes * options.effort) * MIB;
      return onEach(await open(lab, options), bulkRate, direction, size, repeats);
    },
  }));

const maskedRows = (client, baseline, atLeast, open) =>
  bulkRows(`${client} with random masks`, baseline, atLeast, (lab) => open(lab, "random"));

const callRows = (client, baseline, open) =>
  Object.entries({ "allocate and free": "allocate", "empty launches": "launch" }).map(
    ([words, workload]) => ({
      name: `${client}, ${words}`,
      baseline,
      unit: "/s",
      atLeast: 30,
      async start(lab, options) {
        const sides = await open(lab, options);
        return {
          ours: perSecond(sides.ours, workload, 100_000 * options.effort),
          baseline: perSecond(sides.baseline, "read", 2000 * options.effort),
          ...(sides.peer && { peer: perSecond(sides.peer, workload, 1000 * options.effort) }),
        };
      },
    }),
  );

const plainNode = (lab) => node(lab);

export const linkRows = [
  readRow("Native", "TCP ping-pong", HAS_SPARE_CORES ? 0.7 : 1.2, nativeAndPeer, 3000),
  ...bulkRows("Native", "raw TCP", 0.8, nativeAndPeer, { repeats: 4 }),
  ...maskedRows("Native", "raw TCP, masked alike", 0.8, native),
  ...bulkRows("Native over TLS", "raw OpenSSL", 0.8, secure),
  ...bulkRows(`Native at ${DELAY_MS} ms`, "raw TCP, same delay", 0.9, distant, {
    mebibytes: 256,
    repeats: 1,
  }),
  ...callRows("Native", "TCP ping-pongs", nativeAndPeer),

  readRow("Node", "bare WebSocket", 1.3, plainNode, 3000),
  ...bulkRows("Node", "bare WebSocket", 0.85, plainNode),
  ...maskedRows("Node", "bare WebSocket, masked alike", 0.85, node),
  ...callRows("Node", "WebSocket ping-pongs", plainNode),

  readRow("Chromium", "bare WebSocket", 1.3, chromium, 1500),
  ...bulkRows("Chromium", "bare WebSocket", 0.85, chromium, { repeats: 1 }),
];
