// Named tokens: the command, the file, and what a server makes of them.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { connect } from "placewire";

import { add, change, listed, newFile, token } from "./token_command.js";
import cudaTargets from "../backends/cuda/target.js";
import { discoverOpenCL } from "../backends/opencl/target.js";
import { release, sanitized } from "../../support/paths.js";
import { eventually, run } from "../../support/process.js";
import { RawSession, startBystander } from "../../support/raw_session.js";
import { command, reload, withServer, writeConfig } from "../../support/server.js";
import { holdTensor } from "../../support/session.js";
import { runKernel, urlWith, withTenants } from "../../support/tenants.js";
import { assertFailed } from "../../support/scenario.js";

test("add, list and revoke keep a private file that holds no token", async () => {
  const file = newFile();
  const options = ["--expires", "2099-06-30", "--device", "gpu:1", "--grant", "cpu_kernels"];
  const limits = ["--limit", "memory_bytes=4GiB", "--limit", "per_token.sessions=2"];
  const secrets = [await add(file, "lab 7", ...options, ...limits), await add(file, "größe")];
  const [first, second] = await listed(file);
  assert.deepEqual(first, {
    name: "lab 7",
    expires: "2099-06-30T23:59:59Z",
    devices: ["gpu:1"],
    grants: ["cpu_kernels"],
    limits: { memory_bytes: "4GiB", per_token: { sessions: 2 } },
  });
  assert.equal(Math.round((Date.parse(second.expires) - Date.now()) / 86_400_000), 90);
  assert.match((await token(file, "list")).stdout, /^NAME .*\nlab 7 +2099\S+ +valid +\["gpu:1"\]/);

  const text = readFileSync(file, "utf8");
  assert.ok(secrets.every((secret) => !text.includes(secret)));
  assert.deepEqual([JSON.parse(text).version, statSync(file).mode & 0o777], [1, 0o600]);

  const link = newFile();
  symlinkSync(file, link);
  chmodSync(file, 0o640);
  const args = ["token", "revoke", "lab 7", "--config", writeConfig({ tokens: link })];
  assert.equal((await run(command(sanitized), args)).status, 0);
  assert.deepEqual(await listed(file), [second]);
  assert.deepEqual([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777], [true, 0o640]);
  assert.deepEqual(readdirSync(path.dirname(file)), ["my tokens.json"]);
});

test("add takes an empty file, and times as other programs write them", async () => {
  const file = newFile();
  writeFileSync(file, "");
  assertFailed(await token(file, "list"), /my tokens\.json: it is empty/);
  const times = ["2099-06-30T12:00:00.000Z", "2099-06-30 14:00:00.123456+02:00"];
  for (const time of times) await add(file, time, "--expires", time);
  for (const { expires } of await listed(file)) assert.equal(expires, "2099-06-30T12:00:00Z");
});

test("values are understood as people type them", async () => {
  const file = newFile();
  const limits = ["memory_bytes=2G", "kernel_seconds=30m", "per_token.memory_bytes=512 Mi"];
  const options = limits.flatMap((limit) => ["--limit", limit]);
  await add(file, "a", "--expires", "2099-06-30 17:00", "--grant", "Admin", ...options);
  await add(file, "b", "--expires", "1y", "--device", "CPU");
  const [first, second] = await listed(file);
  assert.equal(first.expires, "2099-06-30T17:00:00Z");
  assert.equal(Math.round((Date.parse(second.expires) - Date.now()) / 86_400_000), 365);
});

test("names are tidied, so that two cannot look the same", async () => {
  const file = newFile();
  for (const name of ["\ufeffada\r", " Jose\u0301\u00a0 Mu\u200bn ", "a\u200cb"])
    await add(file, name);
  assert.deepEqual(
    (await listed(file)).map(({ name }) => name),
    ["ada", "José Mun", "a\u200cb"],
  );
  assertFailed(await token(file, "add", "ada "), /"ada": another token has that name/);
  await change(file, "revoke", "ada\r");
  assert.equal((await listed(file)).length, 2);
});

