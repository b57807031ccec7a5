// Reads JSON as people type it, with comments and trailing commas.
// The package's main file loads its parts in a way that cannot be bundled.
import * as jsonc from "jsonc-parser/lib/esm/main.js";

import { Entry } from "./entry.js";
import { SOURCE_BYTES_MAX, decodeText, readFile } from "./files.js";
import { UsageError } from "./verdicts.js";

const OPTIONS = { allowTrailingComma: true };
const DEPTH_MAX = 100;

function failAt(line: number, column: number, cause: string): never {
  throw new UsageError(`line ${line + 1}, column ${column + 1}: ${cause}`);
}

function checkSyntax(text: string): void {
  const keysByDepth: Set<string>[] = [];
  const enter = (_offset: number, _length: number, line: number, column: number) => {
    if (keysByDepth.push(new Set()) > DEPTH_MAX) failAt(line, column, "it is nested too deeply");
  };
  const leave = () => void keysByDepth.pop();
  const visitor: jsonc.JSONVisitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key, _offset, _length, line, column) {
      const keys = keysByDepth.at(-1)!;
      if (keys.has(key)) failAt(line, column, `the key ${key} is repeated`);
      keys.add(key);
    },
    onError(code, offset, length, line, column) {
      const cause = jsonc.printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
      const found = text.slice(offset, offset + Math.min(length, 30)).split(/[\r\n]/)[0];
      failAt(line, column, `it is not JSON: ${cause.toLowerCase()}, at ${found || "the end"}`);
    },
  };
  jsonc.visit(text, visitor, OPTIONS);
}

export function parseJson(text: string): Entry {
  if (text.includes("\0")) throw new UsageError("it is not UTF-8 text");
  checkSyntax(text);
  return new Entry(jsonc.getNodeValue(jsonc.parseTree(text, [], OPTIONS)!));
}

export const readJson = (file: string) => parseJson(decodeText(readFile(file, SOURCE_BYTES_MAX)));
