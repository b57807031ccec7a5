// Workers' threads. Starting one costs more than a small submission's runs, so they are used again.
import { platform } from "#platform";

import type { Thread, ThreadEvents } from "../client/platform/platform.js";
import type { Reply } from "./messages.js";

/** The bundle of worker/main.ts, which the build puts here. */
declare const WORKER_SOURCE: string;

export class Threads {
  readonly #listeners = new Map<Thread, ThreadEvents>();
  readonly #idle: Thread[] = [];

  take(events: ThreadEvents): Thread {
    const thread = this.#idle.pop() ?? this.#start();
    this.#listeners.set(thread, events);
    return thread;
  }

  /** For one that serves no call. It lets go of its session and its program, or else is stopped. */
  giveBack(thread: Thread): void {
    const onMessage = (message: unknown) => {
      const reply = message as Reply;
      if (reply.kind === "returned" && reply.value) this.#idle.push(thread);
      else if (reply.kind === "returned" || reply.kind === "rejected") this.stop(thread);
    };
    this.#listeners.set(thread, { onMessage, onError: () => this.stop(thread) });
    thread.post({ kind: "forget" });
  }

  stop(thread: Thread): void {
    this.#listeners.delete(thread);
    thread.stop();
  }

  close(): void {
    for (const thread of this.#listeners.keys()) this.stop(thread);
    this.#idle.length = 0;
  }

  #start(): Thread {
    const thread: Thread = platform.startThread(WORKER_SOURCE, {
      onMessage: (message) => this.#listeners.get(thread)?.onMessage(message),
      onError: (cause) => this.#listeners.get(thread)?.onError(cause),
    });
    return thread;
  }
}
