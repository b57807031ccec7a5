// How problem files, expressions and models' answers are read.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { systemPython } from "../../python/support.js";
import { succeed } from "../../support/process.js";
import { randomNumbers } from "../../support/random.js";
import { importTypeScript } from "../../support/typescript.js";
import { problemFor, writeFile, writeProblem } from "./harness.js";

const { readProblem } = await importTypeScript("web/eval/problem.ts");
const { parseExpression } = await importTypeScript("web/eval/expression.ts");
const { codeOf, refuseForeignLanguage } = await importTypeScript("web/eval/languages.ts");

const readText = (text) => readProblem(writeFile("problem.json", text));

function readChanged(change) {
  const problem = problemFor();
  change(problem);
  return readProblem(writeProblem(problem));
}

describe("a problem file", () => {
  it("is the same problem with comments, trailing commas and Windows' line ends", () => {
    const plain = JSON.stringify({ ...problemFor(), description: "a // b, ]" }, null, 2);
    const typed = `\uFEFF// Note\n${plain.replace(/\n *[\]}]/g, ", /* end */$&")}`;
    assert.equal(readText(typed.replaceAll("\n", "\r\n")).sha256, readText(plain).sha256);
  });

  it("names the line of a syntax error", () => {
    assert.throws(() => readText('{\n "a": 1\n "b": 2 }'), /line 3, column 2: .*comma expected/);
    assert.throws(() => readText("{\n\n 'a': 1 }"), /line 3, column 2/);
    assert.throws(() => readText("[".repeat(1e6)), /nested too deeply/);
  });

  it("takes values as people type them", () => {
    const problem = readChanged((it) => {
      Object.assign(it, {
        version: "1",
        seconds: "2m",
        cublas: "TRUE",
        timing: { seconds: "500ms" },
      });
      it.arguments[0].dtype = "Float32";
      it.tests = ["1000", "1,000,000", "64Ki", "2k", "1e3", "1 << 10", "1_000"].map((n) => ({ n }));
    });
    const { seconds, allowsCublas, timing, tests } = problem;
    assert.deepEqual([seconds, allowsCublas, timing.seconds], [120, true, 0.5]);
    assert.equal(tests[0].tensors[0].dtype, "float32");
    const sizes = tests.map(({ values }) => values.n);
    assert.deepEqual(sizes, [1000, 1e6, 65536, 2000, 1000, 1024, 1000]);
  });

  it("works out axes, scalars and work for each case, past 2 GiB too", () => {
    const { tests } = readChanged((it) => {
      it.arguments[1].shape = ["n - k + 1", 2];
      it.arguments[3].value = "k // 2";
      Object.assign(it, { flops: "2 * n * k", bytes: 8, benchmarks: [] });
      it.tests = [
        { n: "4 * k", k: 3 },
        { n: "8Gi", k: 1 },
      ];
    });
    const { tensors, parameters, flops, bytes, values } = tests[0];
    assert.deepEqual([tensors[1].shape, tensors[1].count], [[10, 2], 20]);
    assert.deepEqual([parameters, flops, bytes], [[null, null, 12, 1], 72, 8]);
    assert.deepEqual(values, { n: 12, k: 3 });
    assert.equal(tests[1].tensors[0].count, 2 ** 33);
  });

  const withAxis = (axis) => (it) => (it.arguments[1].shape = [axis]);
  const flaws = [
    [
      /shape\[0\] \("n - 11"\), in tests\[0\]: it must be a whole number.*not -1/,
      withAxis("n - 11"),
    ],
    [/in tests\[0\]: it must be a whole number.*not 2.5/, withAxis("n / 4")],
    [/in tests\[0\]: it divides by zero/, withAxis("n // 0")],
    [/tests\[0\].m: it is missing/, withAxis("n * m")],
    [/a power is written \*\*/, withAxis("n ^ 2")],
    [/2n is no number; a product needs \*/, withAxis("2n")],
    [/k is both a name and a unit/, withAxis("2k + k")],
    [/there is no function exit/, withAxis("exit(1)")],
    [/tests\[0\].n: it depends on itself/, (it) => (it.tests[0].n = "n + 1")],
    [/which no device has/, (it) => (it.tests[0].n = 2 ** 52)],
    [/baseline: gone.py/, (it) => (it.baseline = "gone.py")],
    [/"1,500"/, (it) => it.arguments.push({ name: "a", dtype: "float32", value: "1,500" })],
  ];
  for (const [message, change] of flaws) {
    it(`is refused with ${message.source.replaceAll("\\", "")}`, () =>
      assert.throws(() => readChanged(change), message));
  }
});

it("expressions have the values that Python gives them", async () => {
  const random = randomNumbers(1);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const forms = [
    "# + #",
    "# - #",
    "# * #",
    "# // #",
    "# % #",
    "-#",
    "(#)",
    "(#) ** 2",
    "min(#, #)",
  ];
  const grow = (depth) =>
    depth === 0
      ? pick(["n", "1", "2", "7", "(3 << 2)", "(n >> 1)"])
      : pick(forms).replaceAll("#", () => grow(depth - 1));
  const texts = Array.from({ length: 500 }, () => grow(3));
  const script = `import sys
for text in sys.argv[1:]:
    try: print(eval(text, {"n": 5}))
    except ZeroDivisionError: print("none")`;
  const printed = (await succeed(systemPython, ["-c", script, ...texts])).split("\n");
  texts.forEach((text, i) => {
    const evaluate = () => parseExpression(text).evaluate(() => 5);
    if (printed[i] === "none") assert.throws(evaluate, /divides by zero/, text);
    else assert.equal(String(evaluate()), printed[i], text);
  });
});

describe("a model's answer", () => {
  const [kernel, host] = ["__global__ void k() {}\n", "void solve() { k<<<1, 1>>>(); }\n"];
  const code = kernel + host;
  const fenced = (text, label = "cuda") => `\`\`\`${label}\n${text}\`\`\`\n`;
  const answers = {
    "with prose around it": `Sure!\n${fenced(code)}That's all.`,
    "with no label": fenced(code, ""),
    "that was cut short": `\`\`\`C++\n${code.trim()}`,
    "after a draft": `${fenced(`${code}// draft\n`)}Better:\n${fenced(code)}`,
    "before its use":
      fenced(code) + fenced("int main() { solve(); }\n") + fenced("nvcc a.cu\n", "sh"),
    "in two blocks": `${fenced(kernel)}And then:\n${fenced(host)}`,
  };
  for (const [title, text] of Object.entries(answers))
    it(`${title} is read as its code`, () => assert.equal(codeOf(text, "solve"), code));

  it("that is CUDA with a fence in a comment stays whole", () => {
    const text = `/*\n${fenced("solve();\n")}*/\n${code}`;
    assert.equal(codeOf(text, "solve"), text);
  });

  it("in another language is named, and a mistake in CUDA is not", () => {
    const languageOf = (text) => refuseForeignLanguage(codeOf(text, "solve"), "solve")?.message;
    assert.match(languageOf(fenced("import torch\nimport triton\n", "python")), /it is Triton/);
    assert.match(languageOf("from torch.utils.cpp_extension import load_inline"), /PyTorch ext/);
    assert.equal(languageOf(`// import torch\n${code}}`), undefined);
  });
});
