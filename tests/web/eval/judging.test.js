// How `placewire eval` makes inputs, compares outputs and takes times.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { after, before, describe, it } from "node:test";

import cudaTargets from "../../native/backends/cuda/target.js";
import { systemPython, unpackNativeWheel } from "../../python/support.js";
import { release } from "../../support/paths.js";
import { scratchDirectory, succeed } from "../../support/process.js";
import { startProxy } from "../../support/proxy.js";
import { startServer, withServer } from "../../support/server.js";
import { withSession } from "../../support/session.js";
import { unlessAll } from "../../support/tiers.js";
import { importTypeScript } from "../../support/typescript.js";
import { encode } from "../../support/wire.js";
import { evaluate, problemFor, sourcePath, writeFile, writeProblem } from "./harness.js";

const affine = sourcePath("affine.cu");
const withSlip = (slip) => writeFile("a.cu", `#define SLIP ${slip}\n${readFileSync(affine)}`);
const [adding, cancelling] = [withSlip("slip"), withSlip("-y[i]")];
const empty = writeFile("empty.cu", "");

const tensor = (name, dtype, role, fill) => ({ name, dtype, shape: ["n"], role, fill });

const affineProblem = ({ a = 1, b = 0, slip = 0, ...more }) =>
  writeProblem({
    version: 1,
    arguments: [
      tensor("x", "float32", "input", { uniform: [-1, 1] }),
      tensor("y", "float32", "output"),
      { name: "n", dtype: "int32" },
      ...Object.entries({ a, b, slip }).map(([name, value]) => ({ name, dtype: "float32", value })),
    ],
    tests: [{ n: 20_000 }],
    reference: affine,
    seconds: 60,
    ...more,
  });

function pythonProblem(parameters, python, n) {
  const folder = scratchDirectory();
  const reference = writeFile("reference.py", `import numpy as np\n${python}`, folder);
  return writeProblem({ version: 1, arguments: parameters, tests: [{ n }], reference }, folder);
}

