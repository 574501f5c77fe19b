/**
 * A learner's input for one cell. Its columns come in two kinds: the first `CELL_COLUMNS` vary
 * from cell to cell, and the thousands after them are the same for every cell of a canvas.
 */
import { COLOR_COUNT, MAX_SIDE, PADDING } from "../../arc/mod.ts";
import { patchAt } from "../cells.ts";
import type { Canvas } from "../problem.ts";

const POSITION_COLUMNS = 8;
const PATCH_START = POSITION_COLUMNS + COLOR_COUNT;
export const CELL_COLUMNS = PATCH_START + 9 * (PADDING + 1);
const SHAPE_COLUMNS = 4;

/** The non-zero entries of part of a row. */
export type Entries = [column: number, value: number][];

export function inputWidth({ vector }: Canvas): number {
  return CELL_COLUMNS + SHAPE_COLUMNS + vector.length;
}

/** Position, border flags, the baseline's colour and its 3x3 patch. */
export function cellEntries({ baseline }: Canvas, cell: number): Entries {
  const { height, width } = baseline;
  const [y, x] = [Math.floor(cell / width), cell % width];
  const [down, across] = [y / Math.max(height - 1, 1), x / Math.max(width - 1, 1)];
  const borders = [y === 0, y === height - 1, x === 0, x === width - 1].map(Number);

  const entries: Entries = [];
  [down, across, 2 * down - 1, 2 * across - 1, ...borders].forEach((value, column) => {
    if (value !== 0) entries.push([column, value]);
  });
  entries.push([POSITION_COLUMNS + baseline.cells[cell], 1]);
  patchAt(baseline, y, x).forEach((color, place) => {
    entries.push([PATCH_START + place * (PADDING + 1) + color, 1]);
  });
  return entries;
}

/** The input's and the output's height and width, then the arm's vector. */
export function canvasEntries({ input, baseline, vector }: Canvas): Entries {
  const sides = [input.height, input.width, baseline.height, baseline.width];
  const entries: Entries = sides.map((side, i) => [CELL_COLUMNS + i, side / MAX_SIDE]);
  vector.indices.forEach((index, i) => {
    entries.push([CELL_COLUMNS + SHAPE_COLUMNS + index, vector.values[i]]);
  });
  return entries;
}
