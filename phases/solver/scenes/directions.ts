/** Rows that give an object its own frame: the directions in which it acts, and steps of any length. */
import { cellAt } from "../../arc/mod.ts";
import { pointwise, type Row } from "../language/term.ts";
import {
  BUNDLES,
  DIRECTIONS,
  inside,
  least,
  NONE,
  range,
  rowsFor,
  sum,
  type Vector,
} from "../tools.ts";
import { stepWords } from "../words.ts";
import { owns } from "./attributes.ts";
import { gapBetween, middle } from "./relations.ts";
import { type GridObject, objectRow, type Scene } from "./scene.ts";
import { columnOf, rowOf } from "./stroke.ts";

const STEPS = Object.values(DIRECTIONS);
const STEPS_IN = range(256).map((set) => STEPS.filter((_, i) => (set >> i) & 1));
/** The bit of each unit step, by 3 × dy + dx + 4. */
const BIT_OF = range(9).map((i) => sum(STEPS, ([dy, dx], bit) => +(3 * dy + dx + 4 === i) << bit));

/** The unit steps that a value of the type "direction" stands for. */
export const stepsIn = (direction: number): readonly Vector[] => STEPS_IN[direction];

/** The value of the type "direction" for the signs of these steps. */
const directionOf = (steps: readonly Vector[]): number =>
  steps.reduce((set, step) => set | BIT_OF[3 * Math.sign(step[0]) + Math.sign(step[1]) + 4], 0) ||
  NONE;

/** A step of up to 63 cells each way, as a value of the type "vector". */
const vectorOf = (dy: number, dx: number): number =>
  Math.max(Math.abs(dy), Math.abs(dx)) < 64 ? 128 * (dy + 64) + dx + 64 : NONE;

/** The step that a value of the type "vector" stands for. */
export const stepOf = (vector: number): Vector => [(vector >> 7) - 64, (vector & 127) - 64];

/** The cells of an object that lie furthest in a direction. */
export function tip({ cells }: GridObject, { grid }: Scene, [dy, dx]: Vector): number[] {
  if (cells.length === 1) return cells as number[];
  const leads = cells.map((cell) => dy * rowOf(grid, cell) + dx * columnOf(grid, cell));
  const furthest = Math.max(...leads);
  return cells.filter((_, i) => leads[i] === furthest);
}

/** The first filled cell, not the object's own, that its tip faces in a direction, or NONE. */
export function faced(object: GridObject, scene: Scene, step: Vector): number {
  const { grid } = scene;
  const sources = tip(object, scene, step);
  for (let n = 1, isOpen = true; isOpen; n++) {
    isOpen = false;
    for (const cell of sources) {
      const y = rowOf(grid, cell) + n * step[0];
      const x = columnOf(grid, cell) + n * step[1];
      if (cellAt(grid, y, x)) return y * grid.width + x;
      isOpen ||= inside(grid, y, x);
    }
  }
  return NONE;
}

/** The direction from one object to another: straight if they share a row or a column. */
export function toward(own: GridObject, other: GridObject): Vector {
  const [rows, columns] = gapBetween(own, other);
  const [dy, dx] = [middle(other)[0] - middle(own)[0], middle(other)[1] - middle(own)[1]];
  return [Math.sign(rows || !columns ? dy : 0), Math.sign(columns || !rows ? dx : 0)];
}

/** From the centre of an object's box towards the centre of mass of some of its cells. */
function leaning(object: GridObject, { grid }: Scene, cells: readonly number[]): Vector[] {
  const [y, x] = middle(object);
  const dy = sum(cells, (cell) => 2 * rowOf(grid, cell) - y);
  const dx = sum(cells, (cell) => 2 * columnOf(grid, cell) - x);
  return [[2 * Math.abs(dy) > Math.abs(dx) ? dy : 0, 2 * Math.abs(dx) > Math.abs(dy) ? dx : 0]];
}

