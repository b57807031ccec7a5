// The tutorials and the extension, in a real Jupyter kernel.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { untilMetric } from "../support/observe.js";
import { fromRoot } from "../support/paths.js";
import { scratchDirectory, succeed } from "../support/process.js";
import { startServer, withServer } from "../support/server.js";
import { unpackNativeWheel } from "./support.js";
import { lacksTools, toolsPython } from "./tools.js";
import { TUTORIALS, assertTutorialOutput } from "./tutorials.js";

const textOf = ({ outputs }) =>
  outputs.map((o) => o.text ?? o.traceback?.join("\n") ?? o.data["text/plain"]).join("");

describe("notebooks", { skip: lacksTools }, () => {
  let server, env;
  before(async () => {
    // So that only the notebook's end can end a runaway kernel.
    const limits = { kernel_seconds: 3600, resume_seconds: 3600 };
    server = await startServer({ config: { limits } });
    const home = scratchDirectory();
    env = { ...(await unpackNativeWheel()), IPYTHONDIR: home, JUPYTER_DATA_DIR: home };
  });
  after(() => server?.stop());

  /** Gives the file as it would be saved, and its code cells. */
  async function execute(file, { answer = [], url = "" }) {
    const args = [fromRoot("tests/python/run_notebook.py"), file, ...answer];
    const saved = await succeed(toolsPython, args, { env: { ...env, PLACEWIRE_URL: url } });
    return { saved, cells: JSON.parse(saved).cells.filter((cell) => cell.outputs) };
  }

  function writeNotebook(sources) {
    const file = path.join(scratchDirectory(), "test.ipynb");
    const empty = { cell_type: "code", execution_count: null, metadata: {}, outputs: [] };
    const cells = sources.map((source) => ({ ...empty, source }));
    writeFileSync(file, JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }));
    return file;
  }

  for (const name of Object.keys(TUTORIALS)) {
    it(`the tutorial ${name} asks once for the Connection line, and keeps no token`, async () => {
      const file = fromRoot("examples/notebooks", `${name}.ipynb`);
      const { saved, cells } = await execute(file, { answer: [`Connection:  ${server.url}`] });
      const text = cells.map(textOf).join("");
      assert.ok(!saved.includes('"output_type": "error"') && !saved.includes('"stderr"'), text);
      assertTutorialOutput(name, text);
      const prompts = cells.flatMap((cell) => cell.metadata.prompts ?? []);
      assert.deepEqual(prompts, [{ prompt: prompts[0].prompt, password: true }]);
      assert.ok(!saved.includes(server.token));
    });
  }

  it("a wrong token gets a reason, and is not kept", async () => {
    const file = writeNotebook(["%load_ext placewire", "%%cuda\n__global__ void f() {}"]);
    const { saved, cells } = await execute(file, { answer: [`${server.url}mistyped`] });
    assert.match(textOf(cells[1]), /UnauthorizedError.*token/);
    assert.ok(!saved.includes(server.token));
  });

  it("a session that expired is replaced, without a second prompt", () => {
    return withServer({ config: { limits: { idle_seconds: 2 } } }, async (expiring) => {
      const file = writeNotebook([
        "%load_ext placewire\nimport time, placewire, placewire.numpy as xp\nold = xp.zeros(1)",
        "session = placewire.default_session()\nwhile not session.closed: time.sleep(0.05)",
        "xp.zeros(2).tolist()",
        "old + 1",
      ]);
      const { cells } = await execute(file, { answer: [expiring.url] });
      assert.match(textOf(cells[2]), /has ended: .*idle.*tensors[^]*\[0.0, 0.0\]$/);
      assert.match(textOf(cells[3]), /DisconnectedError.*the session was idle/);
      assert.equal(cells.flatMap((cell) => cell.metadata.prompts).length, 1);
    });
  });

  it("the extension", async (t) => {
    const steps = [
      ["loads without a session", "%load_ext placewire\nimport os, time, placewire", /^$/],
      [
        "says when it cannot ask for a URL",
        "url = os.environ.pop('PLACEWIRE_URL'); placewire.device.get_device()",
        /cannot ask for one: set PLACEWIRE_URL/,
      ],
      ["reloads", "os.environ['PLACEWIRE_URL'] = url\n%reload_ext placewire", /^$/],
      [
        "shows a compile error with the cell's line, and no Python",
        "%%cuda\n__global__ void f() {\n  missing = 1;\n}",
        /^CompileError: cell.cu:3:3: error[^]*3 \| {3}missing = 1;(?![^]*Traceback)/,
      ],
      ["counts blank lines above the magic", "\n \n%%cuda\nint x = missing;", /cell.cu:4:9: error/],
      ["names a wrong option", "%%cuda --nope\n;", /the flag "--nope" is not known/],
      [
        "takes options",
        `%%cuda --name module --device cpu -D N=5 --kernel 'say<2>' --fmad=false -std=c++20
         static_assert(__cplusplus > 201703);
         template <int K> __global__ void say() { printf("%d\\n", K * N); }
         namespace deep { __global__ void spin(volatile int *flag) { while (!*flag) {} } }
         __global__ void babble() { for (int i = 0; i < 5000; i++) printf("line %d\\n", i); }
         __global__ void crash(volatile int *nowhere) { *nowhere = 1; }`,
        /<Module on Place\(cpu\)/,
      ],
      [
        "leaves the package's frames out of a traceback",
        "spin[1, 1]('text')",
        /^(?![^]*_api\/module.py)[^]*spin[^]*InvalidArgumentError.*argument 1 of deep::spin/,
      ],
      ["shows output in its own cell", "module.kernel('say<2>')[1, 2]()", /^10\n10\n$/],
      [
        "shows only the start of a flood",
        "babble[1, 1]()",
        /^line 0\n(?![^]*line 2000)[^]*the rest is left out[^\n]*\n$/,
      ],
      [
        "and captures all of it",
        "%%capture flood\nbabble[1, 1](); placewire.device.cuda.synchronize()",
        /^$/,
      ],
      ["for a later cell", "len(flood.stdout.splitlines())", /^5000$/],
      [
        "runs a cell that has a main",
        `%%cuda -D N=3 -O3 --std c++20 -Xcompiler -DHOST --checked -- word
         static_assert(__cplusplus > 201703);
         #if !defined(HOST) && !defined(__CUDA_ARCH__)
         #error the host half lacks its define
         #endif
         #include <cstdio>
         __global__ void say() { printf("device %d\\n", N); }
         int main(int, char **argv) { say<<<1, 1>>>(); cudaDeviceSynchronize(); puts(argv[1]); return 4; }`,
        /^device 3\nword\nThe program ended with status 4.\n$/,
      ],
      [
        "shows a long transfer's progress",
        `def slowly():
             for _ in range(3):
                 time.sleep(0.6)
                 yield bytes(1024)
         \ncpu = placewire.default_session().context()\ncpu.zeros('uint8', 3072).upload(slowly())`,
        /^Uploading 1 KiB of 3 KiB$/,
      ],
      [
        "can be interrupted, and then does not wait for output",
        `flag = cpu.zeros('int32', 1); spin[1, 1](flag); print('interrupt me'); flag.read()`,
        /^(?![^]*DeadlineExceeded)[^]*KeyboardInterrupt/,
      ],
      ["and reset", "placewire.default_session().reset(); cpu.array([7]).tolist()", /^\[7\]$/],
      ["which keeps the kernels", "module.kernel('say<2>')[1, 1]()", /^10\n$/],
      [
        "awaits the cell where nothing can block",
        "placewire._magic.can_block = lambda: False",
        /^$/,
      ],
      ["and still compiles", "%%cuda\n__global__ void late() {}", /<Module on Place\(cpu\): late>/],
      ["leaves a kernel running", "spin[1, 1](cpu.zeros('int32', 1))", /^$/],
    ];
    const file = writeNotebook(steps.map(([, source]) => source));
    const { cells } = await execute(file, { url: server.url });
    for (const [index, [name, , expected]] of steps.entries()) {
      await t.test(name, () => assert.match(textOf(cells[index]), expected));
    }
    await t.test("which ends with the notebook's", () => untilMetric(server, "sessions", 0));
    await t.test("removes the progress bar at the end", () => {
      const updates = cells.flatMap((cell) => cell.metadata.updates);
      assert.match(updates[0]["text/html"], /<progress value="2048" max="3072">/);
      assert.equal(updates.at(-1)["text/html"], "");
    });
  });
});
