// Starts the servers and contenders of one row, and stops them after it. A contender is a function
// from a workload's name and number to seconds.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

import { fromRoot } from "../support/paths.js";
import { startServer } from "../support/server.js";

const PEER = fromRoot("build/pocl-remote");
const PEER_PORT = 10998;

export const program = (name) => fromRoot("build/native/tests/bench/native", name);

export class Lab {
  #endings = [];

  atEnd(ending) {
    this.#endings.unshift(ending);
  }

  async close() {
    for (const ending of this.#endings) await ending();
  }

  async server(options) {
    const server = await startServer(options);
    this.atEnd(() => server.stop());
    return server;
  }

  /** Starts a program that prints its port, and gives that. */
  listener(name, ...args) {
    return this.#start(program(name), args).answer();
  }

  /** The server's URL, by way of a link with that round trip. */
  async delayed({ url, port }, milliseconds) {
    return url.replace(`:${port}`, `:${await this.listener("delay", port, milliseconds)}`);
  }

  native(name, ...args) {
    return this.#contender(program(name), args);
  }

  /** Ourselves on the server's `cpu`, with kernels that are `checked` or not. */
  cpu({ url }, { checked = false } = {}) {
    const env = checked ? { BENCH_CHECKED: "1" } : {};
    return this.#contender(program("placewire"), [url, "cpu", "zero"], env);
  }

  node(...args) {
    return this.#contender(process.execPath, [fromRoot("tests/bench/script/node.js"), ...args]);
  }

  arrays(python, args, env) {
    return this.#contender(python, [fromRoot("tests/bench/script/arrays.py"), ...args], env);
  }

  /** PoCL-Remote's server has no authentication, so it gets a network with only loopback. */
  peer() {
    const script = `
      ip link set lo up
      POCL_DEVICES=cpu "$0/bin/pocld" --address 127.0.0.1 --port ${PEER_PORT} >&2 &
      until ss -ltn | grep -q :${PEER_PORT + 1}; do kill -0 $! && sleep 0.1 || exit; done
      POCL_DEVICES=remote POCL_REMOTE0_PARAMETERS=127.0.0.1:${PEER_PORT}/0 "$1"`;
    const namespaces = ["--map-root-user", "--net", "--pid", "--kill-child"];
    const command = ["sh", "-c", script, PEER, program("opencl")];
    const env = { OCL_ICD_VENDORS: `${PEER}/etc/OpenCL/vendors` };
    return this.#contender("unshare", [...namespaces, ...command], env);
  }

  #contender(command, args, env) {
    const { child, answer } = this.#start(command, args, env);
    return async (workload, number = 0) => {
      child.stdin.write(`${workload} ${Math.ceil(number)}\n`);
      return Number(await answer());
    };
  }

  #start(command, args, env) {
    const child = spawn(command, args.map(String), {
      cwd: fromRoot("tests/bench/native"),
      env: { ...process.env, ...env },
    });
    let complaints = "";
    child.stderr.on("data", (text) => (complaints += text));
    // A program that has ended is reported when its answer is missed.
    child.stdin.on("error", () => {});
    const ended = once(child, "close");
    this.atEnd(() => child.kill("SIGKILL") && ended);

    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    async function answer() {
      const { done, value } = await lines.next();
      if (!done) return value;
      await ended;
      throw new Error(`${command} ended: ${complaints}`);
    }
    return { child, answer };
  }
}
