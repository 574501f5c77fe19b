/** What several kinds of action share: their type, and ways to copy an object elsewhere. */
import { type Box, type Symmetry, transform } from "../../../arc/mod.ts";
import type { Vector } from "../../tools.ts";
import { stepsIn } from "../directions.ts";
import { type GridObject, imageOf, type Scene } from "../scene.ts";
import { addCell, columnOf, paste, rowOf, type Stroke } from "../stroke.ts";

/** What an object draws, given its values for the holes in the action's name. Undefined if it cannot. */
export type Draw = (object: GridObject, scene: Scene, a: number, b: number) => Stroke | undefined;

/** An action, and a guess at what naming it should cost. */
export interface Action {
  readonly bits: number;
  readonly draw: Draw;
  /** The work of one drawing, beyond that of the cells drawn. */
  readonly work?: number;
}

/** Adds to a stroke what an object does in one direction. `arg` fills the action's second hole. */
export type Motion = (
  stroke: Stroke,
  object: GridObject,
  scene: Scene,
  step: Vector,
  arg: number,
) => void;

/** An action whose first hole is a direction. It moves along each step that the direction has. */
export const along = (bits: number, move: Motion): Action => ({
  bits,
  draw(object, scene, direction, arg) {
    const stroke: Stroke = [];
    for (const step of stepsIn(direction)) move(stroke, object, scene, step, arg);
    return stroke;
  },
});

/** The seven turns and flips, in words. A value of the type "turn" is a place in this table. */
export const TURN_NAMES: Record<string, Symmetry> = {
  "flipped left to right": "reflect_h",
  "flipped top to bottom": "reflect_v",
  "turned half round": "rot180",
  "turned a quarter clockwise": "rot90",
  "turned a quarter anticlockwise": "rot270",
  "flipped about its falling diagonal": "transpose",
  "flipped about its rising diagonal": "anti_transpose",
};

/** The symmetry that a value of the type "turn" stands for. */
export const turnOf = (turn: number): Symmetry => Object.values(TURN_NAMES)[turn];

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
export function shifted(
  { cells }: GridObject,
  { grid }: Scene,
  dy: number,
  dx: number,
  stroke: Stroke = [],
): Stroke {
  for (const cell of cells)
    addCell(stroke, grid, rowOf(grid, cell) + dy, columnOf(grid, cell) + dx, grid.cells[cell]);
  return stroke;
}

/** Copies of an object at every multiple of a step, up to the edge. */
export function series(
  object: GridObject,
  scene: Scene,
  dy: number,
  dx: number,
  stroke: Stroke = [],
): Stroke {
  for (let i = 1, before = -1; (dy || dx) && stroke.length > before; i++) {
    before = stroke.length;
    shifted(object, scene, i * dy, i * dx, stroke);
  }
  return stroke;
}

/** Copies in a row, with a gap between them. */
export const repeat: Motion = (stroke, object, scene, [dy, dx], gap) =>
  series(object, scene, dy * (object.height + gap), dx * (object.width + gap), stroke);

/** An object's image, turned, with its centre on a box's. */
export function centered(
  source: GridObject,
  scene: Scene,
  on: Box,
  turn: Symmetry = "identity",
): Stroke {
  const image = transform(imageOf(scene, source), turn);
  const top = on.top + ((on.height - image.height) >> 1);
  return paste([], scene.grid, image, top, on.left + ((on.width - image.width) >> 1));
}
