// Problems whose reference is Python.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { systemPython, unpackNativeWheel } from "../../python/support.js";
import { eventually, scratchDirectory, start, succeed } from "../../support/process.js";
import { command, startServer } from "../../support/server.js";
import { unlessAll } from "../../support/tiers.js";
import { evalArguments, evaluate, writeFile } from "./harness.js";

const env = { PLACEWIRE_PYTHON: systemPython };

const PROBLEM = `{
  // The differences between neighbours.
  "version": 1,
  "entry": "differ",
  "arguments": [
    { "name": "x", "dtype": "float32", "shape": ["n"], "role": "input", "fill": { "uniform": [1, 9] } },
    { "name": "y", "dtype": "float32", "shape": ["n - 1"], "role": "output" },
    { "name": "count", "dtype": "int32", "value": "n - 1" },
  ],
  "tests": [{ "n": 2 }, { "n": "2**6" }],
  "reference": "reference.py",
}`;
const REFERENCE = "def reference(x, y, count):\n    y[:] = x[1:] - x[:count]\n";

const solution = (formula) => `
__global__ void kernel(const float *x, float *y) { int i = threadIdx.x; y[i] = ${formula}; }
void differ(const float *x, float *y, int count) { kernel<<<1, count>>>(x, y); }
`;
const RIGHT = solution("x[i + 1] - x[i]");
const right = writeFile("right.cu", RIGHT);
const absolute = writeFile("absolute.cu", solution("fabsf(x[i + 1] - x[i])"));

function problemWith(python, others = {}) {
  const folder = scratchDirectory();
  const files = { "problem.json": PROBLEM, "reference.py": python, ...others };
  for (const [name, text] of Object.entries(files)) writeFile(name, text, folder);
  return folder;
}

