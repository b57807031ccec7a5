// Builds the package into web/dist and, given a directory, writes the page there, and the templates
// of standalone programs beside it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

import { build } from "esbuild";

import { bundleText, bundling, web, withWorker } from "./bundling.js";

// Inside a package of ES modules, Node refuses a file with a name such as a.out. So a shell has it
// evaluate the file. To Node, the second line is a string and a comment.
const SCRIPT_START = `#!/bin/sh
":" //; exec node --eval 'eval(fs.readFileSync(process.argv[1], "utf8"))' -- "$0" "$@"`;
const WASM_FILES = ["placewire.wasm", "placewire-cudart.wasm"];
const built = (name) => web("../build/wasm/wasm", name);

function lastChange(file) {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(...fs.readdirSync(file).map((name) => lastChange(path.join(file, name))));
}

// Its date decides whether the types are stale, so it is written only when it has changed.
function placeAbi() {
  const text = fs.readFileSync(built("abi.ts"), "utf8");
  const file = web("client/abi.ts");
  if (!fs.existsSync(file) || fs.readFileSync(file, "utf8") !== text) fs.writeFileSync(file, text);
}

// This is the only slow step.
function buildTypesIfStale() {
  const inputs = ["client", "tsconfig.json", "tsconfig.types.json"].map((name) => web(name));
  if (lastChange(web("dist/types/index.d.ts")) > Math.max(...inputs.map(lastChange))) return;
  fs.rmSync(web("dist/types"), { recursive: true, force: true });
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "-p", web("tsconfig.types.json")], { stdio: "inherit" });
}

// Vite's development server moves a dependency's script away from the files that it names.
function buildDevelopmentBundle() {
  let text = fs.readFileSync(web("dist/placewire.js"), "utf8");
  for (const name of WASM_FILES) {
    const data = `data:application/wasm;base64,${fs.readFileSync(built(name), "base64")}`;
    text = text.replace(`new URL("./${name}", import.meta.url)`, `new URL("${data}")`);
  }
  fs.writeFileSync(web("dist/development.js"), text);
}

async function buildPackage() {
  const library = { ...bundling, entryPoints: ["client/index.ts"] };
  await build({ ...library, ...(await withWorker("browser")), outfile: "dist/placewire.js" });
  await build({
    ...library,
    ...(await withWorker("node")),
    external: ["ws"],
    outfile: "dist/node.js",
  });
  for (const name of WASM_FILES) fs.writeFileSync(web("dist", name), fs.readFileSync(built(name)));
  buildDevelopmentBundle();
  buildTypesIfStale();
}

function licenseIn(root) {
  const license = fs.readdirSync(root).find((name) => /^licen[cs]e/i.test(name));
  return fs.readFileSync(path.join(root, license), "utf8");
}

function noticeOf(name) {
  const root = path.dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
  return `/* This contains ${name}.\n\n${licenseIn(root)}*/\n`;
}

/**
 * What `placewire cc` and `placewire run` put a program into, in the place of "@PROGRAM@", and the
 * scripts of `placewire eval`.
 */
async function buildTemplates(directory) {
  const define = {
    RUNTIME_BASE64: JSON.stringify(fs.readFileSync(built("placewire-cudart.wasm"), "base64")),
    PROGRAM_BASE64: '"@PROGRAM@"',
    // Else ws would look for optional modules beside the script.
    "process.env.WS_NO_BUFFER_UTIL": "true",
    "process.env.WS_NO_UTF_8_VALIDATE": "true",
  };
  const script = await bundleText("runner/standalone/script.ts", await withWorker("node", define));
  const page = await bundleText(
    "workbench/program_page/page.ts",
    await withWorker("browser", define),
  );
  const harness = await bundleText(
    "eval/main.ts",
    await withWorker("node", define, "eval/worker/main.ts"),
  );
  const survey = await bundleText("eval/survey.ts", { platform: "node" });
  const [ws, jsonc] = ["ws", "jsonc-parser"].map(noticeOf);
  // It must run both as CommonJS and as an ES module, whichever its name and its folder make it.
  const wrap = (text) => `${SCRIPT_START}
${ws}import("node:module").then(({ createRequire }) => ((require) => {${text}})(createRequire("/")));
`;
  const html = fs.readFileSync(web("workbench/program_page/page.html"), "utf8");
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(path.join(directory, "program.js"), wrap(script));
  fs.writeFileSync(path.join(directory, "eval.js"), wrap(harness) + jsonc);
  fs.writeFileSync(path.join(directory, "eval_survey.js"), jsonc + survey);
  fs.writeFileSync(
    path.join(directory, "program.html"),
    html.replace("</script>", () => `${page}</script>`),
  );
}

/** The libraries in a bundle ask that their notices go with it. */
function licensesOf({ inputs }) {
  const roots = Object.keys(inputs).map(
    (file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0],
  );
  const notices = [...new Set(roots)]
    .filter(Boolean)
    .map((root) => `${root.split("node_modules/").at(-1)}\n\n${licenseIn(web(root))}`);
  return notices.join("\n\n");
}

async function buildPage(directory) {
  const servedLibrary = {
    name: "served-library",
    setup(builder) {
      builder.onResolve({ filter: /^placewire$/ }, () => ({
        path: "./placewire.js",
        external: true,
      }));
    },
  };
  const { metafile } = await build({
    ...bundling,
    entryPoints: [
      { in: "workbench/main.ts", out: "page" },
      { in: "workbench/styles/page.css", out: "page" },
    ],
    minify: true,
    metafile: true,
    plugins: [servedLibrary],
    outdir: directory,
  });
  fs.writeFileSync(path.join(directory, "licenses.txt"), licensesOf(metafile));
  const files = ["index.html", "icon.svg"].map((name) => web("workbench", name));
  for (const file of [
    ...files,
    ...["placewire.js", ...WASM_FILES].map((name) => web("dist", name)),
  ]) {
    fs.copyFileSync(file, path.join(directory, path.basename(file)));
  }
}

if (![...WASM_FILES, "abi.ts"].map(built).every(fs.existsSync)) {
  console.error(`${built("")} lacks the WebAssembly files; run ./dev build`);
  process.exit(1);
}
placeAbi();
await buildPackage();
if (process.argv[2]) {
  await buildPage(path.resolve(process.argv[2]));
  await buildTemplates(path.resolve(process.argv[2], "../templates"));
}
