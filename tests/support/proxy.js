// A TCP proxy that stands for a distant server, and notes in which turn each command crosses it.
import { once } from "node:events";
import net from "node:net";

import { Receiver } from "ws";

import { commandsOf, recordReader } from "./wire.js";

const notable = (message) =>
  ["borrow", "repay"].includes(message.name) ? [message] : commandsOf(message);

/** A function that takes a WebSocket client's bytes, and reports the commands in them. */
function commandWatcher(onCommand) {
  const read = recordReader();
  const frames = new Receiver({ isServer: true });
  frames.on("message", (bytes) => read(bytes).flatMap(notable).forEach(onCommand));
  let request = "";
  return (bytes) => {
    // A client sends no frame before its request is answered. The receiver unmasks in place.
    if (request.endsWith("\r\n\r\n")) frames.write(Buffer.from(bytes));
    else request += bytes;
  };
}

/**
 * A turn begins when the client's bytes arrive after it was given some of the server's.
 * With `withhold`, the server's bytes are kept back between the commands `from` and `until`.
 */
export async function startProxy(server, { roundTripMs = 40, withhold } = {}) {
  const commands = [];
  const sockets = [];
  const later = (action) => setTimeout(action, roundTripMs / 2);

  function relay(client) {
    const upstream = net.connect({ host: "127.0.0.1", port: server.port, noDelay: true });
    const held = [];
    let isWithholding = false;
    let wasAnswered = true;
    let turn = 0;

    function deliver() {
      while (!isWithholding && held.length > 0) {
        client.write(held.shift());
        wasAnswered = true;
      }
    }
    const watch = commandWatcher(({ name }) => {
      commands.push({ name, turn });
      if (name === withhold?.from) isWithholding = true;
      if (name === withhold?.until) isWithholding = false;
    });
    client.on("data", (bytes) => {
      if (wasAnswered) turn++;
      wasAnswered = false;
      watch(bytes);
      deliver();
      later(() => upstream.write(bytes));
    });
    upstream.on("data", (bytes) =>
      later(() => {
        held.push(bytes);
        deliver();
      }),
    );
    client.on("close", () => later(() => upstream.end()));
    upstream.on("close", () => later(() => client.end()));
    for (const socket of [client, upstream])
      sockets.push(socket.on("error", () => socket.destroy()));
  }

  const listener = net.createServer({ noDelay: true }, relay).listen(0, "127.0.0.1");
  await once(listener, "listening");
  return {
    url: `ws://127.0.0.1:${listener.address().port}/#token=${server.token}`,
    commands,
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
