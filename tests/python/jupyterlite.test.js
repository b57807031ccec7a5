// The sites of `./dev site`, served by the server, in Chromium.
import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { startBrowser } from "../support/browser.js";
import { scrape, untilMetric } from "../support/observe.js";
import { fromRoot } from "../support/paths.js";
import { run, scratchDirectory, succeed } from "../support/process.js";
import { startServer } from "../support/server.js";
import { unlessAll } from "../support/tiers.js";
import { LiteNotebook, createPyodide, startPackageHost, writeWheel } from "./lite.js";
import { lacksTools, toolsPython } from "./tools.js";
import { TUTORIALS, assertTutorialOutput } from "./tutorials.js";

const script = fromRoot("python/distribution/lite_site.py");
const skip = lacksTools || unlessAll;

// So that nothing but the product's own doing can end a runaway kernel or its session.
const config = { limits: { kernel_seconds: 3600, resume_seconds: 3600 } };

const RUNAWAYS = `%%cuda
__global__ void spin(volatile int *flag) { while (!*flag) {} }
__global__ void babble() { for (int i = 0;; i++) printf("line %d\\n", i); }`;

// The distribution's own packages are compiled, and npm has none of them.
const STAND_INS = {
  numpy: {
    "numpy.py": `class dtype: pass
generic = ndarray = dtype
def empty(shape, dtype): return memoryview(bytearray(4 * shape[0])).cast('i')`,
  },
  matplotlib: { "matplotlib.py": "NAME = 'matplotlib'" },
  micropip: {
    "micropip/__init__.py":
      "async def install(requirements, **options): print('got', requirements)",
    "micropip/package_index.py": "ProjectInfo = query_package = fetch_string_and_headers = None",
  },
};

async function buildSite(...args) {
  const site = scratchDirectory();
  await succeed(toolsPython, [script, site, ...args], { seconds: 600 });
  return site;
}

async function runTutorial(notebook, name) {
  const text = (await notebook.runAll()).join("\n");
  assertTutorialOutput(name, text);
  assert.ok(!(await notebook.page.content()).includes(notebook.server.token));
}

async function startRunaway(notebook) {
  const cell = await notebook.start("spin[1, 1](gpu.zeros('int32', 1)); gpu.synchronize()");
  await cell.getByText("Waiting for the server").waitFor();
  assert.equal((await scrape(notebook.server)).sessions, 1);
  return cell;
}

async function press(notebook, cell, name) {
  await cell.getByRole("button", { name, exact: true }).click();
  return notebook.outputOf(cell);
}

describe("JupyterLite", { skip }, () => {
  let host, server, browser, notebook;
  before(async () => {
    const hosted = scratchDirectory();
    const wheels = [];
    for (const [name, files] of Object.entries(STAND_INS)) {
      wheels.push(await writeWheel(hosted, name, files));
    }
    const altered = await writeWheel(hosted, "altered");
    const carried = await writeWheel(scratchDirectory(), "carried");
    const pyodide = createPyodide([...wheels, altered, carried]);
    appendFileSync(altered, "\0");
    copyFileSync(carried, path.join(pyodide, path.basename(carried)));
    host = await startPackageHost(hosted);

    const extra = await writeWheel(scratchDirectory(), "extra");
    const site = await buildSite("--pyodide", pyodide, "--packages", host.url, "--wheel", extra);
    server = await startServer({ config, args: ["--site", site] });
    browser = await startBrowser();
    notebook = await LiteNotebook.open(browser, server, "2-a-first-kernel");
  });
  after(async () => {
    await browser?.close();
    await server?.stop();
    host?.close();
  });

  it("runs a tutorial", () => runTutorial(notebook, "2-a-first-kernel"));

  it("loads NumPy for numpy(), before any import of it", async () => {
    assert.doesNotMatch(host.asked.join(), /numpy|matplotlib/);
    assert.match(await notebook.run("gpu.array([4, 2], 'int32').numpy().tolist()"), /\[4, 2\]/);
  });

  it("imports from the site and the distribution, and asks no other host", async () => {
    const source = "import extra, carried, matplotlib\nextra.NAME, carried.NAME, matplotlib.NAME";
    assert.match(await notebook.run(source), /'extra', 'carried', 'matplotlib'/);
    assert.match(await notebook.run("%pip install something"), /got \['something'\]/);
    assert.doesNotMatch(host.asked.join(), /extra|carried/);
    const allowed = [server.pageUrl, host.url].map((url) => new URL(url).host);
    assert.deepEqual(notebook.hosts, new Set(allowed));
  });

  it("refuses a package that differs from the lock file's", async () => {
    assert.match(await notebook.run("import altered"), /ModuleNotFoundError/);
    assert.match(host.asked.join(), /altered/);
  });

  it("counts blank lines above %%cuda", async () => {
    assert.match(await notebook.run("\n\n%%cuda\nint x = missing;"), /cell.cu:4:9: error/);
  });

  it("gives a waiting cell buttons that stop it", async () => {
    await notebook.run(RUNAWAYS);
    const waiting = await startRunaway(notebook);
    assert.match(await press(notebook, waiting, "Stop"), /KeyboardInterrupt.*was stopped/);
    const awaiting = await notebook.start("await gpu.synchronize_async()");
    assert.match(await press(notebook, awaiting, "Stop and reset"), /KeyboardInterrupt.*was reset/);
    assert.match(await notebook.run("hello[1, 1]()"), /Hello from thread 0/);
    assert.equal(await notebook.page.getByRole("button", { name: "Stop", exact: true }).count(), 0);
  });

  it("shows only the start of a flood", async () => {
    const cell = await notebook.start("babble[1, 1]()");
    await cell.getByText("the rest is left out").waitFor();
    const text = await press(notebook, cell, "Stop and reset");
    assert.match(text, /^line 0\n/);
    assert.doesNotMatch(text, /line 2000/);
  });

  it("ends a runaway kernel at Restart Kernel", async () => {
    await startRunaway(notebook);
    await notebook.command("Kernel", "Restart Kernel…");
    await notebook.page.locator(".jp-Dialog .jp-mod-accept").click();
    await untilMetric(server, "sessions", 0);
  });

  it("and when the tab closes", async () => {
    const source = "%load_ext placewire\nimport placewire\ngpu = placewire.connect().context()";
    const connecting = await notebook.start(source);
    await notebook.answerPrompt();
    await notebook.outputOf(connecting);
    await notebook.run(RUNAWAYS);
    await startRunaway(notebook);
    await notebook.page.close();
    await untilMetric(server, "sessions", 0);
  });
});

