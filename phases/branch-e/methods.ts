/** The two solvers that an arm's guesses can be given to: the search, and the learner. */
import { type Grid, gridKey, type Pair, pairKey, type Scopes } from "../arc/mod.ts";
import { learn, bytesNeeded as learnerBytes } from "../learner/mod.ts";
import { total, type UnitTools } from "../run/mod.ts";
import { Budget, bytesNeeded, describeProgram, type Problem, solve } from "../solver/mod.ts";
import type { Question } from "./questions.ts";
import { attemptsFor, type Disguise, type DisguisedAttempt } from "./reconstruction/disguises.ts";

/** What an arm has made of a question. */
export interface Guessed extends Pick<Question, "id" | "queries" | "work"> {
  /** One guess at the demonstrations, or two. */
  readonly guesses: readonly (readonly Pair[])[];
  /** What is still open in them, if that is known. */
  readonly forgets?: Scopes;
  /** The reconstruction's allowance, of which some may be left. */
  readonly budget: Budget;
}

/** An answer to a query, with its program in words and what was done to the query first, if any. */
export interface Told {
  readonly grid: Grid;
  readonly words?: readonly string[];
  readonly disguise?: Disguise;
}

export interface Answer {
  /** At most two for each query. */
  readonly attempts: readonly (readonly Told[])[];
  /** The guess from which the very first attempt was learnt. */
  readonly rebuilt: readonly Pair[];
  /** The cost of that attempt's program, and whether it fits the whole guess. */
  readonly cost: number;
  readonly fits: boolean;
  /** The work that was counted, in the method's own unit. */
  readonly spent: number;
}

export type Solver = (guessed: Guessed, tools?: UnitTools) => Answer | Promise<Answer>;

/**
 * Arms often rebuild the same demonstrations, and equal work then gives equal solutions. So each is
 * found once. All are dropped with the question, since one's target is another's demonstration.
 */
function sharedWithinQuestion<Solution>() {
  let [current, known] = ["", new Map<string, Solution>()];
  return (id: string, problem: Problem, work: number, find: () => Solution): Solution => {
    if (id !== current) [current, known] = [id, new Map()];
    const key = [work, problem.demonstrations.map(pairKey), problem.queries.map(gridKey)].join(" ");
    return known.getOrInsertComputed(key, find);
  };
}

/** The guesses share the work, and their programs compete for the two attempts. */
function search(): Solver {
  const once = sharedWithinQuestion<ReturnType<typeof solve>>();
  return ({ id, guesses, queries, work, forgets, budget }) => {
    const share = work / guesses.length;
    const solutions = guesses.map((demonstrations) => {
      const problem = { demonstrations, queries };
      return once(id, problem, share, () => solve(problem, { budget: new Budget(share) }));
    });
    const found = solutions.flatMap(({ candidates }, g) =>
      candidates.map((candidate) => ({ ...candidate, pairs: guesses[g] })),
    );
    const attempts: readonly (readonly DisguisedAttempt[])[] =
      found.length > 0 && (forgets || guesses.length > 1)
        ? attemptsFor(found, forgets, queries, budget)
        : solutions[0].attempts;
    const [[{ cost, matched, disguiseBits = 0, pairs: rebuilt = guesses[0] }]] = attempts;
    return {
      attempts: attempts.map((both) =>
        both.map(({ grid, program, disguise }) => ({
          grid,
          words: describeProgram(program),
          disguise,
        })),
      ),
      rebuilt,
      cost: cost - disguiseBits,
      fits: matched === rebuilt.length,
      spent: budget.spent + total(solutions.map((solution) => solution.work)),
    };
  };
}

/** A network learns from the first guess alone. It has no program to run on a disguised query. */
function learner(steps: number): Solver {
  const once = sharedWithinQuestion<ReturnType<typeof learn>>();
  return async ({ id, guesses: [rebuilt], queries }, tools) => {
    const problem = { demonstrations: rebuilt, queries };
    const learned = await once(id, problem, steps, () => learn(problem, { steps, tools }));
    const best = learned.candidates.slice(0, 2);
    const attempts = queries.map((_, q) => best.map(({ grids }) => ({ grid: grids[q] })));
    return { attempts, rebuilt, cost: 0, fits: false, spent: learned.steps };
  };
}

interface Method {
  /** Called once by each worker. */
  start(steps: number): Solver;
  /** What a worker needs for a question, beyond what an idle one does. */
  bytesNeeded(question: Question): number;
  /** For the report, as the start of a sentence. */
  readonly subject: string;
}

export const METHODS = {
  search: {
    start: search,
    bytesNeeded: ({ work }) => bytesNeeded(work),
    subject: "A solver that searches for short programs",
  },
  learner: {
    start: learner,
    bytesNeeded: learnerBytes,
    subject: "A small network that learns from one puzzle alone",
  },
} satisfies Record<string, Method>;

export type MethodName = keyof typeof METHODS;
