/** Rows that give, for each object, one other, from which a rule may take a colour, a place or a pattern. */
import type { Row, Values } from "../language/term.ts";
import { columnsApart, holds, rowsApart } from "../steps.ts";
import { count, NONE, remembered } from "../tools.ts";
import { type GridObject, objectRow, type Scene } from "./scene.ts";

/** A scene with more objects than this is noise, and its objects have no relations. */
const MOST_RELATED = 64;

/** A function of an object, another, and the values of the row's argument for all. */
type Compare<T> = (own: GridObject, other: GridObject, values: Values) => T;

const relation = (bits: number, work: number, run: Row<Scene>["run"]): Row<Scene> => ({
  type: "object",
  bits,
  work,
  run,
});

/** The other object of lowest cost. An infinite cost rules one out. */
const best = (bits: number, cost: Compare<number>) =>
  relation(bits, 150, ({ objects }, values) => {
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
  });

const nearest = (bits: number, test: Compare<boolean>) =>
  best(bits, (a, b, values) =>
    test(a, b, values) ? rowsApart(a, b) + columnsApart(a, b) : Infinity,
  );
const largest = (bits: number, test: Compare<boolean>) =>
  best(bits, (a, b, values) => (test(a, b, values) ? -b.cells.length : Infinity));

/** The first object whose rank is a function of each object's own, and of the number of ranks. */
const ranked = (bits: number, pick: (rank: number, count: number) => number) =>
  relation(bits, 30, (_, ranks) => {
    const count = 1 + Math.max(0, ...ranks);
    return ranks.map((rank) => ranks.indexOf(pick(rank, count)));
  });

/** The objects in the order in which they stand: from the left if they share a row, or else as read. */
const standing = remembered(({ objects }: Scene) => {
  const isRow = objects.every((each) => !rowsApart(each, objects[0]));
  return (isRow ? objects.toSorted((a, b) => a.left - b.left) : objects).map(({ index }) => index);
});

const sortedHere = relation(3, 80, (scene, ranks) => {
  const sorted = standing(scene).toSorted((a, b) => ranks[a] - ranks[b]);
  return ranks.map((_, i) => sorted[standing(scene).indexOf(i)]);
});

const firstAlike = relation(2.5, 80, ({ objects }, values) => {
  const groups = Map.groupBy(objects, ({ index }) => values[index]);
  const other = (i: number) =>
    groups.get(values[i])?.find(({ color }) => color !== objects[i].color);
  return values.map((_, i) => other(i)?.index ?? NONE);
});

const differ: Compare<boolean> = (a, b) => a.color !== b.color;
const colorfulness = ({ counts, cells }: GridObject) =>
  count(counts.slice(1), Boolean) + cells.length / 1000;

/** The rows, by the names that programs call them. In them, `a` is the object and `b` another. */
export const RELATIONS: Record<string, Row<Scene>> = {
  "the nearest object": nearest(2, () => true),
  "the nearest object of another colour": nearest(3, differ),
  "the nearest object of its colour": nearest(3, (a, b) => a.color === b.color),
  "the nearest larger object": nearest(3, (a, b) => b.cells.length > a.cells.length),
  "the nearest object of another colour in its rows or columns": nearest(
    4,
    (a, b) => a.color !== b.color && !(rowsApart(a, b) && columnsApart(a, b)),
  ),
  "the nearest object of its shape and another colour": nearest(
    3,
    (a, b) => a.color !== b.color && a.shape === b.shape,
  ),
  "the nearest object that is {colour}": nearest(1, (a, b, colors) => b.color === colors[a.index]),
  "the nearest object that has some {colour}": nearest(3, (a, b, c) => b.counts[c[a.index]] > 0),
  "the nearest object that agrees with it in {any}": nearest(
    3,
    (a, b, values) => values[a.index] !== NONE && values[a.index] === values[b.index],
  ),
  "the largest other object of its colour": largest(4, (a, b) => a.color === b.color),
  "the largest other object": largest(3, () => true),
  "the smallest other object": best(4, (_, b) => b.cells.length),
  "the other object with most colours": best(4, (_, b) => -colorfulness(b)),
  "the smallest object whose box holds it": best(3, (a, b) =>
    holds(b, a) ? b.height * b.width : Infinity,
  ),
  "the largest object within its box": largest(3, holds),
  "the first object of another colour that agrees with it in {any}": firstAlike,
  "the first object in reading order": objectRow("object", 4, () => 0, 30),
  "the object that comes 1st by {rank}": ranked(2, () => 0),
  "the object that comes after it by {rank}, or else the 1st": ranked(3, (i, n) => (i + 1) % n),
  "the object that has its place when {rank} is reversed": ranked(4, (i, n) => n - 1 - i),
  "the object that would stand in its place if all were sorted by {rank}": sortedHere,
};
