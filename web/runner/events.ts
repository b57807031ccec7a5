// A worker's messages and timers, and waiting for them. A worker without JSPI waits by blocking, so
// both must be served here too, without the event loop.
import { thread } from "#thread";

import type { ToWorker } from "../client/program/messages.js";

export type Eventually<T> = T | Promise<T>;

interface Timer {
  due: number;
  fire(): void;
}

const TIMEOUT_MS_MAX = 2 ** 31 - 1;

const listeners: ((message: ToWorker) => void)[] = [];
const timers = new Set<Timer>();
let afterEvent: (() => void) | undefined;

function dispatch(message: ToWorker): void {
  for (const listener of listeners) listener(message);
  afterEvent?.();
}

thread.listen(dispatch);

export function listen(listener: (message: ToWorker) => void): void {
  listeners.push(listener);
}

/** Returns a function that cancels it. */
export function after(milliseconds: number, callback: () => void): () => void {
  function cancel(): void {
    timers.delete(timer);
    clearTimeout(handle);
  }
  function fire(): void {
    cancel();
    callback();
    afterEvent?.();
  }
  const timer = { due: performance.now() + milliseconds, fire };
  const handle = setTimeout(fire, Math.min(Math.ceil(milliseconds), TIMEOUT_MS_MAX));
  timers.add(timer);
  return cancel;
}

function serveNextEvent(receive: NonNullable<typeof thread.receive>): void {
  let next: Timer | undefined;
  for (const timer of timers) if (!next || timer.due < next.due) next = timer;
  const delay = (next?.due ?? Infinity) - performance.now();
  // Messages come first. After a long computation, they are what shows that the server is alive.
  const message = receive(Math.max(delay, 0));
  if (message) dispatch(message);
  else if (delay <= 0) next?.fire();
}

/** Gives the first value of `poll` that is defined. It is asked again after each event. */
export function waitFor<T>(poll: () => T | undefined): Eventually<T> {
  let value = poll();
  if (value !== undefined) return value;
  if (thread.receive) {
    while ((value = poll()) === undefined) serveNextEvent(thread.receive);
    return value;
  }
  return new Promise((resolve) => {
    afterEvent = () => {
      if ((value = poll()) === undefined) return;
      afterEvent = undefined;
      resolve(value);
    };
  });
}

export function andThen<T, U>(
  value: Eventually<T>,
  next: (value: T) => Eventually<U>,
): Eventually<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

export function sleep(milliseconds: number): Eventually<void> {
  const end = performance.now() + milliseconds;
  let cancel: (() => void) | undefined;
  // A timer can fire a little early.
  const woken = waitFor(() => {
    cancel?.();
    const rest = end - performance.now();
    cancel = rest > 0 ? after(rest, () => undefined) : undefined;
    return rest > 0 ? undefined : true;
  });
  return andThen(woken, () => undefined);
}
