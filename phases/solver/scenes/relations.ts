/** Rows that give, for each object, one other, from which a rule may take a colour, a place or a pattern. */
import type { Box } from "../../arc/mod.ts";
import type { Row, Values } from "../language/term.ts";
import { NONE, remembered, sum } from "../tools.ts";
import { type GridObject, objectRow, type Scene } from "./scene.ts";

/** A scene with more objects than this is noise, and its objects have no relations. */
const MOST_RELATED = 64;

/** Twice the coordinates of a box's centre, which keeps them whole. */
export const middle = ({ top, left, height, width }: Box): [y: number, x: number] => [
  2 * top + height - 1,
  2 * left + width - 1,
];

const rowsBetween = (a: Box, b: Box) =>
  Math.max(0, a.top - b.top - b.height + 1, b.top - a.top - a.height + 1);
const columnsBetween = (a: Box, b: Box) =>
  Math.max(0, a.left - b.left - b.width + 1, b.left - a.left - a.width + 1);
const distance = (a: Box, b: Box) => rowsBetween(a, b) + columnsBetween(a, b);

/** How far apart two boxes are in rows and in columns: 1 if they touch, and 0 if they overlap. */
export const gapBetween = (a: Box, b: Box): [rows: number, columns: number] => [
  rowsBetween(a, b),
  columnsBetween(a, b),
];

/** Whether the first box holds the second. */
export function holds(a: Box, b: Box): boolean {
  return (
    a.top <= b.top &&
    a.left <= b.left &&
    a.top + a.height >= b.top + b.height &&
    a.left + a.width >= b.left + b.width
  );
}

type Compare<T> = (own: GridObject, other: GridObject, values: Values) => T;

/** The other object of lowest cost. An infinite cost rules one out. */
const best = (bits: number, cost: Compare<number>): Row<Scene> => ({
  type: "object",
  bits,
  work: 150,
  run({ objects }, values) {
    const found = new Int32Array(objects.length).fill(NONE);
    for (const own of objects.length > MOST_RELATED ? [] : objects) {
      let lowest = Infinity;
      for (const other of objects) {
        const value = other === own ? Infinity : cost(own, other, values);
        if (value >= lowest) continue;
        lowest = value;
        found[own.index] = other.index;
      }
    }
    return found;
  },
});

const nearest = (bits: number, test: Compare<boolean>) =>
  best(bits, (own, other, values) => (test(own, other, values) ? distance(own, other) : Infinity));

/** The first object whose rank is a function of each object's own, and of the number of ranks. */
const ranked = (bits: number, pick: (rank: number, count: number) => number): Row<Scene> => ({
  type: "object",
  bits,
  work: 30,
  run(_, ranks) {
    const count = 1 + ranks.reduce((a, b) => Math.max(a, b), 0);
    return ranks.map((rank) => ranks.indexOf(pick(rank, count)));
  },
});

/** The objects in the order in which they stand: by their left sides if those all differ and they share a row. */
const standing = remembered(({ objects }: Scene) => {
  const isRow =
    new Set(objects.map(({ left }) => left)).size === objects.length &&
    objects.every((each) => !rowsBetween(each, objects[0]));
  return isRow ? objects.toSorted((a, b) => a.left - b.left) : objects;
});

/** Pairs the objects as they stand with the objects as sorted, in one direction or the other. */
const sorting = (isInverse: boolean): Row<Scene> => ({
  type: "object",
  bits: 3,
  work: 80,
  run(scene, ranks) {
    const places = standing(scene).map(({ index }) => index);
    const sorted = places.toSorted((a, b) => ranks[a] - ranks[b]);
    const found = new Int32Array(places.length);
    places.forEach((place, i) => {
      found[isInverse ? sorted[i] : place] = isInverse ? place : sorted[i];
    });
    return found;
  },
});

/** The rows, by the names that programs call them. */
export const RELATIONS: Record<string, Row<Scene>> = {
  "the nearest object": nearest(2, () => true),
  "the nearest object of another colour": nearest(3, (own, other) => own.color !== other.color),
  "the nearest object of its colour": nearest(3, (own, other) => own.color === other.color),
  "the nearest larger object": nearest(3, (own, other) => other.cells.length > own.cells.length),
  "the nearest object of another colour in its rows or columns": nearest(
    4,
    (own, other) =>
      own.color !== other.color && !(rowsBetween(own, other) && columnsBetween(own, other)),
  ),
  "the nearest object of its shape and another colour": nearest(
    3,
    (own, other) => own.shape === other.shape && own.color !== other.color,
  ),
  "the nearest object that is {colour}": nearest(
    1,
    (own, other, colors) => other.color === colors[own.index],
  ),
  "the nearest object that has some {colour}": nearest(
    3,
    (own, other, colors) => other.counts[colors[own.index]] > 0,
  ),
  "the nearest object that agrees with it in {any}": nearest(
    3,
    (own, other, values) => values[own.index] !== NONE && values[own.index] === values[other.index],
  ),
  "the nearest object for which the answer to {fact} is yes": nearest(
    3,
    (_, other, facts) => facts[other.index] === 1,
  ),
  "the largest other object of its colour": best(4, (own, other) =>
    own.color === other.color ? -other.cells.length : Infinity,
  ),
  "the largest other object": best(3, (_, other) => -other.cells.length),
  "the smallest other object": best(4, (_, other) => other.cells.length),
  "the other object with most colours": best(
    4,
    (_, other) =>
      -sum(other.counts, (count, color) => +(color * count > 0)) - other.cells.length / 1000,
  ),
  "the smallest object whose box holds it": best(3, (own, other) =>
    holds(other, own) ? other.height * other.width : Infinity,
  ),
  "the largest object within its box": best(3, (own, other) =>
    holds(own, other) ? -other.cells.length : Infinity,
  ),
  "the first object of another colour that agrees with it in {any}": {
    type: "object",
    bits: 2.5,
    work: 80,
    run({ objects }, values) {
      const groups = Map.groupBy(objects, ({ index }) => values[index]);
      return values.map(
        (value, i) =>
          groups.get(value)?.find(({ color }) => color !== objects[i].color)?.index ?? NONE,
      );
    },
  },
  "the first object in reading order": objectRow("object", 4, () => 0),
  "the last object in reading order": objectRow(
    "object",
    5,
    (_, { objects }) => objects.length - 1,
  ),
  "the object that comes 1st by {rank}": ranked(2, () => 0),
  "the object that comes after it by {rank}, or else the 1st": ranked(
    3,
    (rank, count) => (rank + 1) % count,
  ),
  "the object that has its place when {rank} is reversed": ranked(
    4,
    (rank, count) => count - 1 - rank,
  ),
  "the object that would stand in its place if all were sorted by {rank}": sorting(false),
  "the object in whose place it would stand if all were sorted by {rank}": sorting(true),
};
