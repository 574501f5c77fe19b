/** The arms. Each erases something from the demonstrations, rebuilds them, and runs the one solver. */
import seedrandom from "seedrandom";
import {
  cellAt,
  colorCounts,
  type Grid,
  MAX_SIDE,
  makeGrid,
  objectSignature,
  type Pair,
  SYMMETRIES,
  type Symmetry,
  sameShape,
  transform,
} from "../arc/mod.ts";
import {
  type Budget,
  type Candidate,
  chooseAttempts,
  type Problem,
  runProgram,
  type Solution,
  solve,
} from "../solver/mod.ts";
import {
  figureOf,
  GAUGES,
  type Gauge,
  type Metadata,
  metadataOf,
  type View,
  viewOf,
} from "./fibre.ts";
import { lift } from "./lift.ts";
import type { ViewPair } from "./pairings.ts";

/** An arm's answers, and the demonstrations that it rebuilt first. */
export interface Answer extends Pick<Solution, "attempts"> {
  readonly rebuilt: readonly Pair[];
}

/** `answer` is given views and never a demonstration, so it is blind to all that `view` erases. */
export interface Arm<Seen = unknown> {
  /** `seed` names the question. It is the same whatever the grids are. */
  view(pair: Pair, seed: string): Seen;
  answer(views: readonly Seen[], queries: readonly Grid[], budget: Budget, seed: string): Answer;
}

/** A lift whose program fits every demonstration and is this cheap needs no rival. */
const SETTLED_BITS = 40;
/** The share of what is left that a lift gets when others are still to come. */
const LIFT_SHARE = 0.6;

const undo = (turn: Symmetry): Symmetry =>
  turn === "rot90" ? "rot270" : turn === "rot270" ? "rot90" : turn;
const recolor = (grid: Grid, names: readonly number[]): Grid => ({
  ...grid,
  cells: grid.cells.map((color) => names[color]),
});
const eachGrid = <From, To>(
  { input, output }: Record<keyof Pair, From>,
  change: (grid: From) => To,
) => ({ input: change(input), output: change(output) });

function shuffled<Item>(items: readonly Item[], seed: string): Item[] {
  const random = seedrandom(seed);
  return items
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}

/**
 * Solves each lift in turn, and ranks all their programs together. Turning every demonstration by
 * one of `turns` gives a lift that is just as good, so the best programs are tried that way too.
 */
function solveLifts(
  lifts: readonly Pair[][],
  turns: readonly Symmetry[],
  queries: readonly Grid[],
  budget: Budget,
): Answer {
  const candidates: Candidate[] = [];
  for (const [i, demonstrations] of lifts.entries()) {
    const found = solve(
      { demonstrations, queries },
      { budget: budget.part(i + 1 < lifts.length ? LIFT_SHARE : 1) },
    ).candidates;
    const turned = found.slice(0, 2).flatMap((candidate) =>
      turns
        .filter((turn) => turn !== "identity")
        .map((turn) => {
          const outputs = queries.map((query) => {
            budget.spend(1000 * query.cells.length);
            const output = runProgram(candidate.program, transform(query, turn));
            return output && transform(output, undo(turn));
          });
          return { ...candidate, outputs };
        }),
    );
    candidates.push(...found, ...turned);
    if (found[0]?.matched === demonstrations.length && found[0].cost <= SETTLED_BITS) break;
  }
  return {
    rebuilt: lifts[0],
    attempts: chooseAttempts({ demonstrations: lifts[0], queries }, candidates),
  };
}

/** The turns that keep every demonstration in its fibre. */
function freeTurns(views: readonly View[]): Symmetry[] {
  if (views.some(({ orientation, position }) => orientation || position)) return [];
  const probes = views.map((view) => makeGrid(view, () => 0));
  return SYMMETRIES.filter((turn) =>
    probes.every((probe) => sameShape(transform(probe, turn), probe)),
  );
}

function answerFromViews(
  views: readonly ViewPair[],
  queries: readonly Grid[],
  budget: Budget,
): Answer {
  return solveLifts(
    lift(views, budget),
    freeTurns(views.flatMap(({ input, output }) => [input, output])),
    queries,
    budget,
  );
}

/** The primary arm, with some of what it erases given back. */
const signatureArm = (restored: readonly Gauge[] = []): Arm<ViewPair> => ({
  view: (pair) => eachGrid(pair, (grid) => viewOf(grid, restored)),
  answer: answerFromViews,
});

const raw: Arm<Pair> = {
  view: (pair) => pair,
  answer: (demonstrations, queries, budget) => ({
    rebuilt: demonstrations,
    attempts: solve({ demonstrations, queries }, { budget }).attempts,
  }),
};

