// Submissions of every kind, each with the verdict that it deserves.
import { BEHAVIOURS, BEHAVIOURS_SOURCE, VERDICTS, writeFile } from "../web/eval/harness.js";
import { scratchDirectory } from "../support/process.js";

/** Each source differs from the others, so that none comes from the compile cache. */
export function writeBatch(count) {
  const kinds = [
    ...BEHAVIOURS.map((name) => [
      `#define BEHAVIOUR ${name}\n${BEHAVIOURS_SOURCE}`,
      VERDICTS[name] ?? "correct",
    ]),
    ["this is not CUDA", "compile_error"],
    ['extern "C" void solution() { cudaIpcCloseMemHandle(0); }', "unsupported"],
    ["\0", "invalid_submission"],
  ];
  const directory = scratchDirectory();
  return Array.from({ length: count }, (_, i) => {
    const [source, verdict] = kinds[i % kinds.length];
    return [writeFile(`${i}.cu`, `// ${i}\n${source}`, directory), verdict];
  });
}
