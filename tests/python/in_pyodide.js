// Runs the suite in Pyodide, with the wheel that the server offers.
// Usage: node in_pyodide.js node|chromium
import { readFileSync, readdirSync } from "node:fs";

import { openPage, startBrowser } from "../support/browser.js";
import { fromRoot } from "../support/paths.js";
import { pyodideWheel } from "./support.js";

/** It also runs in a page, so it uses nothing from around it. */
async function runSuite({ pyodideUrl, wheelUrl, files, env }) {
  const { loadPyodide } = await import(pyodideUrl);
  const pyodide = await loadPyodide({ env, stdout: console.log, stderr: console.log });
  await pyodide.loadPackage(wheelUrl);
  for (const [name, text] of files) pyodide.FS.writeFile(name, text);
  await pyodide.runPythonAsync("import harness; await harness.main()");
}

const suite = (name) => fromRoot("tests/python/suite", name);
const { PLACEWIRE_URL, CUTTING_URL, EXPIRING_URL, UNREACHABLE_URL } = process.env;
const origin = new URL(PLACEWIRE_URL.replace("ws", "http")).origin;
const job = {
  wheelUrl: `${origin}/wheels/${pyodideWheel}`,
  files: readdirSync(suite(""))
    .filter((name) => name.includes("."))
    .map((name) => [name, readFileSync(suite(name), "utf8")]),
  env: { PLACEWIRE_URL, CUTTING_URL, EXPIRING_URL, UNREACHABLE_URL },
};

if (process.argv[2] === "node") {
  await runSuite({ ...job, pyodideUrl: "pyodide" });
} else {
  const browser = await startBrowser();
  try {
    const page = await openPage(browser, `${origin}/lab/`);
    page.on("console", (message) => console.log(message.text()));
    await page.evaluate(runSuite, { ...job, pyodideUrl: `${origin}/lab/pyodide.mjs` });
  } finally {
    await browser.close();
  }
}
