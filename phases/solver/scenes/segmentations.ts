/** Ways to group a grid's cells into objects. Colour 0 is the background. */
import { type Box, cellsWhere, components, type Grid, palette } from "../../arc/mod.ts";
import { blocks, panelBoxes } from "../pictures/parts.ts";
import { pictureOf } from "../pictures/picture.ts";
import { cellsIn, columnOf, rowOf } from "../steps.ts";
import { cellsOf, NONE, range } from "../tools.ts";

/** Each object's cells, in increasing order. */
type Find = (grid: Grid) => number[][];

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
      const near = {
        top: rowOf(grid, cell) - 2,
        left: columnOf(grid, cell) - 2,
        height: 5,
        width: 5,
      };
      for (const next of cellsIn(grid, near)) {
        if (!left[next] || (byColor && left[next] !== grid.cells[first])) continue;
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
  const above = new Uint8Array(width); // The run of one value that ends in this row, by column.
  for (let y = 0, area = 0; y < height; y++) {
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

/** Takes out the largest rectangle of filled or of empty cells, again and again. */
const rectangles = (isEmpty: boolean, side: number, most: number) => (grid: Grid) => {
  const left = { ...grid, cells: grid.cells.map((color) => (isEmpty ? +!color : color)) };
  const found: number[][] = [];
  while (found.length < most) {
    const box = largestRectangle(left, side);
    if (!box) break;
    found.push(cellsIn(grid, box));
    for (const cell of found[found.length - 1]) left.cells[cell] = 0;
  }
  return found.sort((a, b) => a[0] - b[0]);
};

const boxed = (boxes: (grid: Grid) => readonly Box[] | undefined) => (grid: Grid) =>
  (boxes(grid) ?? []).map((box) => cellsIn(grid, box));
const byColors: Find = (grid) =>
  palette(grid).flatMap((color) => (color ? [cellsOf(grid, color)] : []));
const squares = boxed((grid) => {
  const side = Math.min(grid.height, grid.width);
  return grid.height === grid.width ? [] : blocks(pictureOf(grid), { height: side, width: side });
});
const panels = boxed((grid) => panelBoxes(pictureOf(grid)));
const rows = boxed((grid) =>
  range(grid.height).map((top) => ({ ...grid, top, left: 0, height: 1 })),
);
const columns = boxed((grid) =>
  range(grid.width).map((left) => ({ ...grid, top: 0, left, width: 1 })),
);

/** Every segmentation, by the name of its kind of object. `TERMS` in words.ts defines them. */
export const SEGMENTATIONS: Record<string, { readonly bits: number; readonly find: Find }> = {
  patch: { bits: 0, find: connected({ byColor: true, diagonal: true }) },
  clump: { bits: 0, find: connected({ diagonal: true }) },
  "side-joined patch": { bits: 0.5, find: connected({ byColor: true }) },
  "side-joined clump": { bits: 1, find: connected({}) },
  region: { bits: 1, find: connected({ byColor: true, background: NONE }) },
  colour: { bits: 1, find: byColors },
  cell: { bits: 1, find: (grid) => cellsWhere(grid, Boolean).map((cell) => [cell]) },
  panel: { bits: 1, find: panels },
  "loose patch": { bits: 3, find: loose(true) },
  "loose clump": { bits: 3, find: loose(false) },
  figure: { bits: 2, find: (grid) => [cellsWhere(grid, Boolean)].filter(({ length }) => length) },
  "solid block": { bits: 3, find: rectangles(false, 1, 20) },
  "empty block": { bits: 4, find: rectangles(true, 2, 6) },
  "square piece": { bits: 2, find: squares },
  "whole row": { bits: 4, find: rows },
  "whole column": { bits: 4, find: columns },
};
