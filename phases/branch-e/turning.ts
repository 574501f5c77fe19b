/**
 * A lift is known only up to a turn of the whole, and a swap of colours that are always tied. So a
 * program is run on the query under each of these, which is then undone on the answer.
 */

import { portable } from "../../engine/mod.ts";
import {
  cellAt,
  colorCounts,
  type Grid,
  gridKey,
  type Pair,
  SYMMETRIES,
  type Symmetry,
  sameShape,
  transform,
} from "../arc/mod.ts";
import { mean, total } from "../run/mod.ts";
import {
  type Attempt,
  type Budget,
  type Candidate,
  chooseAttempts,
  type Program,
  runProgram,
} from "../solver/mod.ts";
import { sidesOf } from "./fibre.ts";
import { eachSide, freeSwaps, freeTurns, type Swap, swapped, undo } from "./moves.ts";
import type { Lift } from "./search.ts";
import { Tally } from "./tally.ts";

/** A program, with the lift on which it has its cost. */
export interface Fitted extends Candidate {
  readonly lift: Lift;
}

/** What is done to a query before a program runs. */
export interface Disguise {
  readonly turn: Symmetry;
  readonly swap?: Swap;
}

/** An attempt. One that was learnt from a lift says which, and how the query was disguised. */
export interface TurnedAttempt extends Attempt {
  readonly lift?: Lift;
  readonly disguise?: Disguise;
  /** What the choice of that disguise added to `cost`. */
  readonly disguiseBits?: number;
}

const TURNED_PROGRAMS = 4;
const MOST_SWAPS = 3;
/** Bits for each unit of strain, for each unit of leaning, and for a turn that changes a size. */
const BITS = { strain: 3, leaning: 3, resizing: 3 };
/** A disguise should make the query like the inputs. It gains nothing by making the answer smaller. */
const WEIGHTS = { input: 3, changes: 0 };
/** These are rough guesses, so an unlikely disguise pays only a share of its bits, up to a limit. */
const DOUBT = { share: 0.6, most: 12 };

/** Runs a program, at the price that the solver pays for it. */
export function run(program: Program, input: Grid, budget: Budget): Grid | undefined {
  budget.spend(program.length * (3e4 + 400 * input.cells.length));
  return runProgram(program, input);
}

/** The mean row of the cells that are not of the commonest colour. */
function centreOf(grid: Grid): number {
  const counts = colorCounts(grid);
  const ground = counts.indexOf(Math.max(...counts));
  const rows = [...grid.cells.keys()].filter((i) => grid.cells[i] !== ground);
  return mean(rows.map((i) => Math.floor(i / grid.width))) ?? grid.height / 2;
}

/** 1 if things move or grow downwards, or a resized output starts as its input does. -1 if the reverse. */
function downwards(pair: Pair): number {
  if (sameShape(pair.input, pair.output))
    return Math.sign(Math.round(10 * (centreOf(pair.output) - centreOf(pair.input))));
  const [top, bottom] = [pair, eachSide(pair, (grid) => transform(grid, "reflect_v"))].map(
    ({ input, output }) =>
      output.cells.filter(
        (color, i) => color === cellAt(input, Math.floor(i / output.width), i % output.width, -1),
      ).length,
  );
  return Math.sign(top - bottom);
}

/** People draw rules that run down, and less often to the right. This tells how far these pairs do. */
function leaning(pairs: readonly Pair[], turn: Symmetry): number {
  const leans = pairs.map((pair) => {
    const turned = eachSide(pair, (grid) => transform(grid, turn));
    const across = eachSide(turned, (grid) => transform(grid, "transpose"));
    return downwards(turned) + 0.6 * downwards(across);
  });
  return mean(leans) ?? 0;
}

/** Rounded, so that the order of additions breaks no tie. */
const bitsFor = (chance: number): number =>
  Math.round(64 * Math.min(DOUBT.most, DOUBT.share * portable.log(1 / chance) * Math.LOG2E)) / 64;

/** A program's different answers to each query, each with the bits of the disguises that give it. */
function disguisedAnswers(fitted: Fitted, queries: readonly Grid[], budget: Budget) {
  const { views, pairs } = fitted.lift;
  const sides = sidesOf(views);
  const free = freeTurns(sides);
  // A lift may have turned each pair its own way, so a query may need any turn to be like them.
  const turns = sides.some(({ orientation }) => orientation) ? free : SYMMETRIES;
  const priors = turns.map((turn) =>
    free.includes(turn) ? -BITS.leaning * leaning(pairs, undo(turn)) : BITS.resizing,
  );
  const swaps = [undefined, ...freeSwaps(sides).slice(0, MOST_SWAPS)];
  const tally = new Tally(budget, WEIGHTS);
  for (const pair of pairs) tally.add(tally.count(pair));

  return queries.map((query) => {
    const answers = swaps.flatMap((swap) =>
      turns.flatMap((turn, t) => {
        if (swap && !budget.left) return [];
        const rename = (grid: Grid) => (swap ? swapped(grid, swap) : grid);
        const input = transform(rename(query), turn);
        const output = run(fitted.program, input, budget);
        if (!output) return [];
        const bits = priors[t] + BITS.strain * tally.strain(tally.count({ input, output }));
        return [{ grid: rename(transform(output, undo(turn))), disguise: { turn, swap }, bits }];
      }),
    );
    answers.sort((a, b) => a.bits - b.bits);
    const chance = (some: typeof answers) =>
      total(some.map(({ bits }) => portable.exp(Math.LN2 * (answers[0].bits - bits))));
    return [...Map.groupBy(answers, ({ grid }) => gridKey(grid)).values()].map((same) => ({
      outputs: [same[0].grid],
      disguise: same[0].disguise,
      disguiseBits: bitsFor(chance(same) / chance(answers)),
    }));
  });
}

/** The solver's choice of two attempts for each query, from the best programs in every disguise. */
export function attemptsFor(
  found: readonly Fitted[],
  { pairs }: Lift,
  queries: readonly Grid[],
  budget: Budget,
): [TurnedAttempt, TurnedAttempt][] {
  const sorted = found.toSorted((a, b) => a.cost - b.cost);
  // Programs that answer alike are disguised once, and all count towards the answers' agreement.
  const groups = Map.groupBy(sorted, ({ outputs, matched }) =>
    [matched, ...outputs.map((output) => output && gridKey(output))].join(),
  );
  const answers = [...groups.values()].slice(0, TURNED_PROGRAMS).flatMap((group, i) => {
    if (i > 0 && !budget.left) return [];
    return [
      disguisedAnswers(group[0], queries, budget).map((own) =>
        own.flatMap((answer) =>
          group.map((each) => ({ ...each, ...answer, cost: each.cost + answer.disguiseBits })),
        ),
      ),
    ];
  });
  const demonstrations = sorted.at(0)?.lift.pairs ?? pairs;
  return queries.flatMap((query, q) =>
    chooseAttempts(
      { demonstrations, queries: [query] },
      answers.flatMap((own) => own[q]),
    ),
  );
}
