/** What the solver is asked, and the one interface behind which every family of rules stands. */
import { type Grid, type Pair, sameShape } from "../arc/mod.ts";
import type { Budget } from "./budget.ts";
import { sum } from "./tools.ts";

/** All that the solver sees of a task. There is no place in it for a test output. */
export interface Problem {
  readonly demonstrations: readonly Pair[];
  readonly queries: readonly Grid[];
}

/** A rule, and about how many bits it takes to say. Of two rules that fit, the shorter wins. */
export interface Proposal<Rule> {
  readonly rule: Rule;
  readonly bits: number;
}

/** A picture on the way from an input to an answer. */
export interface Step {
  /** It may be empty, if the line says it all. */
  readonly label: string;
  readonly grid: Grid;
  /** Which line of the rule's text it illustrates, from 0. */
  readonly line?: number;
  /** Mirror axes to draw over it. The middle of the top left cell is at [0.5, 0.5]. */
  readonly axes?: readonly Record<"from" | "to", readonly [y: number, x: number]>[];
}

/** What a row of the language costs on this problem, in bits, given the guess in its table. */
export type Prices = (row: string, guess: number) => number;

/**
 * What a long search yields between its results, so that others may have a turn: about how much work
 * it will do before it next yields, or 0 for a little.
 */
export type Pause = number;

/** A kind of rule. Rules are plain JSON, so that they can be saved and run again. */
export interface Family<Rule = unknown> {
  readonly name: string;
  /**
   * Rules that explain the demonstrations, or nearly. The solver checks each one itself. A search
   * that returns an array should stop when its budget is spent, and is then called again with more.
   * A generator only records its work in the budget, and may go on for as long as it is resumed.
   */
  search(problem: Problem, budget: Budget, prices: Prices): Iterable<Proposal<Rule> | Pause>;
  /** The rule's output, or undefined where it does not apply. */
  apply(rule: Rule, input: Grid): Grid | undefined;
  /** The rule in words, as lines of text. */
  describe(rule: Rule): string[];
  /** Pictures of what the rule does before it reaches its output. */
  steps?(rule: Rule, input: Grid): Step[];
}

/** Resumes a search until it has done this much more work. Returns whether it can go on. */
export function* resume(search: Iterator<Pause>, work: number, budget: Budget) {
  for (const end = budget.spent + work; budget.spent < end; ) {
    const { done, value } = search.next();
    if (done) return false;
    yield value;
  }
  return true;
}

/** The demonstrations' inputs, then the queries. */
export function inputsOf({ demonstrations, queries }: Problem): Grid[] {
  return [...demonstrations.map(({ input }) => input), ...queries];
}

/** How many cells the demonstrations' inputs have. */
export const areaOf = ({ demonstrations }: Problem): number =>
  sum(demonstrations, ({ input }) => input.cells.length);

/** Whether every demonstration's output has the size of its input. */
export function keepsSize({ demonstrations }: Problem): boolean {
  return demonstrations.every(({ input, output }) => sameShape(input, output));
}
