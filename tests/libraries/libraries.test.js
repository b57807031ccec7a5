// cuBLAS, cuBLASLt, cuFFT, cuSPARSE and cuRAND, as programs call them.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { connect } from "placewire";

import cudaTargets from "../native/backends/cuda/target.js";
import { release } from "../support/paths.js";
import { scratchDirectory } from "../support/process.js";
import { startServer, withServer } from "../support/server.js";
import { withSession } from "../support/session.js";
import { unlessAll } from "../support/tiers.js";
import { capture } from "../web/runner/capture.js";
import { buildWithNvcc, withoutNvcc } from "../web/runner/sources.js";
import * as programs from "./programs.js";

const [double] = cudaTargets(release);
const built = {};
let server, session, player;

before(async () => {
  const directory = scratchDirectory();
  const config = { backends: double.skip ? ["cpu"] : ["cpu", "cuda"] };
  [server] = await Promise.all([
    startServer({ config, env: double.env }),
    programs.writePlayer(directory),
  ]);
  session = await connect(server.url);
  player = programs.readPlayer(directory);
  const { behaviours, random } = programs;
  for (const [name, { source, options }] of Object.entries({ behaviours, random, player }))
    built[name] = (await session.context("cpu").build(source, options)).bytes;
});
after(async () => {
  await session.close();
  await server.stop();
});

const behave = (name, device = "cpu") =>
  capture(session, built.behaviours, { device, args: [name] });

for (const { name, device, skip } of [{ name: "cpu", device: "cpu" }, double]) {
  describe(`on ${name}`, { skip }, () => {
    const printed = async (behaviour) => {
      const { failure, stdout, stderr } = await behave(behaviour, device);
      return failure ?? stdout + stderr;
    };

    it("every routine gives what NumPy or SciPy gives", async () => {
      const { files } = player;
      const { failure, stdout, stderr } = await capture(session, built.player, { device, files });
      assert.match(stdout, programs.ALL_PASSED, stdout + stderr + failure);
    });

    it("a graph keeps calls", async () => {
      const lines = [0, 6, 10, 22].map((sum) => `cudaSuccess ${sum} 0\n`);
      assert.equal(await printed("graph"), lines.join(""));
    });

    it("operands and tables may be managed", async () =>
      assert.equal(await printed("managed"), "13 9\n"));

    it("a program may have any number of plans", async () =>
      assert.equal(await printed("plans"), "cudaSuccess 1 0\n"));
  });
}

describe("mistakes are named", () => {
  for (const [name, expected] of Object.entries({
    overrun: /device_fault: .*Sscal needs 12 bytes of x, whose allocation ends after 8/,
    host: /device_fault: .*Sscal was given x outside device memory/,
    invalid: /^7\n.*Sgemv did nothing: lda is 2, and must be an int of at least 3/,
    table: /^cudaErrorIllegalAddress.*a\[1\] points to 12 bytes .* its matrix takes 16/s,
    index: /^cudaErrorIllegalAddress.*entry 1 is in row 1 and column 2.* 2 by 2/s,
    twister: /unsupported: .*Mersenne Twisters/,
    dimensions: /unsupported: .*Sobol generators in more than 16 dimensions/,
  })) {
    it(name, async () => {
      const { stdout, stderr, failure } = await behave(name);
      assert.match(stdout + stderr + failure, expected);
    });
  }
});

it("the tables of a GPU's plans count toward the quota", { skip: double.skip }, async () => {
  const config = { ...double.config, limits: { memory_bytes: "8MiB" } };
  const options = { device: double.device, args: ["large plans"] };
  await withServer({ config, env: double.env }, async ({ url }) => {
    const run = await withSession(url, (own) => capture(own, built.behaviours, options));
    assert.match(run.stdout + run.stderr, /the library's (plan|workspace).*memory_bytes/);
  });
});

it("cuRAND's host API draws NVIDIA's numbers", { skip: withoutNvcc }, async () => {
  const args = unlessAll ? [] : ["all"];
  const theirs = await buildWithNvcc(programs.random.file, ["-DON_HOST", "-lcurand"]);
  const [expected, ours] = await Promise.all([
    theirs({ args }),
    capture(session, built.random, { device: "cpu", args }),
  ]);
  assert.deepEqual([ours.failure, expected.status], [undefined, 0]);
  programs.assertSameDraws(ours.stdout, expected.stdout);
});

it("nvcc builds the same programs", { skip: withoutNvcc || unlessAll }, async () => {
  for (const { file } of [player, programs.behaviours]) await buildWithNvcc(file, programs.LINKED);
});
