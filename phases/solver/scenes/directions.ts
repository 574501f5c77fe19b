/** Rows that give an object its own frame: the directions in which it acts, and steps of any length. */
import type { Box } from "../../arc/mod.ts";
import { pointwise, type Row } from "../language/term.ts";
import { atCorner } from "../pictures/picture.ts";
import type { Vector } from "../steps.ts";
import {
  AROUND,
  BUNDLES,
  CORNERS,
  cellOf,
  columnOf,
  columnsApart,
  DIAGONAL,
  DIRECTIONS,
  middle,
  OUTSIDE,
  offset,
  rowOf,
  rowsApart,
  SIDES,
  stepFrom,
} from "../steps.ts";
import { count, least, NONE, range, rowsFor, sum } from "../tools.ts";
import { roomAround } from "./attributes.ts";
import { type GridObject, type OfObject, objectRow, type Scene } from "./scene.ts";

/** The unit steps that each value of the type "direction" stands for. */
export const STEPS_IN = range(256).map((set) => AROUND.filter((_, i) => (set >> i) & 1));
/** The bit of each unit step, by 3 × dy + dx + 4. */
const BITS = range(9).map((i) => sum(AROUND, ([dy, dx], bit) => +(3 * dy + dx + 4 === i) << bit));

/** The value of the type "direction" for the signs of these steps. */
const directionOf = (steps: readonly Vector[]): number =>
  steps.reduce((set, [dy, dx]) => set | BITS[3 * Math.sign(dy) + Math.sign(dx) + 4], 0) || NONE;

/** A step of up to 63 cells each way as a value of the type "vector", and back. */
const vectorOf = ([dy, dx]: Vector): number =>
  Math.max(Math.abs(dy), Math.abs(dx)) < 64 ? 128 * (dy + 64) + dx + 64 : NONE;
export const stepOf = (vector: number): Vector => [(vector >> 7) - 64, (vector & 127) - 64];

/** The cells of an object that lie furthest in a direction. */
export function tip({ cells }: GridObject, { grid }: Scene, [dy, dx]: Vector): readonly number[] {
  if (cells.length === 1) return cells;
  const leads = cells.map((cell) => dy * rowOf(grid, cell) + dx * columnOf(grid, cell));
  const furthest = Math.max(...leads);
  return cells.filter((_, i) => leads[i] === furthest);
}

/** The first filled cell that an object's tip faces in a direction, or OUTSIDE. */
export function faced(object: GridObject, scene: Scene, step: Vector): number {
  const sources = tip(object, scene, step);
  for (let n = 1, isOpen = true; isOpen; n++) {
    isOpen = false;
    for (const source of sources) {
      const cell = stepFrom(scene.grid, source, step, n);
      if (cell !== OUTSIDE && scene.grid.cells[cell]) return cell;
      isOpen ||= cell !== OUTSIDE;
    }
  }
  return OUTSIDE;
}

/** The direction from one object to another: straight if they share a row or a column. */
export function toward(own: Box, other: Box): Vector {
  const [rows, columns, [dy, dx]] = [
    rowsApart(own, other),
    columnsApart(own, other),
    offset(own, other),
  ];
  return [Math.sign(rows || !columns ? dy : 0), Math.sign(columns || !rows ? dx : 0)];
}

type Steps = OfObject<readonly Vector[]>;

/** From the centre of an object's box towards the centre of mass of its cells, or of one colour's. */
const leaning =
  (onlyAccent: boolean) =>
  (own: GridObject, { grid }: Scene): Vector[] => {
    const [y, x] = middle(own);
    const cells = own.cells.filter((cell) => !onlyAccent || grid.cells[cell] === own.accent);
    const dy = sum(cells, (cell) => 2 * rowOf(grid, cell) - y);
    const dx = sum(cells, (cell) => 2 * columnOf(grid, cell) - x);
    return [[2 * Math.abs(dy) > Math.abs(dx) ? dy : 0, 2 * Math.abs(dx) > Math.abs(dy) ? dx : 0]];
  };

const nearestEdge: Steps = (own, scene) => {
  const room = roomAround(own, scene);
  // An object that spans the grid touches two edges that say nothing about it.
  return [SIDES[least(range(4), (i) => (room[i] + room[i ^ 1] ? room[i] : 99)) ?? 0]];
};

const filledCorners: Steps = ({ top, left, height, width, index }, { grid, owners }) =>
  CORNERS.filter(([dy, dx]) => {
    const corner = cellOf(grid, top + (dy > 0 ? height - 1 : 0), left + (dx > 0 ? width - 1 : 0));
    return owners[corner] === index;
  });

const heading = (bits: number, steps: Steps, work = 150) =>
  objectRow("direction", bits, (own, scene, a) => directionOf(steps(own, scene, a, 0)), work);

type Measure = (own: GridObject, scene: Scene, step: Vector, arg: number) => number;

/** The straight directions in which a measure is highest, unless that is 0. */
const highest = (bits: number, measure: Measure) => {
  const steps: Steps = (own, scene, arg) => {
    const values = SIDES.map((step) => measure(own, scene, step, arg));
    return SIDES.filter((_, i) => values[i] && values[i] === Math.max(...values));
  };
  return heading(bits, steps, 1000);
};

