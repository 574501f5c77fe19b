/** ARC grids: small rectangles of colours 0 to 9. Coordinates are always (y, x), row first. */

/** Colours run from 0 to 9. */
export const COLOR_COUNT = 10;
/** No grid is higher or wider. */
export const MAX_SIDE = 30;

/** A size, in cells. */
export interface Shape {
  readonly height: number;
  readonly width: number;
}

/** Plain data, so that it crosses to a worker as it is. Never changed once made. */
export interface Grid extends Shape {
  /** Row-major: the colour at (y, x) is `cells[y * width + x]`. */
  readonly cells: Uint8Array;
}

/** A rectangle of cells within a grid. */
export interface Box extends Shape {
  readonly top: number;
  readonly left: number;
}

/** A grid of this shape, coloured cell by cell. */
export function makeGrid(
  { height, width }: Shape,
  colorAt: (y: number, x: number) => number,
): Grid {
  const cells = new Uint8Array(height * width);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) cells[y * width + x] = colorAt(y, x);
  }
  return { height, width, cells };
}

/** From rows as a task's JSON has them. It checks nothing. */
export function gridFromRows(rows: readonly (readonly number[])[]): Grid {
  return makeGrid({ height: rows.length, width: rows[0].length }, (y, x) => rows[y][x]);
}

/** To rows as a task's JSON has them. */
export function gridToRows({ height, width, cells }: Grid): number[][] {
  return Array.from({ length: height }, (_, y) => [...cells.subarray(y * width, (y + 1) * width)]);
}

const ascii = new TextDecoder();

/** The grid as text, such as `2x3:012345`. Two grids are equal exactly when their keys are. */
export function gridKey({ height, width, cells }: Grid): string {
  const digits = new Uint8Array(cells.length);
  for (let i = 0; i < cells.length; i++) digits[i] = 0x30 + cells[i];
  return `${height}x${width}:${ascii.decode(digits)}`;
}

/** The colour at (y, x), or `outside` beyond the edge. */
export function cellAt(grid: Grid, y: number, x: number, outside = 0): number {
  const inside = y >= 0 && y < grid.height && x >= 0 && x < grid.width;
  return inside ? grid.cells[y * grid.width + x] : outside;
}

/** Whether heights and widths are equal. */
export function sameShape(a: Shape, b: Shape): boolean {
  return a.height === b.height && a.width === b.width;
}

/** Whether shapes and all cells are equal. */
export function sameGrid(a: Grid, b: Grid): boolean {
  if (!sameShape(a, b)) return false;
  for (let i = 0; i < a.cells.length; i++) if (a.cells[i] !== b.cells[i]) return false;
  return true;
}

/** How many cells have each colour: [10]. */
export function colorCounts({ cells }: Grid): number[] {
  const counts = new Array<number>(COLOR_COUNT).fill(0);
  for (let i = 0; i < cells.length; i++) counts[cells[i]]++;
  return counts;
}

/** The colour with most cells, be it 0 or not. A tie goes to the lowest. */
export function commonestColor(grid: Grid): number {
  const counts = colorCounts(grid);
  return counts.indexOf(Math.max(...counts));
}

/** The colours present, in increasing order. */
export function palette(grid: Grid): number[] {
  return colorCounts(grid).flatMap((count, color) => (count > 0 ? [color] : []));
}

/** The row-major indices of the cells that pass `test`. */
export function cellsWhere({ cells }: Grid, test: (color: number, cell: number) => boolean) {
  const found: number[] = [];
  for (let cell = 0; cell < cells.length; cell++) if (test(cells[cell], cell)) found.push(cell);
  return found;
}

/** The smallest box around one or more row-major indices into a grid of this shape. */
export function boxAround(cells: readonly number[], { height, width }: Shape): Box {
  let top = height;
  let left = width;
  let bottom = 0;
  let right = 0;
  for (const cell of cells) {
    const y = Math.floor(cell / width);
    const x = cell % width;
    top = Math.min(top, y);
    left = Math.min(left, x);
    bottom = Math.max(bottom, y);
    right = Math.max(right, x);
  }
  return { top, left, height: bottom - top + 1, width: right - left + 1 };
}

/** The smallest box around every cell that is not background, or null when there is none. */
export function boundingBox(grid: Grid, background = 0): Box | null {
  const cells = cellsWhere(grid, (color) => color !== background);
  return cells.length === 0 ? null : boxAround(cells, grid);
}

/** The cells under `box`; those beyond the grid's edge take the colour `outside`. */
export function crop(grid: Grid, box: Box, outside = 0): Grid {
  return makeGrid(box, (y, x) => cellAt(grid, box.top + y, box.left + x, outside));
}

/** The cells, as `y * width + x`, in which a grid is not its target. None if their shapes differ. */
export function wrongCells(grid: Grid, target: Grid): number[] {
  if (!sameShape(grid, target)) return [];
  return [...grid.cells.keys()].filter((cell) => grid.cells[cell] !== target.cells[cell]);
}