test("a file of the first release keeps its untidy names and its tiny limits", async () => {
  const file = newFile();
  const sha256 = (secret) => createHash("sha256").update(secret).digest("hex");
  const entries = [
    { name: "ada ", sha256: sha256("1") },
    { name: "ada", sha256: sha256("2") },
    { name: "\ufeffbob", sha256: sha256("3"), limits: { memory_bytes: 2 } },
  ];
  writeFileSync(file, JSON.stringify({ version: 1, tokens: entries }));
  await withServer({ build: sanitized, args: ["--tokens", file] }, async (server) => {
    for (const secret of ["1", "2", "3"]) await (await connect(urlWith(server, secret))).close();
    assert.match(server.output.stderr, /unit_missing.*memory_bytes is only 2 bytes/);
  });
  await change(file, "update", "bob", "--note", "kept");
  await change(file, "revoke", "ada ");
  const { tokens } = JSON.parse(readFileSync(file, "utf8"));
  assert.deepEqual(tokens, [entries[1], { ...entries[2], note: "kept" }]);
});

test("update changes only what it is given, for a name or a group", async () => {
  const file = newFile();
  const usual = ["--expires", "never", "--device", "gpu:0", "--grant", "metrics"];
  const limits = ["--limit", "handles=99", "--limit", "per_token.sessions=2"];
  await add(file, "ada", ...usual, ...limits, "--group", "Lab 1", "--note", "repeats");
  await add(file, "bob", "--expires", "never", "--group", "lab 1");
  await add(file, "eve", "--expires", "never");
  const [ada, bob, eve] = await listed(file);

  await change(file, "update", "--group", "LAB 1", "--limit", "per_token.memory_bytes=1G");
  assert.deepEqual(await listed(file), [
    { ...ada, limits: { handles: 99, per_token: { sessions: 2, memory_bytes: "1G" } } },
    { ...bob, limits: { per_token: { memory_bytes: "1G" } } },
    eve,
  ]);

  const keys = ["handles", "per_token.sessions", "per_token.memory_bytes"];
  const defaults = keys.flatMap((key) => ["--limit", `${key}=default`]);
  const cleared = ["--device", "all", "--grant", "none", "--group", "", "--note", ""];
  await change(file, "update", "ada", ...defaults, ...cleared, "--expires", "2099-01-01");
  await change(file, "update", "eve", "--group", "lab 2", "--device", "cpu");
  assert.deepEqual((await listed(file))[0], { name: "ada", expires: "2099-01-01T23:59:59Z" });
  assert.deepEqual(await listed(file, "--group", "lab 2"), [
    { ...eve, group: "lab 2", devices: ["cpu"] },
  ]);

  await change(file, "revoke", "--group", "lab 1");
  assert.deepEqual(
    (await listed(file)).map(({ name }) => name),
    ["ada", "eve"],
  );
});

test("a token that cannot be printed is not made", async () => {
  const file = newFile();
  await add(file, "ada");
  const before = readFileSync(file, "utf8");
  const args = [command(sanitized), "token", "rotate", "ada", "--tokens", file];
  const result = await run("sh", ["-c", '"$@" >/dev/full', "sh", ...args]);
  assertFailed(result, /no token was made: cannot write the output/);
  assert.equal(readFileSync(file, "utf8"), before);
});

test("tokens that are added at the same moment are all kept", async () => {
  const file = newFile();
  await Promise.all(Array.from({ length: 12 }, (_, index) => add(file, `student ${index}`)));
  assert.equal((await listed(file)).length, 12);
});

