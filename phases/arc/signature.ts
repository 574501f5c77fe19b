/**
 * Two descriptions of a grid that no rotation, reflection or renaming of the non-zero colours
 * changes: the object signature (the whole figure) and the stencil bag (its 3x3 neighbourhoods).
 */
import { boundingBox, COLOR_COUNT, cellAt, crop, type Grid, MAX_SIDE, makeGrid } from "./grid.ts";
import { SYMMETRIES, transform } from "./symmetry.ts";

/** The object signature of a grid of zeros. */
export const EMPTY_SIGNATURE = "empty";

/** Renames the non-zero colours 1, 2, ... in row-major order of first appearance. */
function toRoles({ height, width, cells }: Grid): Grid {
  const roleOf = new Uint8Array(COLOR_COUNT);
  const roles = new Uint8Array(cells.length);
  let roleCount = 0;
  for (let i = 0; i < cells.length; i++) {
    if (cells[i] === 0) continue;
    roleOf[cells[i]] ||= ++roleCount;
    roles[i] = roleOf[cells[i]];
  }
  return { height, width, cells: roles };
}

/** `x:y:role`, written once for each of its 8,100 values. */
const cellTexts: string[] = new Array(MAX_SIDE * MAX_SIDE * COLOR_COUNT);

function writeFigure({ height, width, cells }: Grid): string {
  const texts: string[] = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const role = cells[y * width + x];
      if (role === 0) continue;
      const slot = (y * MAX_SIDE + x) * COLOR_COUNT + role;
      cellTexts[slot] ??= `${x}:${y}:${role}`;
      texts.push(cellTexts[slot]);
    }
  }
  return `${width}x${height}|${texts.join(";")}`;
}

/** `<w>x<h>|x:y:role;...` for the non-zero cells, in the orientation that sorts first as text. */
export function objectSignature(grid: Grid): string {
  const box = boundingBox(grid);
  if (box === null) return EMPTY_SIGNATURE;
  const figure = crop(grid, box);
  const size = ({ width, height }: Grid) => `${width}x${height}|`;
  // The size comes first in the text, so only the orientations with the first size can win.
  const turned = SYMMETRIES.map((symmetry) => transform(figure, symmetry));
  const firstSize = turned.map(size).sort()[0];
  return turned
    .filter((one) => size(one) === firstSize)
    .map((one) => writeFigure(toRoles(one)))
    .sort()[0];
}

/** For each symmetry, where each of a stencil's nine cells comes from. */
const STENCIL_ORDERS = SYMMETRIES.map((symmetry) => {
  const positions = makeGrid({ height: 3, width: 3 }, (y, x) => 3 * y + x);
  return transform(positions, symmetry).cells;
});

/** The smallest nine-digit number that a 3x3 patch gives, over orientations, in roles. */
function canonicalStencil(patch: Uint8Array, roleOf: Uint8Array): number {
  let smallest = 999_999_999;
  for (const order of STENCIL_ORDERS) {
    for (let color = 0; color < COLOR_COUNT; color++) roleOf[color] = 0;
    let roleCount = 0;
    let digits = 0;
    for (let i = 0; i < 9; i++) {
      const color = patch[order[i]];
      if (color !== 0) roleOf[color] ||= ++roleCount;
      digits = 10 * digits + roleOf[color];
    }
    smallest = Math.min(smallest, digits);
  }
  return smallest;
}

/** One nine-digit stencil for each non-zero cell, sorted, repeats kept. */
export function stencilBag(grid: Grid): string[] {
  const stencils: number[] = [];
  const patch = new Uint8Array(9);
  const scratch = new Uint8Array(COLOR_COUNT);
  for (let y = 0; y < grid.height; y++) {
    for (let x = 0; x < grid.width; x++) {
      if (cellAt(grid, y, x) === 0) continue;
      for (let dy = 0; dy < 3; dy++) {
        for (let dx = 0; dx < 3; dx++) patch[3 * dy + dx] = cellAt(grid, y + dy - 1, x + dx - 1);
      }
      stencils.push(canonicalStencil(patch, scratch));
    }
  }
  const sorted = new Int32Array(stencils).sort();
  const bag: string[] = [];
  for (let i = 0; i < sorted.length; i++) {
    bag.push(sorted[i] === sorted[i - 1] ? bag[i - 1] : String(sorted[i]).padStart(9, "0"));
  }
  return bag;
}
