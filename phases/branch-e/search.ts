/** Runs the solver on reconstructions, and lets a program correct a wrongly guessed pair. */
import type { Grid, Pair } from "../arc/mod.ts";
import { type Budget, type Candidate, mistakeBits, type Program, solve } from "../solver/mod.ts";
import { hasView, type Reconstruction, type ViewPair } from "./fibre.ts";
import { movesOf } from "./moves.ts";
import { attemptsFor, type Fitted, run, type TurnedAttempt } from "./turning.ts";

/** Two attempts for each query, and the demonstrations from which the very first was learnt. */
export interface Answer {
  readonly attempts: readonly (readonly [TurnedAttempt, TurnedAttempt])[];
  readonly rebuilt: readonly Pair[];
}

/** The shares of what is left for the last search, for an earlier one, and for mending. */
const SHARES = { last: 0.91, earlier: 0.5, mending: 0.06 };
const SETTLED_BITS = 40;
/** What a program pays for each guessed pair that is replaced to suit it. */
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

/** Replaces each pair that the program misses by one with the same views that it fits, while it can. */
function mend(fitted: Fitted, budget: Budget): Fitted {
  const { program, reconstruction } = fitted;
  const pairs = [...reconstruction.pairs];
  let { cost, matched } = fitted;
  for (const [d, pair] of reconstruction.pairs.entries()) {
    if (matched === pairs.length || !budget.left) break;
    const mistakes = mistakeBits(pair, run(program, pair.input, budget));
    if (mistakes === 0) continue;
    const better = pairFor(program, reconstruction.views[d], pair.input, budget);
    if (!better) break;
    pairs[d] = better;
    cost += MENDING_BITS - mistakes;
    matched++;
  }
  return { ...fitted, cost, matched, reconstruction: { ...reconstruction, pairs } };
}

/** The programs for a reconstruction, cheapest first, and mended as far as the work allows. */
function search(
  reconstruction: Reconstruction,
  queries: readonly Grid[],
  share: number,
  budget: Budget,
): Fitted[] {
  const mending = budget.part(SHARES.mending);
  const problem = { demonstrations: reconstruction.pairs, queries };
  const { candidates } = solve(problem, { budget: budget.part(share) });
  const isFitted = isSettled(candidates, reconstruction);
  return candidates
    .map((candidate) => ({ ...candidate, reconstruction }))
    .map((fitted) => (isFitted ? fitted : mend(fitted, mending.part(0.5))))
    .sort((a, b) => a.cost - b.cost);
}

/** Whether a cheap program fits every demonstration, so that the search can stop. */
function isSettled([best]: readonly Candidate[], { pairs }: Reconstruction): boolean {
  return best?.matched === pairs.length && best.cost <= SETTLED_BITS;
}

/** Searches each reconstruction in turn, until one is settled, and answers with all their programs. */
export function solveReconstructions(
  reconstructions: readonly Reconstruction[],
  queries: readonly Grid[],
  budget: Budget,
): Answer {
  const found: Fitted[] = [];
  for (const reconstruction of reconstructions) {
    const share = reconstruction === reconstructions.at(-1) ? SHARES.last : SHARES.earlier;
    const own = search(reconstruction, queries, share, budget);
    found.push(...own);
    if (isSettled(own, reconstruction)) break;
  }
  const attempts = attemptsFor(found, reconstructions[0], queries, budget);
  return { attempts, rebuilt: (attempts[0][0].reconstruction ?? reconstructions[0]).pairs };
}
