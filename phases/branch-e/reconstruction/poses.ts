/** What one grid of a demonstration may have been, while the other stays as it is. */
import {
  boundingBox,
  cellAt,
  crop,
  type Grid,
  gridKey,
  makeGrid,
  type Pair,
  type Scopes,
  type Shape,
  SYMMETRIES,
  tiedColors,
  transform,
} from "../../arc/mod.ts";
import { freeTurns, isFree } from "./moves.ts";

/** The first and the last value that a coordinate can have. */
export type Span = readonly [first: number, last: number];

/** The figure in one orientation, and where its corner can lie. */
export interface Pose {
  readonly figure: Grid;
  readonly tops: Span;
  readonly lefts: Span;
}

const COLORS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

/** The grid's figure where it lies. An empty grid has one empty cell for a figure. */
export function poseOf(grid: Grid): Pose {
  const box = boundingBox(grid) ?? { top: 0, left: 0, height: 1, width: 1 };
  return { figure: crop(grid, box), tops: [box.top, box.top], lefts: [box.left, box.left] };
}

/** The different poses that the figure may have had. There is at least one. */
export function posesOf(grid: Grid, scopes: Scopes, side: keyof Pair): Pose[] {
  const { figure } = poseOf(grid);
  const poses = isFree(scopes.position, side)
    ? (isFree(scopes.orientation, side) ? SYMMETRIES : (["identity"] as const))
        .map((turn) => transform(figure, turn))
        .filter(({ height, width }) => height <= grid.height && width <= grid.width)
        .map((turned): Pose => {
          const [lastTop, lastLeft] = [grid.height - turned.height, grid.width - turned.width];
          return { figure: turned, tops: [0, lastTop], lefts: [0, lastLeft] };
        })
    : freeTurns([grid], scopes, side).map((turn) => poseOf(transform(grid, turn)));
  const keyOf = ({ figure, tops, lefts }: Pose) => [gridKey(figure), tops, lefts].join();
  return [...new Map(poses.map((pose) => [keyOf(pose), pose])).values()];
}

/** For each colour, the names that it may have had. */
export function colorsOf(grid: Grid, scopes: Scopes, side: keyof Pair): number[][] {
  const ties = isFree(scopes.colour, side) ? tiedColors([grid]) : [];
  return COLORS.map((color) => ties.find((tied) => tied.includes(color)) ?? [color]);
}

/** Gives each colour the first of its names that no earlier one has. */
export function assignColors(options: readonly number[][]): number[] {
  const chosen: number[] = [];
  for (const names of options) chosen.push(names.find((name) => !chosen.includes(name)) as number);
  return chosen;
}

/** The grid of this size that has the figure at this corner, with its colours so named. */
export function memberOf(
  size: Shape,
  figure: Grid,
  top: number,
  left: number,
  names = COLORS,
): Grid {
  return makeGrid(size, (y, x) => names[cellAt(figure, y - top, x - left)]);
}
