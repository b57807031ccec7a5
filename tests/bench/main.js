// ./dev bench: measures each row beside its baseline.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

import { fromRoot } from "../support/paths.js";
import { measure } from "./measure.js";
import { plot } from "./plot.js";
import { arrayRows } from "./rows/arrays.js";
import { evaluationRows } from "./rows/evaluation.js";
import { footprintRows } from "./rows/footprint.js";
import { kernelRows } from "./rows/kernels.js";
import { linkRows } from "./rows/links.js";
import { modelRows } from "./rows/model.js";
import { programRows } from "./rows/programs.js";
import { sharingRows } from "./rows/sharing.js";
import { tableHead, tableRow } from "./table.js";

// A file of its own, so that ./dev can show it before anything is built.
const USAGE = readFileSync(fromRoot("tests/bench/usage.txt"), "utf8").trimEnd();

const plotted = [...linkRows, ...sharingRows, ...kernelRows, ...modelRows];

function readOptions() {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }];
  const { values } = parseArgs({
    options: { only: text, rounds: text, effort: text, output: text, peer: flag, json: flag },
  });
  const { only = "", output = fromRoot("build/bench") } = values;
  const [rounds, effort] = [Number(values.rounds ?? 9), Number(values.effort ?? 1)];
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a count");
  if (!(effort > 0 && effort <= 1)) throw new Error("--effort takes a share, up to 1");
  const pattern = new RegExp(only, "i");
  const rows = [
    ...plotted,
    ...arrayRows,
    ...programRows,
    ...evaluationRows,
    ...footprintRows,
  ].filter(({ name }) => pattern.test(name));
  if (rows.length === 0) throw new Error(`no row's name matches ${only}`);
  return { ...values, rows, rounds, effort, output };
}

let options;
try {
  options = readOptions();
} catch (error) {
  const wantsHelp = process.argv.includes("--help");
  console.error(wantsHelp ? USAGE : `bench: ${error.message}\n\n${USAGE}`);
  process.exit(wantsHelp ? 0 : 2);
}

const machine = {
  processor: os.cpus()[0].model,
  cores: os.availableParallelism(),
  kernel: os.release(),
  node: process.version,
  loadAtStart: os.loadavg()[0],
};
const printTable = options.json ? console.error : console.log;
const results = [];
printTable(tableHead(options));
for (const row of options.rows) {
  results.push(await measure(row, options));
  printTable(tableRow(results.at(-1), options));
}

const { rounds, effort, output } = options;
const json = JSON.stringify({ machine, rounds, effort, results }, null, 2);
const isPlotted = ({ ratio }, index) => ratio && plotted.includes(options.rows[index]);
mkdirSync(output, { recursive: true });
writeFileSync(path.join(output, "results.json"), `${json}\n`);
writeFileSync(path.join(output, "plot.svg"), plot(results.filter(isPlotted)));
if (options.json) console.log(json);
console.error(`bench: results.json and plot.svg are in ${output}`);
if (results.some(({ verdict }) => verdict === "failed")) process.exitCode = 1;
