/**
 * The views do not tell which way up the true grids were, nor which is which of two colours that are
 * always equally common. So the guessed grids may all be turned or recoloured, while the query is
 * not. We run a program on each turn and swap of the query, a "disguise", and undo it on the answer.
 */
import { portable } from "../../engine/mod.ts";
import {
  cellAt,
  cellsWhere,
  commonestColor,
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
import type { Reconstruction } from "./fibre.ts";
import { freeSwaps, freeTurns, type Swap, swapped, turnedPair, undo } from "./moves.ts";
import { Tally } from "./tally.ts";

/** A program, with the reconstruction that it was fitted to. */
export interface Fitted extends Candidate {
  readonly reconstruction: Reconstruction;
}

/** What is done to a query before a program runs. */
export interface Disguise {
  readonly turn: Symmetry;
  readonly swap?: Swap;
}

/** An attempt. One that was learnt from a reconstruction says which, and how the query was disguised. */
export interface TurnedAttempt extends Attempt {
  readonly reconstruction?: Reconstruction;
  readonly disguise?: Disguise;
  /** What the choice of that disguise added to `cost`. */
  readonly disguiseBits?: number;
}

const TURNED_PROGRAMS = 4;
const MOST_SWAPS = 3;
/** What a disguise costs: per unit of `Tally.cost`, of `downwardBias`, and if it changes a size. */
const BITS = { perCost: 3, perBias: 3, resizing: 3 };
/** A disguise should make the query like the inputs. It gains nothing by making the answer smaller. */
const WEIGHTS = { input: 3, changes: 0 };
/** These are rough guesses, so an unlikely disguise pays only a share of its bits, up to a limit. */
const PENALTY = { share: 0.6, most: 12 };

/** Runs a program, at the price that the solver pays for it. */
export function run(program: Program, input: Grid, budget: Budget): Grid | undefined {
  budget.spend(program.length * (3e4 + 400 * input.cells.length));
  return runProgram(program, input);
}

/** The mean row of the cells that are not of the commonest colour. */
function centreOf(grid: Grid): number {
  const ground = commonestColor(grid);
  const cells = cellsWhere(grid, (color) => color !== ground);
  return mean(cells.map((i) => Math.floor(i / grid.width))) ?? grid.height / 2;
}

/** 1 if things move or grow downwards, or a resized output starts as its input does; else -1 or 0. */
function downwards(pair: Pair): number {
  if (sameShape(pair.input, pair.output))
    return Math.sign(Math.round(10 * (centreOf(pair.output) - centreOf(pair.input))));
  const [top, bottom] = [pair, turnedPair(pair, "reflect_v")].map(
    ({ input, output }) =>
      output.cells.filter(
        (color, i) => color === cellAt(input, Math.floor(i / output.width), i % output.width, -1),
      ).length,
  );
  return Math.sign(top - bottom);
}

/** How far these pairs, so turned, run down or to the right, as rules drawn by people tend to. */
function downwardBias(pairs: readonly Pair[], turn: Symmetry): number {
  const leans = pairs.map((pair) => {
    const turned = turnedPair(pair, turn);
    const across = turnedPair(turned, "transpose");
    return downwards(turned) + 0.6 * downwards(across);
  });
  return mean(leans) ?? 0;
}

/** Rounded, so that the order of additions breaks no tie. */
const bitsFor = (chance: number): number =>
  Math.round(64 * Math.min(PENALTY.most, PENALTY.share * portable.log(1 / chance) * Math.LOG2E)) /
  64;

/** A program's different answers to each query, each with the bits of the disguises that give it. */
function disguisedAnswers(fitted: Fitted, queries: readonly Grid[], budget: Budget) {
  const { views, pairs } = fitted.reconstruction;
  const sides = views.flatMap(({ input, output }) => [input, output]);
  const free = freeTurns(sides);
  // Each pair may have been guessed in another orientation, so every turn of the query is tried.
  const turns = sides.some(({ orientation }) => orientation) ? free : SYMMETRIES;
  const priors = turns.map((turn) =>
    free.includes(turn) ? -BITS.perBias * downwardBias(pairs, undo(turn)) : BITS.resizing,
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
        const bits = priors[t] + BITS.perCost * tally.cost(tally.count({ input, output }));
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
  { pairs }: Reconstruction,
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
  const demonstrations = sorted.at(0)?.reconstruction.pairs ?? pairs;
  return queries.flatMap((query, q) =>
    chooseAttempts(
      { demonstrations, queries: [query] },
      answers.flatMap((own) => own[q]),
    ),
  );
}
