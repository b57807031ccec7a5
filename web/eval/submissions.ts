// Where submissions come from. One that cannot be used is still a submission, with a flaw.
import { createInterface } from "node:readline";

import { messageOf } from "../client/error.js";
import { Entry } from "./entry.js";
import { SOURCE_BYTES_MAX, checkSource, decodeText, readFile, sha256 } from "./files.js";
import { codeOf } from "./languages.js";

export type Submission =
  | { name: string; source: string; sha256: string }
  | { name: string; source?: undefined; sha256: null; flaw: string };

function submit(name: string, entry: string, obtain: () => string): Submission {
  try {
    const source = checkSource(codeOf(checkSource(obtain()), entry));
    return { name, source, sha256: sha256(source) };
  } catch (error) {
    return { name, sha256: null, flaw: messageOf(error) };
  }
}

/** `entry` helps to find the code in an answer that is Markdown. */
export function* fromFiles(paths: string[], entry: string): Generator<Submission> {
  for (const path of paths)
    yield submit(path, entry, () => decodeText(readFile(path, SOURCE_BYTES_MAX)));
}

function parseLine(text: string, number: number, entry: string): Submission {
  let name = `line ${number}`;
  const submission = submit(name, entry, () => {
    const line = new Entry(JSON.parse(text.replace(/^\uFEFF/, "")));
    line.keys(["submission", "source"]);
    if (line.member("submission").exists) name = line.member("submission").text();
    return line.member("source").text();
  });
  return { ...submission, name };
}

export async function* fromLines(
  input: NodeJS.ReadableStream,
  entry: string,
): AsyncGenerator<Submission> {
  let number = 0;
  for await (const text of createInterface({ input, crlfDelay: Infinity })) {
    number++;
    if (text.trim() !== "") yield parseLine(text, number, entry);
  }
}
