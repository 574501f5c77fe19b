/** What can be said of an object, as a whole number. */
import {
  cellAt,
  components,
  crop,
  gridKey,
  SYMMETRIES,
  sameGrid,
  transform,
} from "../../arc/mod.ts";
import {
  COLORS,
  commonest,
  DIRECTIONS,
  hashOf,
  inside,
  NONE,
  rarest,
  remembered,
  rowsFor,
  STRAIGHT,
  sum,
  type Vector,
} from "../tools.ts";
import { GENERAL_RELATIONS, holds } from "./relations.ts";
import {
  cellsIn,
  type GridObject,
  imageOf,
  type PerObject,
  perObject,
  type Scene,
  sceneOf,
} from "./scene.ts";

/** A colour can be painted, an amount can be compared by size, and a label only for equality. */
export type Kind = "colour" | "amount" | "label";

/** An attribute, and what naming it costs. */
export interface Attribute {
  readonly kind: Kind;
  readonly bits: number;
  readonly of: PerObject<number>;
}

const attribute =
  (kind: Kind) =>
  (bits: number, of: PerObject<number>): Attribute => ({ kind, bits, of });
const [colour, amount, label] = [attribute("colour"), attribute("amount"), attribute("label")];

const size = perObject(({ cells }) => cells.length);
const color = perObject((object) => object.color);
const shape = perObject((object) => object.shape);
const filledCells = perObject(({ cells, counts }) => cells.length - counts[0]);

/** How many distinct values lie above (sign 1) or below (sign −1) each object's, in its group. */
function rank(
  values: PerObject<number>,
  sign: number,
  groups?: PerObject<number>,
): PerObject<number> {
  return remembered((scene: Scene) => {
    const group = (i: number) => groups?.(scene)[i];
    const members = Map.groupBy(values(scene), (_, i) => group(i));
    const orders = new Map(
      [...members].map(([key, all]) => [key, [...new Set(all)].sort((a, b) => sign * (b - a))]),
    );
    return values(scene).map((value, i) => orders.get(group(i))?.indexOf(value) ?? NONE);
  });
}

/** How many objects share each object's value. */
function frequency(values: PerObject<number>): PerObject<number> {
  return remembered((scene: Scene) => {
    const groups = Map.groupBy(values(scene), (value) => value);
    return values(scene).map((value) => groups.get(value)?.length ?? 0);
  });
}

/** How many cells of each colour touch an object: [10]. */
const contacts = (steps: Vector[]) =>
  perObject(({ cells, index }, { grid, owners }) => {
    const counts = COLORS.map(() => 0);
    for (const cell of cells) {
      for (const step of steps) {
        const y = Math.floor(cell / grid.width) + step[0];
        const x = (cell % grid.width) + step[1];
        if (inside(grid, y, x) && owners[y * grid.width + x] !== index)
          counts[grid.cells[y * grid.width + x]]++;
      }
    }
    return counts;
  });
const sideContacts = contacts(Object.values(STRAIGHT));
const allContacts = contacts(Object.values(DIRECTIONS));

/** A set of colours other than 0, as one number. */
const colorSet = (counts: readonly number[]): number =>
  sum(counts, (count, color) => (count && color ? 1 << color : 0));

const holeCount = perObject((object, scene) => {
  if (object.height < 3 || object.width < 3) return 0;
  const padded = crop(imageOf(scene, object, 1), {
    top: -1,
    left: -1,
    height: object.height + 2,
    width: object.width + 2,
  });
  return components(padded, { background: 1 }).length - 1;
});

const isSolid = ({ cells, height, width }: GridObject) => cells.length === height * width;

/** The same for two objects if one is a turn or flip of the other. */
const freeShape = perObject((object, scene) => {
  if (isSolid(object))
    return 32 * Math.min(object.height, object.width) + Math.max(object.height, object.width);
  const image = imageOf(scene, object, 1);
  return (
    hashOf(Buffer.from(SYMMETRIES.map((each) => gridKey(transform(image, each))).sort()[0])) >>> 2
  );
});

/** The colour of another object that shares a value with this one. */
const colorOfMatch = (values: PerObject<number>) =>
  perObject((own, scene) => {
    const all = values(scene);
    return (
      scene.objects.find(
        (other) => all[other.index] === all[own.index] && other.color !== own.color,
      )?.color ?? NONE
    );
  });

const boxContents = perObject((object, { grid, owners }) => {
  const counts = COLORS.map(() => 0);
  for (const cell of cellsIn(grid, object))
    if (owners[cell] !== object.index) counts[grid.cells[cell]]++;
  return counts;
});

const oddCells = perObject(
  (object, scene) =>
    filledCells(scene)[object.index] -
    (object.color && object.counts[object.color]) +
    sum(boxContents(scene)[object.index], (count, color) => color && count),
);

/** A key is a small clump of several colours. It pairs each of them with the next in a direction. */
const keyedColor = ([dy, dx]: Vector): PerObject<number> =>
  remembered(({ grid, objects }: Scene) => {
    const pairs = COLORS.map(() => NONE);
    for (const { cells, counts } of sceneOf(grid, "side-joined clump").objects) {
      if (2 * sum(counts, Math.sign) <= cells.length) continue;
      for (const cell of cells) {
        const next = cellAt(grid, Math.floor(cell / grid.width) + dy, (cell % grid.width) + dx);
        if (next && next !== grid.cells[cell]) pairs[grid.cells[cell]] = next;
      }
    }
    return objects.map((object) => pairs[object.color]);
  });

/** How many of an object's cells have neighbours in it both across and along. */
const bends = perObject(({ cells, index }, { grid: { width }, owners }) => {
  const isOwn = (cell: number) => owners[cell] === index;
  return sum(
    cells,
    (cell) =>
      +(
        (isOwn(cell - width) || isOwn(cell + width)) &&
        ((cell % width > 0 && isOwn(cell - 1)) || ((cell + 1) % width > 0 && isOwn(cell + 1)))
      ),
  );
});