test("a mistaken command says why, and leaves the file as it was", async () => {
  const file = newFile();
  await add(file, "first");
  const before = readFileSync(file, "utf8");
  const mistakes = [
    [["add", "first"], /"first": another token has that name/],
    [["add", "two\nlines"], /name: it must be one line/],
    [["add", "x", "--expires", "soon"], /--expires takes .*"soon"/],
    [["add", "x", "--expires", "2099-02-30"], /--expires takes/],
    [["add", "x", "--expires", "2001-01-01"], /in the past/],
    [["add", "x", "--device", "gpu:0,gpu:1"], /is not a device like "gpu:0"/],
    [["add", "x", "--grant", "root"], /no grant "root"; there are cpu_kernels/],
    [["add", "x", "--limit", "memory=1GiB"], /unknown key "memory"; the keys are memory_bytes/],
    [["add", "x", "--limit", "sessions=2"], /per_token.sessions/],
    [["add", "x", "--limit", "handles"], /KEY=VALUE/],
    [["add", " "], /name: it must be one line/],
    [["add", "x", "--expires", "30"], /--expires takes/],
    [["add", "x", "--expires", "6M"], /--expires takes/],
    [["add", "x", "--limit", "memory_bytes=2"], /memory_bytes is only 2 bytes; .* 2GiB/],
    [["update", "first"], /say what to change/],
    [["update", "first", "--limit", "memry_bytes=default"], /unknown key "memry_bytes"/],
    [["update", "first", "--device", "all", "--device", "cpu"], /"all" does not go with/],
    [["revoke", "--group", ""], /--group is empty/],
    [["suspend", "--group", "lab"], /has no token in the group "lab"/],
    [["revoke", "second"], /has no token "second"/],
  ];
  for (const [args, pattern] of mistakes) {
    const result = await token(file, ...args);
    assertFailed(result, pattern);
    assert.equal(result.stdout, "");
  }
  assert.equal(readFileSync(file, "utf8"), before);
  const misuses = ["remove first", "add", "list first", "revoke", "revoke first --group lab"];
  misuses.push("rotate first --json");
  for (const args of [[], ...misuses.map((words) => words.split(" "))])
    assert.equal((await token(file, ...args)).status, 2);
});

test("a bad token file is named, with the line or key and the cause", async () => {
  const entry = { name: "a", sha256: "ab".repeat(32) };
  const of = (...tokens) => JSON.stringify({ version: 1, tokens });
  const mistakes = [
    ['{"version": 2, "tokens": [], "new": 1}', /format is version 2.*upgrade/],
    ['{"tokens": []}', /no token file/],
    ['{"version": 1,\r\n"tokens": [,]}', /line 2: /],
    ['{"version": 1,\n// why\n"tokens": []}', /line 2: .*strict JSON.*"note" key/],
    [of({ ...entry, sha256: "abc" }), /tokens: "a": sha256: .*64 hexadecimal/],
    [of(entry, { ...entry, name: "b" }), /"b": "a" has the same hash/],
    [of(entry, { sha256: "cd".repeat(32) }), /entry 2: it needs a "name"/],
    [of({ ...entry, expires: "30/06/2027" }), /expires: it must be null, a day like/],
    [of({ ...entry, devices: [] }), /devices: it is empty/],
  ];
  for (const [contents, pattern] of mistakes) {
    const file = newFile();
    writeFileSync(file, contents);
    const result = await token(file, "add", "new");
    assertFailed(result, pattern);
    assert.match(result.stderr, /my tokens\.json: /);
    assert.equal(readFileSync(file, "utf8"), contents);
  }
  const serve = [
    "serve",
    "--listen",
    "127.0.0.1:0",
    "--config",
    writeConfig({ backends: ["cpu"] }),
  ];
  assertFailed(await run(command(sanitized), [...serve, "--tokens", newFile()]), /No such file/);
});

