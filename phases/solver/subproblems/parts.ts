/**
 * Cuts a pair into matching parts, which all become demonstrations of one rule. Three examples turn
 * into a dozen, and that exposes a rule which only memorises.
 */
import {
  type Box,
  cellAt,
  components,
  crop,
  type Grid,
  makeGrid,
  sameShape,
} from "../../arc/mod.ts";
import { gapBetween, holds } from "../scenes/relations.ts";
import { type Scene, sceneOf } from "../scenes/scene.ts";
import { least, NONE } from "../tools.ts";

/** A simplified input, in one part or several, with the ways to take an output into its terms and back. */
export interface Simplified {
  readonly inputs: readonly Grid[];
  into(output: Grid): Grid[] | undefined;
  back(outputs: readonly Grid[]): Grid | undefined;
}

/** With no margin, a part is all that an object's box holds. With one, it is the object alone on black. */
export interface Cut {
  readonly segmentation: string;
  readonly margin: number;
}

const MOST_PARTS = 40;

/** A grid with a part laid over it at a box. If the part `isClear`, its black cells are left out. */
export function pasted(grid: Grid, part: Grid, { top, left }: Box, isClear = false): Grid {
  return makeGrid(grid, (y, x) => {
    const color = cellAt(part, y - top, x - left, NONE);
    return color === NONE || (isClear && !color) ? cellAt(grid, y, x) : color;
  });
}

/** For each cell of an output, the object that drew it: by its colour, or by what it is joined to. */
function authors(
  { grid, objects, owners }: Scene,
  output: Grid,
  byColor: boolean,
): ArrayLike<number> {
  if (byColor)
    return Array.from(output.cells, (own) => objects.findIndex(({ color }) => color === own));
  const found = owners.slice();
  const either = { ...grid, cells: grid.cells.map((color, i) => color || output.cells[i]) };
  for (const { cells, box } of components(either, { diagonal: true })) {
    const joined = objects.filter((object) => cells.includes(object.cells[0]));
    const nearest = (to: Box) =>
      least(joined.length ? joined : objects, (object) => Math.max(...gapBetween(object, to)));
    const place = (cell: number) => ({
      top: Math.floor(cell / grid.width),
      left: cell % grid.width,
      height: 1,
      width: 1,
    });
    for (const cell of cells)
      if (found[cell] === NONE)
        found[cell] = nearest(joined.length ? place(cell) : box)?.index ?? NONE;
  }
  return found;
}

/** An input in parts, or undefined if it has none or too many. */
export function cutIntoParts(input: Grid, { segmentation, margin }: Cut): Simplified | undefined {
  const scene = sceneOf(input, segmentation);
  const objects = scene.objects.filter(
    (own, _, all) =>
      margin || all.length > 200 || !all.some((other) => holds(other, own) && !holds(own, other)),
  );
  if (objects.length === 0 || objects.length > (margin > 4 ? MOST_PARTS / 4 : MOST_PARTS))
    return undefined;
  const boxes = objects.map((object): Box => {
    const [top, left] = [Math.max(0, object.top - margin), Math.max(0, object.left - margin)];
    const height = Math.min(input.height, object.top + object.height + margin) - top;
    return {
      top,
      left,
      height,
      width: Math.min(input.width, object.left + object.width + margin) - left,
    };
  });
  const cutOut = (grid: Grid, owners: ArrayLike<number>) =>
    boxes.map((box, i) =>
      crop(
        margin
          ? { ...grid, cells: grid.cells.map((color, cell) => (owners[cell] === i ? color : 0)) }
          : grid,
        box,
      ),
    );
  return {
    inputs: cutOut(input, scene.owners),
    into: (output) =>
      sameShape(output, input)
        ? cutOut(output, margin ? authors(scene, output, segmentation === "colour") : [])
        : undefined,
    back: (parts) =>
      parts.every((part, i) => sameShape(part, boxes[i]))
        ? parts.reduce(
            (grid, part, i) => pasted(grid, part, boxes[i], margin > 0),
            margin ? makeGrid(input, () => 0) : input,
          )
        : undefined,
  };
}

/** A cut in words: what is done before the rule, and what after it. */
export function describeCut({ segmentation, margin }: Cut): { before: string; after: string } {
  const room = margin < 30 ? `its box and ${margin} more at each side` : "the whole grid";
  const part = margin
    ? `take it alone, on black, in ${room}`
    : "cut out its box, unless that lies within another's";
  return {
    before: `for each ${segmentation}: ${part}, and do the next steps with that as the input`,
    after: margin
      ? "lay the filled cells of all the results back in their places, on black"
      : "put the results back in their places",
  };
}
