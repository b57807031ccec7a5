// Tells native/cli/eval_problem.c what a problem needs, before the harness is confined.
// It writes strings that end with a zero byte: the kind and the path of the problem's Python, which
// are empty if it has none, and then the files that the harness must be able to read.
import { writeFileSync } from "node:fs";
import path from "node:path";

import { readJson } from "./json.js";
import { isFile, isPython, locate, problemError } from "./location.js";

const [OUTPUT_DESCRIPTOR, STATUS_USAGE] = [3, 2];

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [];
}

function survey(given: string): string[] {
  const { kind, file } = locate(given);
  if (kind !== "json") return [kind, file];
  const root = readJson(file);
  const resolve = (name: string) => path.resolve(path.dirname(file), name);
  // Any string may name a file. Whether it should is for the harness to say.
  const named = [...new Set(stringsIn(root.value))].map(resolve).filter(isFile);
  const { value } = root.member("reference");
  const hasPython = typeof value === "string" && isPython(value) && isFile(resolve(value));
  return [...(hasPython ? ["reference", resolve(value)] : ["", ""]), file, ...named];
}

const given = process.argv[2] ?? "";
try {
  writeFileSync(OUTPUT_DESCRIPTOR, `${survey(given).join("\0")}\0`);
} catch (error) {
  writeFileSync(OUTPUT_DESCRIPTOR, problemError(given, error).message);
  process.exitCode = STATUS_USAGE;
}
