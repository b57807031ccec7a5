// The systemd unit, the man page and the compose file, as far as their own tools can judge them.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { descendants } from "../support/inspect.js";
import { fromRoot, release } from "../support/paths.js";
import { scratchDirectory, succeed } from "../support/process.js";
import { command, startServer } from "../support/server.js";
import { findTool, needing } from "../support/tools.js";

const installed = (file) => path.join(release.prefix, file);
const unit = readFileSync(installed("lib/systemd/system/placewire.service"), "utf8");

test("systemd finds no fault in the unit or its user", needing("systemd-analyze"), async () => {
  const copy = path.join(scratchDirectory(), "placewire.service");
  writeFileSync(copy, unit.replace("ExecStart=placewire", `ExecStart=${command()}`));
  const verify = ["verify", "--man=no", "--recursive-errors=no", copy];
  assert.equal(await succeed("systemd-analyze", verify), "");
  const users = ["--dry-run", "--root", scratchDirectory()];
  await succeed("systemd-sysusers", [...users, installed("lib/sysusers.d/placewire.conf")]);
});

test("systemd finds no fault in a pool's instance", needing("systemd-analyze"), async () => {
  const directory = scratchDirectory();
  mkdirSync(path.join(directory, "placewire@.service.d"));
  for (const name of ["placewire@.service", "placewire@.service.d/instance.conf"]) {
    const text = readFileSync(installed(`lib/systemd/system/${name}`), "utf8");
    const runnable = text.replace("ExecStart=placewire", `ExecStart=${command()}`);
    writeFileSync(path.join(directory, name), runnable);
  }
  const instance = path.join(directory, "placewire@1.service");
  const verify = ["verify", "--man=no", "--recursive-errors=no", instance];
  const dump = await succeed("systemd-analyze", verify, { env: { SYSTEMD_LOG_LEVEL: "debug" } });
  assert.match(dump, /Command Line: .* --server-id server1 .*\/run\/placewire-1\/url/);
  assert.match(dump, /Environment: PLACEWIRE_LISTEN=127.0.0.1:8771/);
  assert.equal(await succeed("systemd-analyze", verify), "");
});

async function expand(names) {
  const calls = [];
  for (const name of names) {
    const listing =
      name.startsWith("@") && (await succeed("systemd-analyze", ["syscall-filter", name]));
    calls.push(...(listing ? await expand(listing.match(/(?<=^ +)[@\w-]+$/gm)) : [name]));
  }
  return calls;
}

test(
  "the unit allows the calls that serving and compiling make",
  needing("systemd-analyze", "strace"),
  async () => {
    const trace = path.join(scratchDirectory(), "trace");
    const server = await startServer({ wrapper: ["strace", "--follow-forks", "--output", trace] });
    try {
      await succeed(command(), [
        "run",
        fromRoot("examples/programs/hello.cu"),
        "--url",
        server.url,
      ]);
    } finally {
      process.kill(descendants(server.pid)[0].pid, "SIGTERM");
    }
    assert.equal(await server.ended, 0);

    const filters = unit.match(/(?<=^SystemCallFilter=).*/gm).join(" ");
    const allowed = await expand(filters.split(" "));
    const made = new Set(readFileSync(trace, "utf8").match(/(?<=^\d+ +)\w+(?=\()/gm));
    assert.ok(made.has("seccomp") && made.has("landlock_create_ruleset"));
    assert.deepEqual(
      [...made].filter((call) => !allowed.includes(call)),
      [],
    );
  },
);

test("the man page is well formed", needing("mandoc"), async () => {
  const page = installed("share/man/man1/placewire.1");
  assert.equal(await succeed("mandoc", ["-T", "lint", "-W", "warning", page]), "");
});

test("Compose takes its file, and waits for a drain", needing("docker-compose"), async () => {
  const file = ["--file", fromRoot("docker/compose.yaml"), "--profile", "*"];
  const { services } = JSON.parse(
    await succeed(findTool("docker-compose"), [...file, "config", "--format", "json"]),
  );
  const { limits } = JSON.parse(readFileSync(fromRoot("docker/config.example.json")));
  assert.deepEqual(Object.keys(services), ["cpu", "cuda", "rocm"]);
  for (const [name, service] of Object.entries(services)) {
    assert.equal(service.build.target, name);
    assert.ok(parseInt(service.stop_grace_period) > limits.drain_seconds);
  }
});
