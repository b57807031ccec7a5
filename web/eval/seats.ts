// Opens solutions' sessions: up to some number, and fewer if the server has no room for so many.
import { Sandbox, type Target } from "./sandbox.js";
import { Rejection } from "./verdicts.js";

export type Seat = Sandbox<"player">;

const isForLackOfRoom = (error: unknown): error is Rejection =>
  error instanceof Rejection && error.verdict === "quota_exceeded";

export class Seats {
  readonly #most: number;
  readonly #connecting = new Set<Promise<unknown>>();
  #taken = 0;
  #vacancies = 0;
  #waiting: (() => void)[] = [];

  constructor(most: number) {
    this.#most = most;
  }

  /** Waits for one of the others to be closed, if need be. */
  async take(target: Target): Promise<Seat> {
    for (;;) {
      if (this.#taken + this.#connecting.size >= this.#most) {
        await this.#change();
        continue;
      }
      const vacancies = this.#vacancies;
      const connecting = this.#connect(target);
      this.#connecting.add(connecting);
      const outcome = await connecting.catch((error: unknown) => error);
      this.#connecting.delete(connecting);
      if (outcome instanceof Sandbox) return outcome as Seat;
      if (isForLackOfRoom(outcome)) await Promise.allSettled(this.#connecting);
      if (isForLackOfRoom(outcome) && this.#vacancies !== vacancies) continue;
      if (isForLackOfRoom(outcome) && this.#taken > 0) await this.#change();
      else throw this.#giveUp(outcome);
    }
  }

  /** One that is not counted, if the server has room for it now. */
  async tryExtra(target: Target): Promise<Seat | undefined> {
    const seat = new Sandbox("player", target);
    try {
      await seat.connect();
      return seat;
    } catch (error) {
      if (isForLackOfRoom(error)) return undefined;
      throw error;
    }
  }

  async #connect(target: Target): Promise<Seat> {
    const seat = new Sandbox("player", target);
    await seat.connect();
    this.#taken++;
    void seat.closed.then(() => {
      this.#taken--;
      this.#vacancies++;
      this.#wake();
    });
    return seat;
  }

  #giveUp(error: unknown): unknown {
    this.#wake();
    if (!isForLackOfRoom(error)) return error;
    return new Rejection("server_error", `an evaluation needs two sessions, and ${error.message}`);
  }

  #change(): Promise<void> {
    return new Promise((wake) => this.#waiting.push(wake));
  }

  #wake(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }
}
