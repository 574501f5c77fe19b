/** The rows of `--method`, and the job that answers one task by one of them. */
import { gridKey } from "../arc/mod.ts";
import * as compressArc from "../learner/mod.ts";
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
import { learningFigures, learningTables } from "./learning.ts";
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

/** A candidate answers all queries at once, so several may give one query the same grid. */
function answersOf({ candidates }: compressArc.Learned, query: number): Answer[] {
  const all = candidates.map(({ grids, probability }) => ({ grid: grids[query], probability }));
  return [...Map.groupBy(all, ({ grid }) => gridKey(grid)).values()].map(([first]) => first);
}

const learner: Method<compressArc.Learned> = {
  efforts: compressArc.STEPS,
  bytesNeeded: (problem) => compressArc.bytesNeeded(problem),
  start: () => async (problem, steps, tools) => {
    const learned = await compressArc.learn(problem, { steps, tools });
    const answers = problem.queries.map((_, query) => answersOf(learned, query));
    return { work: learned.steps, answers, detail: learned };
  },
  words: {
    question: "Can a small network that learns from one puzzle alone solve these ARC puzzles?",
    how: "CompressARC, by Liao and Gu, trains a fresh network to draw them from little information",
    trust: ["The learner's probabilities are shares of its vote, and are not calibrated."],
  },
  figures: learningFigures,
  files: learningTables,
};

export const METHODS: Record<"search" | "learner", Method> = { search, learner };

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
