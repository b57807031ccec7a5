import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import { fromRoot, release } from "./paths.js";
import { eventually, scratchDirectory, start } from "./process.js";

export const command = (build = release) => path.join(build.prefix, "bin/placewire");

// What the sanitizers and the test doubles read.
const TEST_VARIABLES = [
  "ASAN_OPTIONS",
  "UBSAN_OPTIONS",
  "DOUBLE_FAULT",
  "DOUBLE_NO_DEVICES",
  "DOUBLE_OLD_VERSION",
  "HIP_DOUBLE_INIT_RESULT",
];

export function writeConfig(config) {
  const file = path.join(scratchDirectory(), "config.json");
  const confinement = {
    // The checks for a GPU run a second time with this set to "off".
    mode: process.env.TEST_CONFINEMENT,
    ...config.confinement,
    variables: [...TEST_VARIABLES, ...(config.confinement?.variables ?? [])],
    // The doubles' libraries are links into the build.
    read_paths: [fromRoot("build"), ...(config.confinement?.read_paths ?? [])],
  };
  writeFileSync(file, JSON.stringify({ ...config, confinement }));
  return file;
}

/** Starts an installed server on a free port. Unless told otherwise it serves the CPU alone. */
export async function startServer({
  build = release,
  config = {},
  configFile = writeConfig({ backends: ["cpu"], ...config }),
  args = [],
  env = {},
  wrapper = [],
} = {}) {
  const urlFile = path.join(scratchDirectory(), "url");
  const [program, ...first] = [...wrapper, command(build), "serve", "--listen", "127.0.0.1:0"];
  const { child, output, ended } = start(
    program,
    [...first, "--url-file", urlFile, "--config", configFile, ...args],
    { env },
  );
  const killChild = () => child.kill("SIGKILL");
  process.on("exit", killChild);
  child.on("exit", () => process.off("exit", killChild));
  await eventually("the server to listen", () => {
    assert.equal(child.exitCode ?? child.signalCode, null, output.stderr);
    return existsSync(urlFile);
  });

  const url = readFileSync(urlFile, "utf8").trim();
  return {
    url,
    urlFile,
    pageUrl: url.replace("ws", "http"),
    port: Number(new URL(url).port),
    token: url.split("#token=")[1],
    pid: child.pid,
    child,
    output,
    ended,
    /** Ends it in good order, and fails if it or a sanitizer had a complaint. */
    async stop() {
      child.kill("SIGINT");
      assert.equal(await ended, 0, output.stderr);
      assert.doesNotMatch(output.stderr, /ERROR: \w+Sanitizer|runtime error:/);
    },
    async kill() {
      child.kill("SIGKILL");
      await ended;
    },
  };
}

/** Runs `body` with a server of its own. */
export async function withServer(options, body) {
  const server = await startServer(options);
  try {
    await body(server);
  } catch (error) {
    await server.kill();
    throw error;
  }
  await server.stop();
}

/** Replaces these keys of a configuration. */
export function editConfig(file, keys) {
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), ...keys }));
}

/** Sends SIGHUP, and gives what the server then says. It speaks of the configuration last. */
export function reload({ pid, output }) {
  const before = output.stderr.length;
  process.kill(pid, "SIGHUP");
  return eventually("the reload", () => {
    const said = output.stderr.slice(before);
    return /(reloaded the|kept the old) configuration.*\n/.test(said) && said;
  });
}
