// That the benchmark runs and reckons rightly. Nothing here depends on a speed.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { fromRoot } from "../support/paths.js";
import { run, scratchDirectory, succeed } from "../support/process.js";
import { judge, summarize } from "./measure.js";

const main = fromRoot("tests/bench/main.js");

test("a summary has the median, and the interquartile range as a share of it", () => {
  const { median, spread } = summarize([50, 10, 30, 20, 40]);
  assert.deepEqual([median, spread], [30, 20 / 30]);
  assert.equal(summarize([1, 2]).median, 1.5);
});

test("a row is judged by the median of its rounds' ratios, or else by its own figure", () => {
  const figures = { ours: [1, 20, 9], baseline: [2, 10, 3] };
  assert.equal(judge({ atMost: 2 }, figures).ratio.median, 2);
  assert.equal(judge({ atMost: 2 }, figures).verdict, "met");
  assert.equal(judge({ atLeast: 2.1 }, figures).verdict, "missed");
  assert.equal(judge({ atMost: 8 }, { ours: figures.ours }).verdict, "missed");
});

test("the benchmark measures rows beside their baselines, and writes JSON and a plot", async () => {
  const output = scratchDirectory();
  const only = "^native(, 4|.*(TLS|masks|40 ms).* up)|^node, (64 MiB down|empty)|^connect";
  const args = ["--only", only, "--rounds", "1", "--effort", "0.01", "--output", output];
  const table = await succeed(process.execPath, [main, ...args]);
  const { results } = JSON.parse(readFileSync(path.join(output, "results.json"), "utf8"));
  const plot = readFileSync(path.join(output, "plot.svg"), "utf8");
  assert.equal(results.length, 7);
  for (const { name, ours, baseline, ratio } of results) {
    assert.ok(ours.median > 0 && baseline.median > 0, name);
    assert.equal(ratio.median, ours.median / baseline.median);
    assert.ok(table.includes(`| ${name} |`) && plot.includes(`>${name}<`), name);
  }
});

test("the benchmark names a bad option", async () => {
  for (const [args, message] of [
    [["--only", "nothing at all"], /no row's name matches nothing at all/],
    [["--rounds", "few"], /--rounds takes a count/],
    [["--fast"], /Unknown option '--fast'/],
  ]) {
    const { status, stderr } = await run(process.execPath, [main, ...args]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
