// One set of a case's inputs on a table: making them, getting their answers, and judging outputs.
import type { Bytes } from "./elements.js";
import { type Examined, findBadAnswer, findMistake } from "./findings.js";
import { type Slot, isOutput, slotsOf } from "./layout.js";
import type { Case } from "./problem.js";
import { Script } from "./script.js";
import type { Side, Table } from "./table.js";
import { Rejection } from "./verdicts.js";

export interface Review {
  outputs: Examined[];
  mistake: Rejection | undefined;
}

const NOTHING = new Uint8Array();

/** Its failures are the judge's or the problem's, and never a solution's. */
export class Round {
  readonly wanted: Case;
  readonly #table: Table;
  /** These are here only for the problem's own code. */
  #inputs: Bytes[] | undefined;
  #answers: Bytes[] = [];

  constructor(table: Table, wanted: Case) {
    this.#table = table;
    this.wanted = wanted;
  }

  get #author() {
    return this.#table.judge.problem.author;
  }

  get hasFiles(): boolean {
    return this.wanted.tensors.some(({ expected }) => expected);
  }

  async deal(script: Script, label: string): Promise<void> {
    if (this.wanted.tensors.some(({ contents }) => contents?.kind === "generated"))
      this.#inputs = await this.#author!.generate(this.wanted, label);
    this.#table.deal(script, this.wanted, label, this.#inputs ?? []);
  }

  /** Adds what puts the answers on the kept side. The inputs must be there already. */
  async answer(script: Script): Promise<void> {
    const author = this.#author;
    if (author)
      this.#inputs ??= await this.#download("kept", ({ tensor }) => tensor.role !== "output");
    if (this.hasFiles)
      this.#answers = this.wanted.tensors.map(({ expected }) => expected ?? NOTHING);
    else if (author) this.#answers = await author.answer(this.wanted, this.#inputs!);
    else return this.#table.solve(script, this.wanted);
    for (const [i, slot] of slotsOf(this.wanted).entries())
      if (isOutput(slot)) this.#table.write(script, "kept", slot, this.#answers[i]!);
  }

  /** Performs the script, with a comparison and then `next`, which may overwrite the table. */
  async review(script: Script, next?: Script): Promise<Review> {
    const { judge } = this.#table;
    const author = this.#author;
    const compared = this.#table.compare(script, this.wanted);
    if (!author?.hasCheck) {
      script.add(...(next?.steps ?? []));
      await judge.perform(script);
      const examined = compared();
      const badAnswer = findBadAnswer(examined);
      if (badAnswer) throw badAnswer;
      return { outputs: examined.filter(isOutput), mistake: findMistake(examined) };
    }
    const left = await this.#download("shown", isOutput, script);
    const reason = await author.check(this.wanted, this.#inputs!, this.#answers, left);
    if (next) await judge.perform(next);
    const message = reason || "the problem's check does not accept its outputs";
    const mistake = reason === undefined ? undefined : new Rejection("wrong_answer", message);
    return { outputs: compared().filter(isOutput), mistake };
  }

  /** A problem's check must accept its own answers. */
  async vetCheck(): Promise<void> {
    const reason = await this.#author!.check(
      this.wanted,
      this.#inputs!,
      this.#answers,
      this.#answers,
    );
    if (reason !== undefined)
      throw new Error(`its check does not accept its own answers${reason && `: ${reason}`}`);
  }

  async #download(side: Side, isWanted: (slot: Slot) => boolean, script = new Script()) {
    const reads = slotsOf(this.wanted).map((slot) =>
      isWanted(slot) ? this.#table.read(script, side, slot) : () => NOTHING,
    );
    await this.#table.judge.perform(script);
    return reads.map((read) => read());
  }
}
