// Tells what a submission is written in, where that is not plain CUDA.
import { Rejection } from "./verdicts.js";

interface Block {
  language: string;
  lines: string[];
}

const OPENING_FENCE = /^[ \t]*(`{3,}|~{3,})([^`~]*)$/;
const CUDA_LABELS = ["", "c", "c++", "cc", "cpp", "cu", "cuda", "cudac", "cuda-cpp", "cxx"];

/** What must match, and the name for it. The first that does counts. */
const FOREIGN: [RegExp, string][] = [
  [/^[ \t]*((import|from) +triton\b|@triton\.)/m, "Triton"],
  [/^[ \t]*#[ \t]*include *[<"](torch|ATen|c10|pybind11)\//m, "a PyTorch extension"],
  [/^[ \t]*((import|from) +torch\b|PYBIND11_MODULE\b)/m, "a PyTorch extension"],
  [/^(import +[\w.]+( +as +\w+)?|from +[\w.]+ +import .*|def \w+\(.*)\r?$/m, "Python"],
];

/** A CUDA file can have fences of its own, in a comment or a raw string. */
function isInsideCuda(before: string): boolean {
  const isOpen = (opening: string, closing: string) =>
    before.lastIndexOf(opening) > before.lastIndexOf(closing);
  return isOpen("/*", "*/") || isOpen('R"(', ')"');
}

/** An answer that was cut short leaves its last block open. */
function findBlocks(text: string): Block[] {
  const lines = text.split("\n");
  const first = lines.findIndex((line) => OPENING_FENCE.test(line));
  if (first < 0 || isInsideCuda(lines.slice(0, first).join("\n"))) return [];
  const blocks: Block[] = [];
  let fence: string | undefined;
  for (const line of lines) {
    const [, marks, label = ""] = OPENING_FENCE.exec(line) ?? [];
    if (fence === undefined) {
      fence = marks;
      if (marks) blocks.push({ language: label.trim().split(/\s/)[0]!.toLowerCase(), lines: [] });
    } else if (marks?.startsWith(fence) && label.trim() === "") fence = undefined;
    else blocks.at(-1)!.lines.push(line);
  }
  return blocks;
}

/** The code of an answer in Markdown. Any other text is its own code. */
export function codeOf(text: string, entry: string): string {
  const blocks = findBlocks(text);
  if (blocks.length === 0) return text;
  const labelled = blocks.filter(({ language }) => CUDA_LABELS.includes(language));
  const codes = (labelled.length > 0 ? labelled : blocks).map(({ lines }) =>
    lines.map((line) => `${line}\n`).join(""),
  );
  const hasEntry = (code: string) => new RegExp(String.raw`\b${entry}\s*\(`).test(code);
  const hasKernel = (code: string) => code.includes("__global__");
  // Drafts come before the answer, and examples of its use after it.
  const whole = codes.filter((code) => hasEntry(code) && hasKernel(code)).at(-1);
  if (whole) return whole;
  const last = codes.map(hasEntry).lastIndexOf(true);
  if (last < 0) return codes.reduce((most, code) => (code.length > most.length ? code : most));
  return [...codes.slice(0, last).filter(hasKernel), codes[last]].join("");
}

/** For a source that did not compile: the verdict, if that is no mistake of its author's. */
export function refuseForeignLanguage(source: string, entry: string): Rejection | undefined {
  const [, language] = FOREIGN.find(([pattern]) => pattern.test(source)) ?? [];
  if (!language) return undefined;
  const message = `it is ${language}, and only CUDA C++ that defines ${entry} can be scored`;
  return new Rejection("unsupported", message);
}
