import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { fromRoot } from "./paths.js";

// The operator's own settings must not reach a test.
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(PLACEWIRE_URL|PLW_TRACE|CUSTOM_DEVICE_ROOT|FLAGS_selected_.*|NODE_TEST_.*)$/.test(name),
  ),
);

const baseEnvironment = {
  ...inherited,
  // GCC 12's LeakSanitizer misreads the thread storage of libraries that are opened at run time.
  ASAN_OPTIONS: "intercept_tls_get_addr=0",
  UBSAN_OPTIONS: "halt_on_error=1:print_stacktrace=1",
  // Where Emscripten's output finds ws, and where Debian's Emscripten finds its own modules.
  NODE_PATH: [fromRoot("node_modules"), "/usr/share/nodejs"].join(path.delimiter),
};

let cacheHomes;

/** So that no server finds what an earlier one compiled, or writes to the user's cache. */
const newCacheHome = () => path.join((cacheHomes ??= scratchDirectory()), randomUUID());

/** Starts a program. `output` grows as it prints, and `ended` gives its status or signal. */
export function start(command, args = [], { env = {}, cwd } = {}) {
  const child = spawn(command, args, {
    cwd,
    env: { ...baseEnvironment, XDG_CACHE_HOME: newCacheHome(), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  }
  const ended = once(child, "close").then(([status, signal]) => status ?? signal);
  return { child, output, ended };
}

/** Runs a program to its end, and gives its status, stdout and stderr. */
export async function run(command, args = [], { seconds = 300, ...options } = {}) {
  const { child, output, ended } = start(command, args, options);
  const timer = setTimeout(() => child.kill("SIGKILL"), seconds * 1000);
  try {
    return { status: await ended, ...output };
  } finally {
    clearTimeout(timer);
  }
}

/** Runs a program that must succeed, and gives its trimmed output. */
export async function succeed(command, args, options) {
  const { status, stdout, stderr } = await run(command, args, options);
  assert.equal(status, 0, `${stdout.slice(-3000)}\n${stderr.slice(-3000)}`);
  return stdout.trim();
}

/** Polls until `probe` gives something truthy, and returns that. */
export async function eventually(what, probe, seconds = 60) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(10)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`gave up waiting for ${what}`);
}

let scratchRoot;

/** A new directory, which is removed when this process ends. */
export function scratchDirectory() {
  if (!scratchRoot) {
    scratchRoot = mkdtempSync(path.join(os.tmpdir(), "placewire-test-"));
    process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));
  }
  return mkdtempSync(path.join(scratchRoot, "d"));
}
