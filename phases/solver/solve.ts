/** The solver's front door: from a problem and an amount of work to answers with their probabilities. */
import type { Grid } from "../arc/mod.ts";
import { Budget, type Effort } from "./budget.ts";
import { type Family, inputsOf, type Problem } from "./family.ts";
import { TRAINED } from "./learning/model.ts";
import { FAMILIES, type Program, runProgram } from "./program.ts";
import { type Attempt, type Candidate, firstTwo } from "./ranking.ts";
import { Search } from "./search.ts";

/** How to search. */
export interface SolveOptions {
  /** How hard to search. By default, `quick`. */
  readonly effort?: Effort;
  /** The work allowed, in place of `effort`. Several searches can share one budget. */
  readonly budget?: Budget;
  /** By default, `FAMILIES`. */
  readonly families?: readonly Family[];
}

/** What the solver found. */
export interface Solution {
  /** The two likeliest answers to each query. They are equal if only one was found. */
  readonly attempts: readonly (readonly [Attempt, Attempt])[];
  /** Every distinct answer to each query, the likeliest first, each with its cheapest program. */
  readonly answers: readonly (readonly Attempt[])[];
  /** Every program that was checked, cheapest first once what is forgiven is taken off. */
  readonly candidates: readonly Candidate[];
  /** The work that was counted. A budget of exactly this much gives the same solution. */
  readonly work: number;
}

/** The options with their defaults. One that would be ignored is an error. */
function settingsOf(options: SolveOptions): { budget: Budget; families: readonly Family[] } {
  if (typeof options !== "object" || options instanceof Budget)
    throw new TypeError('solve takes its options in an object, such as { effort: "deep" }.');
  const { effort, budget = new Budget(effort ?? "quick"), families = FAMILIES, ...rest } = options;
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined)
    throw new TypeError(`solve has no option "${unknown}". It has effort, budget and families.`);
  if (effort !== undefined && options.budget !== undefined)
    throw new TypeError("solve takes an effort or a budget, but not both.");
  if (!(budget instanceof Budget))
    throw new TypeError(`solve's budget must be a Budget, but was ${Bun.inspect(budget)}.`);
  return { budget, families };
}

/** A program without the simplifications that change none of its results, which a reader is spared. */
function pruned(program: Program, problem: Problem, families: readonly Family[]): Program {
  const [pass, ...later] = program;
  if (!pass?.simplifications.length || later.length) return program;
  const inputs = inputsOf(problem);
  for (const i of pass.simplifications.keys()) {
    const shorter = [{ ...pass, simplifications: pass.simplifications.toSpliced(i, 1) }];
    const agrees = (input: Grid) =>
      Bun.deepEquals(runProgram(shorter, input, families), runProgram(program, input, families));
    if (inputs.every(agrees)) return pruned(shorter, problem, families);
  }
  return program;
}

/**
 * Searches for programs that turn each demonstration's input into its output, and answers the
 * queries with them. The same problem and work always give the same solution, and more work goes on
 * with the same search.
 */
export function solve(problem: Problem, options: SolveOptions = {}): Solution {
  const { budget, families } = settingsOf(options);
  const { found, ranking, work } = new Search(problem, families, TRAINED, budget);
  const candidates = found
    .map(({ bits, results, form, work, ...candidate }) => candidate)
    .sort((a, b) => ranking.charge(a) - ranking.charge(b));
  const tidied = (answer: Attempt, place: number) =>
    place < 2 ? { ...answer, program: pruned(answer.program, problem, families) } : answer;
  const answers = ranking.answers(candidates).map((all) => all.map(tidied));
  return { attempts: answers.map(firstTwo), answers, candidates, work };
}