test("a running server", async (t) => {
  const file = newFile();
  const [kept, doomed] = [await add(file, "kept", "--expires", "never"), await add(file, "doomed")];
  writeFileSync(file, `\ufeff\r\n${readFileSync(file, "utf8").replaceAll("\n", "\r\n\r\n")}`);

  await withServer({ build: sanitized, args: ["--tokens", file] }, async (server) => {
    const checkBystander = await startBystander(server);
    const open = (secret) => connect(urlWith(server, secret));
    const survivor = await open(kept);
    const tensor = survivor.context("cpu").array(Int8Array.of(5));

    await t.test("ends a revoked token's sessions by itself, and takes a new token", async () => {
      const attached = await open(doomed);
      const detached = await RawSession.open(server, { token: doomed });
      detached.socket.terminate();
      await token(file, "revoke", "doomed");
      await attached.closed;
      await assert.rejects(attached.ping(), { code: "unauthorized", message: /was revoked/ });
      await (await detached.resume(server)).expect("goodbye", /^unauthorized: .*was revoked/);
      await assert.rejects(open(doomed), { code: "unauthorized" });
      await (await open(await add(file, "added"))).close();
    });

    await t.test("suspends and resumes a group", async () => {
      const secret = await add(file, "paused", "--group", "lab");
      const session = await open(secret);
      await change(file, "suspend", "--group", "lab");
      await session.closed;
      const expected = { code: "unauthorized", message: /the token is suspended/ };
      await assert.rejects(session.ping(), expected);
      await assert.rejects(open(secret), expected);
      assert.match(await change(file, "list"), /^paused .* suspended /m);
      await change(file, "resume", "--group", "lab");
      await (await open(secret)).close();
    });

    await t.test("replaces a rotated token, which keeps its limits", async () => {
      const old = await add(file, "leaked", "--limit", "memory_bytes=1M");
      const session = await open(old);
      const url = await change(file, "rotate", "leaked", "--url", server.url);
      await session.closed;
      await assert.rejects(session.ping(), { code: "unauthorized", message: /replaced/ });
      await assert.rejects(open(old), { code: "unauthorized" });
      const next = await connect(url);
      await assert.rejects(next.context("cpu").zeros("int8", [2e6]).read(), /memory_bytes/);
      await next.close();
    });

    await t.test("keeps the sessions of a token whose limits change", async () => {
      await change(file, "update", "kept", "--limit", "per_token.sessions=1");
      await assert.rejects(open(kept), /per_token.sessions/);
      await change(file, "update", "kept", "--limit", "per_token.sessions=default");
      await (await open(kept)).close();
    });

    await t.test("ends a token's sessions when it expires", async () => {
      const brief = await add(file, "brief", "--expires", "3s");
      const session = await open(brief);
      await session.closed;
      const expected = { code: "unauthorized", message: /the token expired at \d{4}-/ };
      await assert.rejects(session.ping(), expected);
      await assert.rejects(open(brief), expected);
      await eventually("the list", async () =>
        /^brief .* expired /m.test((await token(file, "list")).stdout),
      );
    });

    await t.test("keeps the old tokens while the file is bad, and follows it again", async () => {
      const good = readFileSync(file, "utf8");
      writeFileSync(file, "{");
      await (await open(kept)).close();
      await eventually("the warning", () =>
        /kept the old tokens: .*my tokens\.json: line 1/.test(server.output.stderr),
      );
      assert.match(await reload(server), /my tokens\.json: line 1/);
      writeFileSync(file, good);
      await (await open(await add(file, "later"))).close();
    });

    assert.deepEqual(await tensor.read(), Int8Array.of(5));
    await Promise.all([survivor.close(), checkBystander()]);
    const log = server.output.stdout + server.output.stderr;
    assert.ok(!log.includes(kept) && !log.includes(doomed));
  });
});

const [{ skip, env }] = cudaTargets(sanitized);
const ONE = "__global__ void one(int *out) { *out = 1; }";

