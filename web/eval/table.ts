// Two copies of a case's tensors in the judge's session. The kept one gets the inputs, and later
// the answers. The shown one is what a solution gets and leaves.
import { createHash } from "node:crypto";

import { type Bytes, isReal, sizeOf } from "./elements.js";
import type { Examined } from "./findings.js";
import type { JudgeSession } from "./judge.js";
import {
  BINADES_BYTES,
  BLOCK_ITEMS,
  FILLS,
  FINDINGS_BYTES,
  PLACES,
  unpackFindings,
} from "./kernels.js";
import { type Slot, argumentsOf, isOutput, sizeOfCase, slotsOf } from "./layout.js";
import type { Case } from "./problem.js";
import { type Later, Script } from "./script.js";
import { atolTerms, hasUsualAtol, usualRtol } from "./tolerance.js";
import type { Buffer } from "./worker/solution.js";

export type Side = "kept" | "shown";

const keyOf = (label: string) => createHash("sha256").update(label).digest();
const roundedDown = (offset: number) => offset - (offset % 4);

function findingsBytes({ problem }: JudgeSession): number {
  const counts = [...problem.tests, ...problem.benchmarks].map(({ tensors }) => tensors.length);
  return counts.reduce((a, b) => Math.max(a, b)) * (FINDINGS_BYTES + BINADES_BYTES);
}

export class Table {
  readonly judge: JudgeSession;
  /** Of the largest case that fits. The findings lie after that in the kept buffer. */
  readonly size: number;
  /** With their sizes, and without the joint storage. */
  readonly #buffers = new Map<Buffer, number>();
  #sides!: Record<Side, Buffer>;
  /** On cpu it is the shown buffer. */
  #joint: Buffer | undefined;

  constructor(judge: JudgeSession, size: number) {
    this.judge = judge;
    this.size = size;
  }

