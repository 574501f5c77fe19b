/** The rows of `--method`, and the job that answers one task by one of them. */
import { defineJob, messageOf } from "../run/mod.ts";
import {
  type Attempt,
  Budget,
  bytesNeeded,
  describeProgram,
  EFFORTS,
  explainProgram,
  type Family,
  type Problem,
  solve,
  traceProgram,
} from "../solver/mod.ts";
import { type FamilyChoice, loadFamilies } from "./families.ts";
import type { Answer, Found, Method } from "./method.ts";
import type { Task } from "./tasks.ts";

function searchFor(problem: Problem, allowed: number, families: readonly Family[]): Found {
  const { answers, work } = solve(problem, { budget: new Budget(allowed), families });
  const told = (
    { grid, probability, program, matched, cost }: Attempt,
    rank: number,
    q: number,
  ) => {
    const drawn = rank < 2 && {
      explanation: explainProgram(program, families),
      steps: traceProgram(program, problem.queries[q], families),
    };
    const text = describeProgram(program, families);
    return { grid, probability, rule: { program, matched, cost, text, ...drawn } } satisfies Answer;
  };
  return { work, answers: answers.map((all, q) => all.map((one, rank) => told(one, rank, q))) };
}

const search: Method = {
  efforts: EFFORTS,
  bytesNeeded: (_, work) => bytesNeeded(work),
  async start(choice) {
    const families = await loadFamilies(choice);
    return (problem, work) => {
      try {
        return searchFor(problem, work, families);
      } catch (error) {
        // A fault in a family, which may be a user's, costs only the task that met it.
        return { work: 0, answers: [], failure: `the search failed: ${messageOf(error)}` };
      }
    };
  },
  words: {
    question: "Can a search for short programs solve these ARC puzzles?",
    how: "The solver searches for a short program that reproduces them",
    trust: [
      "A program that reproduces every example can still be wrong on the test input.",
      "The solver was developed on ARC-AGI-2's public training puzzles, so a score on those may flatter it.",
    ],
  },
};

export const METHODS = { search } as Record<"search", Method>;

export type MethodName = keyof typeof METHODS;

/** A task, and the work that is allowed for it. */
export interface Unit extends Task {
  readonly allowed: number;
}

export const answerJob = defineJob<{ method: MethodName; families: FamilyChoice }, Unit, Found>(
  import.meta.url,
  "answer",
  async ({ method, families }) => {
    const answer = await METHODS[method].start(families);
    return ({ problem, allowed }, tools) => answer(problem, allowed, tools);
  },
);
