// What `placewire eval` runs in a confined Node. Its settings come from native/cli/eval.c.
import { loadRuntime } from "../runner/standalone/embedded.js";
import { runInOrder } from "./batch.js";
import { Builds } from "./builds.js";
import { Evaluator } from "./evaluator.js";
import { Journal } from "./journal.js";
import { loadProblem } from "./load.js";
import { Progress } from "./progress.js";
import { PythonLink } from "./python_link.js";
import type { Target } from "./sandbox.js";
import { type Submission, fromFiles, fromLines } from "./submissions.js";
import { Threads } from "./threads.js";
import { type Line, Rejection, UsageError } from "./verdicts.js";

/** As a shell reports the signals. */
const STATUS_OF = { SIGINT: 130, SIGPIPE: 141, SIGTERM: 143 };
const [STATUS_FAILURE, STATUS_USAGE] = [1, 2];

const { env } = process;
const [problemFile = "", ...paths] = process.argv.slice(1);
const numberOf = (text: string | undefined) => (text === undefined ? undefined : Number(text));
const seed = numberOf(env.PLACEWIRE_SEED);

async function findTarget(): Promise<Target> {
  return {
    url: env.PLACEWIRE_URL ?? "",
    device: env.PLACEWIRE_DEVICE ?? "",
    socket: {
      masking: "auto",
      caFile: env.PLACEWIRE_CA_FILE ?? "",
      addresses: env.PLACEWIRE_ADDRESSES?.trim().split(" "),
    },
    runtime: await loadRuntime(),
    builds: env.PLACEWIRE_BUILDS ? new Builds(env.PLACEWIRE_BUILDS) : undefined,
    threads: new Threads(),
  };
}

function linkToPython(): PythonLink | undefined {
  const descriptor = numberOf(env.PLACEWIRE_PYTHON_DESCRIPTOR);
  if (descriptor === undefined) return undefined;
  const link = new PythonLink(descriptor);
  const cause = "its Python ended without an answer, as it does when memory runs out";
  void link.lost.then(() => fail(new UsageError(`${problemFile}: ${cause}`)));
  return link;
}

async function runBatch(
  evaluator: Evaluator,
  journal: Journal | undefined,
  entry: string,
): Promise<number> {
  const progress = new Progress(paths.length > 0 ? paths.length : undefined);
  process.on("exit", () => progress.erase());
  async function judge(submission: Submission): Promise<Line> {
    const earlier = journal?.claim(submission, seed);
    const line = earlier ?? (await evaluator.evaluate(submission));
    progress.count(line, earlier !== undefined);
    return line;
  }
  function print(line: Line): void {
    journal?.add(line);
    progress.above(() => process.stdout.write(`${JSON.stringify(line)}\n`));
  }
  const submissions = paths.length > 0 ? fromFiles(paths, entry) : fromLines(process.stdin, entry);
  await runInOrder(submissions, Number(env.PLACEWIRE_JOBS), judge, print);
  journal?.finish();
  progress.summarize();
  return progress.hasServerErrors ? STATUS_FAILURE : 0;
}

async function run(): Promise<number> {
  const link = linkToPython();
  const problem = await loadProblem(problemFile, link, {
    tests: numberOf(env.PLACEWIRE_TESTS),
    benchmarks: numberOf(env.PLACEWIRE_BENCHMARKS),
    seconds: numberOf(env.PLACEWIRE_SECONDS),
    allowsTrivialAnswers: env.PLACEWIRE_ALLOW_TRIVIAL ? true : undefined,
  });
  const evaluator = new Evaluator(problem, await findTarget(), seed, Number(env.PLACEWIRE_JOBS));
  await evaluator.start();
  const [descriptor, path] = [Number(env.PLACEWIRE_OUTPUT_DESCRIPTOR), env.PLACEWIRE_OUTPUT];
  const journal = path ? new Journal(descriptor, path, evaluator.origin) : undefined;
  const status = await runBatch(evaluator, journal, problem.entry);
  await evaluator.close();
  link?.close();
  return status;
}

function fail(error: unknown): never {
  if (!(error instanceof UsageError || error instanceof Rejection)) throw error;
  const isUsage = error instanceof UsageError;
  const message = `placewire: ${isUsage ? "invalid_argument" : "server_error"}: ${error.message}`;
  process.stderr.write(`${message}\n`);
  process.exit(isUsage ? STATUS_USAGE : STATUS_FAILURE);
}

// Each line is written whole as soon as it is due, and exiting closes every session.
for (const name of ["SIGINT", "SIGTERM"] as const)
  process.on(name, () => process.exit(STATUS_OF[name]));
process.stdout.on("error", () => process.exit(STATUS_OF.SIGPIPE));
void run().then((status) => (process.exitCode = status), fail);