/** Stands for a worker whose timer a kernel has got at: each of its timings says a microsecond. */
async function startForger({ port, url }) {
  const header = encode("timing").subarray(0, 8);
  const listener = net.createServer((client) => {
    const upstream = net.connect(port, "127.0.0.1");
    client.pipe(upstream).on("data", (bytes) => {
      const start = bytes.indexOf(header);
      if (start >= 0) bytes.writeDoubleLE(0.001, start + header.length);
      client.write(bytes);
    });
    upstream.on("close", () => client.end());
    for (const socket of [client, upstream]) socket.on("error", () => socket.destroy());
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return { url: url.replace(`:${port}`, `:${listener.address().port}`), listener };
}

describe("placewire eval", () => {
  let server;
  before(async () => (server = await startServer()));
  after(() => server?.stop());

  const env = { PLACEWIRE_PYTHON: systemPython };
  const judge = async (...args) => (await evaluate(server.url, args, { env })).lines;
  const refusalOf = async (problem) =>
    (await evaluate(server.url, [problem, empty], { status: 2, env })).stderr;

  it("has a default tolerance that follows the answers' scale", async () => {
    const small = await judge(affineProblem({ a: 1e-9, slip: 1e-14 }), cancelling, adding);
    const [large] = await judge(affineProblem({ a: 1e6, slip: 4 }), adding);
    const [beyond] = await judge(affineProblem({ a: 1e6, slip: 60 }), adding);
    assert.deepEqual(
      [...small, large, beyond].map(({ verdict }) => verdict),
      ["wrong_answer", "correct", "correct", "wrong_answer"],
    );
  });

  it("keeps the usual tolerance for a lone answer that is near zero by chance", async () => {
    // By its own size, one answer in fifty would allow less than this slip.
    const cases = { tests: [{ n: 1 }], benchmarks: [{ n: 1 }] };
    const timing = { min_runs: 150, max_runs: 150 };
    const problem = affineProblem({ a: 1e6, slip: 3, ...cases, timing });
    const [{ verdict, message }] = await judge(problem, adding, "--seed", "1");
    assert.equal(verdict, "correct", message);
  });

  it("refuses a problem that zeros, a constant or an input would pass, unless that is meant", async () => {
    const zeros = { a: 1e-9, tolerance: { atol: 1e-6 } };
    assert.match(await refusalOf(affineProblem(zeros)), /trivial: zeros as y would pass/);
    assert.match(await refusalOf(affineProblem({ a: 1e-4, b: 3 })), /the constant [23]\.?\d* as y/);
    assert.match(await refusalOf(affineProblem({})), /the input x as y/);
    await judge(affineProblem({ ...zeros, allow_trivial: true }), empty);
    await judge(affineProblem({ tests: [{ n: 5 }, { n: 1, a: 2 }] }), empty);
  });

  it("has a default tolerance that follows the dtype", { skip: unlessAll }, async () => {
    const shares = { float16: 2e-3, bfloat16: 1e-2, float32: 5e-5, float64: 5e-8 };
    for (const [dtype, share] of Object.entries(shares)) {
      const scaledBy = (factor) =>
        pythonProblem(
          [tensor("x", dtype, "inout", { normal: [0, 1] })],
          `def reference(x):\n    x[...] = x.astype(float) * ${factor}\n`,
          5000,
        );
      assert.match(await refusalOf(scaledBy(1 + share)), /x left as it is would pass/);
      await judge(scaledBy(1 + 10 * share), empty);
    }
  });

  it("draws each dtype's fills as they are stated", { skip: unlessAll }, async () => {
    const reals = ["float16", "bfloat16", "float32", "float64"];
    const parameters = [
      tensor("y", "float64", "output"),
      ...reals.map((dtype) => tensor(`uniform_${dtype}`, dtype, "input", { uniform: [-3, 5] })),
      ...reals.map((dtype) => tensor(`normal_${dtype}`, dtype, "input", { normal: [1, 2] })),
      tensor("flags", "bool", "input", { uniform: [0, 2] }),
      tensor("bytes", "int8", "input", { uniform: [-128, 128] }),
      tensor("wide", "int64", "input", { uniform: [2 ** 50, 2 ** 50 + 3] }),
      tensor("tiny", "float16", "input", { constant: -3e-7 }),
    ];
    const python = `
def reference(y, *inputs):
    *reals, flags, small, wide, tiny = inputs
    reals = [each.astype(float) for each in reals]
    for x in reals[:4]:
        assert -3 <= x.min() < -2.97 and 4.97 < x.max() <= 5
        assert np.allclose(np.quantile(x, [0.25, 0.5, 0.75]), [-1, 1, 3], atol=0.06)
    for x in reals[4:]:
        assert np.allclose(np.quantile(x, [0.00135, 0.1587, 0.5, 0.9772]), [-5, -1, 1, 5], atol=0.2)
        assert abs(x.std() - 2) < 0.03
    shifted = [np.roll(reals[2], shift) for shift in (1, 256, 4096)]
    assert np.allclose(np.corrcoef([*reals, *shifted]), np.eye(11), atol=0.02)
    assert abs(flags.mean() - 0.5) < 0.01 and len(set(small)) == 256
    assert set(wide - 2**50) == {0, 1, 2} and (tiny == np.float16(-3e-7)).all()
    y[...] = reals[0] * reals[1]
`;
    await judge(pythonProblem(parameters, python, 100_003), empty);
  });

  it("moves no tensor, repeats no input, and gives rates and the baseline's time", async () => {
    const proxy = await startProxy(server, { roundTripMs: 0 });
    const problem = affineProblem({
      a: 2,
      benchmarks: [{ n: 5_000_000 }, { n: 1000 }],
      baseline: affine,
      timing: { max_runs: 2, flush_cache: true },
      flops: "2 * n",
    });
    const { lines } = await evaluate(proxy.url, [problem, adding]).finally(proxy.close);
    assert.ok(!proxy.commands.some(({ name }) => name === "write"));
    const [{ output, benchmarks, stable, bytes_per_second }] = lines;
    const inputs = output.trim().split("\n");
    assert.deepEqual([inputs.length, new Set(inputs).size], [9, 9], output);
    assert.deepEqual([stable, bytes_per_second], [false, null]);
    for (const { values, median_ms, baseline_ms, speedup, flops_per_second } of benchmarks) {
      assert.ok(Math.abs((speedup * median_ms) / baseline_ms - 1) < 1e-3);
      assert.ok(Math.abs((flops_per_second * median_ms) / (2000 * values.n) - 1) < 1e-3);
    }
  });

  it("spends no round trip on a wait between launches, and a solution cannot tell", async () => {
    const proxy = await startProxy(server, { roundTripMs: 0 });
    const args = [affineProblem({ a: 2 }), sourcePath("waits.cu")];
    const { lines, stdout } = await evaluate(proxy.url, args).finally(proxy.close);
    assert.equal(lines[0].verdict, "correct", stdout);
    assert.ok(proxy.commands.filter(({ name }) => name === "synchronize_device").length < 20);
  });

  it("refuses a case that the device cannot hold", async () => {
    const problem = JSON.parse(readFileSync(affineProblem({ a: 2 }), "utf8"));
    problem.arguments[0].shape = ["n", 2 ** 30];
    assert.match(await refusalOf(writeProblem(problem)), /tests\[0\] does not fit: .* cpu has \d+/);
  });

  it("gives the server's time where a worker's own is too short", async () => {
    const { url, listener } = await startForger(server);
    // At least 100 ms, on any clock of up to 6 GHz.
    const slow = withSlip("[] { for (auto t = clock64(); clock64() - t < 6e8;); return 0; }()");
    const one = { a: 2, tests: [{ n: 1 }], benchmarks: [{ n: 1 }], timing: { max_runs: 1 } };
    const args = [affineProblem(one), slow];
    const { lines, stdout } = await evaluate(url, args).finally(() => listener.close());
    assert.deepEqual([lines[0].timed_by, lines[0].stable], ["server_clock", false], stdout);
    assert.ok(lines[0].median_ms >= 99, stdout);
  });

  it("leaves out the network's delay, and nothing else", { skip: unlessAll }, async () => {
    const proxy = await startProxy(server, { roundTripMs: 400 });
    const problem = { ...problemFor("HIDES_BEHIND_ROUND_TRIPS"), timing: { max_runs: 1 } };
    const args = [writeProblem(problem), sourcePath("behaviours.cu")];
    const { lines, stdout } = await evaluate(proxy.url, args, { seconds: 600 }).finally(
      proxy.close,
    );
    // It waits five times.
    assert.ok(lines[0].median_ms >= 10 && lines[0].median_ms < 1200, stdout);
  });
});

it(
  "Python's evaluate works with two sessions, whatever else is warm",
  { skip: unlessAll },
  async () => {
    const limits = { per_token: { sessions: 2 } };
    const script = `
import pathlib, placewire, sys
source = pathlib.Path(sys.argv[1]).read_text()
for problem, count in zip(sys.argv[2:], (3, 1)):
    for line in placewire.evaluate(problem, [source] * count, jobs=3):
        assert (line["verdict"], line["checked_tests"], line["attempts"]) == ("correct", 1, 1), line
        assert count == 1 or line["speedup"] > 0, line
`;
    const timed = { benchmarks: [{ n: 9 }], baseline: affine, timing: { max_runs: 1 } };
    const problems = [affineProblem({ a: 2, ...timed }), affineProblem({ a: 3 })];
    await withServer({ config: { limits } }, async ({ url }) => {
      const env = { ...(await unpackNativeWheel()), PLACEWIRE_URL: url };
      await succeed(systemPython, ["-c", script, affine, ...problems], { env });
    });
  },
);

it("a time is stable only if its median is well known", async () => {
  const { summarize } = await importTypeScript("web/eval/samples.ts");
  const around = (count, share) =>
    Array.from({ length: count }, (_, i) => 1 + share * ((2 * i) / (count - 1) - 1));
  const series = [around(5, 0.02), around(50, 0.1), around(4, 0), [1, 1, 1, 1, 2], around(50, 0.2)];
  assert.deepEqual(
    series.map((samples) => summarize(samples).isStable),
    [true, true, false, false, false],
  );
});

const [{ skip, ...cuda }] = cudaTargets(release);

it("the judge's kernels compile for a GPU", { skip: skip || unlessAll }, async () => {
  const { sourceFor } = await importTypeScript("web/eval/kernels.ts");
  const { DTYPES } = await importTypeScript("web/eval/elements.ts");
  await withServer({ config: cuda.config, env: cuda.env }, ({ url }) =>
    withSession(url, async (session) => {
      const module = await session.context(cuda.device).compile(sourceFor(DTYPES, 256));
      assert.deepEqual([module.kernelNames.length, module.log], [5 + 3 * DTYPES.length, ""]);
    }),
  );
});
