import { testReaders } from "./problems.js";

testReaders("a reader of evaluation takes 1,500 mutated inputs", { seed: 1, runs: 1500 });