  /** `join` gives the joint storage, if it is to have any. After a failure, close it. */
  async open(join?: () => Promise<Buffer>): Promise<void> {
    const kept = await this.#take(this.size + findingsBytes(this.judge));
    this.#joint = await join?.();
    const shown = (this.judge.isOnCpu && this.#joint) || (await this.#take(this.size));
    this.#sides = { kept, shown };
  }

  async close(endsReservation = false): Promise<void> {
    const script = new Script();
    if (endsReservation) script.add({ kind: "reserve", isReserved: false });
    if (this.#joint) script.add({ kind: "free", id: this.#joint.id });
    const steps = [this.judge.perform(script)];
    for (const [buffer, size] of this.#buffers) steps.push(this.judge.giveBack(buffer, size));
    // A session that has failed holds nothing.
    await Promise.allSettled(steps);
  }

  /** Fills the kept side. The same label gives the same bytes, on any device. */
  deal(script: Script, wanted: Case, label: string, generated: Bytes[]): void {
    for (const [i, slot] of slotsOf(wanted).entries()) {
      const key = (part: string) => keyOf(`${label} ${slot.tensor.name} ${part}`);
      this.#drawNoise(script, slot.front, slot.start, key("front"));
      this.#drawNoise(script, roundedDown(slot.end), slot.back, key("back"));
      const { contents, dtype, count, startsAsZeros } = slot.tensor;
      if (contents?.kind === "generated") this.write(script, "kept", slot, generated[i]!);
      else if (contents?.kind === "file") this.write(script, "kept", slot, contents.bytes);
      else if (contents) {
        const reals = contents.kind === "constant" ? [contents.value] : contents.parameters;
        const [first, option] = [this.#address("kept", slot.start), FILLS.indexOf(contents.kind)];
        script.launch(`draw_${dtype}`, { first, count, option, reals, key: key("inside") });
      } else if (startsAsZeros) this.fill(script, "kept", slot, 0);
      // All ones are NaN in each floating dtype, and no bool. Any integer could be an answer.
      else if (isReal(dtype) || dtype === "bool") this.fill(script, "kept", slot, 0xff);
      else this.#drawNoise(script, slot.start, roundedDown(slot.end), key("inside"));
    }
  }

  /** Copies all of the kept side to where a solution gets it. */
  show(script: Script, wanted: Case): void {
    if (this.#joint && !this.judge.isOnCpu)
      this.#copyAll(script, wanted, this.#joint, this.#sides.kept);
    else script.launch("duplicate", { ...this.#both(0), count: sizeOfCase(wanted) / 8 });
  }

  lend(script: Script): void {
    script.add({ kind: "lend", id: this.#joint!.id });
  }

  /** Ends the solution's turn, and gives its milliseconds by the server's clock. */
  recall(script: Script): Later<number> {
    const bytes = script.ask({ kind: "recall", id: this.#joint!.id });
    return () => Number(new BigUint64Array(bytes().buffer)[0]) / 1000;
  }

  /** Brings what the solution left to the shown side. */
  collect(script: Script, wanted: Case): void {
    if (this.#joint !== this.#sides.shown)
      this.#copyAll(script, wanted, this.#sides.shown, this.#joint!);
  }

  /** Runs the reference on the kept side. */
  solve(script: Script, wanted: Case): void {
    script.add({ kind: "solve", buffer: this.#sides.kept, wanted: argumentsOf(wanted) });
  }

  /** Looks for differences between the sides in the guards and the inputs. */
  inspect(script: Script, wanted: Case): Later<Examined[]> {
    return this.#examine(script, wanted, (slot, findings) => {
      const { front, start, end, back } = slot;
      const ranges = { back: [end, back], front: [front, start], inside: [start, end] } as const;
      for (const [option, place] of PLACES.entries()) {
        if (place === "inside" && isOutput(slot)) continue;
        const [from, to] = ranges[place];
        script.launch("differ", { ...this.#both(from), findings, count: to - from, option });
      }
    });
  }

  /** Takes the kept outputs for the answers, and compares those of `side` with them. */
  compare(script: Script, wanted: Case, side: Side = "shown"): Later<Examined[]> {
    return this.#examine(script, wanted, (slot, findings, binades) => {
      if (!isOutput(slot)) return;
      const { dtype, count, tolerance } = slot.tensor;
      const first = this.#address("kept", slot.start);
      const survey = { first, second: binades, findings };
      // An odd stride does not keep to one column.
      const stride = 2 * Math.floor(count / BLOCK_ITEMS / 2) + 1;
      script.launch(`survey_${dtype}`, {
        ...survey,
        count: Math.ceil(count / stride),
        option: stride,
      });
      if (hasUsualAtol(slot.tensor)) {
        if (stride > 1)
          script.launch(`survey_${dtype}`, { ...survey, count, option: 1, reals: [1] });
        script.launch("choose_atol", { ...survey, count: 1, reals: atolTerms(slot.tensor) });
      }
      const reals = [tolerance.rtol ?? usualRtol(dtype), tolerance.atol ?? -1];
      const [second, option] = [this.#address(side, slot.start), Number(tolerance.equalNan)];
      script.launch(`compare_${dtype}`, { first, second, findings, count, option, reals });
    });
  }

  read(script: Script, side: Side, { start, end }: Slot): Later<Bytes> {
    return script.ask({ kind: "read", from: this.#place(side, start), size: end - start });
  }

  write(script: Script, side: Side, { start }: Slot, bytes: Bytes): void {
    script.add({ kind: "write", to: this.#place(side, start), bytes });
  }

  fill(script: Script, side: Side, { start, end }: Slot, byte: number): void {
    script.add({ kind: "fill", to: this.#place(side, start), size: end - start, byte });
  }

  /** These two make up a shown output. */
  showConstant(script: Script, { tensor, start }: Slot, value: number): void {
    const first = this.#address("shown", start);
    script.launch(`draw_${tensor.dtype}`, { first, count: tensor.count, reals: [value] });
  }

  showCopy(script: Script, { start, end }: Slot, input: Slot): void {
    const [to, from] = [this.#place("shown", start), this.#place("kept", input.start)];
    script.add({ kind: "copy", to, from, size: end - start });
  }

  async #take(size: number): Promise<Buffer> {
    const buffer = await this.judge.takeBuffer(size);
    this.#buffers.set(buffer, size);
    return buffer;
  }

  #examine(
    script: Script,
    wanted: Case,
    look: (slot: Slot, findings: bigint, binades: bigint) => void,
  ): Later<Examined[]> {
    const slots = slotsOf(wanted);
    const [from, size] = [this.#place("kept", this.size), slots.length * FINDINGS_BYTES];
    script.add({ kind: "fill", to: from, size: size + slots.length * BINADES_BYTES, byte: 0 });
    for (const [i, slot] of slots.entries()) {
      const findings = this.#address("kept", this.size + i * FINDINGS_BYTES);
      look(slot, findings, this.#address("kept", this.size + size + i * BINADES_BYTES));
      const option = sizeOf(slot.tensor.dtype);
      script.launch("quote", { ...this.#both(slot.start), findings, count: 1, option });
    }
    const bytes = script.ask({ kind: "read", from, size });
    const findingsAt = (i: number) =>
      bytes().subarray(i * FINDINGS_BYTES, (i + 1) * FINDINGS_BYTES);
    return () => slots.map((slot, i) => ({ ...slot, ...unpackFindings(findingsAt(i)) }));
  }

  #drawNoise(script: Script, from: number, to: number, key: Uint8Array): void {
    script.launch("noise", { first: this.#address("kept", from), count: (to - from) / 4, key });
  }

  #copyAll(script: Script, wanted: Case, target: Buffer, source: Buffer): void {
    const [to, from] = [target, source].map(({ id }) => ({ id, offset: 0 }));
    script.add({ kind: "copy", to: to!, from: from!, size: sizeOfCase(wanted) });
  }

  #place(side: Side, offset: number) {
    return { id: this.#sides[side].id, offset };
  }

  #address(side: Side, offset: number): bigint {
    return this.#sides[side].address + BigInt(offset);
  }

  #both(offset: number) {
    return { first: this.#address("kept", offset), second: this.#address("shown", offset) };
  }
}
