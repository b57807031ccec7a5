// Drives JupyterLite in a browser, and stands in for the host of Pyodide's distribution.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";

import { fromRoot } from "../support/paths.js";
import { eventually, scratchDirectory, succeed } from "../support/process.js";
import { toolsPython } from "./tools.js";

const WRITE_WHEEL = `import json, pathlib, sys, wheels
directory, name, files = sys.argv[1:]
files = {path: text.encode() for path, text in json.loads(files).items()}
print(wheels.write_wheel(pathlib.Path(directory), name, "1", files))`;

export function writeWheel(directory, name, files = { [`${name}.py`]: `NAME = '${name}'` }) {
  const args = ["-c", WRITE_WHEEL, directory, name, JSON.stringify(files)];
  return succeed(toolsPython, args, { cwd: fromRoot("python/distribution") });
}

/** npm's Pyodide, with these wheels in its lock file in place of packages of the same names. */
export function createPyodide(wheels) {
  const directory = scratchDirectory();
  cpSync(fromRoot("node_modules/pyodide-jupyterlite"), directory, { recursive: true });
  const lockFile = path.join(directory, "pyodide-lock.json");
  const lock = JSON.parse(readFileSync(lockFile, "utf8"));
  for (const wheel of wheels) {
    const [name] = path.basename(wheel).split("-");
    lock.packages[name] = {
      ...lock.packages.numpy,
      name,
      imports: [name],
      file_name: path.basename(wheel),
      sha256: createHash("sha256").update(readFileSync(wheel)).digest("hex"),
    };
  }
  writeFileSync(lockFile, JSON.stringify(lock));
  return directory;
}

/** Serves a directory's files to every origin. `asked` lists their names. */
export async function startPackageHost(directory) {
  const asked = [];
  const server = createServer((request, response) => {
    const file = path.join(directory, path.basename(request.url));
    asked.push(path.basename(file));
    response.writeHead(existsSync(file) ? 200 : 404, { "access-control-allow-origin": "*" });
    response.end(existsSync(file) ? readFileSync(file) : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/full/`,
    asked,
    close: () => server.close(),
  };
}

export class LiteNotebook {
  /** Those that the tab and its workers have asked for anything. */
  hosts = new Set();

  static async open(browser, server, name) {
    // A page that owns its context would take the browser's whole network state with it.
    const context = await browser.newContext({ viewport: { width: 1100, height: 8000 } });
    const page = await context.newPage();
    const notebook = new LiteNotebook(page, server);
    await page.goto(new URL(`/lab/lab/index.html?path=${name}.ipynb`, server.pageUrl).href);
    await page.getByText("Python (Pyodide) | Idle").waitFor();
    return notebook;
  }

  constructor(page, server) {
    this.page = page;
    this.server = server;
    page.setDefaultTimeout(300_000);
    page.context().on("request", (request) => {
      const { host } = new URL(request.url());
      if (host) this.hosts.add(host);
    });
  }

  async command(menu, item) {
    await this.page.getByRole("menuitem", { name: menu, exact: true }).click();
    await this.page.locator(".lm-Menu").getByText(item, { exact: true }).click();
  }

  async answerPrompt() {
    await this.page.locator("input[type=password]").fill(this.server.url);
    await this.page.keyboard.press("Enter");
  }

  /** Gives each code cell's output. */
  async runAll() {
    await this.command("Run", "Run All Cells");
    await this.answerPrompt();
    await this.outputOf(this.page.locator(".jp-CodeCell").last());
    return this.page.locator(".jp-CodeCell .jp-OutputArea").allInnerTexts();
  }

  /** Starts a new cell at the end, and gives it. */
  async start(source) {
    await this.page.getByText("Click to add a cell").click();
    const cells = this.page.locator(".jp-CodeCell");
    const cell = cells.nth((await cells.count()) - 1);
    await cell.locator(".cm-content").click();
    await this.page.keyboard.insertText(source);
    await this.page.keyboard.press("Control+Enter");
    return cell;
  }

  /** Waits for the cell's end. */
  async outputOf(cell) {
    const prompt = cell.locator(".jp-InputPrompt");
    await eventually("the cell's end", async () => /\d/.test(await prompt.innerText()), 300);
    return cell.locator(".jp-OutputArea").innerText();
  }

  async run(source) {
    return this.outputOf(await this.start(source));
  }
}