function nearestEdge({ top, left, height, width }: GridObject, { grid }: Scene): Vector[] {
  const room = [top, grid.height - top - height, left, grid.width - left - width];
  // An object that spans the grid touches two edges that say nothing about it.
  const spans = (i: number) => room[i] + room[i ^ 1] === 0;
  return [BUNDLES.straight[least([0, 1, 2, 3], (i) => (spans(i) ? 99 : room[i])) ?? 0]];
}

/** The straight directions in which a measure is highest, unless it is the same in all. */
function highest(measure: (step: Vector) => number): Vector[] {
  const values = BUNDLES.straight.map(measure);
  const found = BUNDLES.straight.filter((_, i) => values[i] === Math.max(...values));
  return found.length < 4 ? found : [];
}

/** How many of an object's cells have a filled cell of another's beside them, in a direction. */
const contact = (object: GridObject, scene: Scene, [dy, dx]: Vector) =>
  sum(object.cells, (cell) => {
    const y = rowOf(scene.grid, cell) + dy;
    const x = columnOf(scene.grid, cell) + dx;
    return +(cellAt(scene.grid, y, x) > 0 && !owns(y, x, object, scene));
  });

const heading = (
  bits: number,
  steps: (object: GridObject, scene: Scene, arg: number) => readonly Vector[],
  work = 150,
): Row<Scene> => ({
  ...objectRow("direction", bits, (object, scene, arg) => directionOf(steps(object, scene, arg))),
  work,
});

/** A row that puts others in the place of each of a direction's steps. */
const turned = (bits: number, turn: (dy: number, dx: number) => Vector[]): Row<Scene> => {
  const table = STEPS_IN.map((steps) => directionOf(steps.flatMap(([dy, dx]) => turn(dy, dx))));
  return pointwise("direction", bits, (direction) => table[direction]);
};

const axisOf = (isVertical: boolean) => BUNDLES[isVertical ? "up and down" : "left and right"];

/** The rows of the type "direction". */
export const HEADINGS: Record<string, Row<Scene>> = {
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [name]: heading(step[0] && step[1] ? 4 : 3, () => [step]),
  })),
  ...rowsFor(BUNDLES, (name, steps) => ({
    [`${name === "straight" ? "up, down, left and right" : name}`]: heading(3, () => steps),
  })),
  "in all eight directions": heading(4, () => STEPS),
  lengthwise: heading(4, ({ height, width }) => (height === width ? [] : axisOf(height > width))),
  crosswise: heading(4, ({ height, width }) => (height === width ? [] : axisOf(height < width))),
  "towards the side where its second colour lies": heading(3, (object, scene) =>
    leaning(
      object,
      scene,
      object.cells.filter((cell) => scene.grid.cells[cell] === object.accent),
    ),
  ),
  "towards the side of its box where most of it lies": heading(3, (object, scene) =>
    leaning(object, scene, object.cells),
  ),
  "towards its narrowest end": heading(
    4,
    (object, scene) => highest((step) => -tip(object, scene, step).length),
    1000,
  ),
  "towards its broadest end": heading(
    5,
    (object, scene) => highest((step) => tip(object, scene, step).length),
    1000,
  ),
  "towards the side on which it touches most": heading(
    4,
    (object, scene) => highest((step) => contact(object, scene, step)),
    1000,
  ),
  "towards each corner of its box that it fills": heading(5, (object, scene) =>
    BUNDLES.diagonally.filter(([dy, dx]) =>
      owns(
        object.top + (dy > 0 ? object.height - 1 : 0),
        object.left + (dx > 0 ? object.width - 1 : 0),
        object,
        scene,
      ),
    ),
  ),
  "towards the nearest edge": heading(4, nearestEdge),
  "towards the nearest corner": heading(5, (object, { grid }) => [
    [middle(object)[0] + 1 - grid.height, middle(object)[1] + 1 - grid.width],
  ]),
  "towards {object}": heading(1, (object, { objects }, other) => [toward(object, objects[other])]),
  "in each straight direction in which it faces something": heading(
    5,
    (object, scene) => BUNDLES.straight.filter((step) => faced(object, scene, step) !== NONE),
    1000,
  ),
  "in each straight direction in which it faces {colour}": heading(
    3,
    (object, scene, color) =>
      BUNDLES.straight.filter((step) => scene.grid.cells[faced(object, scene, step)] === color),
    1000,
  ),
  "opposite to {direction}": {
    ...turned(1, (dy, dx) => [[-dy, -dx]]),
    words: (way) =>
      way.startsWith("towards") ? way.replace("towards", "away from") : `opposite to (${way})`,
  },
  "both {direction} and the opposite way": turned(3, (dy, dx) => [
    [dy, dx],
    [-dy, -dx],
  ]),
  "both ways at right angles to {direction}": turned(3, (dy, dx) => [
    [dx, -dy],
    [-dx, dy],
  ]),
  "a quarter turn clockwise from {direction}": turned(4, (dy, dx) => [[dx, -dy]]),
  "half a right angle to either side of {direction}": turned(4, (dy, dx) => [
    [dy + dx, dx - dy],
    [dy - dx, dx + dy],
  ]),
};

