/** The language of objects: the rows of the files beside this one, and the rows that combine them. */
import { type Box, boxAround, cellAt, colorCounts, type Grid } from "../../arc/mod.ts";
import {
  Language,
  NUMBER_FACTS,
  pointwise,
  type Row,
  saidOf,
  type Type,
  type Values,
} from "../language/term.ts";
import { COLORS, commonest, least, NONE, range, rarest, remembered, sum } from "../tools.ts";
import { colorName } from "../words.ts";
import { TURN_NAMES } from "./actions/moves.ts";
import { GROUPS } from "./actions/pairs.ts";
import { REACTIONS } from "./actions/walkers.ts";
import { ATTRIBUTES } from "./attributes.ts";
import { faced, HEADINGS, stepsIn, VECTORS } from "./directions.ts";
import { gapBetween, holds, middle, RELATIONS } from "./relations.ts";
import { type GridObject, objectRow, type Scene, sceneOf } from "./scene.ts";
import { columnOf, rowOf } from "./stroke.ts";

/** A row for each name, whose value is its place in the list. */
const constants = (type: Type, names: readonly string[], bits: (value: number) => number) =>
  Object.fromEntries(names.map((name, value) => [name, objectRow(type, bits(value), () => value)]));

const countsOf = remembered(colorCounts);

/** How many distinct values lie above (sign 1) or below (sign −1) each object's. */
const rank = (bits: number, sign: number, byColor = false): Row<Scene> => ({
  type: "rank",
  needsVariety: true,
  bits,
  work: 60,
  run({ objects }, values) {
    // Sorted, these keys run through the colours, and within a colour from the first rank to the last.
    const keys = values.map((value, i) =>
      value === NONE ? NONE : 4096 * (byColor ? objects[i].color : 0) + 2048 - sign * value,
    );
    const ranks = new Map([[NONE, NONE]]);
    let last = NONE;
    for (const key of keys.toSorted()) {
      if (key !== last)
        ranks.set(key, key >> 12 === last >> 12 ? (ranks.get(last) as number) + 1 : 0);
      last = key;
    }
    return keys.map((key) => ranks.get(key) as number);
  },
});

/** How many objects share each object's value. */
function frequency(_: Scene, values: Values): Values {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return values.map((value) => counts.get(value) as number);
}

/** A term's value for another object. */
const ofAnother = (bits: number): Row<Scene> => ({
  type: "same",
  bits,
  run: (_, values, others) => others.map((other) => (other === NONE ? NONE : values[other])),
  words: saidOf,
});

/** A key is a small map of the objects that are as large as this one. This reads the object's place in it. */
function colorInKey(own: GridObject, { grid, objects }: Scene, key: Box): number {
  if (objects.length > 100) return NONE;
  const alike = objects.filter(
    (other) =>
      other.height === own.height &&
      other.width === own.width &&
      (other === key || !holds(key, other)),
  );
  if (alike.length < 2 || key.height * key.width < 2) return NONE;
  const all = boxAround(
    alike.flatMap(({ cells }) => [cells[0], cells[cells.length - 1]]),
    grid,
  );
  const [y, x] = middle(own);
  if (!holds(all, own)) return NONE;
  const along = (twice: number, start: number, length: number, keyLength: number) =>
    Math.floor(((twice + 1 - 2 * start) * keyLength) / (2 * length));
  return cellAt(
    grid,
    key.top + along(y, all.top, all.height, key.height),
    key.left + along(x, all.left, all.width, key.width),
  );
}

const mostColorful = remembered((grid: Grid) =>
  least(sceneOf(grid, "clump").objects, ({ counts }) => -sum(counts, Math.sign)),
);

/** Something read from the cell that an object faces, if it is given one direction. */
const ahead = (
  type: Type,
  bits: number,
  read: (cell: number, own: GridObject, scene: Scene) => number,
): Row<Scene> => ({
  ...objectRow(type, bits, (own, scene, direction) => {
    const steps = stepsIn(direction);
    const cell = steps.length === 1 ? faced(own, scene, steps[0]) : NONE;
    return cell === NONE ? NONE : read(cell, own, scene);
  }),
  work: 300,
});

const gapTo = (own: Box, other: Box) =>
  Math.max(0, ...gapBetween(own, other).map((gap) => gap - 1));
