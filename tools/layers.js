// Checks that dependencies point only downwards: between folders, by what their files include or
// import, and within the three largest, by the symbols of their objects.
// Usage: node tools/layers.js [ROOT], after building the server.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const within = (folder, names) => names.map((name) => `${folder}/${name}`);

/** Each may use only those after it. A file belongs to the innermost that it lies in. */
const FOLDERS = [
  ...within("web", ["eval", "workbench", "pyodide", "runner", "client"]),
  "python/placewire",
  ...within("python/placewire", ["_commands", "numpy", "_fusion", "_api"]),
  ...within("python/placewire", ["_hosts", "_display", "_arrays", "_core"]),
  "python/placewire/errors",
  "python/placewire_author",
  "python/native",
  ...within("native", ["cli", "gateway", "launcher", "worker", "compiler", "compiler/program"]),
  ...within("native", ["confine", "ipc"]),
  ...within("native/backends", ["cpu/llvm", "cpu/llvm/front", "cpu/llvm/passes", "cpu/llvm/ptx"]),
  ...within("native/backends", ["cpu/compile", "cuda/compile", "hip/compile"]),
  ...within("native/backends", ["cpu", "cuda", "hip", "mlu", "npu", "opencl", "plugin", "xpu"]),
  ...within("native", ["backends/compile", "backends/dwarf", "backends", "support"]),
  "wasm",
  ...within("client", ["bindings", "cuda", "socket", "blocking", "core", "include"]),
  "protocol",
  "protocol/support",
];

/** The Meson lists that have a folder's files from the lowest layer up. */
const ORDERED_LISTS = [
  ["client/meson.build", "client_core_sources"],
  ["native/gateway/meson.build", "gateway_sources"],
  ["native/worker/meson.build", "worker_sources"],
];

const read = (file) => fs.readFileSync(file, "utf8");
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

function levelOf(file) {
  const parent = path.dirname(file);
  return FOLDERS.includes(file) || parent === file ? FOLDERS.indexOf(file) : levelOf(parent);
}

function pythonImports(file) {
  const atRunTime = read(file).replace(/^if TYPE_CHECKING:\n( .*\n|\n)*/m, "");
  return captures(atRunTime, /^\s*from (\.[\w.]*) import/gm).map((name) => {
    const [, dots, rest] = /^\.(\.*)(.*)/.exec(name);
    return path.join(path.dirname(file), "../".repeat(dots.length), ...rest.split("."));
  });
}

function importsOf(file) {
  if (file.endsWith(".py")) return pythonImports(file);
  if (/\.(c|cpp|h|def)$/.test(file))
    return captures(read(file), /^#\s*include "(.+)"/gm).map((name) =>
      name.startsWith(".") ? path.join(path.dirname(file), name) : name,
    );
  if (/\.[jt]s$/.test(file))
    return captures(read(file), /(?:from|import) "(\..+)"/g).map((name) =>
      path.join(path.dirname(file), name),
    );
  return [];
}

function* upwardImports() {
  for (const folder of FOLDERS.filter(fs.existsSync)) {
    for (const name of fs.readdirSync(folder, { recursive: true })) {
      const file = path.join(folder, name);
      if (FOLDERS[levelOf(file)] !== folder) continue;
      for (const used of importsOf(file)) {
        const level = levelOf(used);
        if (level >= 0 && level < levelOf(file))
          yield `${file} uses ${used}, but ${folder} lies beneath ${FOLDERS[level]}`;
      }
    }
  }
}

function symbolsOf(object, option) {
  const list = execFileSync("nm", ["--extern-only", "--just-symbols", option, object]);
  return list.toString().split("\n").filter(Boolean);
}

function* upwardCalls(build) {
  const commands = JSON.parse(read(`${build}/compile_commands.json`));
  // Tests build some files again, later in the list.
  const objects = new Map(
    commands
      .reverse()
      .map(({ file, output }) => [path.join(build, file), path.join(build, output)]),
  );
  for (const [listFile, variable] of ORDERED_LISTS) {
    if (!fs.existsSync(listFile)) continue;
    const [list] = captures(read(listFile), RegExp(`^${variable} = files\\(([^]*?)\\)$`, "gm"));
    const files = captures(list, /'(.+?\.c)'/g).map((name) => path.join(listFile, "..", name));
    const definedAbove = new Map();
    for (const file of files.reverse()) {
      for (const symbol of symbolsOf(objects.get(file), "--undefined-only")) {
        if (definedAbove.has(symbol))
          yield `${file} uses ${symbol} of ${definedAbove.get(symbol)}, which ${listFile} lists after it`;
      }
      for (const symbol of symbolsOf(objects.get(file), "--defined-only"))
        definedAbove.set(symbol, file);
    }
  }
}

process.chdir(process.argv[2] ?? ".");
for (const finding of [...upwardImports(), ...upwardCalls("build/native")]) {
  console.error(finding);
  process.exitCode = 1;
}
