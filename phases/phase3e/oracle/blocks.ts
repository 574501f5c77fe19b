/** Grids that are a whole number of smaller ones. */
import { crop, type Grid, type Shape, sameShape } from "../../arc/mod.ts";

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
