/** Small steps within a fibre: a turn, a shift of the figure, or a swap of equally common colours. */
import {
  boundingBox,
  cellAt,
  type Grid,
  makeGrid,
  type Pair,
  SYMMETRIES,
  type Symmetry,
  transform,
} from "../arc/mod.ts";
import type { View, ViewPair } from "./fibre.ts";

/** A change to a grid. */
export type Move = (grid: Grid) => Grid;

/** The symmetry that undoes this one. */
export const undo = (turn: Symmetry): Symmetry =>
  turn === "rot90" ? "rot270" : turn === "rot270" ? "rot90" : turn;

/** Gives each colour the name at its index. */
export const recolor = (grid: Grid, names: readonly number[]): Grid => ({
  ...grid,
  cells: grid.cells.map((color) => names[color]),
});

/** Two colours that change places. */
export type Swap = readonly [number, number];

/** The grid with two colours exchanged. */
export const swapped = (grid: Grid, [a, b]: Swap): Grid =>
  recolor(grid, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].with(a, b).with(b, a));

/** The same change to both sides of a pair. */
export const eachSide = <From, To>(
  { input, output }: Record<keyof Pair, From>,
  change: (side: From) => To,
) => ({ input: change(input), output: change(output) });

/** The pair, turned or mirrored as a whole. */
export const turnedPair = (pair: Pair, turn: Symmetry): Pair =>
  eachSide(pair, (grid) => transform(grid, turn));

const KEEPS_SIZE: readonly Symmetry[] = ["identity", "rot180", "reflect_h", "reflect_v"];

/** The turns that keep all these views, `identity` first. */
export function freeTurns(views: readonly View[]): readonly Symmetry[] {
  if (views.some(({ orientation, position }) => orientation || position)) return ["identity"];
  return views.every(({ height, width }) => height === width) ? SYMMETRIES : KEEPS_SIZE;
}

/** The swaps of two colours that keep all these views, and change at least one of the grids. */
export function freeSwaps(views: readonly View[]): Swap[] {
  const swaps: Swap[] = [];
  for (let a = 1; a < 10; a++) {
    for (let b = a + 1; b < 10; b++) {
      const isFree =
        views.some(({ counts }) => counts[a]) &&
        views.every(({ counts, colour }) => counts[a] === counts[b] && !(colour && counts[a]));
      if (isFree) swaps.push([a, b]);
    }
  }
  return swaps;
}

/** The shifts that keep all these views: along each axis, by one cell or as far as can be. */
function freeShifts(views: readonly View[], grids: readonly Grid[]): Move[] {
  if (views.some(({ position }) => position)) return [];
  const margins = grids.flatMap((grid) => {
    const box = boundingBox(grid);
    if (!box) return [];
    const { top, left, height, width } = box;
    return [[top, grid.height - top - height, left, grid.width - left - width]];
  });
  if (margins.length === 0) return [];
  return [0, 1, 2, 3].flatMap((side) => {
    const room = Math.min(...margins.map((margin) => margin[side]));
    return [...new Set([Math.min(1, room), room])].filter(Boolean).map((far): Move => {
      const step = side % 2 ? far : -far;
      const [dy, dx] = side < 2 ? [step, 0] : [0, step];
      return (grid) => makeGrid(grid, (y, x) => cellAt(grid, y - dy, x - dx));
    });
  });
}

/** Every move of these grids that keeps their views. */
export const movesOf = (views: readonly View[], grids: readonly Grid[]): Move[] => [
  ...freeSwaps(views).map((swap) => (grid: Grid) => swapped(grid, swap)),
  ...freeTurns(views)
    .slice(1)
    .map((turn) => (grid: Grid) => transform(grid, turn)),
  ...freeShifts(views, grids),
];

/** The pairs that are one move away: of both grids, of the output, or of the input. */
export function* neighboursOf(views: ViewPair, pair: Pair): Generator<Pair> {
  const { input, output } = pair;
  for (const move of movesOf([views.input, views.output], [input, output]))
    yield eachSide(pair, move);
  for (const move of movesOf([views.output], [output])) yield { input, output: move(output) };
  for (const move of movesOf([views.input], [input])) yield { input: move(input), output };
}
