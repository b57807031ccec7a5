// A program as a script for Node, which takes its settings from the environment.
import { once } from "node:events";
import { setFlagsFromString } from "node:v8";

import { PlacewireError } from "../../client/error.js";
import { type NamedFiles, STDERR } from "../../client/program/messages.js";
import { DEFAULT_TIMEOUT_MS, supervise } from "../../client/program/supervise.js";
import { loadProgram, runtimeBytes } from "./embedded.js";
import { readGivenFiles, writeEnding } from "./exchange.js";

/** As a shell reports the signals. */
const STATUS_OF = { SIGINT: 130, SIGPIPE: 141, SIGTERM: 143 };
const LISTED_FILES_MAX = 3;

const { env } = process;
const exchange = env.PLACEWIRE_EXCHANGE_DESCRIPTOR;
const stopper = new AbortController();

function write(stream: number, bytes: Uint8Array): unknown {
  const output = stream === STDERR ? process.stderr : process.stdout;
  return output.write(bytes) || once(output, "drain");
}

let input: AsyncIterator<Uint8Array, undefined> | undefined;

async function read(): Promise<Uint8Array> {
  input ??= process.stdin[Symbol.asyncIterator]() as AsyncIterator<Uint8Array, undefined>;
  return (await input.next()).value ?? new Uint8Array();
}

/** Gives the runtime, and sets how the program will be compiled. */
function prepareEngine(): WebAssembly.Module {
  // All of it now, or a program's events would time the compiling of its first launch.
  setFlagsFromString("--no-wasm-lazy-compilation");
  // Node 24 would exit while it waits for WebAssembly.compile() to do that.
  const runtime = new WebAssembly.Module(runtimeBytes());
  setFlagsFromString("--wasm-lazy-compilation");
  // A loop in main would else never leave the code that is quick to make and slow to run.
  setFlagsFromString("--no-wasm-dynamic-tiering");
  setFlagsFromString("--no-liftoff");
  return runtime;
}

function warnOfLostFiles(files: NamedFiles): void {
  const listed = files.slice(0, LISTED_FILES_MAX).map(([name]) => name);
  const names = listed.join(", ") + (files.length > listed.length ? " and more" : "");
  const remedy = "run it with --dir, or a script with PLACEWIRE_DIRECTORY";
  process.stderr.write(`placewire: the program's files (${names}) are not kept: ${remedy}\n`);
}

async function run(): Promise<number> {
  const runtime = prepareEngine();
  const job = {
    url: env.PLACEWIRE_URL ?? "",
    device: env.PLACEWIRE_DEVICE ?? "",
    program: loadProgram(),
    args: process.argv.slice(1),
    files: exchange ? readGivenFiles(Number(exchange)) : [],
    directory: env.PLACEWIRE_DIRECTORY,
    memoryBytes: Number(env.PLACEWIRE_MEMORY_BYTES ?? Infinity),
    checked: env.PLACEWIRE_CHECKED === "1",
  };
  const socket = {
    masking: "auto",
    caFile: env.PLACEWIRE_CA_FILE ?? "",
    addresses: env.PLACEWIRE_ADDRESSES?.trim().split(" "),
  } as const;
  const timeoutMs = Number(env.PLACEWIRE_TIMEOUT_MS ?? DEFAULT_TIMEOUT_MS);
  const around = { socket, read, write, timeoutMs, signal: stopper.signal };
  const { status, files } = await supervise(runtime, job, around);
  if (exchange) writeEnding(Number(exchange), files);
  else if (files.length > 0) warnOfLostFiles(files);
  return status;
}

function report(error: unknown): number {
  if (stopper.signal.aborted) return stopper.signal.reason as number;
  if (!(error instanceof PlacewireError)) throw error;
  if (exchange) writeEnding(Number(exchange), Object.entries(error.files ?? {}), error);
  else process.stderr.write(`placewire: ${error.code}: ${error.message.trimEnd()}\n`);
  return 1;
}

for (const name of ["SIGINT", "SIGTERM"] as const)
  process.on(name, () => stopper.abort(STATUS_OF[name]));
process.stdout.on("error", () => stopper.abort(STATUS_OF.SIGPIPE));
// If Node runs out of work before the program has ended, that is no success.
process.exitCode = 1;
void run()
  .catch(report)
  .then((status) => {
    process.exitCode = status;
    if (input) process.stdin.destroy();
  });
