/** The language of objects: the rows of the files beside this one, and the rows that combine them. */
import { colorCounts } from "../../arc/mod.ts";
import type { Row, Type, Values } from "../language/term.ts";
import { Language, NUMBER_FACTS, pointwise, saidOf } from "../language/term.ts";
import { columnsApart, OUTSIDE, rowsApart } from "../steps.ts";
import { commonest, NONE, range, rarest, remembered } from "../tools.ts";
import { COLOR_NAMES, TURN_NAMES } from "../words.ts";
import { GROUPS } from "./actions/pairs.ts";
import { REACTIONS } from "./actions/walkers.ts";
import { ATTRIBUTES } from "./attributes.ts";
import { faced, HEADINGS, STEPS_IN, VECTORS } from "./directions.ts";
import { RELATIONS } from "./relations.ts";
import { type OfObject, objectRow, type Scene } from "./scene.ts";

/** A row for each name, whose value is its place in the list. */
const constants = (type: Type, names: readonly string[], bits: (value: number) => number) =>
  Object.fromEntries(names.map((name, value) => [name, objectRow(type, bits(value), () => value)]));

const countsOf = remembered(colorCounts);
/** Something read from the counts of the grid's colours. */
const ofGrid = (type: Type, bits: number, read: (counts: number[], arg: number) => number) =>
  objectRow(type, bits, (_, { grid }, arg) => read(countsOf(grid), arg));

/** How many distinct values lie above (sign 1) or below (sign −1) each object's. */
function rank(bits: number, sign: number, byColor = false): Row<Scene> {
  function run({ objects }: Scene, values: Values): Values {
    // Sorted, these keys run through the colours, and within a colour from the first rank to the last.
    const keys = values.map((value, i) =>
      value === NONE ? NONE : 4096 * (byColor ? objects[i].color : 0) + 2048 - sign * value,
    );
    const ranks = new Map([[NONE, NONE]]);
    let [last, place] = [NONE, NONE];
    for (const key of keys.toSorted()) {
      if (key !== last) place = key >> 12 === last >> 12 ? place + 1 : 0;
      ranks.set(key, place);
      last = key;
    }
    return keys.map((key) => ranks.get(key) as number);
  }
  return { type: "rank", needsVariety: true, bits, work: 60, run };
}

/** How many objects share each object's value. */
function frequency(_: Scene, values: Values): Values {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return values.map((value) => counts.get(value) as number);
}
const agreeing: Row<Scene> = { type: "number", bits: 2, work: 50, run: frequency };

/** A term's value for another object. */
const ofAnother = (bits: number): Row<Scene> => ({
  type: "same",
  bits,
  run: (_, values, others) => others.map((other) => (other === NONE ? NONE : values[other])),
  words: saidOf,
});

/** Something read from the cell that an object faces, if it is given one direction. */
function ahead(type: Type, read: (scene: Scene) => ArrayLike<number>): Row<Scene> {
  const compute: OfObject<number> = (own, scene, direction) => {
    const [step, another] = STEPS_IN[direction];
    return read(scene)[another ? OUTSIDE : faced(own, scene, step)] ?? NONE;
  };
  return objectRow(type, 2, compute, 300);
}

/** Something read from the rows and the columns by which an object and another are apart. */
const apart = (type: Type, read: (rows: number, columns: number) => number) =>
  objectRow(type, 3, (own, { objects }, i) =>
    read(rowsApart(own, objects[i]), columnsApart(own, objects[i])),
  );

const COMBINING: Record<string, Row<Scene>> = {
  ...constants("number", range(6).map(String), (n) => Math.max(1, n)),
  ...constants("colour", COLOR_NAMES, () => 3.2),
  ...constants("turn", Object.keys(TURN_NAMES), (turn) => (turn < 3 ? 2 : 3)),
  ...constants("group", Object.keys(GROUPS), () => 2),
  ...constants("reaction", Object.keys(REACTIONS), () => 2.5),

  "the grid's commonest colour but black": ofGrid("colour", 4, commonest),
  "the grid's rarest colour": ofGrid("colour", 4, rarest),
  "the number of the grid's cells that are {colour}": ofGrid(
    "number",
    2,
    (all, color) => all[color],
  ),
  "the number of objects": objectRow("number", 4, (_, { objects }) => objects.length),

  "its rank by {number}, highest first": rank(1, 1),
  "its rank by {number}, lowest first": rank(1, -1),
  "its rank by {number} among those of its colour, highest first": rank(2.5, 1, true),
  "its rank by {number} among those of its colour, lowest first": rank(2.5, -1, true),
  "the number of objects that agree with it in {any}, itself included": agreeing,
  "{rank}, as a number": pointwise("number", 3.5, (place) => place + 1),
  "{number} plus 1": pointwise("number", 3.5, (n) => n + 1),
  "{number} minus 1": pointwise("number", 3.5, (n) => n - 1),
  "twice {number}": pointwise("number", 4, (n) => (n < 1000 ? 2 * n : NONE)),
  "half of {number}, rounded down": pointwise("number", 3.5, (n) => n >> 1),
  "whether {number} equals {number}": pointwise("fact", 4, (a, b) => +(a === b)),
  "whether {number} is more than {number}": pointwise("fact", 4, (a, b) => +(a > b)),
  "whether {colour} is {colour}": pointwise("fact", 3, (a, b) => +(a === b)),
  "whether {shape} is {shape}": pointwise("fact", 2, (a, b) => +(a === b)),
  "whether {colours} include {colour}": objectRow("fact", 1, (_, __, set, c) => (set >> c) & 1),

  "{any} of {object}": ofAnother(2),
  "{object} of {object}": ofAnother(4),
  "the gap between it and {object}": apart("number", (dy, dx) => Math.max(1, dy, dx) - 1),
  "whether it shares a row or a column with {object}": apart("fact", (dy, dx) => +!(dy && dx)),
  "the first colour that it faces, looking {direction}": ahead("colour", ({ grid }) => grid.cells),
  "the first object that it faces, looking {direction}": ahead("object", ({ owners }) => owners),
};

/** What can be said of an object. */
export const OBJECTS = new Language<Scene>(
  ATTRIBUTES,
  RELATIONS,
  HEADINGS,
  VECTORS,
  NUMBER_FACTS,
  COMBINING,
);
