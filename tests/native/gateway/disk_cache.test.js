// What a server compiled is there after its restart, unless anything about it is in doubt.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { connect } from "placewire";

import { withCompilerScript } from "../../support/compiler.js";
import { scrape } from "../../support/observe.js";
import { release, sanitized } from "../../support/paths.js";
import { run, scratchDirectory } from "../../support/process.js";
import { command, withServer, writeConfig } from "../../support/server.js";
import { runKernel } from "../../support/tenants.js";

const storing = (value) => `__global__ void store(int *out) { *out = ${value}; }`;

const entriesOf = (directory) =>
  fs
    .readdirSync(directory, { recursive: true })
    .filter((name) => name.endsWith(".compiled"))
    .map((name) => path.join(directory, name));

/** Starts a server for one kernel. Gives what that stored, and whether it came from the cache. */
async function once(options, source = storing(7)) {
  let outcome;
  await withServer(options, async (server) => {
    const session = await connect(server.url);
    const [value] = await runKernel(session, source);
    outcome = [value, (await scrape(server)).compile_cache_hits_total ? "cached" : "compiled"];
    await session.close();
  });
  return outcome;
}

test("a module outlasts its server, and a damaged one is compiled again", async () => {
  const directory = scratchDirectory();
  const options = { build: sanitized, env: { XDG_CACHE_HOME: directory } };
  assert.deepEqual(await once(options), [7, "compiled"]);
  const [entry] = entriesOf(path.join(directory, "placewire"));
  assert.equal(fs.statSync(entry).mode & 0o077, 0);

  const whole = fs.readFileSync(entry);
  const flipped = whole.map((byte, at) => byte ^ Number(at === whole.length - 900));
  for (const damaged of [whole.subarray(0, 9), flipped]) {
    fs.writeFileSync(entry, damaged);
    assert.deepEqual(await once(options), [7, "compiled"]);
  }
  assert.deepEqual(await once(options), [7, "cached"]);

  assert.deepEqual(await once(options, storing(8)), [8, "compiled"]);
  const other = entriesOf(directory).find((name) => name !== entry);
  fs.copyFileSync(other, entry);
  assert.deepEqual(await once(options), [7, "compiled"]);
});

test("another toolchain's module is not used", async () => {
  const defining = (value) => `echo "#define VALUE ${value}" >> __plw_defines.h`;
  const [first, second] = [1, 2].map((value) => withCompilerScript(release, defining(value)));
  const config = { compile_cache: scratchDirectory() };
  const using = (build, env) => once({ build, config, env }, storing("VALUE"));

  assert.deepEqual(await using(first), [1, "compiled"]);
  assert.deepEqual(await using(second), [2, "compiled"]);
  assert.deepEqual(await using(first), [1, "cached"]);
  assert.deepEqual(await using(first, { CUDA_HOME: scratchDirectory() }), [1, "compiled"]);
  first.setScript(defining(3));
  assert.deepEqual(await using(first), [3, "compiled"]);
});

test("the oldest files make room, and nobody else's", async () => {
  const directory = scratchDirectory();
  const old = [..."0123456789abcdef"].map((digit) => {
    fs.mkdirSync(path.join(directory, digit));
    fs.writeFileSync(path.join(directory, digit, "notes.txt"), Buffer.alloc(2 << 20));
    const file = path.join(directory, digit, `${digit}0.compiled`);
    fs.writeFileSync(file, Buffer.alloc(1 << 20));
    fs.utimesSync(file, 1, 1);
    return file;
  });
  const config = { compile_cache: directory, limits: { compile_cache_disk_bytes: "16MiB" } };
  await once({ config });

  const [added] = entriesOf(directory).filter((file) => !old.includes(file));
  const folder = path.dirname(added);
  assert.deepEqual(fs.readdirSync(folder).sort(), [path.basename(added), "notes.txt"]);
  assert.equal(entriesOf(directory).length, old.length);
});

test("a directory that sessions or other users could reach is not used", async () => {
  const parent = scratchDirectory();
  const directory = path.join(parent, "cache");
  const shared = scratchDirectory();
  fs.chmodSync(shared, 0o777);
  for (const [config, cause] of [
    [{ confinement: { read_paths: [parent] } }, /cache lies in a directory that sessions may read/],
    [{ confinement: { write_paths: [parent] } }, /sessions may read/],
    [{ confinement: { mode: "off" } }, /without confinement, any session could change it/],
    [{ compile_cache: shared }, /can be changed by another user/],
    [{ compile_cache: "/dev/null/cache" }, /Not a directory/],
  ]) {
    const file = writeConfig({ backends: ["cpu"], compile_cache: directory, ...config });
    const args = ["serve", "--listen", "127.0.0.1:0", "--config", file];
    const { status, stderr } = await run(command(), args);
    assert.equal(status, 1);
    assert.match(stderr, /compile_cache: /);
    assert.match(stderr, cause);
  }
});

for (const config of [
  { compile_cache: false },
  { compile_cache: "False" },
  { confinement: { mode: "off" } },
]) {
  test(`nothing is written with ${JSON.stringify(config)}`, async () => {
    const directory = scratchDirectory();
    const configFile = writeConfig({ backends: ["cpu"], ...config });
    const env = { XDG_CACHE_HOME: directory };
    assert.deepEqual(await once({ configFile, env }), [7, "compiled"]);
    assert.deepEqual(fs.readdirSync(directory), []);
    assert.deepEqual(fs.readdirSync(path.dirname(configFile)), [path.basename(configFile)]);
  });
}
