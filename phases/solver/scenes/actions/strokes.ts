/** What an object draws, and the ways to draw that several kinds of action share. */
import { type Box, type Grid, type Symmetry, transform } from "../../../arc/mod.ts";
import { cellOf, columnOf, OUTSIDE, rowOf, stepFrom, type Vector } from "../../steps.ts";
import { STEPS_IN } from "../directions.ts";
import { type GridObject, imageOf, type OfObject, type Scene } from "../scene.ts";

/** Cells with colours, each as 16 × the cell + its colour. */
export type Stroke = number[];

/** What an object draws, given its values for the holes in the action's name. Undefined if it cannot. */
export type Draw = OfObject<Stroke | undefined>;

/** An action, and a guess at what naming it should cost. */
export interface Action {
  readonly bits: number;
  readonly draw: Draw;
  /** The work of one drawing, beyond that of the cells drawn. */
  readonly work: number;
}

export const action = (bits: number, draw: Draw, work = 0): Action => ({ bits, draw, work });

/** What an object draws in one direction. `arg` fills the action's second hole. */
export type Motion = (object: GridObject, scene: Scene, step: Vector, arg: number) => Stroke;

/** An action whose first hole is a direction. It moves along each step that the direction has. */
export function along(bits: number, move: Motion, work = 0): Action {
  const draw: Draw = (object, scene, direction, arg) =>
    ([] as Stroke).concat(...STEPS_IN[direction].map((step) => move(object, scene, step, arg)));
  return action(bits, draw, work);
}

/** Some cells in one colour. */
export const inked = (cells: readonly number[], color: number): Stroke =>
  cells.map((cell) => 16 * cell + color);

/** Adds a cell to a stroke, unless it is OUTSIDE. */
export function mark(stroke: Stroke, cell: number, color: number): void {
  if (cell !== OUTSIDE) stroke.push(16 * cell + color);
}

/** An image's filled cells, with its corner at (top, left). */
export function pasted(grid: Grid, image: Grid, top: number, left: number): Stroke {
  const stroke: Stroke = [];
  image.cells.forEach((color, i) => {
    if (color) mark(stroke, cellOf(grid, top + rowOf(image, i), left + columnOf(image, i)), color);
  });
  return stroke;
}

/** An object's cells, each taken to a new place. */
export function mapped(
  { cells }: GridObject,
  { grid }: Scene,
  to: (y: number, x: number) => Vector,
) {
  const stroke: Stroke = [];
  for (const cell of cells)
    mark(stroke, cellOf(grid, ...to(rowOf(grid, cell), columnOf(grid, cell))), grid.cells[cell]);
  return stroke;
}

/** An object moved by so many steps. */
export const shifted: Motion = ({ cells }, { grid }, step, count) => {
  const stroke: Stroke = [];
  for (const cell of cells) mark(stroke, stepFrom(grid, cell, step, count), grid.cells[cell]);
  return stroke;
};

/** Copies of an object at every multiple of a step, up to the edge. */
export function series(object: GridObject, scene: Scene, step: Vector): Stroke {
  const stroke: Stroke = [];
  for (let i = 1, before = -1; (step[0] || step[1]) && stroke.length > before; i++) {
    before = stroke.length;
    stroke.push(...shifted(object, scene, step, i));
  }
  return stroke;
}

/** The step that takes an object past itself and a gap. */
export const past = ({ height, width }: Box, [dy, dx]: Vector, gap: number): Vector => [
  dy * (height + gap),
  dx * (width + gap),
];

/** An object's image, turned, with its centre on a box's. */
export function centered(source: GridObject, scene: Scene, on: Box, turn: Symmetry = "identity") {
  const image = transform(imageOf(scene, source), turn);
  const top = on.top + ((on.height - image.height) >> 1);
  return pasted(scene.grid, image, top, on.left + ((on.width - image.width) >> 1));
}
