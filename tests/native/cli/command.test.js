// The placewire command: its options, its output and its configuration.
import assert from "node:assert/strict";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { release, sanitized } from "../../support/paths.js";
import { eventually, run, scratchDirectory } from "../../support/process.js";
import { command, withServer, writeConfig } from "../../support/server.js";
import { assertFailed } from "../../support/scenario.js";

const placewire = (args, options) => run(command(sanitized), args, { seconds: 60, ...options });

async function output(args, options) {
  const { status, stdout, stderr } = await placewire(args, options);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  return stdout;
}

function fileOf(contents) {
  const file = path.join(scratchDirectory(), "my config.json");
  writeFileSync(file, contents);
  return file;
}

test("--help and --version work on the command and on each subcommand", async () => {
  for (const words of [[], ["serve"], ["devices"]]) {
    assert.match(
      await output([...words, "--help"]),
      new RegExp(`^Usage: placewire ${words[0] ?? "COMMAND"}`),
    );
    assert.match(await output([...words, "--version"]), /^placewire \d+\.\d+\.\d+\n$/);
  }
});

test("a usage error names the word, shows the usage and exits with 2", async () => {
  const mistakes = [
    [[], /^Usage/],
    [["srve"], /unknown command "srve"/],
    [["--verbose"], /unknown option "--verbose"/],
    [["serve", "--port", "1"], /unknown option "--port"/],
    [["serve", "--listen"], /a value must follow "--listen"/],
    [["devices", "--json", "gpu"], /unexpected argument "gpu"/],
  ];
  for (const [args, pattern] of mistakes) {
    const { status, stdout, stderr } = await placewire(args);
    assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
    assert.match(stderr, pattern);
    assert.match(stderr, /Usage: placewire/);
  }
});

test("serve explains a value that it cannot use", async () => {
  const serve = [
    "serve",
    "--listen",
    "127.0.0.1:0",
    "--config",
    writeConfig({ backends: ["cpu"] }),
  ];
  const mistakes = [
    [["--listen", "8765"], /"8765" is not HOST:PORT/],
    [["--listen", "127.0.0.1:70000"], /is not HOST:PORT/],
    [["--allow-origin", "*"], /is not an origin/],
    [["--allow-origin", "https://example.org/notebook"], /is not an origin/],
    [["--url-file", scratchDirectory()], /not a regular file/],
    [
      ["--url-file", path.join(scratchDirectory(), "absent/url")],
      /cannot write the URL .*No such file/,
    ],
  ];
  for (const [args, pattern] of mistakes)
    assertFailed(await placewire([...serve, ...args]), pattern);
});

