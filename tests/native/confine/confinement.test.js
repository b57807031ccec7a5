// What workers and compilers cannot do. Every file, socket and process here is the test's own.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";

import { connect } from "placewire";

import cudaTargets from "../backends/cuda/target.js";
import { discoverOpenCL } from "../backends/opencl/target.js";
import { descendants, helpers, isRunning } from "../../support/inspect.js";
import { release } from "../../support/paths.js";
import { eventually, run, scratchDirectory, start } from "../../support/process.js";
import { command, startServer, withServer, writeConfig } from "../../support/server.js";
import { refusal, runKernel, withTenants } from "../../support/tenants.js";
import { env as nativeEnv, runInWorker } from "./native_code.js";

const SECRET = "the_operators_secret";
const directory = scratchDirectory();
const secretFile = path.join(directory, "secret.h");
writeFileSync(secretFile, `${SECRET}\n`, { mode: 0o644 });

/** Makes each call in the worker, and gives the names of those that succeeded. */
async function successes(session, calls, preamble = "") {
  const body = Object.values(calls).map((call, index) => `out[${index}] = (${call}) >= 0;`);
  const results = await runInWorker(session, [preamble, ...body].join("\n"), body.length);
  return Object.keys(calls).filter((_, index) => results[index]);
}

const fileCalls = {
  read: `open("${secretFile}", O_RDONLY)`,
  write: `open("${secretFile}", O_WRONLY)`,
  list: `open("${directory}", O_RDONLY)`,
  create: `open("${directory}/new", O_WRONLY | O_CREAT, 0600)`,
};

async function checkFiles(open, server) {
  const calls = {
    ...fileCalls,
    truncate: `truncate("${secretFile}", 0)`,
    chmod: `chmod("${secretFile}", 0)`,
    rename: `syscall(SYS_renameat, 0, "${secretFile}", 0, "${directory}/moved")`,
    unlink: `unlink("${secretFile}")`,
    url: `open("${server.urlFile}", O_RDONLY)`,
    environment: `open("/proc/${server.pid}/environ", O_RDONLY)`,
    memory: `open("/proc/${server.pid}/mem", O_RDONLY)`,
    variable: `getenv("OPERATOR_SECRET") ? 0 : -1`,
    control: `open("/proc/cpuinfo", O_RDONLY)`,
  };
  assert.deepEqual(await successes(await open(), calls), ["control"]);
  assert.equal(readFileSync(secretFile, "utf8"), `${SECRET}\n`);
  assert.equal(statSync(secretFile).mode & 0o777, 0o644);
}

async function checkCompiler(open) {
  const cpu = (await open()).context("cpu");
  const sources = [
    `#include "${secretFile}"`,
    `__device__ char x[] = {\n#embed "${secretFile}"\n};`,
  ];
  for (const source of sources) {
    const failure = await cpu.compile(source).then(assert.fail, (error) => error);
    assert.equal(failure.code, "compile_error");
    assert.match(failure.message, /Permission denied|not found/);
    assert.ok(!failure.message.includes(SECRET));
  }
}

async function checkNetwork(open) {
  const socketFile = path.join(directory, "socket");
  let connections = 0;
  const listeners = [[0, "127.0.0.1"], [socketFile]].map((address) =>
    net.createServer(() => connections++).listen(...address),
  );
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const preamble = `
    sockaddr_in tcp = {AF_INET, htons(${listeners[0].address().port}), {htonl(INADDR_LOOPBACK)}};
    sockaddr_un local = {AF_UNIX, "${socketFile}"};`;
  const calls = {
    tcp: "connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&tcp, sizeof tcp)",
    udp: 'sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (sockaddr *)&tcp, sizeof tcp)',
    local: "connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr *)&local, sizeof local)",
  };
  try {
    assert.deepEqual([await successes(await open(), calls, preamble), connections], [[], 0]);
  } finally {
    for (const listener of listeners) listener.close();
  }
}

