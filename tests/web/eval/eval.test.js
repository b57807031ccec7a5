// `placewire eval` from outside. One server serves all of it, so that each source is built once.
import assert from "node:assert/strict";
import { appendFileSync, chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { systemPython, unpackNativeWheel } from "../../python/support.js";
import { helpers } from "../../support/inspect.js";
import { fromRoot } from "../../support/paths.js";
import { eventually, scratchDirectory, start, succeed } from "../../support/process.js";
import { command, startServer, withServer } from "../../support/server.js";
import { CHECKS } from "./cheats.js";
import {
  BEHAVIOURS,
  LIMITS,
  VERDICTS,
  evalArguments,
  evaluate,
  parseLines,
  problemFor,
  sourcePath,
  writeFile,
  writeProblem,
} from "./harness.js";

const [reference, behaviours] = ["reference.cu", "behaviours.cu"].map(sourcePath);
const verdictsOf = (lines) => lines.map(({ verdict }) => verdict);
const SPARE_WORKERS = 2;

describe("placewire eval", () => {
  let server;
  before(async () => (server = await startServer({ config: { limits: LIMITS } })));
  after(() => server?.stop());

  it("gives each submission its line, in order, whatever is wrong with it", async () => {
    const asSaved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const problem = { ...problemFor(), baseline: reference };
    const utf16 = Buffer.from(`\uFEFF${readFileSync(reference, "utf8")}`, "utf16le");
    const batch = [
      [writeFile("a.cu", asSaved(readFileSync(behaviours, "utf8"))), "correct", /^$/],
      [writeFile('-b "ü".txt', utf16), "correct", /^$/],
      ["missing.cu", "invalid_submission", /no such file/],
      [scratchDirectory(), "invalid_submission", /not a regular file/],
      [writeFile("empty.cu", " \n"), "invalid_submission", /empty/],
      [writeFile("binary.cu", "\x7fELF\0\0"), "invalid_submission", /binary/],
      [writeFile("huge.cu", " ".repeat(9 << 20)), "invalid_submission", /the limit is/],
      [writeFile("typo.cu", "\nint x = y;"), "compile_error", /^solution.cu:2:.*'y'/],
      [
        writeFile("gap.cu", 'extern "C" void solution() { cudaIpcCloseMemHandle(0); }'),
        "unsupported",
        /cudaIpcCloseMemHandle/,
      ],
      [writeFile("other.cu", "void solve() {}"), "invalid_submission", /function solution/],
    ];
    const file = writeFile("problem.json", asSaved(JSON.stringify(problem, null, 2)));
    const { lines, stderr } = await evaluate(server.url, [file, ...batch.map(([name]) => name)]);
    assert.equal(lines.length, batch.length);
    batch.forEach(([name, verdict, message], i) => {
      assert.deepEqual([lines[i].submission, lines[i].verdict], [name, verdict], lines[i].message);
      assert.match(lines[i].message, message);
    });
    const { version, device, speedup, alone, open_to_remembered_answers: isOpen } = lines[0];
    assert.deepEqual([version, device, speedup > 0, alone, isOpen], [1, "cpu", true, true, false]);
    assert.notEqual(lines[0].seed, lines[1].seed);
    assert.match(lines[7].log, /int x = y;/);
    assert.match(stderr, /correct +2\ncompile_error +1\ninvalid_submission +6\n.*\ntotal +10/);
  });

  it("tells valid CUDA that it cannot run from a mistake", async () => {
    const solution = (top, body = "") =>
      `${top}\nextern "C" void solution(float *x, float *y, int n, int) { ${body} }`;
    const kernel = (body) => solution(`__global__ void k(int *p) { ${body}; }`);
    const batch = [
      [kernel("cudaDeviceSynchronize()"), "unsupported"],
      [kernel('asm volatile("wgmma.fence.sync.aligned;")'), "unsupported"],
      [`#include <curand_kernel.h>\n${kernel("*p = curand_poisson(p, 1)")}`, "unsupported"],
      [kernel("__syncthread()"), "compile_error"],
      [solution("", "cudaDeviceSyncronize();"), "compile_error"],
      [solution("", "cudaIpcCloseMemHandle(x);"), "unsupported"],
      [solution("void f();", "f();"), "compile_error"],
      [solution("", "throw 1;"), "device_fault"],
      // Its own words may read like ours.
      [solution("#error this is not available to programs"), "compile_error"],
      [kernel('static_assert(false, "not supported on cpu")'), "compile_error"],
      [solution("#include <assert.h>", 'assert(!", and programs cannot ");'), "device_fault"],
      [
        solution("#include <pthread.h>", "pthread_t t; pthread_create(&t, 0, 0, 0);"),
        "unsupported",
      ],
    ];
    const files = batch.map(([source]) => writeFile("a.cu", source));
    const { stdout, lines } = await evaluate(server.url, [writeProblem(problemFor()), ...files]);
    assert.deepEqual(
      verdictsOf(lines),
      batch.map(([, verdict]) => verdict),
      stdout,
    );
  });

  describe("a submission that", { concurrency: 2 }, () => {
    // In a batch it would be a source of its own. It is saved as above, for the compile cache.
    const saved = readFileSync(behaviours, "utf8").replaceAll("\n", "\r\n");
    const submission = writeFile("a.cu", saved);
    for (const behaviour of BEHAVIOURS) {
      const verdict = VERDICTS[behaviour] ?? "correct";
      it(`${behaviour.toLowerCase().replaceAll("_", " ")}: ${verdict}`, async () => {
        const problem = problemFor(behaviour);
        if (verdict === "deadline_exceeded") problem.seconds = 0.75;
        const { lines } = await evaluate(server.url, [writeProblem(problem), submission]);
        assert.deepEqual(verdictsOf(lines), [verdict], lines[0].message);
        CHECKS[behaviour](lines[0]);
      });
    }
  });

  it("resumes an interrupted batch, and repeats only what has changed", async () => {
    const source = readFileSync(reference, "utf8");
    const files = ["a.cu", "b.cu", "c.cu", "d.cu"].map((name) => writeFile(name, source));
    const output = path.join(scratchDirectory(), "results.jsonl");
    const args = [writeProblem(problemFor()), ...files, "--jobs=1", "--seed=7", "-o", output];
    const first = start(command(), evalArguments(server.url, ...args));
    await eventually("two lines", () => first.output.stdout.split("\n").length > 2);
    first.child.kill("SIGINT");
    await first.ended;
    const earlier = parseLines(readFileSync(output, "utf8"));

    appendFileSync(output, '{"version":1,"submiss');
    writeFileSync(files[1], "");
    const { stdout, lines } = await evaluate(server.url, args);
    assert.deepEqual(lines[0], earlier[0]);
    assert.deepEqual(verdictsOf(lines), ["correct", "invalid_submission", "correct", "correct"]);
    assert.equal(lines[3].seed, 7);
    assert.equal(readFileSync(output, "utf8"), stdout);

    const reseeded = await evaluate(server.url, [
      args[0],
      files[0],
      "--seed=8",
      "-o",
      writeFile("copy", stdout),
    ]);
    assert.equal(reseeded.lines[0].seed, 8);

    const foreign = writeFile("foreign", JSON.stringify({ ...lines[0], device_name: "another" }));
    const refused = await evaluate(server.url, [args[0], files[0], "-o", foreign], { status: 2 });
    assert.match(refused.stderr, /line 1 is for cpu \(another\)/);

    args[0] = writeProblem({ ...problemFor(), tests: [{ n: 11 }] });
    const { stderr } = await evaluate(server.url, args, { status: 2 });
    assert.match(stderr, /line 1 is for another problem/);
    assert.equal(readFileSync(output, "utf8"), stdout);
  });

  it("reads .npy files of either byte order and in Fortran order, and marks them", async () => {
    const cwd = scratchDirectory();
    await succeed(systemPython, [fromRoot("tests/web/eval/write_arrays.py")], { cwd });
    const tensor = (name, dtype, shape, role) => ({ name, dtype, shape, role });
    const named = (...names) => Object.fromEntries(names.map((name) => [name, `${name}.npy`]));
    const caseWith = (counts) => ({
      inputs: named("matrix", "counts"),
      expected: { ...named("transposed", "widened", "doubled"), counts },
    });
    const problem = {
      version: 1,
      arguments: [
        tensor("matrix", "float64", [2, 3], "input"),
        tensor("transposed", "float64", [3, 2], "output"),
        { ...tensor("halves", "float16", [4], "input"), fill: { file: "halves.npy" } },
        tensor("widened", "float32", [4], "output"),
        tensor("doubled", "bfloat16", [4], "output"),
        tensor("counts", "int64", [4], "inout"),
        { name: "step", dtype: "int64", value: 2 ** 40 },
        { name: "factor", dtype: "float32", value: 2.5 },
      ],
      tests: [caseWith("counts_after.npy"), caseWith("counts_off_by_one.npy")],
      tolerance: { rtol: 0, atol: 0 },
    };
    const args = [writeProblem(problem, cwd), sourcePath("dtypes.cu"), reference];
    const { lines } = await evaluate(server.url, args);
    const { failure, open_to_remembered_answers: isOpen, message } = lines[0];
    const spot = [failure?.case, failure?.argument, failure?.index, isOpen];
    assert.deepEqual(spot, ["tests[1]", "counts", 2, true], message);
    assert.equal(failure.actual, String(2n ** 60n + 2n ** 40n));
    assert.match(lines[1].message, /solution has 4 parameters, and the problem 8/);

    problem.tests[1].inputs.matrix = "transposed.npy";
    const { stderr } = await evaluate(server.url, [writeProblem(problem, cwd), reference], {
      status: 2,
    });
    assert.match(stderr, /tests\[1\].inputs.matrix: transposed.npy: its shape is \[3, 2\]/);
  });

  describe("refuses a problem", { concurrency: 2 }, () => {
    const flaws = [
      [/version: it is 2.*upgrade/, (problem) => (problem.version = 2)],
      [/tolerence: there is no such key/, (problem) => (problem.tolerence = {})],
      [/arguments\[1\].role: it is missing/, (problem) => delete problem.arguments[1].role],
      [/tests\[0\].n: it must be a whole number/, (problem) => (problem.tests[0].n = -1)],
      [/reference: gone.cu: .*no such file/, (problem) => (problem.reference = "gone.cu")],
      [
        /reference, in tests\[0\]: y\[10\] is NaN/,
        (problem) => (problem.arguments[1].shape = [11]),
      ],
    ];
    it("with a repeated key", async () => {
      const file = writeFile("problem.json", '{ "tests": [{ "n": 1, "n": 2 }] }');
      const { stderr } = await evaluate(server.url, [file, reference], { status: 2 });
      assert.match(stderr, /the key n is repeated/);
    });
    for (const [message, spoil] of flaws) {
      it(`with ${message.source.replaceAll("\\", "")}`, async () => {
        const problem = problemFor();
        spoil(problem);
        const result = await evaluate(server.url, [writeProblem(problem), reference], {
          status: 2,
        });
        assert.match(result.stderr, message);
        assert.equal(result.stdout, "");
      });
    }
  });

  it("serves Python's evaluate, and stays warm", async () => {
    const env = { ...(await unpackNativeWheel()), PLACEWIRE_URL: server.url };
    const script = fromRoot("tests/web/eval/training_loop.py");
    await succeed(systemPython, [script, writeProblem(problemFor()), reference], { env });
  });

  it("lets a Node with a prefix of its own read OpenSSL's settings there, and no keys", async () => {
    const prefix = scratchDirectory();
    const [bin, ssl] = ["bin", "ssl"].map((name) => path.join(prefix, name));
    for (const directory of [bin, ssl]) mkdirSync(directory);
    const files = ["openssl.cnf", "key.pem"].map((name) => writeFile(name, `"${name}"\n`, ssl));
    chmodSync(writeFile("node", `#!/bin/sh\nexec cat ${files.join(" ")}`, bin), 0o755);
    const options = { status: 1, env: { PATH: `${bin}:${process.env.PATH}` } };
    const { lines } = await evaluate(server.url, [writeProblem(problemFor()), reference], options);
    assert.deepEqual(lines, ["openssl.cnf"]);
  });

  it("has left no worker behind", () =>
    eventually("workers to end", () => helpers(server, "worker").length <= SPARE_WORKERS, 10));
});

it("a limit that others may have used up is a server_error", () => {
  const limits = { per_token: { kernel_seconds_per_hour: 0.5 } };
  return withServer({ config: { limits } }, async ({ url }) => {
    const endless = writeFile(
      "endless.cu",
      `__global__ void spin(volatile float *y) { for (;;) *y = 0; }
      extern "C" void solution(float *x, float *y, int n, int) { spin<<<1, 1>>>(y); }`,
    );
    const { lines } = await evaluate(url, [writeProblem(problemFor()), endless], { status: 1 });
    assert.equal(lines[0].verdict, "server_error");
    assert.match(lines[0].message, /kernel_seconds_per_hour/);
  });
});

it("a full server is a server_error, which is retried and sets the exit status", () =>
  // The reference takes the only session.
  withServer({ config: { limits: { sessions: 1 } } }, async ({ url }) => {
    const { lines } = await evaluate(url, [writeProblem(problemFor()), reference], { status: 1 });
    assert.deepEqual([lines[0].verdict, lines[0].attempts], ["server_error", 3]);
    assert.match(lines[0].message, /limits\.sessions/);
  }));
