/** The arms. Each erases something from the demonstrations, rebuilds them, and runs the one solver. */
import seedrandom from "seedrandom";
import {
  cellAt,
  colorCounts,
  type Grid,
  MAX_SIDE,
  makeGrid,
  objectSignature,
  PADDING,
  type Pair,
  SYMMETRIES,
  transform,
} from "../arc/mod.ts";
import { type Budget, type Problem, solve } from "../solver/mod.ts";
import {
  figureOf,
  GAUGES,
  type Gauge,
  type Metadata,
  metadataOf,
  type ViewPair,
  viewOf,
} from "./fibre.ts";
import { eachSide, recolor, undo } from "./moves.ts";
import { reconstruct } from "./reconstruct.ts";
import { type Answer, solveReconstructions } from "./search.ts";

/** `answer` is given views and never a demonstration, so it is blind to all that `view` erases. */
export interface Arm<Seen = unknown> {
  /** `seed` names the question. It is the same whatever the grids are. */
  view(pair: Pair, seed: string): Seen;
  answer(views: readonly Seen[], queries: readonly Grid[], budget: Budget, seed: string): Answer;
}

const COLORS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

/** Not by a `Generator`, whose draws are not those of the published result. */
function shuffled<Item>(items: readonly Item[], seed: string): Item[] {
  const random = seedrandom(seed);
  return items
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}

function answerFromViews(views: readonly ViewPair[], queries: readonly Grid[], budget: Budget) {
  const reconstructions = reconstruct(views, budget).map((pairs) => ({ views, pairs }));
  return solveReconstructions(reconstructions, queries, budget);
}

/** The primary arm, with some of what it erases given back. */
const signatureArm = (restored: readonly Gauge[] = []): Arm<ViewPair> => ({
  view: (pair) => eachSide(pair, (grid) => viewOf(grid, restored)),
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
    const names = [0, ...shuffled(COLORS, seed)];
    const into = (grid: Grid) => transform(recolor(grid, names), turn);
    const oldNames = names.map((_, color) => names.indexOf(color));
    const back = (grid: Grid) => transform(recolor(grid, oldNames), undo(turn));
    const turned = demonstrations.map((pair) => eachSide(pair, into));
    const { attempts, rebuilt } = raw.answer(turned, queries.map(into), budget, seed);
    return {
      rebuilt: rebuilt.map((pair) => eachSide(pair, back)),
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
  const order = COLORS.toSorted((a, b) => counts[b] - counts[a]);
  const names = counts.map((_, color) => order.indexOf(color) + 1);
  return recolor(grid, names);
}

/** With no metadata, colours go by rank, and each figure lies in a shared frame or fills its own. */
const signatureOnly: Arm<Record<keyof Pair, string>> = {
  view: (pair) => eachSide(pair, objectSignature),
  answer(signatures, queries, budget) {
    const guesses = [true, false].map((isFramed) =>
      signatures.map((pair) => {
        const sides = Object.values(pair)
          .map(figureOf)
          .flatMap(({ height, width }) => [height, width]);
        const side = Math.min(MAX_SIDE, Math.max(...sides) + 2);
        return eachSide(pair, (signature) => ({
          ...metadataOf(ranked(figureOf(signature))),
          ...(isFramed && { height: side, width: side }),
          signature,
        }));
      }),
    );
    return solveReconstructions(
      guesses.map((views) => ({ views, pairs: reconstruct(views, budget)[0] })),
      queries.map(ranked),
      budget,
    );
  },
};

/** A grid with this metadata that differs in as few cells as can be from `start`, if there is one. */
function editedTo(metadata: Metadata, start?: Grid): Grid {
  const owed = [...metadata.counts];
  const grid = makeGrid(metadata, (y, x) => (start ? cellAt(start, y, x, PADDING) : PADDING));
  const kept = Array.from(grid.cells, (color) => owed[color]-- > 0);
  const spare = metadata.counts.flatMap((_, color) =>
    new Array<number>(Math.max(0, owed[color])).fill(color),
  );
  const cells = grid.cells.map((color, i) => (kept[i] ? color : (spare.pop() as number)));
  return { ...grid, cells };
}

const metadataOnly: Arm<Record<keyof Pair, Metadata>> = {
  view: (pair) => eachSide(pair, metadataOf),
  answer(views, queries, budget, seed) {
    const pairs = views.map((view) => {
      const input = editedTo(view.input);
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

/** The primary arm with one thing given back, or only one erased, to find the cause of a loss. */
export const PROBES = Object.fromEntries(
  GAUGES.flatMap((gauge) => [
    [`${gauge}_restored`, signatureArm([gauge])],
    [`only_${gauge}_erased`, signatureArm(GAUGES.filter((other) => other !== gauge))],
  ]),
) as Record<`${Gauge}_restored` | `only_${Gauge}_erased`, Arm<ViewPair>>;

/** Runs an arm on a problem. */
export function runArm(arm: Arm, problem: Problem, budget: Budget, seed: string): Answer {
  const views = problem.demonstrations.map((pair, i) => arm.view(pair, `${seed} ${i}`));
  return arm.answer(views, problem.queries, budget, seed);
}
