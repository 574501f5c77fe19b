/** The solver on lifts. A program is judged by the views, so it may put right the lift that it came from. */
import type { Grid, Pair } from "../arc/mod.ts";
import { type Budget, type Candidate, mistakeBits, type Program, solve } from "../solver/mod.ts";
import { hasView, type ViewPair } from "./fibre.ts";
import { movesOf } from "./moves.ts";
import { attemptsFor, type Fitted, run, type TurnedAttempt } from "./turning.ts";

/** Demonstrations that have these views. */
export interface Lift {
  readonly views: readonly ViewPair[];
  readonly pairs: readonly Pair[];
}

/** Two attempts for each query, and the demonstrations from which the very first was learnt. */
export interface Answer {
  readonly attempts: readonly (readonly [TurnedAttempt, TurnedAttempt])[];
  readonly rebuilt: readonly Pair[];
}

/** The shares of what is left for the last lift's search, for an earlier one's, and for mending. */
const SHARES = { last: 0.91, earlier: 0.5, mending: 0.06 };
const SETTLED_BITS = 40;
/** What it costs a program to have a demonstration lifted anew for it. */
const MENDING_BITS = 3;

/** A pair with these views that the program reproduces, from this input or one a move away. */
function pairFor(program: Program, views: ViewPair, start: Grid, budget: Budget): Pair | undefined {
  for (const move of [(grid: Grid) => grid, ...movesOf([views.input], [start])]) {
    if (!budget.left) break;
    const input = move(start);
    const output = run(program, input, budget);
    budget.spend(100 * input.cells.length);
    if (output && hasView(output, views.output)) return { input, output };
  }
}

/** The program, with each demonstration that it misses lifted anew to suit it, until one cannot be. */
function mend(fitted: Fitted, budget: Budget): Fitted {
  const { program, lift } = fitted;
  const pairs = [...lift.pairs];
  let { cost, matched } = fitted;
  for (const [d, pair] of lift.pairs.entries()) {
    if (matched === pairs.length || !budget.left) break;
    const mistakes = mistakeBits(pair, run(program, pair.input, budget));
    if (mistakes === 0) continue;
    const better = pairFor(program, lift.views[d], pair.input, budget);
    if (!better) break;
    pairs[d] = better;
    cost += MENDING_BITS - mistakes;
    matched++;
  }
  return { ...fitted, cost, matched, lift: { ...lift, pairs } };
}

/** The programs for a lift, cheapest first, and mended as far as the work allows. */
function search(lift: Lift, queries: readonly Grid[], share: number, budget: Budget): Fitted[] {
  const mending = budget.part(SHARES.mending);
  const problem = { demonstrations: lift.pairs, queries };
  const { candidates } = solve(problem, { budget: budget.part(share) });
  const isFitted = isSettled(candidates, lift);
  return candidates
    .map((candidate) => ({ ...candidate, lift }))
    .map((fitted) => (isFitted ? fitted : mend(fitted, mending.part(0.5))))
    .sort((a, b) => a.cost - b.cost);
}

/** A cheap program that fits every demonstration needs no rival. */
function isSettled([best]: readonly Candidate[], { pairs }: Lift): boolean {
  return best?.matched === pairs.length && best.cost <= SETTLED_BITS;
}

/** Searches each lift in turn, until one settles the matter, and answers with all their programs. */
export function solveLifts(
  lifts: readonly Lift[],
  queries: readonly Grid[],
  budget: Budget,
): Answer {
  const found: Fitted[] = [];
  for (const lift of lifts) {
    const own = search(lift, queries, lift === lifts.at(-1) ? SHARES.last : SHARES.earlier, budget);
    found.push(...own);
    if (isSettled(own, lift)) break;
  }
  const attempts = attemptsFor(found, lifts[0], queries, budget);
  return { attempts, rebuilt: (attempts[0][0].lift ?? lifts[0]).pairs };
}