test(
  "a token sees its own devices, and runs kernels on cpu only if that is safe or granted",
  { skip },
  () => {
    const entries = [{ devices: ["cuda:1"] }, { devices: ["cpu"] }, { grants: ["cpu_kernels"] }];
    const options = { build: sanitized, config: { backends: ["cuda"] }, env };
    return withTenants(entries, options, async ([second, cpuOnly, granted], server) => {
      await second.visit(async (open) => {
        const session = await open();
        assert.deepEqual(session.getAvailableDevice(), ["cpu", "gpu:0"]);
        const gpu = session.context("gpu:0");
        assert.match(gpu.properties.name, /double 1/);
        // The double refuses code that was built for its other device.
        await gpu.compile(ONE);
        await assert.rejects(runKernel(session, ONE), {
          code: "unsupported",
          message: /cpu_kernels/,
        });
        assert.deepEqual(
          await session.context("cpu").array(Int8Array.of(1)).read(),
          Int8Array.of(1),
        );

        const raw = await RawSession.open(server, { token: second.token });
        await raw.expect(raw.ask("synchronize_device", { device: 2 }), /^no_such_device/);
      });
      for (const [tenant, count] of [
        [cpuOnly, 1],
        [granted, 3],
      ]) {
        await tenant.visit(async (open) => {
          const session = await open();
          assert.deepEqual(
            [session.getAvailableDevice().length, await runKernel(session, ONE)],
            [count, [1]],
          );
        });
      }
    });
  },
);

test("a session outlives what its token gains, but not what it loses", { skip }, async () => {
  const file = newFile();
  const secret = await add(file, "ada", "--device", "cpu");
  const config = { backends: ["cuda"], tokens: file };
  await withServer({ build: sanitized, config, env }, async (server) => {
    async function updateAndOpen(...settings) {
      await change(file, "update", "ada", ...settings);
      const session = await connect(urlWith(server, secret));
      return { session, check: await holdTensor(session) };
    }
    const onCpu = await updateAndOpen("--note", "no GPU yet");
    const onSecond = await updateAndOpen("--device", "gpu:1");
    const onBoth = await updateAndOpen("--device", "all");
    const granted = await updateAndOpen("--grant", "cpu_kernels");
    const all = [onCpu, onSecond, onBoth, granted];
    for (const { check } of all) await check();
    const counts = all.map(({ session }) => session.getAvailableDevice().length);
    assert.deepEqual(counts, [1, 2, 3, 3]);
    await assert.rejects(runKernel(onBoth.session, ONE), /cpu_kernels/);

    all.push(await updateAndOpen("--grant", "none"));
    await assert.rejects(granted.check(), /lost the grant cpu_kernels/);
    await onBoth.check();
    all.push(await updateAndOpen("--device", "gpu:1"));
    await assert.rejects(onBoth.check(), /lost one of its devices/);
    await onSecond.check();
    await onCpu.check();
    await Promise.all(all.map(({ session }) => session.close()));
  });
});

test("an OpenCL device that is the CPU needs the same grant as cpu", async (t) => {
  const { devices } = await discoverOpenCL(release);
  if (!devices.length || !devices.every(({ name }) => /^(pthread|cpu)-/.test(name)))
    return t.skip("this needs PoCL's CPU as the only OpenCL device");
  const compileOpenCL = (session) =>
    session.context("opencl:0").compile("__kernel void one(__global int *out) { *out = 1; }");

  await t.test("which is none where there is no accelerator", () =>
    withTenants([{}], { config: { backends: ["opencl"] } }, ([{ visit }]) =>
      visit(async (open) => {
        const session = await open();
        await compileOpenCL(session);
        assert.deepEqual(await runKernel(session, ONE), [1]);
      }),
    ),
  );

  const [{ skip, env }] = cudaTargets(release);
  const options = { config: { backends: ["cuda", "opencl"] }, env };
  const entries = [{}, { devices: ["opencl"] }, { grants: ["cpu_kernels"] }];
  await t.test("which is cpu_kernels beside a GPU", { skip }, () =>
    withTenants(entries, options, async ([all, openCLOnly, granted]) => {
      const expected = { code: "unsupported", message: /cpu_kernels/ };
      for (const { visit } of [all, openCLOnly])
        await visit(async (open) => assert.rejects(compileOpenCL(await open()), expected));
      await granted.visit(async (open) => compileOpenCL(await open()));
    }),
  );
});
