/** Rows about a cell's surroundings: what touches it, what it sees, and what is nearest. */
import { cellAt, cellsWhere, type Grid } from "../../arc/mod.ts";
import type { Row } from "../language/term.ts";
import { highestBit, popCount } from "../pictures/rows.ts";
import type { Vector } from "../steps.ts";
import {
  AROUND,
  CORNERS,
  columnOf,
  DIAGONAL,
  DIRECTIONS,
  OUTSIDE,
  rowOf,
  SIDES,
  STRAIGHT,
  stepFrom,
} from "../steps.ts";
import { NONE, remembered, rowsFor } from "../tools.ts";
import { listed, stepWords } from "../words.ts";
import { byPlace, colour, colours, type Field, fold, label, number } from "./fields.ts";

const perDirection = (make: (step: Vector) => Field) => {
  const fields = new Map(AROUND.map((step) => [step, remembered(make(step))]));
  return (step: Vector) => fields.get(step) as Field;
};

const neighbor = perDirection(([dy, dx]) =>
  byPlace((y, x, it) => cellAt(it, y + dy, x + dx, NONE)),
);

/** How many steps lead to the first cell in a direction that differs from this one, or off the grid. */
const reach = perDirection((step) => (grid) => {
  const [{ cells }, steps] = [grid, new Int32Array(grid.cells.length)];
  for (let i = 0; i < cells.length; i++) {
    const cell = step[0] * grid.width + step[1] > 0 ? cells.length - 1 - i : i;
    const next = stepFrom(grid, cell, step);
    steps[cell] = next !== OUTSIDE && cells[next] === cells[cell] ? steps[next] + 1 : 1;
  }
  return steps;
});

/** The first other colour in a direction. */
const seen = perDirection((step) => (grid) => {
  return reach(step)(grid).map(
    (steps, cell) => grid.cells[stepFrom(grid, cell, step, steps)] ?? NONE,
  );
});

const AXES = {
  row: [STRAIGHT.left, STRAIGHT.right],
  column: [STRAIGHT.up, STRAIGHT.down],
  "falling diagonal": [DIAGONAL["up-left"], DIAGONAL["down-right"]],
  "rising diagonal": [DIAGONAL["up-right"], DIAGONAL["down-left"]],
};

/** The colour seen at both ends of a line through the cell, for any of these axes. */
function between(bits: number, ...axes: (keyof typeof AXES)[]): Row<Grid> {
  const agreed = (so: number, color: number) => (color > 0 && (!so || so === color) ? color : NONE);
  const alongEach = axes.map((axis) => fold(AXES[axis].map(seen), 0, agreed));
  const highest = fold(alongEach, NONE, (so, color) => Math.max(so, color));
  return colour(bits, highest);
}
const onDiagonal = between(6, "falling diagonal", "rising diagonal");

/** Something read from the step from the nearest filled cell, and from that cell's colour. */
const ofNearest = (read: (dy: number, dx: number, color: number) => number) => (grid: Grid) =>
  nearestCell(grid).map((source, cell) => {
    const [dy, dx] = [rowOf, columnOf].map((line) => line(grid, cell) - line(grid, source));
    return source === NONE ? NONE : read(dy, dx, grid.cells[source]);
  });

/** By a flood from all the filled cells at once. */
const nearestCell = remembered((grid: Grid) => {
  const sources = Int32Array.from(grid.cells, (color, cell) => (color ? cell : NONE));
  const queue = cellsWhere(grid, Boolean);
  for (const cell of queue) {
    for (const next of AROUND.map((step) => stepFrom(grid, cell, step))) {
      if (sources[next] !== NONE) continue;
      sources[next] = sources[cell];
      queue.push(next);
    }
  }
  return sources;
});
const nearestColor = ofNearest((_dy, _dx, color) => color);
const distance = ofNearest((dy, dx) => Math.max(Math.abs(dy), Math.abs(dx)));
const bearing = ofNearest((dy, dx) => 3 * Math.sign(dy) + Math.sign(dx) + 4);
const showBearing = (value: number) =>
  Object.entries(DIRECTIONS).find(([, [dy, dx]]) => 3 * dy + dx + 4 === value)?.[0] ?? "none";
const offset = ofNearest((dy, dx) => 64 * (dy + 32) + dx + 32);
const showOffset = (value: number) => stepWords((value >> 6) - 32, (value & 63) - 32);

const setOf = (fields: Field[]) =>
  fold(fields, 0, (set, color) => (color > 0 ? set | (1 << color) : set));
const filledAmong = (fields: Field[]) => fold(fields, 0, (so, color) => so + +(color > 0));
const alikeAmong = (fields: Field[]) => fold(fields, 0, (so, color, own) => so + +(color === own));
/** The one colour of these that is not the cell's own, or NONE. */
const soleAmong = (fields: Field[]) =>
  fold([setOf(fields)], 0, (_, set, own) => {
    const others = set & ~(1 << own);
    return popCount(others) === 1 ? highestBit(others) : NONE;
  });
const filledSides = fold(SIDES.map(neighbor), 0, (sides, color) => 2 * sides + +(color > 0));
const showSides = (sides: number) =>
  listed(Object.keys(STRAIGHT).filter((_, i) => (sides >> (3 - i)) & 1));
const shortestReach = fold(AROUND.map(reach), 99, (low, steps) => Math.min(low, steps));

export const NEIGHBORHOOD: Record<string, Row<Grid>> = {
  "its colour": colour(1, (grid) => Int32Array.from(grid.cells)),
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [`the colour one step ${name}`]: colour(6, neighbor(step)),
    [`the first other colour, looking ${name}`]: colour(6, seen(step)),
  })),
  ...rowsFor(STRAIGHT, (name, step) => ({
    [`the number of steps ${name} to another colour or off the grid`]: number(7, reach(step)),
  })),
  ...rowsFor({ side: SIDES, corner: CORNERS, "side or corner": AROUND }, (name, steps) => {
    const [beside, inSight] = [steps.map(neighbor), steps.map(seen)];
    const [alike, walls] = [number(5, alikeAmong(beside)), number(6, filledAmong(inSight))];
    return {
      [`the colours that touch it at a ${name}`]: colours(5, setOf(beside)),
      [`the one other colour that touches it at a ${name}`]: colour(5, soleAmong(beside)),
      [`the first other colours seen from each ${name}`]: colours(6, setOf(inSight)),
      [`the one other colour that is seen first from a ${name}`]: colour(6, soleAmong(inSight)),
      [`the number of cells of its colour that touch it at a ${name}`]: alike,
      [`the number of filled cells that touch it at a ${name}`]: number(5, filledAmong(beside)),
      [`the number of ways from a ${name} in which the first other colour is filled`]: walls,
    };
  }),
  ...rowsFor(AXES, (name, ends) => {
    const length = fold(ends.map(reach), -1, (so, steps) => so + steps);
    return { [`the length of its run of one colour along its ${name}`]: number(7, length) };
  }),
  "the sides at which a filled cell touches it": label(6, filledSides, showSides),
  "the fewest steps in a line to another colour or off the grid": number(6, shortestReach),
  "the colour seen first both ways along its row": between(6, "row"),
  "the colour seen first both ways along its column": between(6, "column"),
  "the colour seen first both ways along its row or its column": between(5, "row", "column"),
  "the colour seen first both ways along a diagonal": onDiagonal,
  "the colour of the nearest filled cell": colour(5, nearestColor),
  "the number of steps to the nearest filled cell": number(5, distance),
  "the direction from the nearest filled cell": label(6, bearing, showBearing),
  "the step from the nearest filled cell": label(6, offset, showOffset),
};
