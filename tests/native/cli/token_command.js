// Runs `placewire token` on a file.
import assert from "node:assert/strict";
import path from "node:path";

import { sanitized } from "../../support/paths.js";
import { run, scratchDirectory, succeed } from "../../support/process.js";
import { command } from "../../support/server.js";

const wordsOf = (file, args) => ["token", ...args, "--tokens", file];

export const newFile = () => path.join(scratchDirectory(), "my tokens.json");

export const token = (file, ...args) => run(command(sanitized), wordsOf(file, args));

/** Runs a command that must succeed, and gives its output. */
export const change = (file, ...args) => succeed(command(sanitized), wordsOf(file, args));

export async function add(file, ...args) {
  const { status, stdout, stderr } = await token(file, "add", ...args);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^[0-9a-f]{48}\n$/);
  return stdout.trim();
}

export const listed = async (file, ...args) =>
  JSON.parse(await change(file, "list", "--json", ...args));
