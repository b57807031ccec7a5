import assert from "node:assert/strict";

/** What each tutorial's output must hold. */
export const TUTORIALS = {
  "1-devices-and-memory": [
    "[[1.0, 2.0, 3.0], [9.0, 9.0, 9.0]]",
    "999.0, after 1 round trip",
    "Bytes added: 4194304 inside, 0 after",
  ],
  "2-a-first-kernel": [
    "Running on Place(cpu)",
    "Hello from thread 2 of block 1",
    "[2493.5, 2496.0, 2498.5]",
    "int32, and must be float32",
  ],
  "3-making-it-fast": [/naive .* right\ntiled .* right\nlibrary .* right/],
  "4-arrays": [
    /(99\.\d|100\.0)% of the points are in their own blob's cluster, after 1 round trip/,
    /The network is right for (9[89]\.\d|100\.0)%/,
    "the same cluster for 3000 of 3000 points",
  ],
};

export function assertTutorialOutput(name, text) {
  for (const part of TUTORIALS[name]) assert.ok(part.test?.(text) ?? text.includes(part), text);
}
