// Pyodide's host for the exports of placewire.wasm, which _hosts/pyodide.py loads. The socket,
// reconnecting and the reasons for a failed connection are the JavaScript client's.
import runtime from "../dist/placewire-cudart.wasm";
import core from "../dist/placewire.wasm";
import { STATES } from "../client/abi.ts";
import { connect } from "../client/connect.ts";
import { PlacewireError } from "../client/error.ts";
import { platform } from "#platform";

/** Python looks at its interrupts this often while it waits. */
const WAKE_MS = 100;
const NO_BYTES = new Uint8Array(0);
const encoder = new TextEncoder();

// The wheel carries both files, so nothing is fetched.
platform.load = async (name) => (name === "placewire.wasm" ? core : runtime);

export function readVariablesWith(getVariable) {
  platform.getVariable = getVariable;
}

/** Lends `body` the bytes of a Python buffer, which move when Pyodide's memory grows. */
function withBytes(buffer, body) {
  if (!buffer) return body(NO_BYTES);
  const lent = buffer.getBuffer("u8");
  try {
    return body(lent.data);
  } finally {
    lent.release();
  }
}

/** An outcome is an error's code and message, or an empty code and the results. */
function failure(error) {
  if (!(error instanceof PlacewireError)) throw error;
  return [error.code, error.message];
}

const unsigned = (value) => (typeof value === "bigint" ? BigInt.asUintN(64, value) : value);

/** A whole program that is running. Its events are those of placewire/_core/program.py. */
class Run {
  #events = [];
  #stopper = new AbortController();
  #wake;

  constructor(session, program, options) {
    const tell = (...event) => {
      this.#events.push(event);
      this.#wake?.();
    };
    const handlers = {
      onStdout: (text) => tell("stdout", text),
      onStderr: (text) => tell("stderr", text),
      signal: this.#stopper.signal,
    };
    session.run(program, { ...options, ...handlers }).then(
      ({ status, files }) => tell("ended", status, Object.entries(files)),
      ({ code = "unsupported", message, files = {} }) =>
        tell("failed", [code, message], Object.entries(files)),
    );
  }

  takeEvents() {
    return this.#events.splice(0);
  }

  activity() {
    return new Promise((resolve) => {
      this.#wake = resolve;
      setTimeout(resolve, this.#events.length > 0 ? 0 : WAKE_MS);
    });
  }

  stop() {
    this.#stopper.abort();
  }
}

class Host {
  #session;
  #link;
  #arrivals = [];
  #activity;
  #sinks = new Map();

  constructor(session) {
    this.#session = session;
    this.#link = session.link;
    session.onOutput = (text) => this.#arrivals.push("output", 0, 0, encoder.encode(text));
    // A notebook does not show the console.
    this.#link.core.onWarning = (line) =>
      this.#arrivals.push("warning", 0, 0, encoder.encode(line));
    session.onConnectionChange = (state) =>
      this.#arrivals.push("state", STATES.indexOf(state), 0, NO_BYTES);
  }

  /** `parameters` and `result` are the letters of placewire/_core/exports.pyi. */
  invoke(name, parameters, result, source, ...values) {
    const { core, exports } = this.#link;
    const passed = values.map((value, i) => (parameters[i] === "q" ? BigInt(value) : value));
    const returned = withBytes(source, (bytes) =>
      core.withSource(bytes, () => exports[name](...passed)),
    );
    if (result === "t") return ["", core.readText(returned)];
    if (result !== "") return ["", returned];
    try {
      return ["", ...this.#link.call(returned).map(unsigned)];
    } catch (error) {
      return failure(error);
    }
  }

  scratch(size) {
    return this.#link.core.scratch(size);
  }

  store(pointer, buffer) {
    withBytes(buffer, (bytes) => this.#link.core.bytes.set(bytes, pointer));
  }

  load(pointer, size) {
    return this.#link.core.bytes.subarray(pointer, pointer + size);
  }

  openSink(size) {
    const bytes = new Uint8Array(size);
    const sink = this.#link.core.openSink(bytes);
    this.#sinks.set(sink, bytes);
    return sink;
  }

  closeSink(sink) {
    const bytes = this.#sinks.get(sink);
    this.#sinks.delete(sink);
    this.#link.core.closeSink(sink);
    return bytes;
  }

  openReader() {
    const take = (bytes, iteration) => this.#arrivals.push("read", reader, iteration, bytes);
    const reader = this.#link.openReplay({ take });
    return reader;
  }

  closeReader(reader) {
    this.#link.closeReplay(reader);
  }

  takeArrivals() {
    return this.#arrivals.splice(0);
  }

  pump() {
    this.#link.exports.sendOutput();
  }

  /** Resolves when a request may be done. */
  activity() {
    return (this.#activity ??= new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#activity = this.#link.onActivity = undefined;
        resolve();
      };
      const timer = setTimeout(wake, WAKE_MS);
      this.#link.onActivity = wake;
    }));
  }

  startRun(program, options) {
    return new Run(this.#session, program, options);
  }

  close() {
    return this.#link.close();
  }
}

export async function open(url, options) {
  try {
    return ["", new Host(await connect(url, { ...options, wasmUrl: "placewire.wasm" }))];
  } catch (error) {
    return failure(error);
  }
}
