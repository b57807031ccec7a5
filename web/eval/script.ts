// Steps for the judge's session, gathered so that together they cost one round trip.
import type { Bytes } from "./elements.js";
import { BLOCK_ITEMS, type Job, type Kernel, packJob } from "./kernels.js";
import type { Step } from "./worker/dealer.js";

type Asking = Extract<Step, { kind: "read" }> | { kind: "recall"; id: bigint };

/** To be called once the script has been performed. */
export type Later<T> = () => T;

export class Script {
  readonly steps: Step[] = [];
  results: Bytes[] = [];
  #asked = 0;

  add(...steps: Step[]): void {
    this.steps.push(...steps);
  }

  launch(kernel: Kernel, job: Job): void {
    const blocks = Math.ceil(job.count / BLOCK_ITEMS);
    if (blocks > 0) this.add({ kind: "launch", kernel, job: packJob(job), blocks });
  }

  ask(step: Asking): Later<Bytes> {
    const index = this.#asked++;
    this.add(step);
    return () => this.results[index]!;
  }
}
