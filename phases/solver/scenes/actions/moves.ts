/** What several kinds of action share: their type, and ways to copy an object elsewhere. */
import { type Box, type Symmetry, transform } from "../../../arc/mod.ts";
import type { Vector } from "../../tools.ts";
import { type GridObject, imageOf, type Scene } from "../scene.ts";
import { addCell, columnOf, paste, rowOf, type Stroke } from "../stroke.ts";

/** What an object draws, or undefined if it cannot. */
export type Draw = (object: GridObject, scene: Scene) => Stroke | undefined;

/** An action, and what naming it costs. It gives undefined where it does not apply. */
export interface Action {
  readonly bits: number;
  readonly draw: Draw;
}

/** Twice the coordinates of a box's centre, which keeps them whole. */
export const middle = ({ top, left, height, width }: Box): Vector => [
  2 * top + height - 1,
  2 * left + width - 1,
];

/** Copies of an object's cells, each taken to a new place. */
export function mapped(
  { cells }: GridObject,
  { grid }: Scene,
  toY: (y: number) => number,
  toX: (x: number) => number,
  stroke: Stroke = [],
): Stroke {
  for (const cell of cells)
    addCell(stroke, grid, toY(rowOf(grid, cell)), toX(columnOf(grid, cell)), grid.cells[cell]);
  return stroke;
}

/** An object moved by a step. */
export const shifted = (
  object: GridObject,
  scene: Scene,
  dy: number,
  dx: number,
  stroke?: Stroke,
) =>
  mapped(
    object,
    scene,
    (y) => y + dy,
    (x) => x + dx,
    stroke,
  );

/** An object's image, turned, with its centre on a box's. */
export function centered(
  source: GridObject,
  scene: Scene,
  on: Box,
  turn: Symmetry = "identity",
): Stroke {
  const image = transform(imageOf(scene, source), turn);
  return paste(
    [],
    scene.grid,
    image,
    on.top + ((on.height - image.height) >> 1),
    on.left + ((on.width - image.width) >> 1),
  );
}
