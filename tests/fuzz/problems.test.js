import { testReaders } from "./problems.js";

testReaders("a reader of evaluation takes 400 mutated inputs", { seed: 1, runs: 400 });
