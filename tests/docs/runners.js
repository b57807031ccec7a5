// How each kind of block is run. A runner takes the block's code, and the directory and the variables
// to run it with, and gives what it printed.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { inspect } from "node:util";

import { connect } from "placewire";

import { systemPython } from "../python/support.js";
import { fromRoot } from "../support/paths.js";
import { run, succeed } from "../support/process.js";
import { command, withServer } from "../support/server.js";
import { findTool } from "../support/tools.js";
import { importTypeScript } from "../support/typescript.js";
import { givenNames } from "./given.js";

const AsyncFunction = (async () => {}).constructor;

// A server in an example listens on a free port of loopback, and only until it is ready.
const SHELL_PRELUDE = `
placewire() {
    [[ $1 == serve ]] || { command placewire "$@"; return; }
    "$PREFIX/bin/placewire" "$@" --listen 127.0.0.1:0 --url-file url &
    until [[ -e url ]]; do kill -0 $!; sleep 0.02; done
    kill -INT $!
    wait $!
}
`;

function write({ cwd }, name, text) {
  writeFileSync(path.join(cwd, name), text);
  return path.join(cwd, name);
}

async function shell(code, place) {
  const outside = /(?<![\w/.-])(sudo|\.\/dev|pip|npm|docker|kubectl|systemctl)\s/.exec(code);
  assert.ok(!outside, `a test may not run ${outside?.[1]}; put <!-- skip: REASON --> before it`);
  const args = ["-eo", "pipefail", "-c", SHELL_PRELUDE + code];
  const { status, stdout, stderr } = await run("bash", args, place);
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

/** Turns each statement that ends with the comment "→ VALUE" into a check. */
const withChecks = (code) =>
  code.replace(
    /^( *)(.*?);? +(?:\/\/|#) → (.*)$/gm,
    (_, indent, statement, value) =>
      `${indent}expect(${statement.replace(/^console\.log/, "")}, ${JSON.stringify(value)})`,
  );

async function javascript(code, { env }) {
  const bare = (text) => text.replace(/\(\d+\)|\s/g, "");
  const printed = [];
  const names = {
    ...(await givenNames(env.PLACEWIRE_URL)),
    placewire: await import("placewire"),
    console: { log: (text) => printed.push(text) },
    expect: (value, text) => assert.equal(bare(inspect(value)), bare(text)),
  };
  const body = withChecks(code).replace(/^import (.*) from "placewire"/gm, "const $1 = placewire");
  try {
    await new AsyncFunction(...Object.keys(names), `{${body}}`)(...Object.values(names));
    await names.session.synchronize();
  } finally {
    await names.session.close();
  }
  return printed.join("\n");
}

async function readProblem(text, place) {
  const harness = await importTypeScript("web/eval/problem.ts");
  return harness.readProblem(write(place, "example.json", text));
}

export const runners = {
  sh: shell,
  js: javascript,
  python: (code, place) => {
    const script = write(place, "example.py", withChecks(code));
    return succeed(systemPython, [fromRoot("tests/docs/given.py"), script], place);
  },
  c: (code, place) => {
    write(place, "example.c", code);
    const flags = "-Wall -Werror $(pkg-config --cflags --libs placewire)";
    return shell(`cc example.c ${flags} && ./a.out`, place);
  },
  yaml: (code, place) => {
    write(place, "placewire.token", "token");
    return succeed(findTool("promtool"), ["check", "config", write(place, "example.yml", code)]);
  },
  json: (code, place) => shell(`placewire serve --config ${write(place, "c.json", code)}`, place),

  tokens: (code, place) =>
    succeed(command(), ["token", "list", "--tokens", write(place, "example.json", code)]),
  log: (code) =>
    withServer({ args: ["--log-format", "json"] }, async ({ url, output }) => {
      const example = JSON.parse(code);
      await (await connect(url)).close();
      const lines = output.stderr.trim().split("\n").map(JSON.parse);
      const real = lines.find(({ event }) => event === example.event);
      // The start-up token has no name.
      delete example.token_name;
      delete real.token_name;
      assert.deepEqual(Object.keys(real), Object.keys(example));
    }),
  problem: readProblem,
  case: async (code, place) => {
    const problem = JSON.parse(readFileSync(path.join(place.cwd, "problem.json"), "utf8"));
    const save = "import numpy\nfor name in 'xy': numpy.save(name, numpy.zeros(1000, 'float32'))";
    await succeed(systemPython, ["-c", save], place);
    await readProblem(JSON.stringify({ ...problem, tests: [JSON.parse(code)] }), place);
  },
  reference: async (code, place) => {
    const problem = JSON.parse(readFileSync(path.join(place.cwd, "problem.json"), "utf8"));
    const changes = { reference: write(place, "reference.py", code), baseline: undefined };
    write(place, "problem.json", JSON.stringify({ ...problem, ...changes }));
    const script = `PLACEWIRE_PYTHON=${systemPython} placewire eval problem.json fast.cu`;
    assert.match(await shell(script, place), /"verdict":"correct"/);
  },
  /** It is the end of a solution that another example evaluates. */
  submission: (code, { cwd }) =>
    assert.ok(readFileSync(path.join(cwd, "fast.cu"), "utf8").endsWith(code)),
  steps: async (code) => {
    const { arrays, launches } = (
      await importTypeScript("web/workbench/gallery/steps.ts")
    ).parseSteps(code);
    assert.equal(arrays.length + launches.length, code.trim().split("\n").length);
  },
};
