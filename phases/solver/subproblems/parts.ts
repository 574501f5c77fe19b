/**
 * Cuts a pair into matching parts, which all become demonstrations of one rule. Three examples turn
 * into a dozen, and that exposes a rule which only memorises.
 */
import type { Box, Grid } from "../../arc/mod.ts";
import { boxAround, cellAt, crop, makeGrid, sameShape } from "../../arc/mod.ts";
import { sceneOf } from "../scenes/scene.ts";
import { cellsIn, holds, widened } from "../steps.ts";
import { NONE } from "../tools.ts";

/** A simplified input, in one part or several, with the ways to take an output into its terms and back. */
export interface Simplified {
  readonly inputs: readonly Grid[];
  into(output: Grid): (Grid | undefined)[];
  back(outputs: readonly Grid[]): Grid | undefined;
}

/** A part is all that an object's box holds, with a margin around it. */
export type Cut = { readonly segmentation: string; readonly margin: number };

const MOST_PARTS = 40;

/** A grid with a part laid over it at a box, wherever the part differs from the original. */
export function patched(grid: Grid, part: Grid, { top, left }: Box, original = grid): Grid {
  return makeGrid(grid, (y, x) => {
    const color = cellAt(part, y - top, x - left, NONE);
    return color === NONE || color === cellAt(original, y, x) ? cellAt(grid, y, x) : color;
  });
}

/** An input in parts, or undefined if it has none or too many. */
export function cutIntoParts(input: Grid, { segmentation, margin }: Cut): Simplified | undefined {
  const { objects } = sceneOf(input, segmentation);
  const isInner = (own: Box) => objects.some((other) => holds(other, own) && !holds(own, other));
  const outer = objects.length > 200 ? [] : objects.filter((own) => !isInner(own));
  if (outer.length === 0 || outer.length > MOST_PARTS) return undefined;
  const boxes = outer.map((own) => boxAround(cellsIn(input, widened(own, margin)), input));
  return {
    inputs: boxes.map((box) => crop(input, box)),
    into: (output) => boxes.map((box) => crop(output, box)),
    back: (parts) =>
      parts.every((part, i) => sameShape(part, boxes[i]))
        ? parts.reduce((grid, part, i) => patched(grid, part, boxes[i], input), input)
        : undefined,
  };
}
