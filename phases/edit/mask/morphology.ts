/** The five variants in which the bank offers a mask, and the box drawing that they share. */
import { type Box, boundingBox, cellAt, components, makeGrid } from "../../arc/mod.ts";
import type { Mask } from "../cells.ts";

/** Whether the 3x3 square around (y, x) holds `value`, with `outside` beyond the edge. */
function touches(mask: Mask, y: number, x: number, value: number, outside: number): boolean {
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      if (cellAt(mask, y + dy, x + dx, outside) === value) return true;
    }
  }
  return false;
}

function dilate(mask: Mask): Mask {
  return makeGrid(mask, (y, x) => (touches(mask, y, x, 1, 0) ? 1 : 0));
}

/** The grid's edge does not erode, so closing never removes a cell. */
function erode(mask: Mask): Mask {
  return makeGrid(mask, (y, x) => (touches(mask, y, x, 0, 1) ? 0 : 1));
}

/** The edited cells that touch an unedited cell or the grid's edge. */
export function outline(mask: Mask): Mask {
  return makeGrid(mask, (y, x) => (touches(mask, y, x, 0, 0) ? cellAt(mask, y, x) : 0));
}

function fillBoxes(mask: Mask, boxes: Box[]): Mask {
  const cells = mask.cells.slice();
  for (const { top, left, height, width } of boxes) {
    for (let y = top; y < top + height; y++) {
      cells.fill(1, y * mask.width + left, y * mask.width + left + width);
    }
  }
  return { ...mask, cells };
}

/** One filled box around all the edited cells. */
export function fillBoundingBox(mask: Mask): Mask {
  const box = boundingBox(mask);
  return box ? fillBoxes(mask, [box]) : mask;
}

function fillComponents(mask: Mask): Mask {
  const boxes = components(mask).map(({ box }) => box);
  return fillBoxes(mask, boxes);
}

export const VARIANTS: Record<string, (mask: Mask) => Mask> = {
  identity: (mask) => mask,
  dilate,
  erode,
  close: (mask) => erode(dilate(mask)),
  component_fill: fillComponents,
};
