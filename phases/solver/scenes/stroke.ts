/** What an object draws. */
import type { Grid } from "../../arc/mod.ts";
import { inside } from "../tools.ts";

/** Cells with colours, each as 16 × its row-major index + its colour. */
export type Stroke = number[];

/** The row of a row-major index. */
export const rowOf = ({ width }: Grid, cell: number): number => (cell / width) | 0;

/** The column of a row-major index. */
export const columnOf = ({ width }: Grid, cell: number): number => cell % width;

/** Adds a cell to a stroke, unless it lies off the grid. */
export function addCell(stroke: Stroke, grid: Grid, y: number, x: number, color: number): void {
  if (inside(grid, y, x)) stroke.push(16 * (y * grid.width + x) + color);
}

/** Adds an image's filled cells to a stroke, with its corner at (top, left). */
export function paste(stroke: Stroke, grid: Grid, image: Grid, top: number, left: number): Stroke {
  image.cells.forEach((color, cell) => {
    if (color) addCell(stroke, grid, top + rowOf(image, cell), left + columnOf(image, cell), color);
  });
  return stroke;
}
