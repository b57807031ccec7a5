// Finds out what kind of problem a path stands for.
import { statSync } from "node:fs";
import path from "node:path";

import { messageOf } from "../client/error.js";
import { UsageError } from "./verdicts.js";

export interface Location {
  kind: "json" | "leetgpu" | "tensara";
  file: string;
}

const KIND_OF_FILE = new Map<string, Location["kind"]>([
  ["problem.json", "json"],
  ["challenge.py", "leetgpu"],
  ["def.py", "tensara"],
]);

function isKind(file: string, kind: "isFile" | "isDirectory"): boolean {
  try {
    return statSync(file)[kind]();
  } catch {
    // Reading it will say why.
    return false;
  }
}

export const isFile = (file: string) => isKind(file, "isFile");
export const isPython = (name: string) => name.endsWith(".py");

export function locate(given: string): Location {
  const names = [...KIND_OF_FILE.keys()];
  const file = isKind(given, "isDirectory")
    ? names.map((name) => path.join(given, name)).find(isFile)
    : given;
  if (!file) throw new Error(`it is a folder with none of ${names.join(", ")}`);
  const kind = KIND_OF_FILE.get(path.basename(file)) ?? "json";
  if (kind === "json" && isPython(file))
    throw new Error(`it is Python; give the problem.json that names it as its "reference"`);
  return { kind, file };
}

export function problemError(given: string, error: unknown): UsageError {
  return new UsageError(`${given}: ${messageOf(error)}`);
}
