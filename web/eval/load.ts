// From a path and the command's options to a problem, of whichever kind.
import { messageOf } from "../client/error.js";
import { type Limits, PythonAuthor, describe } from "./author.js";
import { sha256 } from "./files.js";
import { locate, problemError } from "./location.js";
import { type Author, type Case, type Problem, readProblem } from "./problem.js";
import type { PythonLink } from "./python_link.js";
import { problemOfSet } from "./sets.js";

/** They outrank what the problem says, since a set's folder is used as it is. */
export interface Options extends Limits {
  seconds?: number;
  allowsTrivialAnswers?: true;
}

function applyOptions(problem: Problem, options: Options): Problem {
  const tests = problem.tests.slice(0, options.tests);
  const benchmarks = problem.benchmarks.slice(0, options.benchmarks);
  const changes = [options.tests, options.benchmarks, options.seconds];
  const isChanged = changes.some((change) => change !== undefined);
  return {
    ...problem,
    tests,
    benchmarks,
    seconds: options.seconds ?? problem.seconds,
    allowsTrivialAnswers: options.allowsTrivialAnswers ?? problem.allowsTrivialAnswers,
    baseline: benchmarks.length > 0 ? problem.baseline : undefined,
    // Results that were judged by other rules must not be resumed from.
    sha256: isChanged ? sha256(JSON.stringify([problem.sha256, changes])) : problem.sha256,
  };
}

async function ignoresItsSeed(author: Author, wanted: Case): Promise<boolean> {
  if (!wanted.tensors.some(({ contents }) => contents?.kind === "generated")) return false;
  const digestFor = async (label: string) =>
    (await author.generate(wanted, label)).map(sha256).join();
  try {
    return (await digestFor("one")) === (await digestFor("another"));
  } catch (error) {
    throw new Error(`generate, in ${wanted.name}: ${messageOf(error)}`);
  }
}

async function loadWithPython(given: string, link: PythonLink, options: Options): Promise<Problem> {
  const { kind, file } = locate(given);
  const description = await describe(link, options).catch((error: unknown) => {
    throw kind === "json" ? new Error(`reference: ${messageOf(error)}`) : error;
  });
  const { set, digests } = description;
  const stated = set ? problemOfSet(set, digests) : readProblem(file, description);
  const problem = applyOptions(stated, options);
  const author = (problem.author = new PythonAuthor(link, description, problem.seconds));
  if (set) return problem;
  for (const each of [...problem.tests, ...problem.benchmarks])
    problem.isOpenToRememberedAnswers ||= await ignoresItsSeed(author, each);
  return problem;
}

/** There is a link if the problem has Python. */
export async function loadProblem(
  given: string,
  link: PythonLink | undefined,
  options: Options,
): Promise<Problem> {
  try {
    if (link) return await loadWithPython(given, link, options);
    return applyOptions(readProblem(locate(given).file), options);
  } catch (error) {
    throw problemError(given, error);
  }
}