/** The step from the first cell of a colour in one object to the first in another. */
function matchColor(own: GridObject, other: GridObject, { grid }: Scene): Vector {
  const from = own.cells.find((cell) => grid.cells[cell] && other.counts[grid.cells[cell]]);
  const to = other.cells.find((cell) => grid.cells[cell] === grid.cells[from ?? NONE]);
  if (from === undefined || to === undefined) return [0, 0];
  return [rowOf(grid, to) - rowOf(grid, from), columnOf(grid, to) - columnOf(grid, from)];
}

const stepTo = (bits: number, step: (own: GridObject, other: GridObject, scene: Scene) => Vector) =>
  objectRow("vector", bits, (own, scene, other) =>
    vectorOf(...step(own, scene.objects[other], scene)),
  );
const changed = (bits: number, change: (dy: number, dx: number) => Vector) =>
  pointwise("vector", bits, (vector) => vectorOf(...change(...stepOf(vector))));

/** The rows of the type "vector". */
export const VECTORS: Record<string, Row<Scene>> = {
  ...Object.fromEntries(
    range(49).flatMap((i) => {
      const [dy, dx] = [Math.floor(i / 7) - 3, (i % 7) - 3];
      const isDirection = dy * dx * (Math.abs(dy) - Math.abs(dx)) === 0;
      return isDirection
        ? []
        : [[stepWords(dy, dx), objectRow("vector", 8, () => vectorOf(dy, dx))]];
    }),
  ),
  "the step from its top left corner to that of {object}": stepTo(1, (own, other) => [
    other.top - own.top,
    other.left - own.left,
  ]),
  "the step from its bottom right corner to that of {object}": stepTo(2, (own, other) => [
    other.top + other.height - own.top - own.height,
    other.left + other.width - own.left - own.width,
  ]),
  "the step from its centre to that of {object}": stepTo(2, (own, other) => [
    (middle(other)[0] - middle(own)[0]) >> 1,
    (middle(other)[1] - middle(own)[1]) >> 1,
  ]),
  "the step that lays a colour of its own on the same colour in {object}": stepTo(2, matchColor),
  "the step that takes it to the opposite place in the grid": objectRow(
    "vector",
    5,
    (own, { grid }) => vectorOf(grid.height - 1 - middle(own)[0], grid.width - 1 - middle(own)[1]),
  ),
  "the reverse of {vector}": changed(1, (dy, dx) => [-dy, -dx]),
  "the upward or downward part of {vector}": changed(1, (dy) => [dy, 0]),
  "the sideways part of {vector}": changed(1, (_, dx) => [0, dx]),
  "twice {vector}": changed(3, (dy, dx) => [2 * dy, 2 * dx]),
  "half of {vector}": changed(3, (dy, dx) => [Math.trunc(dy / 2), Math.trunc(dx / 2)]),
};
