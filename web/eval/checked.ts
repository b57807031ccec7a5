// Runs a submission's tests once more, compiled `checked` on cpu, to find what a GPU lets pass.
import type { HostHalf } from "./builds.js";
import { Contestant, type Setting } from "./contestant.js";
import { isLarge, sizeOfCase } from "./layout.js";
import type { Case } from "./problem.js";
import { Rejection, type Verdict } from "./verdicts.js";

/** What only the checks find. */
export const CHECKS_VERDICTS: Verdict[] = ["data_race", "out_of_bounds"];

/** Checked code is slower by about this much. */
const SLOWDOWN = 10;
/** A case that is meant for a GPU may take cpu very long. */
const BESIDE_GPU_BYTES_MAX = 2 ** 22;

export class CheckedRuns {
  /** How many tests have run to their end. */
  count = 0;
  /** Why the others have not. */
  excuse = "";
  mistake: { rejection: Rejection; wanted: Case | undefined } | undefined;
  /** It never rejects. */
  readonly done: Promise<void>;
  readonly #setting: Setting;
  #contestant: Contestant | undefined;
  #case: Case | undefined;
  #isStopped = false;

  constructor(setting: Setting, hostHalf: Promise<HostHalf>, label: string) {
    this.#setting = setting;
    this.done = this.#runAll(hostHalf, label)
      .catch((error: unknown) => this.#note(error))
      .finally(() => void this.#contestant?.close());
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#contestant?.seat.close();
    await this.done;
  }

  async #runAll(hostHalf: Promise<HostHalf>, label: string): Promise<void> {
    const { problem, target, seats, device, isOnCpu } = this.#setting;
    const tests = problem.tests
      .filter((test) => isOnCpu || sizeOfCase(test) <= BESIDE_GPU_BYTES_MAX)
      .sort((a, b) => sizeOfCase(a) - sizeOfCase(b));
    if (tests.length === 0 && problem.tests.length > 0)
      this.excuse = "no test was checked for races: each takes more than 4 MiB";
    if (tests.length === 0) return;
    const seat = await seats.take({
      ...target,
      device: "cpu",
      isChecked: true,
      isCpuOnly: true,
    });
    const seconds = problem.seconds * (isOnCpu ? SLOWDOWN : 1);
    const rules = { label: `${label} checked`, seconds, isCompared: false, isAlone: false };
    const contestant = (this.#contestant = new Contestant(this.#setting, seat, rules));
    if (this.#isStopped) return;
    await contestant.load(await hostHalf, problem.allowsCublas);
    for (this.#case of tests) {
      const test = this.#case;
      await device.run(isLarge(test), () =>
        contestant.orClose(async () => {
          await contestant.begin(test);
          await contestant.run();
          await contestant.end();
        }),
      );
      this.count++;
    }
  }

  #note(error: unknown): void {
    const rejection = Rejection.of(error);
    // Beside a GPU, anything else may be a difference between the devices.
    const others: Verdict[] = this.#setting.isOnCpu ? ["device_fault", "server_error"] : [];
    if ([...CHECKS_VERDICTS, ...others].includes(rejection.verdict))
      this.mistake = { rejection, wanted: this.#case };
    else this.excuse = `not every test was checked for races: ${rejection.message}`;
  }
}