const sharedGauge: Arm<Pair> = {
  view: raw.view,
  answer(demonstrations, queries, budget, seed) {
    const [turn] = shuffled(SYMMETRIES, seed);
    const names = [0, ...shuffled([1, 2, 3, 4, 5, 6, 7, 8, 9], seed)];
    const into = (grid: Grid) => transform(recolor(grid, names), turn);
    const back = (grid: Grid) =>
      transform(
        recolor(
          grid,
          names.map((_, color) => names.indexOf(color)),
        ),
        undo(turn),
      );
    const { attempts, rebuilt } = raw.answer(
      demonstrations.map((pair) => eachGrid(pair, into)),
      queries.map(into),
      budget,
      seed,
    );
    return {
      rebuilt: rebuilt.map((pair) => eachGrid(pair, back)),
      attempts: attempts.map(([first, second]) => [
        { ...first, grid: back(first.grid) },
        { ...second, grid: back(second.grid) },
      ]),
    };
  },
};

/** The colours renamed 1, 2… from the commonest. */
function ranked(grid: Grid): Grid {
  const counts = colorCounts(grid);
  const order = [1, 2, 3, 4, 5, 6, 7, 8, 9].sort((a, b) => counts[b] - counts[a]);
  return recolor(
    grid,
    counts.map((_, color) => order.indexOf(color) + 1),
  );
}

/** With no metadata, colours go by rank, and each figure lies in a shared frame or fills its own. */
const signatureOnly: Arm<Record<keyof Pair, string>> = {
  view: (pair) => eachGrid(pair, objectSignature),
  answer(signatures, queries, budget) {
    const guesses = [true, false].map((isFramed) =>
      signatures.map((pair) => {
        const sides = Object.values(pair)
          .map(figureOf)
          .flatMap(({ height, width }) => [height, width]);
        const side = Math.min(MAX_SIDE, Math.max(...sides) + 2);
        return eachGrid(pair, (signature) => ({
          ...metadataOf(ranked(figureOf(signature))),
          ...(isFramed && { height: side, width: side }),
          signature,
        }));
      }),
    );
    return solveLifts(
      guesses.map((views) => lift(views, budget)[0]),
      SYMMETRIES,
      queries.map(ranked),
      budget,
    );
  },
};

/** A grid with this metadata that differs from `start` in as few cells as can be. */
function editedTo(metadata: Metadata, start: Grid): Grid {
  const owed = [...metadata.counts];
  const grid = makeGrid(metadata, (y, x) => cellAt(start, y, x, 10));
  const kept = Array.from(grid.cells, (color) => owed[color]-- > 0);
  const spare = metadata.counts.flatMap((_, color) =>
    new Array<number>(Math.max(0, owed[color])).fill(color),
  );
  return {
    ...grid,
    cells: grid.cells.map((color, i) => (kept[i] ? color : (spare.pop() as number))),
  };
}

const metadataOnly: Arm<Record<keyof Pair, Metadata>> = {
  view: (pair) => eachGrid(pair, metadataOf),
  answer(views, queries, budget, seed) {
    const pairs = views.map((view) => {
      const input = editedTo(
        view.input,
        makeGrid(view.input, () => 10),
      );
      return { input, output: editedTo(view.output, input) };
    });
    return raw.answer(pairs, queries, budget, seed);
  },
};

const shuffledSignature: Arm<ViewPair> = {
  view({ input, output }, seed) {
    const see = (grid: Grid, side: string) =>
      viewOf({ ...grid, cells: Uint8Array.from(shuffled([...grid.cells], `${seed} ${side}`)) });
    return { input: see(input, "input"), output: see(output, "output") };
  },
  answer: answerFromViews,
};

/** Every arm, by its registered name. */
export const ARMS = {
  raw_grid_search: raw,
  signature_palette_search: signatureArm(),
  signature_outputs_search: {
    view: ({ input, output }) => ({ input: viewOf(input, GAUGES), output: viewOf(output) }),
    answer: answerFromViews,
  } as Arm<ViewPair>,
  signature_only_search: signatureOnly,
  metadata_only_search: metadataOnly,
  shuffled_signature_search: shuffledSignature,
  shared_gauge_search: sharedGauge,
};

/** One of the names in `ARMS`. */
export type ArmName = keyof typeof ARMS;

/** The primary arm with one thing given back, or with only one erased. They find what a loss is due to. */
export const PROBES = Object.fromEntries(
  GAUGES.flatMap((gauge) => [
    [`${gauge}_restored`, signatureArm([gauge])],
    [`only_${gauge}_erased`, signatureArm(GAUGES.filter((other) => other !== gauge))],
  ]),
) as Record<`${Gauge}_restored` | `only_${Gauge}_erased`, Arm<ViewPair>>;

/** Runs an arm on a problem. */
export function runArm(
  arm: Arm,
  { demonstrations, queries }: Problem,
  budget: Budget,
  seed: string,
): Answer {
  return arm.answer(
    demonstrations.map((pair, i) => arm.view(pair, `${seed} ${i}`)),
    queries,
    budget,
    seed,
  );
}
