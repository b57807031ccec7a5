// SIGHUP with sessions alive, and `serve --check`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { connect } from "placewire";

import { env, runInWorker } from "../confine/native_code.js";
import { makeCertificate } from "../../support/certificates.js";
import { untilLogged } from "../../support/observe.js";
import { sanitized as build } from "../../support/paths.js";
import { eventually, run, scratchDirectory } from "../../support/process.js";
import { RawSession } from "../../support/raw_session.js";
import { command, editConfig, reload, withServer, writeConfig } from "../../support/server.js";
import { holdTensor } from "../../support/session.js";
import { refusal, urlWith, writeTokens } from "../../support/tenants.js";

const MIB = 2 ** 20;

function writeFile(text) {
  const file = path.join(scratchDirectory(), "file");
  writeFileSync(file, text);
  return file;
}

/** `change` edits the configuration, reloads it, and gives what the server says. */
function withReloading(config, body, options = {}) {
  const configFile = writeConfig({ backends: ["cpu"], ...config });
  return withServer({ build, configFile, ...options }, async (server) => {
    const sessions = [];
    async function open(token = server.token) {
      sessions.push(await connect(urlWith(server, token)));
      return sessions.at(-1);
    }
    function change(keys) {
      editConfig(configFile, keys);
      return reload(server);
    }
    try {
      await body({ server, configFile, open, change });
    } finally {
      await Promise.all(sessions.map((session) => session.close()));
    }
  });
}

test("limits change for live sessions, under a token's own", () => {
  const tokens = writeTokens([{}, { limits: { memory_bytes: "2MiB" } }]);
  const limits = { memory_bytes: "4MiB", sessions: 3 };
  return withReloading({ tokens, limits }, async ({ open, change }) => {
    const [owner, plain, limited] = [await open(), await open("secret-0"), await open("secret-1")];
    const checks = await Promise.all([owner, plain, limited].map((one) => holdTensor(one)));
    const tooMuch = refusal("quota_exceeded", "memory_bytes");
    await assert.rejects(holdTensor(plain, 8 * MIB), tooMuch);
    await assert.rejects(open(), refusal("server_busy", "sessions"));

    assert.match(await change({ limits: { memory_bytes: "64MiB" } }), /reloaded the configuration/);
    checks.push(await holdTensor(owner, 8 * MIB), await holdTensor(plain, 8 * MIB));
    await assert.rejects(holdTensor(limited, 8 * MIB), tooMuch);
    assert.equal((await open()).greeting.limits.memory_bytes, 64 * MIB);

    // A lower limit takes nothing away.
    await change({ limits: { memory_bytes: "1MiB", sessions: 1 } });
    await assert.rejects(holdTensor(plain), tooMuch);
    await assert.rejects(open(), refusal("server_busy", "sessions"));
    for (const check of checks) await check();
  });
});