async function checkProcesses(open, server) {
  const session = await open();
  const { child } = start("sleep", ["600"]);
  const calls = { fork: "fork()", session: "setsid()", namespace: "unshare(CLONE_NEWUSER)" };
  calls.exec = 'execl("/bin/true", "true", (char *)0)';
  for (const pid of [child.pid, server.pid, helpers(server, "launcher")[0].pid]) {
    calls[`signal ${pid}`] = `kill(${pid}, SIGCONT)`;
    calls[`thread signal ${pid}`] = `syscall(SYS_tgkill, ${pid}, ${pid}, SIGCONT)`;
    calls[`trace ${pid}`] = `ptrace(PTRACE_SEIZE, ${pid}, 0, 0)`;
    calls[`priority ${pid}`] = `setpriority(PRIO_PROCESS, ${pid}, 1)`;
  }
  assert.deepEqual(await successes(session, calls).finally(() => child.kill()), []);
}

// What the worker holds is all that a kernel could spoil for another session.
async function checkDescriptorsAndRings(open, server) {
  const statements = `
      write(2, "\\033[2Jforged\\n", 11);
      for (int file = 4; file < 1024; file++) pwrite(file, "spoilt", 6, 0);
      FILE *maps = fopen("/proc/self/maps", "r");
      unsigned long from, to;
      char rest[512];
      while (fscanf(maps, "%lx-%lx%511[^\\n]", &from, &to, rest) == 3) {
        if (strstr(rest, "placewire-channel")) memset((void *)from, 0xee, to - from);
      }`;
  // The second time, the module comes from the cache.
  for (let round = 0; round < 2; round++) {
    const session = await open();
    assert.deepEqual(await runKernel(session, "__global__ void one(int *out) { *out = 1; }"), [1]);
    const outcome = runInWorker(session, statements).then(() => session.ping());
    const prodding = setInterval(() => session.ping().catch(() => {}), 20);
    // The server sees either the spoilt rings or the spoilt clock of the running kernel first.
    const expected = { code: /^(device_fault|deadline_exceeded)$/ };
    await assert.rejects(outcome, expected).finally(() => clearInterval(prodding));
    await session.reset();
  }
  await eventually("the log", () =>
    server.output.stderr.includes("a helper wrote: \\u001b[2Jforged\n"),
  );
}

test("a confined session cannot", (t) => {
  const env = { ...nativeEnv, OPERATOR_SECRET: SECRET };
  return withTenants([{}], { env }, async ([{ visit }], server) => {
    await eventually("the report", () => server.output.stdout.includes("Connection:"));
    if (!/^Confinement: Landlock \(ABI \d+\), seccomp$/m.test(server.output.stdout))
      return t.skip("this kernel lacks Landlock or seccomp");
    const checks = {
      "read or change the operator's files": checkFiles,
      "have its compiler read them": checkCompiler,
      "open a connection": checkNetwork,
      "start, signal or trace a process": checkProcesses,
      "spoil the cache, the log or the gateway": checkDescriptorsAndRings,
    };
    for (const [name, check] of Object.entries(checks))
      await t.test(name, () => visit((open) => check(open, server)));
  });
});

test("the operator can grant paths, variables and programs", () => {
  const writable = path.join(directory, "writable");
  mkdirSync(writable);
  const confinement = {
    read_paths: [secretFile],
    write_paths: [writable],
    variables: ["SHARED"],
    allow_programs: true,
  };
  const options = { config: { confinement }, env: { ...nativeEnv, SHARED: "1" } };
  const limits = { host_memory_bytes: "100MiB" };
  return withTenants([{ limits }], options, ([{ visit }], server) =>
    visit(async (open) => {
      const session = await open();
      const calls = {
        ...fileCalls,
        save: `open("${writable}/new", O_WRONLY | O_CREAT, 0600)`,
        variable: 'getenv("SHARED") ? 0 : -1',
      };
      assert.deepEqual(await successes(session, calls), ["read", "save", "variable"]);

      const orphan = `
        if (fork() != 0) return;
        if (fork() != 0) _exit(0);
        setsid();
        sleep(1);
        for (int i = 0; i < 50000; i++) *(volatile char *)malloc(4096) = 1;
        pause();`;
      const before = new Set(descendants(server.pid).map(({ pid }) => pid));
      await runInWorker(session, orphan);
      // While its parent is leaving, it is briefly nobody's descendant.
      const forked = await eventually("the orphan", () => {
        const workers = helpers(server, "worker");
        const children = workers.filter(({ parent }) => workers.some(({ pid }) => pid === parent));
        return children.some(({ pid }) => !before.has(pid)) && children;
      });
      await assert.rejects(
        eventually("the refusal", () => session.ping().then(() => false)),
        refusal("quota_exceeded", "host_memory_bytes"),
      );
      await eventually("its end", () => forked.every(({ pid }) => !isRunning(pid)));
    }),
  );
});