/** How many of an object's cells have a filled cell of another's beside them. */
const contact: Measure = ({ cells, index }, { grid, owners }, step) =>
  count(cells, (cell) => {
    const next = stepFrom(grid, cell, step);
    return grid.cells[next] && owners[next] !== index;
  });
const faces: Measure = (own, scene, step) => +(faced(own, scene, step) !== OUTSIDE);
const facesColor: Measure = (own, scene, step, color) =>
  +(scene.grid.cells[faced(own, scene, step)] === color);

/** A row that puts others in the place of each of a direction's steps. */
const turned = (bits: number, turn: (step: Vector) => Vector[]): Row<Scene> => {
  const table = STEPS_IN.map((steps) => directionOf(steps.flatMap(turn)));
  return pointwise("direction", bits, (direction) => table[direction]);
};

/** Turns of a step. */
export const back = ([dy, dx]: Vector): Vector => [-dy, -dx];
export const toLeft = ([dy, dx]: Vector): Vector => [-dx, dy];
export const toRight = ([dy, dx]: Vector): Vector => [dx, -dy];

const axis = (lean: number) => (lean ? BUNDLES[lean > 0 ? "up and down" : "left and right"] : []);

/** The rows of the type "direction". */
export const HEADINGS: Record<string, Row<Scene>> = {
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [name]: heading(name in DIAGONAL ? 4 : 3, () => [step]),
  })),
  ...rowsFor(BUNDLES, (name, steps) => ({
    [name === "straight" ? "up, down, left and right" : name]: heading(3, () => steps),
  })),
  "in all eight directions": heading(4, () => AROUND),
  lengthwise: heading(4, ({ height, width }) => axis(height - width)),
  crosswise: heading(4, ({ height, width }) => axis(width - height)),
  "towards the side where its second colour lies": heading(3, leaning(true)),
  "towards the side of its box where most of it lies": heading(3, leaning(false)),
  "towards its narrowest end": highest(4, (own, scene, step) => -tip(own, scene, step).length),
  "towards the side on which it touches most": highest(4, contact),
  "towards each corner of its box that it fills": heading(5, filledCorners),
  "towards the nearest edge": heading(4, nearestEdge),
  "towards the nearest corner": heading(5, (own, { grid }) => [offset(atCorner(grid), own)]),
  "towards {object}": heading(1, (own, { objects }, other) => [toward(own, objects[other])]),
  "in each straight direction in which it faces something": highest(5, faces),
  "in each straight direction in which it faces {colour}": highest(3, facesColor),
  "opposite to {direction}": {
    ...turned(1, (step) => [back(step)]),
    words: (way) => (/^towards/.test(way) ? `away from${way.slice(7)}` : `opposite to (${way})`),
  },
  "both {direction} and the opposite way": turned(3, (step) => [step, back(step)]),
  "both ways at right angles to {direction}": turned(3, (step) => [toLeft(step), toRight(step)]),
  "a quarter turn clockwise from {direction}": turned(4, (step) => [toRight(step)]),
};

const stepTo = (bits: number, step: (own: GridObject, other: GridObject, scene: Scene) => Vector) =>
  objectRow("vector", bits, (own, scene, i) => vectorOf(step(own, scene.objects[i], scene)));
const changed = (bits: number, change: (step: Vector) => Vector) =>
  pointwise("vector", bits, (vector) => vectorOf(change(stepOf(vector))));

const byTopLeft = stepTo(1, (a, b) => [b.top - a.top, b.left - a.left]);
const byBottomRight = stepTo(2, (a, b) => [
  b.top + b.height - a.top - a.height,
  b.left + b.width - a.left - a.width,
]);
/** From the first cell of a colour in one object to the first in another. */
const byColor = stepTo(2, (own, other, { grid }) => {
  const from =
    own.cells.find((cell) => grid.cells[cell] && other.counts[grid.cells[cell]]) ?? OUTSIDE;
  const to = other.cells.find((cell) => grid.cells[cell] === grid.cells[from]) ?? OUTSIDE;
  return [rowOf(grid, to) - rowOf(grid, from), columnOf(grid, to) - columnOf(grid, from)];
});

/** The rows of the type "vector". */
export const VECTORS: Record<string, Row<Scene>> = {
  "the step from its top left corner to that of {object}": byTopLeft,
  "the step from its bottom right corner to that of {object}": byBottomRight,
  "the step that lays a colour of its own on the same colour in {object}": byColor,
  "the step that takes it to the opposite place in the grid": objectRow("vector", 5, (own, on) =>
    vectorOf(offset(own, atCorner(on.grid))),
  ),
  "the reverse of {vector}": changed(1, back),
  "the upward or downward part of {vector}": changed(1, ([dy]) => [dy, 0]),
  "the sideways part of {vector}": changed(1, ([, dx]) => [0, dx]),
  "twice {vector}": changed(3, ([dy, dx]) => [2 * dy, 2 * dx]),
  "half of {vector}": changed(3, ([dy, dx]) => [Math.trunc(dy / 2), Math.trunc(dx / 2)]),
};