test("origins and the log change, and options still win", () =>
  withReloading(
    { allowed_origins: ["https://old.example"] },
    async ({ server, configFile, open, change }) => {
      const admits = (name) =>
        RawSession.open(server, { origin: `https://${name}.example` }).then(
          () => true,
          () => false,
        );
      const admitted = () => Promise.all(["old", "new", "option"].map(admits));
      assert.deepEqual(await admitted(), [true, false, true]);
      await change({ allowed_origins: ["https://new.example"] });
      assert.deepEqual(await admitted(), [false, true, true]);

      editConfig(configFile, { log: { format: "json", level: "error" } });
      server.child.kill("SIGHUP");
      await untilLogged(server, /^\{.*"event":"reloaded"/);
      // The launcher writes this line.
      const session = await open();
      await runInWorker(session, '*out = write(2, "oh\\n", 3);');
      await session.close();
      await untilLogged(server, /^\{.*"event":"helper_output"/);
    },
    { env, args: ["--allow-origin", "https://option.example", "--log-level", "info"] },
  ));

test("new sessions get the files that are published now, and old ones never a wrong one", () => {
  const [gone, kept, added] = ["gone", "kept", "added"].map(writeFile);
  return withReloading({ files: { gone, kept } }, async ({ open, change }) => {
    async function read(session, name) {
      const tensor = session.context("cpu").zeros("uint8", [session.files.get(name)]);
      tensor.load(name);
      return Buffer.from(await tensor.read()).toString();
    }
    const old = await open();
    await change({ files: { kept, added } });
    const fresh = await open();
    assert.deepEqual([...fresh.files.keys()], ["kept", "added"]);
    assert.equal(await read(fresh, "added"), "added");
    for (let round = 0; round < 2; round++) {
      assert.equal(await read(old, "kept"), "kept");
      await assert.rejects(read(old, "gone"), /operator has withdrawn or replaced it/);
      await old.reset();
    }

    renameSync(writeFile("a new version"), kept);
    await change({});
    assert.equal(await read(await open(), "kept"), "a new version");
    await assert.rejects(read(old, "kept"), /connect again/);
  });
});

test("each key that needs a restart is named, every time, and the rest are applied", () =>
  withReloading({}, async ({ open, change }) => {
    const keys = {
      backends: ["cpu", "hip"],
      plugins: ["plugin.so"],
      tls: makeCertificate(),
      allow_plaintext: true,
      server_id: "other",
      compile_cache: "elsewhere",
      confinement: { mode: "off" },
      limits: { probe_seconds: 1, kernel_seconds: 7 },
    };
    const named =
      "until a restart: backends, plugins, tls, allow_plaintext, server_id, compile_cache, " +
      "confinement.mode, confinement.read_paths, confinement.variables, limits.probe_seconds\n";
    for (const edit of [keys, {}]) {
      const said = await change(edit);
      assert.ok(said.includes(named), said);
    }
    assert.equal((await open()).greeting.limits.kernel_seconds, 7);
  }));

test("a bad file changes nothing", () => {
  const tokens = writeTokens([{}]);
  const home = scratchDirectory();
  const compile_cache = path.join(home, "cache");
  return withReloading({ tokens, compile_cache }, async ({ server, configFile, open, change }) => {
    const check = await holdTensor(await open("secret-0"));
    const good = readFileSync(configFile);
    const limits = { kernel_seconds: 7 };
    for (const [keys, cause] of [
      [{ colour: 1 }, /unknown key "colour"/],
      [{ limits: { ...limits, memory_bytes: 2 } }, /memory_bytes/],
      [{ files: { weights: "absent" } }, /files: weights: .*No such file/],
      [{ files: { home } }, /compile_cache: .* that sessions may read/],
      [{ site: "absent" }, /site: .*No such file/],
      [{ tokens: writeFile("{") }, /line 1/],
      [{ tokens: undefined }, /the key "tokens" is gone/],
      [{ compile_cache: "true" }, /compile_cache: it must be a directory's path, or false/],
      [{ tls: { certificate: "absent", key: "absent" } }, /cannot read a PEM certificate/],
    ]) {
      const said = await change({ limits, log: { format: "json" }, ...keys });
      assert.match(said, new RegExp(`kept the old configuration: .*${cause.source}`));
      assert.equal((await open("secret-0")).greeting.limits.kernel_seconds, 60);
      writeFileSync(configFile, good);
    }
    writeFileSync(configFile, '{\n"limits": {');
    assert.match(await reload(server), /kept the old configuration: .*line 2/);

    execFileSync("mkfifo", [`${configFile}.pipe`]);
    renameSync(`${configFile}.pipe`, configFile);
    assert.match(await reload(server), /kept the old configuration: .*only a regular file/);
    await check();
    assert.doesNotMatch(server.output.stderr, /^\{/m);
  });
});

test("another token file takes effect, with its revocations", () =>
  withReloading({ tokens: writeTokens([{}, {}]) }, async ({ open, change }) => {
    const check = await holdTensor(await open("secret-0"));
    const dropped = await open("secret-1");
    await change({ tokens: writeTokens([{}]) });
    await eventually("the revocation", () => dropped.connectionState === "closed");
    await check();
  }));

test("--check tries all that a start would, beside a server that has the port", () =>
  withServer({}, async (server) => {
    const urlFile = path.join(scratchDirectory(), "url");
    function check(config, ...args) {
      const file = writeConfig({ backends: ["cpu"], ...config });
      const options = ["--listen", `127.0.0.1:${server.port}`, "--url-file", urlFile, ...args];
      return run(command(build), ["serve", "--check", "--config", file, ...options]);
    }
    const good = await check({ tokens: writeTokens([{ devices: ["gpu:3"] }]) });
    assert.equal(good.status, 0, good.stderr);
    assert.match(good.stdout, /^The configuration is good\. .* with cpu\.\n$/);
    assert.match(good.stderr, /names gpu:3, which is not here/);
    assert.ok(!existsSync(urlFile));

    for (const [cause, ...settings] of [
      [/unknown key "colour"/, { colour: 1 }],
      [/memory_bytes/, { limits: { memory_bytes: 2 } }],
      [/files: weights/, { files: { weights: "absent" } }],
      [/line 1/, { tokens: writeFile("{") }],
      [/must be the PEM key/, { tls: { ...makeCertificate(), key: makeCertificate().key } }],
      [/tokens would travel unencrypted/, {}, "--listen", "0.0.0.0:0"],
      [/is not HOST:PORT/, {}, "--listen", "8765"],
    ]) {
      const { status, stdout, stderr } = await check(...settings);
      assert.match(stderr, cause);
      assert.deepEqual([status, stdout], [1, ""]);
    }
  }));
