/** Places on a grid, and the steps between them. A cell is a row-major index. */
import type { Box, Shape } from "../arc/mod.ts";

/** A step, as rows down and columns to the right. */
export type Vector = readonly [dy: number, dx: number];

export const STRAIGHT: Record<string, Vector> = {
  up: [-1, 0],
  down: [1, 0],
  left: [0, -1],
  right: [0, 1],
};

export const DIAGONAL: Record<string, Vector> = {
  "up-left": [-1, -1],
  "down-right": [1, 1],
  "up-right": [-1, 1],
  "down-left": [1, -1],
};

/** All eight directions. Opposite ones stand side by side. */
export const DIRECTIONS = { ...STRAIGHT, ...DIAGONAL };

/** The steps to the cells that touch one: at a side, at a corner, and at either. */
export const [SIDES, CORNERS, AROUND] = [STRAIGHT, DIAGONAL, DIRECTIONS].map(Object.values<Vector>);

/** Directions that often go together. */
export const BUNDLES: Record<string, Vector[]> = {
  "up and down": [STRAIGHT.up, STRAIGHT.down],
  "left and right": [STRAIGHT.left, STRAIGHT.right],
  straight: SIDES,
  diagonally: CORNERS,
};

/** Stands for any cell beyond the edge. No grid has it, so reading it gives undefined. */
export const OUTSIDE = 1000;

export const rowOf = ({ width }: Shape, cell: number): number => (cell / width) | 0;
export const columnOf = ({ width }: Shape, cell: number): number => cell % width;

/** The cell at (y, x), or OUTSIDE. */
export function cellOf({ height, width }: Shape, y: number, x: number): number {
  return y >= 0 && y < height && x >= 0 && x < width ? y * width + x : OUTSIDE;
}

/** The cell that lies so many steps from another, or OUTSIDE. */
export function stepFrom(grid: Shape, cell: number, step: Vector, count = 1): number {
  return cellOf(grid, rowOf(grid, cell) + count * step[0], columnOf(grid, cell) + count * step[1]);
}

/** The cells of a box that lie within a grid. */
export function cellsIn(grid: Shape, { top, left, height, width }: Box): number[] {
  const [bottom, right] = [Math.min(grid.height, top + height), Math.min(grid.width, left + width)];
  const cells: number[] = [];
  for (let y = Math.max(0, top); y < bottom; y++) {
    for (let x = Math.max(0, left); x < right; x++) cells.push(y * grid.width + x);
  }
  return cells;
}

/** A box with a margin added on every side, or taken away if it is negative. */
export function widened({ top, left, height, width }: Box, by: number): Box {
  return { top: top - by, left: left - by, height: height + 2 * by, width: width + 2 * by };
}

/** How many cells lie between (y, x) and the nearest side of a box. It is negative outside. */
export function depthIn(y: number, x: number, { top, left, height, width }: Box): number {
  return Math.min(y - top, x - left, top + height - 1 - y, left + width - 1 - x);
}

/** Twice the coordinates of a box's centre, which keeps them whole. */
export function middle({ top, left, height, width }: Box): Vector {
  return [2 * top + height - 1, 2 * left + width - 1];
}

/** Twice the step from one box's centre to another's. */
export function offset(from: Box, to: Box): Vector {
  return [middle(to)[0] - middle(from)[0], middle(to)[1] - middle(from)[1]];
}

/** How far apart two boxes are in rows: 1 if they touch, and 0 if they share one. */
export const rowsApart = (a: Box, b: Box): number =>
  Math.max(0, a.top - b.top - b.height + 1, b.top - a.top - a.height + 1);

/** The same, in columns. */
export const columnsApart = (a: Box, b: Box): number =>
  Math.max(0, a.left - b.left - b.width + 1, b.left - a.left - a.width + 1);

/** Whether the first box holds the second. */
export function holds(a: Box, b: Box): boolean {
  const [down, across] = [b.top - a.top, b.left - a.left];
  return down >= 0 && across >= 0 && down + b.height <= a.height && across + b.width <= a.width;
}
