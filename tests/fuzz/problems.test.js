import { testReaders } from "./problems.js";

testReaders("a reader of evaluation takes 800 mutated inputs", { seed: 1, runs: 800 });
