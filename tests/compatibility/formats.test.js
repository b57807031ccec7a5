// Files that a release wrote or accepted. A failure here is mended in the reader: a sample never
// changes, and a new version of a format gets another beside it.
import assert from "node:assert/strict";
import {
  closeSync,
  cpSync,
  mkdirSync,
  openSync,
  readFileSync,
  readdirSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { brotliDecompressSync } from "node:zlib";

import { connect } from "placewire";

import { makeCertificate } from "../support/certificates.js";
import { release } from "../support/paths.js";
import { run, scratchDirectory, succeed } from "../support/process.js";
import { command, startServer } from "../support/server.js";
import { importTypeScript } from "../support/typescript.js";
import { recordMissingFormats } from "./format_recorder.js";
import { SAMPLES } from "./released.js";

await recordMissingFormats();

const directory = scratchDirectory();
cpSync(SAMPLES, directory, { recursive: true });
const sample = (name) => path.join(directory, name);
const textOf = (name) => readFileSync(sample(name), "utf8");

describe("the samples of released formats, which no change may edit", () => {
  let server, caFile, session;
  const connectAs = (token) => connect(server.url.replace(server.token, token), { caFile });
  before(async () => {
    for (const file of Object.values(makeCertificate()))
      renameSync(file, sample(path.basename(file)));
    caFile = sample("certificate.pem");
    mkdirSync(sample("scratch"));
    cpSync(path.join(release.prefix, "lib/placewire/libexample-plugin.so"), sample("plugin.so"));
    server = await startServer({ configFile: sample("config.json") });
    session = await connectAs(server.token);
  });
  after(async () => {
    await session?.close();
    await server?.stop();
  });

  it("start a server from a configuration that has every key", () => {
    assert.deepEqual(session.getAvailableDevice(), ["cpu", "example:0", "example:1"]);
    assert.deepEqual([...session.files.keys()], ["weights"]);
    assert.equal(session.greeting.server_id, "sample0");
  });

  it("give tokens their devices, limits and expiry", async () => {
    const ada = await connectAs("limited-sample-token");
    assert.deepEqual(ada.getAvailableDevice(), ["cpu", "example"]);
    ada.context("cpu").zeros("uint8", [2 << 20]);
    await assert.rejects(ada.synchronize("cpu"), { code: "quota_exceeded" });
    await ada.close();
    await assert.rejects(connectAs("expired-sample-token"), { message: /expired/ });
  });

  it("restore a generator's state", () => {
    const { state, seed, next } = JSON.parse(textOf("generator.json"));
    const cpu = session.context("cpu");
    cpu.setGeneratorState(Uint8Array.from(Buffer.from(state.join(""), "base64")));
    assert.deepEqual([cpu.getSeed(), cpu.random64()], [BigInt(seed), BigInt(next)]);
  });

  for (const name of readdirSync(SAMPLES).filter((name) => name.endsWith(".wasm")))
    it(`run ${name}, whose kernel doubles 21`, async () => {
      const { status } = await session.run(readFileSync(sample(name)), { device: "cpu" });
      assert.equal(status, 42);
    });

  it("name the command that rebuilds a 32-bit program which lacks a source", async () => {
    // As if its main had come from a C++ file.
    const bytes = readFileSync(sample("program.wasm"));
    bytes.write("int mein()", bytes.indexOf("int main()"));
    await assert.rejects(session.run(bytes, { device: "cpu" }), {
      code: "compile_error",
      message: /placewire cc program\.cu .*-o NAME\.wasm\n.*main/s,
    });
  });

  it("run a script of `placewire cc`, which holds that release's runtime", async () => {
    writeFileSync(sample("script.js"), brotliDecompressSync(readFileSync(sample("script.js.br"))));
    const env = { PLACEWIRE_URL: server.url, PLACEWIRE_CA_FILE: caFile, PLACEWIRE_DEVICE: "cpu" };
    const ran = await run(process.execPath, [sample("script.js")], { env });
    assert.deepEqual(ran, { status: 42, stdout: "", stderr: "" });
  });

  it("read a problem, and resume from its results", async () => {
    const { readProblem } = await importTypeScript("web/eval/problem.ts");
    const { Journal } = await importTypeScript("web/eval/journal.ts");
    const problem = readProblem(sample("problem.json"));
    const line = JSON.parse(textOf("results.jsonl"));
    assert.deepEqual([problem.tests.length, problem.benchmarks.length], [2, 1]);

    // The problem's digest must stay too, or the results would count as another problem's.
    const origin = { ...line, problem_sha256: problem.sha256 };
    const descriptor = openSync(sample("results.jsonl"), "r+");
    const journal = new Journal(descriptor, "results.jsonl", origin);
    assert.deepEqual(journal.claim({ name: line.submission, sha256: line.source_sha256 }), line);
    closeSync(descriptor);
  });

  it("have no key of a result that today's lines lack", async () => {
    // With no reference and an empty submission, no solution is compiled.
    const { version, arguments: parameters, tests } = JSON.parse(textOf("problem.json"));
    const fixed = tests.filter((one) => one.expected);
    const problem = { version, arguments: parameters, tests: fixed, allow_trivial: true };
    writeFileSync(sample("quick.json"), JSON.stringify(problem));
    writeFileSync(sample("empty.cu"), "");
    const env = { PLACEWIRE_URL: server.url, PLACEWIRE_CA_FILE: caFile };
    const args = ["eval", sample("quick.json"), sample("empty.cu"), "--device", "cpu"];
    const line = JSON.parse(await succeed(command(), args, { env }));
    const lacking = Object.keys(JSON.parse(textOf("results.jsonl"))).filter(
      (key) => !(key in line),
    );
    assert.deepEqual(lacking, []);
  });

  it("open the workbench's saved and stored edits", async () => {
    const edits = new Map([["mandelbrot", "// café\n__global__ void mandelbrot() {}\n"]]);
    const { parseCollection } = await importTypeScript("web/workbench/files.ts");
    assert.deepEqual(parseCollection(textOf("workbench.json")), edits);

    const { Edits } = await importTypeScript("web/workbench/edits.ts");
    const localStorage = JSON.parse(textOf("workbench-storage.json"));
    Object.assign(globalThis, { localStorage, addEventListener() {} });
    assert.deepEqual(new Edits({}).sources, edits);
  });
});
