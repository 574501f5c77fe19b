/** Ways to group a grid's cells into objects. Colour 0 is the background. */
import { type Box, cellsWhere, components, type Grid, palette } from "../../arc/mod.ts";
import { blocks, panelBoxes } from "../pictures/parts.ts";
import { pictureOf } from "../pictures/picture.ts";
import { inside, NONE, range } from "../tools.ts";

/** A kind of object. */
export interface Segmentation {
  readonly bits: number;
  /** Its definition, for a reader of rules. */
  readonly means: string;
  /** Each object's cells, as row-major indices in increasing order. */
  find(grid: Grid): number[][];
}

/** The cells of a box that lies within a grid. */
export function cellsIn(grid: Grid, { top, left, height, width }: Box): number[] {
  const cells: number[] = [];
  for (let y = top; y < top + height; y++) {
    for (let x = left; x < left + width; x++) cells.push(y * grid.width + x);
  }
  return cells;
}

const connected = (options: Parameters<typeof components>[1]) => (grid: Grid) =>
  components(grid, options).map(({ cells }) => cells.toSorted((a, b) => a - b));

/** Filled cells join across a gap of one cell. */
const loose = (byColor: boolean) => (grid: Grid) => {
  const left = grid.cells.slice();
  return cellsWhere(grid, Boolean).flatMap((first) => {
    if (!left[first]) return [];
    left[first] = 0;
    const cells = [first];
    for (const cell of cells) {
      for (let i = 0; i < 25; i++) {
        const y = Math.floor(cell / grid.width) + Math.floor(i / 5) - 2;
        const x = (cell % grid.width) + (i % 5) - 2;
        const next = y * grid.width + x;
        if (!inside(grid, y, x) || !left[next] || (byColor && left[next] !== grid.cells[first]))
          continue;
        left[next] = 0;
        cells.push(next);
      }
    }
    return [cells.sort((a, b) => a - b)];
  });
};

/** The largest rectangle of one value above 0, with no side below `side`. */
function largestRectangle({ cells, height, width }: Grid, side: number): Box | undefined {
  let best: Box | undefined;
  let area = 0;
  const above = new Uint8Array(width); // The run of one value that ends in this row, by column.
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = y * width; x < width; x++, at++) {
      above[x] = cells[at] && (y && cells[at - width] === cells[at] ? above[x] + 1 : 1);
      for (let n = 1, tall = above[x]; n <= x + 1 && cells[at - n + 1] === cells[at]; n++) {
        tall = Math.min(tall, above[x - n + 1]);
        if (tall < side) break;
        if (n < side || tall * n <= area) continue;
        area = tall * n;
        best = { top: y - tall + 1, left: x - n + 1, height: tall, width: n };
      }
    }
  }
  return best;
}

/** Takes out the largest rectangle again and again. */
function rectangles(grid: Grid, side: number, most: number): number[][] {
  const left = { ...grid, cells: grid.cells.slice() };
  const found: number[][] = [];
  while (found.length < most) {
    const box = largestRectangle(left, side);
    if (!box) break;
    found.push(cellsIn(grid, box));
    for (const cell of found[found.length - 1]) left.cells[cell] = 0;
  }
  return found.sort((a, b) => a[0] - b[0]);
}

const kind = (bits: number, means: string, find: Segmentation["find"]) => ({ bits, means, find });
const boxed = (boxes: (grid: Grid) => readonly Box[] | undefined) => (grid: Grid) =>
  (boxes(grid) ?? []).map((box) => cellsIn(grid, box));

/** Every segmentation, by the name of its kind of object. */
export const SEGMENTATIONS: Record<string, Segmentation> = {
  patch: kind(
    0,
    "Filled cells of one colour, joined at sides or corners.",
    connected({ byColor: true, diagonal: true }),
  ),
  clump: kind(
    0,
    "Filled cells of any colours, joined at sides or corners.",
    connected({ diagonal: true }),
  ),
  "side-joined patch": kind(
    0.5,
    "Filled cells of one colour, joined at their sides.",
    connected({ byColor: true }),
  ),
  "side-joined clump": kind(
    1,
    "Filled cells of any colours, joined at their sides.",
    connected({}),
  ),
  region: kind(
    1,
    "Cells of one colour, black included, joined at their sides.",
    connected({ byColor: true, background: NONE }),
  ),
  colour: kind(1, "As an object, all the cells of one colour but black.", (grid) =>
    palette(grid)
      .filter(Boolean)
      .map((color) => cellsWhere(grid, (own) => own === color)),
  ),
  cell: kind(1, "As an object, one filled cell.", (grid) =>
    cellsWhere(grid, Boolean).map((cell) => [cell]),
  ),
  panel: kind(
    1,
    "A rectangle between the lines of one colour that cross the whole grid.",
    boxed((grid) => panelBoxes(pictureOf(grid))),
  ),
  "loose patch": kind(
    3,
    "Filled cells of one colour, joined even across a gap of one cell.",
    loose(true),
  ),
  "loose clump": kind(
    3,
    "Filled cells of any colours, joined even across a gap of one cell.",
    loose(false),
  ),
  figure: kind(2, "All the filled cells together.", (grid) =>
    grid.cells.some(Boolean) ? [cellsWhere(grid, Boolean)] : [],
  ),
  "solid block": kind(
    3,
    "The largest rectangle of one colour but black, then the largest of the rest, up to 20.",
    (grid) => rectangles(grid, 1, 20),
  ),
  "empty block": kind(
    4,
    "The largest black rectangle at least 2 cells thick, then the largest of the rest, up to 6.",
    (grid) => rectangles({ ...grid, cells: grid.cells.map((color) => +!color) }, 2, 6),
  ),
  "square piece": kind(
    2,
    "One of the equal squares into which an oblong grid divides.",
    boxed((grid) => {
      const side = Math.min(grid.height, grid.width);
      return grid.height === grid.width
        ? []
        : blocks(pictureOf(grid), { height: side, width: side });
    }),
  ),
  "whole row": kind(
    4,
    "A row of the grid, black cells included.",
    boxed(({ height, width }) => range(height).map((top) => ({ top, left: 0, height: 1, width }))),
  ),
  "whole column": kind(
    4,
    "A column of the grid, black cells included.",
    boxed(({ height, width }) => range(width).map((left) => ({ top: 0, left, height, width: 1 }))),
  ),
};
