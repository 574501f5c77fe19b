/** Invariants: properties that hold of every demonstration should hold of an answer too. */
import {
  boundingBox,
  cellAt,
  cellsWhere,
  colorCounts,
  commonestColor,
  crop,
  type Grid,
  gridKey,
  type Pair,
  palette,
  SYMMETRIES,
  type Symmetry,
  sameGrid,
  sameShape,
  transform,
} from "../arc/mod.ts";
import { COLORS, hashOf, least, log2, range, sum } from "./tools.ts";

type Invariant = (pair: Pair) => boolean;

const everyCell =
  (test: (before: number, after: number, background: number) => boolean): Invariant =>
  ({ input, output }) => {
    const background = commonestColor(input);
    return (
      sameShape(input, output) &&
      input.cells.every((color, i) => test(color, output.cells[i], background))
    );
  };

const symmetric =
  (turn: Symmetry): Invariant =>
  ({ output }) => {
    const box = boundingBox(output, commonestColor(output));
    const content = box ? crop(output, box) : output;
    return sameGrid(content, transform(content, turn));
  };

const count = (grid: Grid, color: number) => colorCounts(grid)[color];
const lost = ({ input, output }: Pair) =>
  palette(input).filter((color) => !output.cells.includes(color)).length;

/** Each invariant, with what breaking it costs in bits. */
const INVARIANTS: [number, Invariant][] = [
  [30, ({ input, output }) => !sameGrid(input, output)],
  [20, ({ output }) => palette(output).length > 1],
  [10, ({ input, output }) => palette(output).every((color) => input.cells.includes(color))],
  [8, (pair) => lost(pair) === 0],
  [6, (pair) => lost(pair) === 1],
  [10, ({ input, output }) => colorCounts(input).join() === colorCounts(output).join()],
  [8, everyCell((before, after, background) => before === background || before === after)],
  [8, everyCell((before, after, background) => (before === background) === (after === background))],
  [4, ({ output }) => output.height === output.width],
  ...(["reflect_h", "reflect_v", "rot180", "transpose"] as const).map(
    (turn): [number, Invariant] => [4, symmetric(turn)],
  ),
  ...COLORS.flatMap((color): [number, Invariant][] => [
    [5, ({ output }) => output.cells.includes(color)],
    [5, ({ input, output }) => count(output, color) > count(input, color)],
  ]),
];

/** Gives a function from an answer to the cost, in bits, of the invariants that it breaks. */
function surpriseAfter(demonstrations: readonly Pair[]): (answer: Pair) => number {
  const gone = COLORS.filter((color) =>
    demonstrations.every(
      ({ input, output }) => input.cells.includes(color) && !output.cells.includes(color),
    ),
  );
  const invariants = [
    ...INVARIANTS,
    ...gone.map((color): [number, Invariant] => [8, ({ output }) => !output.cells.includes(color)]),
  ];
  const kept = invariants.filter(([, invariant]) => demonstrations.every(invariant));
  // An invariant of one or two demonstrations may be chance.
  const trust = Math.min(1, demonstrations.length / 3);
  return (answer) => trust * sum(kept, ([bits, invariant]) => (invariant(answer) ? 0 : bits));
}

/** Which colours become which, or for a resized grid which there are. */
const kindsOfChange = ({ input, output }: Pair): Set<number> =>
  new Set(
    sameShape(input, output)
      ? output.cells.map((color, i) => (color === input.cells[i] ? 0 : 10 * input.cells[i] + color))
      : output.cells,
  );

/** A demonstration may break a few of the others' invariants by chance, but seldom this many bits of them. */
const SUSPECT_BITS = 16;

/**
 * The place of a demonstration that may be spoilt: the only one with a kind of change that no other has,
 * or else the one that most breaks the others' invariants.
 */
export function suspectAmong(demonstrations: readonly Pair[]): number | undefined {
  if (demonstrations.length < 3) return undefined;
  const places = range(demonstrations.length);
  const kinds = demonstrations.map(kindsOfChange);
  const isLone = (kind: number) => sum(kinds, (own) => +own.has(kind)) === 1;
  const loners = places.filter((d) => kinds[d].values().some(isLone));
  if (loners.length === 1) return loners[0];
  return least(places, (d) => {
    const bits = surpriseAfter(demonstrations.toSpliced(d, 1))(demonstrations[d]);
    return bits >= SUSPECT_BITS ? -bits : Infinity;
  });
}

/** How many cells change, or for a resized grid how many there are. */
export function changedCells({ input, output }: Pair): number {
  return sameShape(input, output)
    ? cellsWhere(input, (color, i) => color !== output.cells[i]).length
    : output.cells.length;
}

/**
 * The kinds of 2 × 2 window in an output, together with the input's window if there is one. A kind says
 * which cells are background and which are alike, but not their colours.
 */
function windowsOf({ input, output }: Pair): Set<number> {
  const grids = sameShape(input, output) ? [input, output] : [output];
  const background = commonestColor(grids[0]);
  const kinds = new Set<number>();
  for (let y = 0; y + 1 < output.height; y++) {
    for (let x = 0; x + 1 < output.width; x++) {
      const colors = [background];
      for (const grid of grids)
        for (let i = 0; i < 4; i++) colors.push(cellAt(grid, y + (i >> 1), x + (i & 1)));
      kinds.add(hashOf(colors.map((color) => colors.indexOf(color))));
    }
  }
  return kinds;
}

/** Gives a function from an answer to the ways in which it is unlike the demonstrations. */
export function oddnessAfter(demonstrations: readonly Pair[]) {
  const surprise = surpriseAfter(demonstrations);
  const turned = demonstrations.slice(0, 10).flatMap(({ input, output }) =>
    SYMMETRIES.map((turn) => ({
      input: transform(input, turn),
      output: transform(output, turn),
    })),
  );
  const windows = new Set(turned.flatMap((pair) => [...windowsOf(pair)]));
  /** Changes for each cell of the input that is not background, in bits. */
  const rate = (pair: Pair) =>
    log2(2 + changedCells(pair)) -
    log2(2 + pair.input.cells.length - count(pair.input, commonestColor(pair.input)));
  const rates = demonstrations.map(rate);

  function oddness(answer: Pair) {
    const own = [...windowsOf(answer)];
    const beyond = Math.max(
      0,
      rate(answer) - Math.max(...rates),
      Math.min(...rates) - rate(answer),
    );
    return {
      "invariants broken": Math.min(surprise(answer), 40) / 10,
      "new kinds of window": log2(1 + own.filter((kind) => !windows.has(kind)).length) / 2,
      "unusual amount of change": Math.min(beyond, 3),
    };
  }
  const known = new Map<string, ReturnType<typeof oddness>>();
  return (answer: Pair) =>
    known.getOrInsertComputed(gridKey(answer.input) + gridKey(answer.output), () =>
      oddness(answer),
    );
}