describe("a reference in Python", () => {
  let server;
  before(async () => (server = await startServer()));
  after(() => server?.stop());

  async function expectVerdicts(folder, files, verdicts) {
    const result = await evaluate(server.url, [folder, ...files], { env, cwd: folder });
    const found = result.lines.map(({ verdict }) => verdict);
    assert.deepEqual(found, verdicts, result.stdout);
    return result;
  }

  it("gives the answers, imports its neighbours, and runs no submission", async () => {
    const folder = problemWith("from helper import reference\nprint('loaded')", {
      "helper.py": REFERENCE,
      "numpy.py": "import triton\nraise SystemExit('a submission ran')",
      "answer.md": `Here it is:\n\n\`\`\`cuda${RIGHT}\`\`\`\nIt's fast.`,
      "extension.cu": "#include <torch/extension.h>",
    });
    const { lines, stderr } = await expectVerdicts(
      folder,
      [right, absolute, "answer.md", "numpy.py", "extension.cu"],
      ["correct", "wrong_answer", "correct", "unsupported", "unsupported"],
    );
    assert.deepEqual(lines[1].failure.argument, "y");
    assert.match(lines[3].message, /it is Triton, and only CUDA C\+\+ that defines differ/);
    assert.match(lines[4].message, /it is a PyTorch extension/);
    assert.match(stderr, /loaded/);
  });

  it("makes inputs with generate, which starts from their fills", async () => {
    const generate = "def generate(seed, x, y, count):\n    x.sort()\n";
    const { lines } = await expectVerdicts(
      problemWith(REFERENCE + generate),
      [absolute],
      ["correct"],
    );
    assert.equal(lines[0].open_to_remembered_answers, false);
  });

  it("is marked if generate ignores its seed", { skip: unlessAll }, async () => {
    const generate =
      "def generate(seed, x, y, count):\n    x[:] = [i * i for i in range(x.size)]\n";
    const { lines } = await expectVerdicts(problemWith(REFERENCE + generate), [right], ["correct"]);
    assert.equal(lines[0].open_to_remembered_answers, true);
  });

  it("judges with check, which NaN does not pass", async () => {
    const check = `def check(x, y, count, expected):
    return "a size is off" if (abs(abs(y) - abs(expected["y"])) > 1e-5).any() else True\n`;
    const others = ["x[i]", "NAN"].map((formula) => writeFile("a.cu", solution(formula)));
    const { lines } = await expectVerdicts(
      problemWith(REFERENCE + check),
      [absolute, ...others],
      ["correct", "wrong_answer", "wrong_answer"],
    );
    assert.match(lines[1].message, /a size is off/);
    assert.match(lines[2].message, /y\[0\] is nan/);
  });

  const flaws = [
    [/defines no function `reference`/, "def solve(): pass"],
    [/SyntaxError.*reference.py, line 1/, "def reference(:"],
    [/needs the package no_such_package.*PLACEWIRE_PYTHON/, "import no_such_package"],
    [/`reference` must take 3 arguments/, "def reference(x, y): pass"],
    [/`reference` returned a new value/, "def reference(x, y, n): return x[1:] - x[:-1]"],
    [/y\[0\] is NaN or was not written/, "def reference(x, y, n): y = x"],
    [/tests\[0\]: ZeroDivisionError.*line 2/, "def reference(x, y, n):\n  1 / 0"],
    [/generate, in tests\[0\]: KeyError/, `${REFERENCE}def generate(*_): {}[1]`],
    [/`check` must return True, False/, `${REFERENCE}def check(*_): pass`],
    [/tests\[0\].*check refuses/, `${REFERENCE}def check(*_): return False`],
    [/its Python ended without an answer/, "import os\nos._exit(1)"],
  ];
  for (const [index, [message, python]] of flaws.entries()) {
    const skip = index % 3 > 0 && unlessAll;
    it(`is refused with ${message.source.replaceAll("\\", "")}`, { skip }, async () => {
      const args = [problemWith(python), right];
      const { stdout, stderr } = await evaluate(server.url, args, { env, status: 2 });
      assert.match(stderr, message);
      assert.equal(stdout, "");
    });
  }

  it("says how to name a Python if there is none", async () => {
    const options = { env: { PLACEWIRE_PYTHON: "/no/python" }, status: 2 };
    const { stderr } = await evaluate(server.url, [problemWith(REFERENCE), right], options);
    assert.match(stderr, /`\/no\/python` cannot be started.*PLACEWIRE_PYTHON/);
  });

  it("ends with the command, even in an endless loop", async () => {
    const folder = problemWith("import os\nprint('pid', os.getpid())\nwhile True: pass");
    const { child, output, ended } = start(command(), evalArguments(server.url, folder, right), {
      env,
    });
    await eventually("its number", () => /pid \d+\n/.test(output.stderr));
    child.kill("SIGKILL");
    await ended;
    const status = `/proc/${/pid (\d+)/.exec(output.stderr)[1]}/status`;
    await eventually(
      "its end",
      () => !existsSync(status) || /zombie/.test(readFileSync(status, "utf8")),
    );
  });

  it(
    "runs in the Python that calls evaluate, and is read again when it changes",
    { skip: unlessAll },
    async () => {
      const folder = problemWith("from helper import reference", {
        "helper.py": `${REFERENCE}import os, sys\nassert sys.executable == os.environ["CALLER"]\n`,
      });
      const script = `import os, sys, placewire
os.environ["CALLER"] = sys.executable
score = lambda: placewire.evaluate(sys.argv[1], [sys.argv[2]], tests=2)[0]
first = score()
with open(sys.argv[3], "a") as file:
    file.write("def reference(x, y, count): y[:] = x[1:] + x[:-1]")
second = score()
print(first["verdict"], second["verdict"], first["problem_sha256"] == second["problem_sha256"])`;
      const args = ["-c", script, folder, RIGHT, path.join(folder, "helper.py")];
      const variables = { ...(await unpackNativeWheel()), PLACEWIRE_URL: server.url };
      assert.equal(
        await succeed(systemPython, args, { env: variables }),
        "correct wrong_answer False",
      );
    },
  );
});