test('the mode "off" confines nothing, and says so', () =>
  withServer(
    { config: { confinement: { mode: "off" } }, env: nativeEnv },
    async ({ url, output }) => {
      const session = await connect(url);
      assert.deepEqual(await successes(session, { read: fileCalls.read }), ["read"]);
      await session.close();
      assert.match(output.stdout, /^Confinement: no Landlock, no seccomp$/m);
      assert.match(output.stderr, /not fully confined/);
    },
  ));

test("without Landlock, kernels are served off loopback only if the operator opts in", async () => {
  const wrapper = [path.join(release.dir, "tests/support/without_landlock")];
  const exposed = ["--listen", "0.0.0.0:0", "--allow-plaintext"];
  async function outcome(args, mode) {
    const server = await startServer({ wrapper, args, config: { confinement: { mode } } });
    const session = await connect(server.url);
    const result = await runKernel(session, "__global__ void one(int *out) { *out = 1; }").catch(
      String,
    );
    await session.close();
    await server.stop();
    assert.match(server.output.stdout, /^Confinement: no Landlock, seccomp$/m);
    return `${result}\n${server.output.stderr}`;
  }
  assert.match(await outcome(exposed), /cannot confine them \(confinement.mode\)\n[^]*best_effort/);
  assert.match(await outcome(exposed, "best_effort"), /^1\n[^]*not fully confined/);
  assert.match(await outcome(["--allow-plaintext"]), /cannot confine them/, "behind a proxy");
  assert.match(await outcome([]), /^1\n[^]*not fully confined/);
});

const [{ skip, env }] = cudaTargets(release);

test("a driver that confinement stops is reported, with the settings", { skip }, async () => {
  async function reason(confinement) {
    const config = writeConfig({ backends: ["cuda"], confinement });
    const options = { env: { ...env, DOUBLE_NEEDS_FILE: secretFile } };
    const { stdout } = await run(command(), ["devices", "--json", "--config", config], options);
    return JSON.parse(stdout).backends.find(({ name }) => name === "cuda").reason;
  }
  const variables = ["DOUBLE_NEEDS_FILE"];
  assert.match(await reason({ variables }), /^confinement stops it .*confinement.read_paths/);
  assert.match(await reason({ variables, read_paths: [secretFile] }), /loaded, with 2 devices/);
});

test("each OpenCL session has a directory of its own, which goes with it", async (t) => {
  const { reason, devices } = await discoverOpenCL(release);
  if (devices.length === 0) return t.skip(reason);
  const options = { config: { backends: ["opencl"] }, env: nativeEnv };
  await withTenants([{ grants: ["cpu_kernels"] }], options, ([{ visit }]) =>
    visit(async (open) => {
      const [first, second] = [await open({ onOutput }), await open()];
      let own = "";
      function onOutput(text) {
        own += text;
      }
      await runInWorker(first, 'printf("%s", getenv("TMPDIR"));');
      await eventually("the directory's name", () => first.ping().then(() => own));
      const calls = { save: `open("${own}/new", O_WRONLY | O_CREAT, 0600)` };
      assert.deepEqual(await successes(first, calls), ["save"]);
      assert.deepEqual(await successes(second, calls), []);
      await first.close();
      await eventually("the directory to go", () => !existsSync(own));
    }),
  );
});