const between = (
  type: Type,
  bits: number,
  read: (own: GridObject, other: GridObject, scene: Scene) => number,
) => objectRow(type, bits, (own, scene, other) => read(own, scene.objects[other], scene));

const COMBINING: Record<string, Row<Scene>> = {
  ...constants("number", range(7).map(String), (n) => [1, 1, 2, 3, 4, 5, 6][n]),
  ...constants("colour", COLORS.map(colorName), () => 3.2),
  ...constants("turn", Object.keys(TURN_NAMES), (turn) => (turn < 3 ? 2 : 3)),
  ...constants("group", Object.keys(GROUPS), () => 2.5),
  ...constants("reaction", Object.keys(REACTIONS), () => 3),

  "the grid's commonest colour but black": objectRow("colour", 4, (_, { grid }) =>
    commonest(countsOf(grid)),
  ),
  "the grid's rarest colour": objectRow("colour", 4, (_, { grid }) => rarest(countsOf(grid))),
  "the number of objects": objectRow("number", 4, (_, { objects }) => objects.length),
  "the number of the grid's colours but black": objectRow("number", 5, (_, { grid }) =>
    sum(countsOf(grid).slice(1), Math.sign),
  ),
  "the number of the grid's cells that are {colour}": objectRow(
    "number",
    2,
    (_, { grid }, color) => countsOf(grid)[color],
  ),

  "its rank by {number}, highest first": rank(1, 1),
  "its rank by {number}, lowest first": rank(1, -1),
  "its rank by {number} among those of its colour, highest first": rank(2.5, 1, true),
  "its rank by {number} among those of its colour, lowest first": rank(2.5, -1, true),
  "the number of objects that agree with it in {any}, itself included": {
    type: "number",
    bits: 2,
    work: 50,
    run: frequency,
  },
  "{rank}, as a number": pointwise("number", 3.5, (place) => place + 1),
  "{number} plus 1": pointwise("number", 3.5, (n) => n + 1),
  "{number} minus 1": pointwise("number", 3.5, (n) => n - 1),
  "twice {number}": pointwise("number", 4, (n) => (n < 1000 ? 2 * n : NONE)),
  "half of {number}, rounded down": pointwise("number", 3.5, (n) => n >> 1),
  "whether {number} equals {number}": pointwise("fact", 4, (a, b) => +(a === b)),
  "whether {number} is more than {number}": pointwise("fact", 4, (a, b) => +(a > b)),
  "whether {colour} is {colour}": pointwise("fact", 3, (a, b) => +(a === b)),
  "whether {shape} is {shape}": pointwise("fact", 2, (a, b) => +(a === b)),
  "whether {colours} include {colour}": objectRow(
    "fact",
    1,
    (_, __, set, color) => (set >> color) & 1,
  ),

  "{any} of {object}": ofAnother(2),
  "{object} of {object}": ofAnother(4),
  "{vector} of {object}": ofAnother(3),
  "the gap between it and {object}": between("number", 3, gapTo),
  "whether it shares a row or a column with {object}": between(
    "fact",
    3,
    (own, other) => +gapBetween(own, other).includes(0),
  ),
  "the colour that {object} has at its place, read as a map of the objects of its size": {
    ...between("colour", 4, (own, key, scene) => colorInKey(own, scene, key)),
    work: 800,
  },
  "the colour that the clump with most colours has at its place, read as a map of the objects of its size":
    {
      ...objectRow("colour", 6, (own, scene) =>
        colorInKey(own, scene, mostColorful(scene.grid) ?? own),
      ),
      work: 800,
    },
  "the first colour that it faces, looking {direction}": ahead(
    "colour",
    2,
    (cell, _, { grid }) => grid.cells[cell],
  ),
  "the first object that it faces, looking {direction}": ahead(
    "object",
    2,
    (cell, _, { owners }) => owners[cell],
  ),
  "the gap before the first filled cell that it faces, looking {direction}": ahead(
    "number",
    4,
    (cell, own, { grid }) =>
      gapTo(own, { top: rowOf(grid, cell), left: columnOf(grid, cell), height: 1, width: 1 }),
  ),
};

/** What can be said of an object. */
export const OBJECTS = new Language<Scene>({
  ...ATTRIBUTES,
  ...RELATIONS,
  ...HEADINGS,
  ...VECTORS,
  ...NUMBER_FACTS,
  ...COMBINING,
});
