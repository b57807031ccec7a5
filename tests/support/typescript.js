import { build } from "esbuild";

import { fromRoot } from "./paths.js";

/** A module of the page or the harness, which are otherwise built only into whole bundles. */
export async function importTypeScript(file) {
  const options = {
    bundle: true,
    format: "esm",
    platform: "node",
    write: false,
    loader: { ".cu": "text" },
  };
  const { outputFiles } = await build({ ...options, entryPoints: [fromRoot(file)] });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
