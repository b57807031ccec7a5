import { readdirSync } from "node:fs";
import path from "node:path";

import { fromRoot, release } from "../support/paths.js";
import { scratchDirectory, succeed } from "../support/process.js";
import { runChecks } from "../support/tap.js";

export const systemPython = process.env.PYTHON ?? "/usr/bin/python3";

export const wheelsDirectory = path.join(release.prefix, "share/placewire/page/wheels");
const wheels = readdirSync(wheelsDirectory);
export const pyodideWheel = wheels.find((name) => name.endsWith("-any.whl"));
export const nativeWheel = wheels.find((name) => name !== pyodideWheel);

/** The variables with which any CPython finds the served wheel, and the placewire command. */
export async function unpackNativeWheel() {
  const directory = scratchDirectory();
  const wheel = path.join(wheelsDirectory, nativeWheel);
  await succeed(systemPython, ["-m", "zipfile", "-e", wheel, directory]);
  return {
    PYTHONPATH: directory,
    // Jupyter starts several times, and is slow to compile.
    PYTHONDONTWRITEBYTECODE: "",
    PATH: [path.join(release.prefix, "bin"), process.env.PATH].join(path.delimiter),
  };
}

/** Runs the tests of tests/python/arrays/ on a server's default device. They need NumPy 2. */
export async function checkArrays(t, python, url) {
  const env = { ...(await unpackNativeWheel()), PLACEWIRE_URL: url };
  env.PYTHONPATH += path.delimiter + fromRoot("tests/python/suite");
  const harness = ["-c", "import asyncio, harness; asyncio.run(harness.main('.'))"];
  await runChecks(t, python, harness, { cwd: fromRoot("tests/python/arrays"), env, seconds: 900 });
}
