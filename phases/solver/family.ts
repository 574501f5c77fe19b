/** What the solver is asked, and the one interface behind which every family of rules stands. */
import { type Grid, type Pair, sameShape } from "../arc/mod.ts";
import type { Budget } from "./budget.ts";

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
  readonly label: string;
  readonly grid: Grid;
}

/** A kind of rule. Rules are plain JSON, so that they can be saved and run again. */
export interface Family<Rule = unknown> {
  readonly name: string;
  /** A few rules that explain the demonstrations, or nearly. The solver checks each one itself. */
  search(problem: Problem, budget: Budget): Proposal<Rule>[];
  /** The rule's output, or undefined where it does not apply. */
  apply(rule: Rule, input: Grid): Grid | undefined;
  /** The rule in words, as lines of text. */
  describe(rule: Rule): string[];
  /** Pictures of what the rule does before it reaches its output. */
  steps?(rule: Rule, input: Grid): Step[];
}

/** The demonstrations' inputs, then the queries. */
export function inputsOf({ demonstrations, queries }: Problem): Grid[] {
  return [...demonstrations.map(({ input }) => input), ...queries];
}

/** Whether every demonstration's output has the size of its input. */
export function keepsSize({ demonstrations }: Problem): boolean {
  return demonstrations.every(({ input, output }) => sameShape(input, output));
}
