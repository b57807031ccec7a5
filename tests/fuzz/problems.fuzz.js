import { testReaders } from "./problems.js";

const seed = Date.now() % 2 ** 32;
testReaders("a reader of evaluation is fuzzed for three minutes", { seed, seconds: 180 });