test("a running server", (t) =>
  withServer({ build: release }, async (server) => {
    await t.test("prints its addresses, and keeps its URL file private", async () => {
      await eventually("its announcement", () => server.output.stdout.includes(server.url));
      assert.ok(server.output.stdout.includes(server.pageUrl));
      assert.match(server.url, /^ws:\/\/127\.0\.0\.1:\d+\/#token=[0-9a-f]{48}$/);
      assert.equal(statSync(server.urlFile).mode & 0o777, 0o600);
      assert.deepEqual(readdirSync(path.dirname(server.urlFile)), ["url"]);
    });

    await t.test("has a token of its own", () =>
      withServer({}, async (other) => assert.notEqual(other.token, server.token)),
    );

    await t.test("keeps its port from a second", async () => {
      const second = await placewire(["serve", "--listen", `127.0.0.1:${server.port}`]);
      assertFailed(second, new RegExp(`${server.port}: the port is already in use`));
    });

    await t.test("is described by devices --url, and by PLACEWIRE_URL", async () => {
      assert.match(
        await output(["devices", "--url", server.pageUrl]),
        /^cpu +cpu +[\d.]+ GiB +\S/m,
      );
      const greeting = JSON.parse(
        await output(["devices", "--json"], { env: { PLACEWIRE_URL: server.url } }),
      );
      assert.match(greeting.server_id, /^[0-9a-f]+$/);
      assertFailed(
        await placewire(["devices", "--url", `${server.url}0`]),
        /unauthorized: the token is wrong/,
      );
    });
  }));

test("devices says why each backend is or is not available", async () => {
  const args = ["devices", "--config", writeConfig({ backends: ["cuda"] })];
  const options = { env: { CUDA_VISIBLE_DEVICES: "" } };
  const { devices, backends } = JSON.parse(await output([...args, "--json"], options));
  assert.deepEqual(
    devices.map(({ place }) => place),
    ["cpu"],
  );
  assert.match(
    backends.find(({ name }) => name === "cuda").reason,
    /libcuda|no device|lacks CUDA|driver/,
  );

  const table = await output(args, options);
  assert.match(table, /^PLACE +BACKEND +MEMORY +NAME\ncpu +cpu /);
  for (const { name, available, reason } of backends) {
    const row = table.split("\n").find((line) => line.startsWith(name) && line.endsWith(reason));
    assert.match(row, available ? / available / : / unavailable /);
  }
});

test("output that cannot be written is a failure", async () => {
  const args = [
    "-c",
    '"$0" devices --config "$1" >/dev/full',
    command(),
    writeConfig({ backends: ["cpu"] }),
  ];
  assertFailed(await run("sh", args), /cannot write .*No space left/);
});

test("a configuration may come from Windows", async () => {
  const file = fileOf(
    '\ufeff{\r\n\t"backends": ["cpu"],\r\n\t"limits": {"memory_bytes": "1.5 GiB"}\r\n}\r\n',
  );
  assert.match(await output(["devices", "--config", file]), /^cpu /m);
});

test("a configuration error names the file and the key or line", async () => {
  const mistakes = [
    ['{"limit": {}}', /unknown key "limit"; the keys are limits, /],
    ['{"later": 1, "version": 2}', /its format is version 2, and this placewire reads 1; upgrade/],
    ['{"version": "one"}', /version: .*whole number/],
    ['{"limits": {"session": 1}}', /limits: unknown key "session"/],
    ['{"limits": {"sessions": 0}}', /limits: sessions: .*above zero/],
    ['{"limits": {"sessions": "3G"}}', /limits: sessions: .*whole number/],
    ['{"limits": {"idle_seconds": "1M"}}', /idle_seconds: .*like "10s"/],
    ['{\n"limits": {"memory_bytes": 2G}}', /line 2: .*such as "2G", go in straight double quotes/],
    ['{"spin": true, // and\n"spin": false,}', /"spin" is given twice/],
    ['{"limits": {"sessions": 0.00000000001e-2147483639},}', /sessions: .*above zero/],
    ["[".repeat(1 << 20), /line 1: /],
    ['{"limits": {"memory_bytes": "4 gigs"}}', /memory_bytes: .*like "4GiB"/],
    ['{"limits": {"compile_seconds": 1e999}}', /compile_seconds: .*seconds/],
    ['{"limits": {}, "limits": {}}', /"limits" is given twice/],
    ['{"backends": ["nvidia"]}', /no backend "nvidia"; there are .*cuda/],
    ['{"plugins": "one.so"}', /plugins: .*list of strings/],
    ['{\r\n"limits": {} // why\r\n"spin": true}', /line 3: .*not valid JSON/],
    ['\ufeff{}\n\n{"limits": {}}', /line 3: /],
    ["", /it is empty/],
    ["[]", /must be a JSON object/],
    [Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
  ];
  for (const [contents, pattern] of mistakes) {
    const result = await placewire([
      "serve",
      "--listen",
      "127.0.0.1:0",
      "--config",
      fileOf(contents),
    ]);
    assertFailed(result, pattern);
    assert.match(result.stderr, /^placewire: invalid_argument: .*my config\.json: /);
  }
  assertFailed(await placewire(["devices", "--config", scratchDirectory()]), /Is a directory/);
  assertFailed(
    await placewire(["devices", "--config", "absent.json"]),
    /absent\.json: No such file/,
  );
});

test("a configuration may have comments, trailing commas and values as people type them", () => {
  const configFile = fileOf(`\ufeff// The class's server\r
    {
      "version": "1", "backends": ["CPU",], "spin": "false", "log": {"level": "Info"},
      "allowed_origins": ["https://lab.example"], /* its slashes begin no comment */
      "limits": {
        "sessions": "40", "kernel_seconds": "10s", "compile_seconds": "1.5 min",
        "idle_seconds": "1y", "resume_seconds": "30m", "output_bytes": 4.096e3,
        "memory_bytes": "2G", "per_token": {"memory_bytes": "2Gi",},
        "per_device": {"memory_bytes": "512M"},
      },
    } // the end`);
  return withServer({ build: sanitized, configFile }, async ({ url }) => {
    const greeting = JSON.parse(await output(["devices", "--url", url, "--json"]));
    assert.equal(greeting.resume_seconds, 1800);
    assert.deepEqual(greeting.limits, {
      kernel_seconds: 10,
      compile_seconds: 90,
      idle_seconds: 365 * 86_400,
      output_bytes: 4096,
      memory_bytes: 2e9,
      per_token: { memory_bytes: 2 ** 31 },
      per_device: { memory_bytes: 512e6 },
    });
  });
});
