// What every bundle of the client shares.
import path from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

export const web = (...parts) => path.join(fileURLToPath(new URL(".", import.meta.url)), ...parts);
export const bundling = {
  bundle: true,
  format: "esm",
  target: "es2022",
  loader: { ".cu": "text" },
  absWorkingDir: web(),
};

export async function bundleText(entry, options) {
  const text = { ...bundling, format: "iife", minify: true, write: false };
  return (await build({ ...text, entryPoints: [entry], ...options })).outputFiles[0].text;
}

/** The options of a bundle that runs programs, and so carries their worker's script. */
export async function withWorker(platform, define = {}, entry = "runner/main.ts") {
  const options = { platform, conditions: ["program-worker"] };
  const source = await bundleText(entry, options);
  return { platform, define: { ...define, WORKER_SOURCE: JSON.stringify(source) } };
}
