/** Directions in which an object can act: fixed ones, and ones that it takes from the scene. */
import { BUNDLES, DIRECTIONS, least, rowsFor, sum, type Vector } from "../../tools.ts";
import { gapBetween, RELATIONS } from "../relations.ts";
import type { GridObject, Scene } from "../scene.ts";
import { columnOf, rowOf } from "../stroke.ts";
import { middle } from "./moves.ts";

/** Directions for an object, and what naming them costs. */
export interface Heading {
  readonly bits: number;
  readonly of: (object: GridObject, scene: Scene) => readonly Vector[];
}

const unit = (dy: number, dx: number): Vector[] =>
  dy || dx ? [[Math.sign(dy), Math.sign(dx)]] : [];

/** From the centre of an object's box towards the centre of mass of some of its cells. */
function leaning(object: GridObject, { grid }: Scene, cells: readonly number[]): Vector[] {
  const dy = sum(cells, (cell) => 2 * rowOf(grid, cell) - middle(object)[0]);
  const dx = sum(cells, (cell) => 2 * columnOf(grid, cell) - middle(object)[1]);
  return unit(2 * Math.abs(dy) > Math.abs(dx) ? dy : 0, 2 * Math.abs(dx) > Math.abs(dy) ? dx : 0);
}

/** The direction from one object to another: straight if they share a row or a column. */
export function toward(own: GridObject, other: GridObject | undefined): Vector[] {
  if (!other) return [];
  const [rows, columns] = gapBetween(own, other);
  const [dy, dx] = [middle(other)[0] - middle(own)[0], middle(other)[1] - middle(own)[1]];
  return rows || columns ? unit(rows && dy, columns && dx) : unit(dy, dx);
}

function nearestEdge({ top, left, height, width }: GridObject, { grid }: Scene): Vector[] {
  const room = [top, grid.height - top - height, left, grid.width - left - width];
  // An object that spans the grid touches two edges that say nothing about it.
  const spans = (i: number) => room[i] + room[i ^ 1] === 0;
  return [BUNDLES.straight[least([0, 1, 2, 3], (i) => (spans(i) ? 99 : room[i])) ?? 0]];
}

const POINTERS: Record<string, Heading> = {
  "its rarest colour": {
    bits: 3,
    of: (object, scene) =>
      leaning(
        object,
        scene,
        object.cells.filter((cell) => scene.grid.cells[cell] === object.accent),
      ),
  },
  "its heavy side": { bits: 3, of: (object, scene) => leaning(object, scene, object.cells) },
  "the nearest edge": { bits: 4, of: nearestEdge },
  ...rowsFor(
    RELATIONS,
    (name, { bits, of }): Record<string, Heading> => ({
      [name]: { bits: bits + 1, of: (object, scene) => toward(object, of(scene)[object.index]) },
    }),
  ),
};

/** Every heading, by name. */
export const HEADINGS: Record<string, Heading> = {
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [name]: { bits: step[0] && step[1] ? 4 : 3, of: () => [step] },
  })),
  ...rowsFor(BUNDLES, (name, steps) => ({ [name]: { bits: 3, of: () => steps } })),
  lengthwise: {
    bits: 4,
    of: ({ height, width }) =>
      height === width ? [] : BUNDLES[height > width ? "up and down" : "left and right"],
  },
  crosswise: {
    bits: 4,
    of: ({ height, width }) =>
      height === width ? [] : BUNDLES[height < width ? "up and down" : "left and right"],
  },
  ...rowsFor(
    POINTERS,
    (name, { bits, of }): Record<string, Heading> => ({
      [`towards ${name}`]: { bits, of },
      [`away from ${name}`]: {
        bits: bits + 1,
        of: (object, scene) => of(object, scene).map(([dy, dx]) => [-dy, -dx]),
      },
    }),
  ),
};
