// Gives the right answers: a case's files, or what the reference computes in a session of its own.
import { checkAnswer, checkUntouched } from "./compare.js";
import type { Bytes } from "./elements.js";
import { insideOf } from "./inputs.js";
import { Lock } from "./lock.js";
import type { Author, Case, Problem } from "./problem.js";
import { Sandbox, type Target } from "./sandbox.js";
import { Rejection } from "./verdicts.js";

export class Reference {
  readonly #source: string;
  readonly #author: Author | undefined;
  readonly #entry: string;
  readonly #seconds: number;
  readonly #target: Target;
  readonly #device: Lock;
  readonly #turns = new Lock();
  #sandbox: Sandbox | undefined;

  /** Without a reference, every case must have its files. */
  constructor({ reference, author, entry, seconds }: Problem, target: Target, device: Lock) {
    this.#author = author;
    this.#source = reference ?? "";
    this.#entry = entry;
    // It is written to be right, not fast.
    this.#seconds = Math.max(10 * seconds, 60);
    this.#target = target;
    this.#device = device;
  }

  /** One for each tensor. Those of inputs mean nothing. */
  async answer(wanted: Case, inputs: Bytes[]): Promise<Bytes[]> {
    const answers = wanted.tensors.some(({ expected }) => expected)
      ? wanted.tensors.map(({ expected }) => expected ?? new Uint8Array())
      : await this.#turns.run(true, () => this.#compute(wanted, inputs));
    wanted.tensors.forEach(
      (tensor, i) => tensor.role === "input" || checkAnswer(tensor, answers[i]!),
    );
    return answers;
  }

  async close(): Promise<void> {
    const sandbox = this.#sandbox;
    this.#sandbox = undefined;
    await sandbox?.close();
  }

  async #open(): Promise<Sandbox> {
    if (this.#sandbox) return this.#sandbox;
    const sandbox = (this.#sandbox = new Sandbox(this.#target));
    await sandbox.connect();
    await sandbox.load(this.#source, this.#entry, true);
    await sandbox.call("initialize");
    return sandbox;
  }

  async #compute(wanted: Case, inputs: Bytes[]): Promise<Bytes[]> {
    if (this.#author) {
      return this.#author.answer(wanted, inputs.map(insideOf)).catch((error: Error) => {
        throw new Rejection("wrong_answer", error.message);
      });
    }
    try {
      const sandbox = await this.#open();
      const outputs = await this.#device.run(false, async () => {
        await sandbox.prepare(wanted);
        await sandbox.call("write", inputs);
        const { mishap } = await sandbox.callWithin(this.#seconds, "run");
        if (mishap?.verdict === "quota_exceeded")
          throw new Rejection(mishap.verdict, mishap.message);
        return sandbox.call("read");
      });
      checkUntouched(wanted.tensors, inputs, outputs);
      return outputs.map(insideOf);
    } catch (error) {
      await this.close();
      throw error;
    }
  }
}
