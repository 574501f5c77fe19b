/** Cell-by-cell tools shared by the baseline, the two banks and the learners. */
import { cellAt, type Grid, makeGrid, PADDING, type Shape } from "../arc/mod.ts";

/** A grid of 0 and 1: the cells of a baseline that are to be repainted. */
export type Mask = Grid;

/** One value for each cell, row by row. */
export function perCell<T>({ height, width }: Shape, value: (y: number, x: number) => T): T[] {
  const values: T[] = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) values.push(value(y, x));
  }
  return values;
}

/** Like `makeGrid`, by row-major index. */
export function gridOf({ height, width }: Shape, color: (cell: number) => number): Grid {
  const cells = new Uint8Array(height * width);
  for (let cell = 0; cell < cells.length; cell++) cells[cell] = color(cell);
  return { height, width, cells };
}

/** The mask of the cells, by row-major index, for which `edited` holds. */
export function maskOf(shape: Shape, edited: (cell: number) => boolean): Mask {
  return gridOf(shape, (cell) => (edited(cell) ? 1 : 0));
}

export function countCells({ height, width }: Shape, holds: (cell: number) => unknown): number {
  let count = 0;
  for (let cell = 0; cell < height * width; cell++) if (holds(cell)) count++;
  return count;
}

/** The cells in which two grids of one shape differ. */
export function difference(a: Grid, b: Grid): Mask {
  return maskOf(a, (cell) => a.cells[cell] !== b.cells[cell]);
}

export function applyEdit(baseline: Grid, mask: Mask, colors: Grid): Grid {
  return gridOf(baseline, (cell) => (mask.cells[cell] ? colors : baseline).cells[cell]);
}

/** Where a cell's centre lies along a side, between 0 and 1. */
export function centre(index: number, size: number): number {
  return (index + 0.5) / size;
}

/** For each cell of `shape`, the cell of `source` under its centre when one is stretched to fit. */
export function cellsUnder(source: Shape, shape: Shape): number[] {
  const under = (index: number, side: keyof Shape) =>
    Math.floor(((2 * index + 1) * source[side]) / (2 * shape[side]));
  return perCell(shape, (y, x) => under(y, "height") * source.width + under(x, "width"));
}

export function resample(source: Grid, shape: Shape): Grid {
  const under = cellsUnder(source, shape);
  return gridOf(shape, (cell) => source.cells[under[cell]]);
}

/** Copies `source` to the top left of a new grid, cropping it or padding with `background`. */
export function pasteTopLeft(source: Grid, shape: Shape, background: number): Grid {
  return makeGrid(shape, (y, x) => cellAt(source, y, x, background));
}

/** The nine cells around (y, x), row by row. */
export function patchAt(grid: Grid, y: number, x: number): number[] {
  return perCell({ height: 3, width: 3 }, (dy, dx) =>
    cellAt(grid, y + dy - 1, x + dx - 1, PADDING),
  );
}

/** The distinct colours, commonest first; ties go to the smaller colour. */
export function byFrequency(colors: Iterable<number>): number[] {
  const counts = new Map<number, number>();
  for (const color of colors) counts.set(color, (counts.get(color) ?? 0) + 1);
  return [...counts].sort(([a, m], [b, n]) => n - m || a - b).map(([color]) => color);
}

/** Reads back a `gridKey`, such as `2x3:012345`, which is how predictions are stored. */
export function gridFromKey(key: string): Grid {
  const [size, digits] = key.split(":");
  const [height, width] = size.split("x").map(Number);
  return gridOf({ height, width }, (cell) => digits.charCodeAt(cell) - 0x30);
}
