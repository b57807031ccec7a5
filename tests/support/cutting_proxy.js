// A TCP proxy that stands for a bad network.
import { once } from "node:events";
import net from "node:net";

import { randomNumbers } from "./random.js";

/**
 * Cuts `cuts` connections, each at a seeded byte of a seeded direction, past the first `spared`.
 * Half of the time the server is not told. `finished` resolves when work has gone on after the last.
 * While `isDown` it refuses connections, and `sever()` cuts the connections that there are.
 */
export async function startCuttingProxy(server, { cuts = 0, seed = 1, spared = 0 } = {}) {
  const random = randomNumbers(seed);
  const sockets = new Set();
  const proxy = { made: 0, refused: 0, requests: [], isDown: false };
  let finish;
  proxy.finished = new Promise((resolve) => (finish = resolve));

  // The server lets in pages whose origin is the request's host.
  function withOwnHost(bytes) {
    const text = bytes.subarray(0, 4).toString() === "GET " ? bytes.toString("latin1") : "";
    const own = text.replace(/\r\nHost: .*/, `\r\nHost: 127.0.0.1:${server.port}`);
    return text ? Buffer.from(own, "latin1") : bytes;
  }

  function relay(client) {
    if (proxy.isDown) {
      proxy.refused++;
      return client.destroy();
    }
    const upstream = net.connect({ host: "127.0.0.1", port: server.port, noDelay: true });
    const direction = random() < 0.5 ? "up" : "down";
    const tellsServer = random() < 0.5;
    // A session cannot be resumed before its welcome, so the first connection is cut later.
    const first = proxy.requests.length === 0 ? 8192 : spared;
    const willCut = proxy.made < cuts;
    // Spread over the powers of two, so that handshakes, headers and bulk data are all hit.
    let left = first + Math.floor(2 ** (willCut ? 7 + 13 * random() : 22));
    let isCut = false;
    client.once("data", (bytes) => proxy.requests.push(String(bytes).split("\r")[0]));

    function forward(name, from, to) {
      from.on("data", (bytes) => {
        if (isCut) return;
        if (name === direction) left -= bytes.length;
        if (left < 0 && !willCut) finish();
        if (left >= 0 || !willCut) return to.write(name === "up" ? withOwnHost(bytes) : bytes);
        isCut = true;
        proxy.made++;
        to.write(bytes.subarray(0, left), () => {
          client.destroy();
          if (tellsServer) upstream.destroy();
        });
      });
      from.on("close", () => {
        sockets.delete(from);
        if (!isCut) to.end();
      });
      sockets.add(from.on("error", () => from.destroy()));
    }
    forward("up", client, upstream);
    forward("down", upstream, client);
  }

  const listener = net.createServer({ noDelay: true }, relay).listen(0, "127.0.0.1");
  await once(listener, "listening");
  proxy.url = server.url.replace(`:${server.port}`, `:${listener.address().port}`);
  proxy.sever = () => sockets.forEach((socket) => socket.destroy());
  proxy.close = () => {
    listener.close();
    proxy.sever();
  };
  return proxy;
}
