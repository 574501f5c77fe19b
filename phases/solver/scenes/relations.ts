/** For each object, one other that a rule may take a colour, a direction or a pattern from. */
import type { Box } from "../../arc/mod.ts";
import { least, rowsFor, sum, VISIBLE_COLORS } from "../tools.ts";
import { type GridObject, type PerObject, perObject } from "./scene.ts";

/** A scene with more objects than this is noise, and its objects have no relations. */
const MOST_RELATED = 64;

/** How far apart two boxes are in rows and in columns: 1 if they touch, and 0 if they overlap. */
export function gapBetween(a: Box, b: Box): [rows: number, columns: number] {
  return [
    Math.max(0, a.top - b.top - b.height + 1, b.top - a.top - a.height + 1),
    Math.max(0, a.left - b.left - b.width + 1, b.left - a.left - a.width + 1),
  ];
}

function distance(a: Box, b: Box): number {
  const [rows, columns] = gapBetween(a, b);
  return rows + columns;
}

/** Whether the first box holds the second. */
export function holds(a: Box, b: Box): boolean {
  return (
    a.top <= b.top &&
    a.left <= b.left &&
    a.top + a.height >= b.top + b.height &&
    a.left + a.width >= b.left + b.width
  );
}

/** The other object of lowest cost. An infinite cost rules one out. */
const best = (cost: (own: GridObject, other: GridObject, all: readonly GridObject[]) => number) =>
  perObject((own, { objects }) =>
    objects.length > MOST_RELATED
      ? undefined
      : least(objects, (other) => (other === own ? Infinity : cost(own, other, objects))),
  );

const nearest = (test: (own: GridObject, other: GridObject) => boolean) =>
  best((own, other) => (test(own, other) ? distance(own, other) : Infinity));

const inLine = (a: Box, b: Box) => gapBetween(a, b).includes(0);

/** A relation, and what naming it costs. */
export interface Relation {
  readonly bits: number;
  readonly of: PerObject<GridObject | undefined>;
}

/** Relations that name no colour. */
export const GENERAL_RELATIONS: Record<string, Relation> = {
  "the nearest object": { bits: 2, of: nearest(() => true) },
  "the nearest of another colour": {
    bits: 3,
    of: nearest((own, other) => own.color !== other.color),
  },
  "the nearest of its colour": { bits: 3, of: nearest((own, other) => own.color === other.color) },
  "the nearest larger object": {
    bits: 3,
    of: nearest((own, other) => other.cells.length > own.cells.length),
  },
  "the nearest in line with it": {
    bits: 4,
    of: nearest((own, other) => own.color !== other.color && inLine(own, other)),
  },
  "its twin of another colour": {
    bits: 3,
    of: nearest((own, other) => own.shape === other.shape && own.color !== other.color),
  },
  "the largest of its colour": {
    bits: 4,
    of: best((own, other) => (own.color === other.color ? -other.cells.length : Infinity)),
  },
  "the largest other object": { bits: 3, of: best((_, other) => -other.cells.length) },
  "the smallest other object": { bits: 4, of: best((_, other) => other.cells.length) },
  "the most colourful other object": {
    bits: 4,
    of: best(
      (_, other) =>
        -sum(other.counts, (count, color) => +(color * count > 0)) - other.cells.length / 1000,
    ),
  },
  "the object around it": {
    bits: 3,
    of: best((own, other) => (holds(other, own) ? other.height * other.width : Infinity)),
  },
  "the object within it": {
    bits: 3,
    of: best((own, other) => (holds(own, other) ? -other.cells.length : Infinity)),
  },
};

/** Every relation, by the name that programs call it. */
export const RELATIONS: Record<string, Relation> = {
  ...GENERAL_RELATIONS,
  ...rowsFor(VISIBLE_COLORS, (name, color) => ({
    [`the nearest of colour ${name}`]: {
      bits: 4,
      of: nearest((_, other) => other.color === color),
    },
  })),
};
