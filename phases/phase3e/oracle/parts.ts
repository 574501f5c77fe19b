/** What both oracles ask of grids: whether one is a window, a block or a turn of another. */
import {
  type Box,
  cellAt,
  crop,
  type Grid,
  type Shape,
  SYMMETRIES,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";

/** Whether `large` is a whole number of copies of `small`, more than one. */
export function isMultiple(large: Shape, small: Shape): boolean {
  const whole = large.height % small.height === 0 && large.width % small.width === 0;
  return whole && !sameShape(small, large);
}

/** The grid cut into blocks of one shape, row by row; none unless it is a multiple of that shape. */
export function blocksOf(grid: Grid, { height, width }: Shape): Grid[] {
  if (!isMultiple(grid, { height, width })) return [];
  const blocks: Grid[] = [];
  for (let top = 0; top < grid.height; top += height) {
    for (let left = 0; left < grid.width; left += width) {
      blocks.push(crop(grid, { top, left, height, width }));
    }
  }
  return blocks;
}

/** Whether `part` lies in `whole` with its corner at (top, left). */
export function liesAt(whole: Grid, part: Grid, top: number, left: number): boolean {
  for (let y = 0; y < part.height; y++) {
    for (let x = 0; x < part.width; x++) {
      if (cellAt(whole, top + y, left + x, -1) !== part.cells[y * part.width + x]) return false;
    }
  }
  return true;
}

/** Every place where a strictly smaller `part` lies in `whole`. */
export function windows(whole: Grid, part: Grid): Box[] {
  if (part.cells.length >= whole.cells.length) return [];
  const { height, width } = part;
  const found: Box[] = [];
  for (let top = 0; top + height <= whole.height; top++) {
    for (let left = 0; left + width <= whole.width; left++) {
      if (liesAt(whole, part, top, left)) found.push({ top, left, height, width });
    }
  }
  return found;
}

/** Whether each column is the same as the one `period` before it. */
export function hasPeriod({ width, cells }: Grid, period: number): boolean {
  for (let cell = 0; cell < cells.length; cell++) {
    if (cell % width >= period && cells[cell] !== cells[cell - period]) return false;
  }
  return true;
}

/** Whether one of these symmetries makes `from` into `to`. */
export function turnsInto(from: Grid, to: Grid, symmetries = SYMMETRIES): boolean {
  return symmetries.some((symmetry) => sameGrid(transform(from, symmetry), to));
}