describe("a self-contained JupyterLite, without JavaScript Promise Integration", { skip }, () => {
  let server, browser;
  before(async () => {
    const site = await buildSite("--self-contained");
    const loader = path.join(site, "static/pyodide/pyodide.js");
    const removal = "delete WebAssembly.Suspending; delete WebAssembly.promising;";
    writeFileSync(loader, removal + readFileSync(loader, "utf8"));
    server = await startServer({ config, args: ["--site", site] });
    browser = await startBrowser();
  });
  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  for (const name of Object.keys(TUTORIALS)) {
    it(`runs the tutorial ${name}`, async () => {
      const notebook = await LiteNotebook.open(browser, server, name);
      await runTutorial(notebook, name);
      assert.match(await notebook.run("session.ping()"), /cannot block here/);
      const download = await notebook.run("await session.context().zeros('int8', 1).numpy_async()");
      assert.match(download, /NumPy could not be loaded/);
      assert.deepEqual([...notebook.hosts], [new URL(server.pageUrl).host]);
      await notebook.page.close();
    });
  }
});

describe("./dev site", { skip }, () => {
  it("takes packages from Pyodide's distribution, by the hashes of its lock file", async () => {
    const read = (...parts) => JSON.parse(readFileSync(path.join(...parts, "pyodide-lock.json")));
    const { info, packages } = read(fromRoot("node_modules/pyodide-jupyterlite"));
    const built = read(await buildSite(), "static/pyodide").packages;
    for (const name of ["numpy", "matplotlib", "micropip", "sqlite3"]) {
      const address = `https://cdn.jsdelivr.net/pyodide/v${info.version}/full/${packages[name].file_name}`;
      assert.deepEqual(built[name], { ...packages[name], file_name: address });
    }
  });

  it("refuses what it cannot build", async () => {
    const fresh = path.join(scratchDirectory(), "site");
    const occupied = scratchDirectory();
    writeFileSync(path.join(occupied, "notes.txt"), "");
    for (const [args, cause] of [
      [[occupied], /neither empty nor an earlier site/],
      [[fresh, "--wheel", "absent.whl"], /absent.whl is not a wheel/],
      [[fresh, "--pyodide", occupied], /is not a Pyodide/],
      [[fresh, "--pyodide", fromRoot("node_modules/pyodide")], /needs Pyodide 0.27/],
      [[fresh, "--packages", "mirror/full"], /takes an http or https URL/],
    ]) {
      const { status, stderr } = await run(toolsPython, [script, ...args]);
      assert.equal(status, 2, stderr);
      assert.match(stderr, cause);
    }
  });
});
