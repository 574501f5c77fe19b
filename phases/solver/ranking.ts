/** Ranks programs by description length: their own bits, plus bits for their mistakes. */
import { cellsWhere, type Grid, gridKey, type Pair, sameShape } from "../arc/mod.ts";
import type { Problem } from "./family.ts";
import { surpriseAfter } from "./invariants.ts";
import type { Program } from "./program.ts";
import { distinct, sum } from "./tools.ts";

/** A program, and how it fared. */
export interface Candidate {
  readonly program: Program;
  /** How many demonstrations it reproduces exactly. */
  readonly matched: number;
  /** Bits for the program and for its mistakes on the demonstrations. Lower is better. */
  readonly cost: number;
  /** Its output for each query, where it applies. */
  readonly outputs: readonly (Grid | undefined)[];
}

/** An answer to a query, with the program that gives it. */
export interface Attempt extends Omit<Candidate, "outputs"> {
  readonly grid: Grid;
}

/** What it costs to correct a program's output for a demonstration. */
export function mistakeBits({ input, output }: Pair, result: Grid | undefined): number {
  if (!result || !sameShape(result, output)) return 90;
  const wrong = cellsWhere(result, (color, i) => color !== output.cells[i]).length;
  const changed = sameShape(input, output)
    ? cellsWhere(input, (color, i) => color !== output.cells[i]).length
    : output.cells.length;
  return wrong && 30 + 50 * Math.sqrt(Math.min(1, wrong / (changed || 1)));
}

/** What an answer gains for each further family that gives it. */
const AGREEMENT_BITS = 4;

/** The best two different answers to each query. Where no program applies, the query is copied. */
export function chooseAttempts(
  { demonstrations, queries }: Problem,
  candidates: readonly Candidate[],
): [Attempt, Attempt][] {
  const surprise = surpriseAfter(demonstrations);
  return queries.map((input, q) => {
    const attempts = candidates.flatMap(({ outputs, ...rest }) =>
      outputs[q] ? [{ ...rest, grid: outputs[q] }] : [],
    );
    const groups = Map.groupBy(
      attempts.sort((a, b) => a.cost - b.cost),
      ({ grid }) => gridKey(grid),
    );
    const ranked = [...groups.values()]
      .map((group) => {
        const [best] = group;
        const families = distinct(
          group.filter(({ matched }) => matched >= best.matched),
          ({ program }) => program[0]?.family,
        );
        return {
          best,
          score:
            best.cost +
            surprise({ input, output: best.grid }) -
            AGREEMENT_BITS * (families.length - 1),
        };
      })
      .sort((a, b) => a.score - b.score);
    const copy = {
      program: [],
      matched: 0,
      cost: sum(demonstrations, (pair) => mistakeBits(pair, pair.input)),
      grid: input,
    };
    const [first = copy, second = first] = ranked.map(({ best }) => best);
    return [first, second];
  });
}