/** Every attribute, by the name that programs call it. */
export const ATTRIBUTES: Record<string, Attribute> = {
  colour: colour(1, color),
  "rarest colour": colour(
    3,
    perObject(({ accent }) => accent),
  ),
  "touching colour": colour(
    3,
    perObject(({ index }, scene) => commonest(allContacts(scene)[index]) || NONE),
  ),
  "rarest touching colour": colour(
    4,
    perObject(({ index }, scene) => rarest(allContacts(scene)[index]) || NONE),
  ),
  "colour in its box": colour(
    4,
    perObject(({ index }, scene) => commonest(boxContents(scene)[index]) || NONE),
  ),
  "colour of a turned twin": colour(5, colorOfMatch(freeShape)),
  "colour of one as large": colour(5, colorOfMatch(size)),
  "colour of one with as many holes": colour(6, colorOfMatch(holeCount)),
  ...rowsFor(GENERAL_RELATIONS, (name, { bits, of }) => ({
    [`colour of ${name}`]: colour(
      bits + 2,
      perObject(({ index }, scene) => of(scene)[index]?.color ?? NONE),
    ),
  })),
  ...rowsFor(STRAIGHT, (name, step) => ({
    [`colour ${name} of its own in a key`]: colour(6, keyedColor(step)),
  })),
  "colour paired with its own": colour(
    5,
    perObject((own, { grid }) => {
      const pair = sceneOf(grid, "clump").objects.find(
        ({ color, accent }) => accent !== NONE && (color === own.color || accent === own.color),
      );
      return pair ? pair.color + pair.accent - own.color : NONE;
    }),
  ),
  size: amount(2, size),
  bends: amount(5, bends),
  "rank by filled cells": amount(4, rank(filledCells, 1)),
  "rank by area": amount(
    4,
    rank(
      perObject(({ height, width }) => height * width),
      1,
    ),
  ),
  "filled cells": amount(4, filledCells),
  "cells of other colours": amount(4, oddCells),
  height: amount(
    4,
    perObject(({ height }) => height),
  ),
  width: amount(
    4,
    perObject(({ width }) => width),
  ),
  "longer side": amount(
    4,
    perObject(({ height, width }) => Math.max(height, width)),
  ),
  "shorter side": amount(
    4,
    perObject(({ height, width }) => Math.min(height, width)),
  ),
  "number of colours": amount(
    3,
    perObject(({ counts }) => sum(counts, Math.sign)),
  ),
  holes: amount(3, holeCount),
  "objects in its box": amount(
    4,
    perObject((own, { objects }) =>
      own.cells.length < 4 ? 0 : sum(objects, (other) => +holds(own, other)) - 1,
    ),
  ),
  "rank from the largest": amount(2, rank(size, 1)),
  "rank from the smallest": amount(2, rank(size, -1)),
  "rank from the largest of its colour": amount(3, rank(size, 1, color)),
  "rank from the smallest of its colour": amount(3, rank(size, -1, color)),
  "rank by cells of other colours": amount(4, rank(oddCells, 1)),
  "rank from the top": amount(
    5,
    rank(
      perObject(({ top }) => top),
      -1,
    ),
  ),
  "rank from the bottom": amount(
    5,
    rank(
      perObject(({ top, height }) => top + height),
      1,
    ),
  ),
  "rank from the left": amount(
    5,
    rank(
      perObject(({ left }) => left),
      -1,
    ),
  ),
  "rank from the right": amount(
    5,
    rank(
      perObject(({ left, width }) => left + width),
      1,
    ),
  ),
  "objects of its shape": amount(4, frequency(shape)),
  "objects of its colour": amount(4, frequency(color)),
  "objects of its pattern": amount(4, frequency(perObject(({ pattern }) => pattern))),
  "rank of its shape by frequency": amount(5, rank(frequency(shape), 1)),
  "touching colours": amount(
    4,
    perObject(({ index }, scene) =>
      sum(sideContacts(scene)[index], (count, color) => +(color * count > 0)),
    ),
  ),
  "edges touched": amount(
    3,
    perObject(
      ({ top, left, height, width }, { grid }) =>
        +!top + +!left + +(top + height === grid.height) + +(left + width === grid.width),
    ),
  ),
  shape: label(3, shape),
  "shape up to turns": label(4, freeShape),
  pattern: label(
    4,
    perObject(({ pattern }) => pattern),
  ),
  "set of colours": label(
    4,
    perObject(({ counts }) => colorSet(counts)),
  ),
  "set of touching colours": label(
    4,
    perObject(({ index }, scene) => colorSet(sideContacts(scene)[index])),
  ),
  "shape of the nearest object": label(
    5,
    perObject(
      ({ index }, scene) => GENERAL_RELATIONS["the nearest object"].of(scene)[index]?.shape ?? NONE,
    ),
  ),
  solidity: label(
    3,
    perObject((object) => +isSolid(object)),
  ),
  squareness: label(
    4,
    perObject((object) => +(isSolid(object) && object.height === object.width)),
  ),
  uprightness: label(
    4,
    perObject(({ height, width }) => Math.sign(height - width)),
  ),
  "parity of its size": label(
    5,
    perObject(({ cells }) => cells.length % 2),
  ),
  symmetry: label(
    4,
    perObject((object, scene) => {
      if (object.cells.length === 1) return 1;
      const image = imageOf(scene, object);
      return +(
        sameGrid(image, transform(image, "reflect_h")) ||
        sameGrid(image, transform(image, "reflect_v"))
      );
    }),
  ),
};
