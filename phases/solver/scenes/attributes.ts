/** What can be said of an object by itself: rows that give its colours, numbers, shapes and facts. */
import type { Box, Grid, Symmetry } from "../../arc/mod.ts";
import { cellAt, components, crop, gridKey, sameGrid, transform } from "../../arc/mod.ts";
import type { Row, Type } from "../language/term.ts";
import { atCorner } from "../pictures/picture.ts";
import { popCount } from "../pictures/rows.ts";
import type { Vector } from "../steps.ts";
import {
  AROUND,
  cellOf,
  cellsIn,
  columnOf,
  holds,
  OUTSIDE,
  offset,
  rowOf,
  SIDES,
  STRAIGHT,
  stepFrom,
  widened,
} from "../steps.ts";
import {
  COLORS,
  colorsOf,
  commonest,
  count,
  hashOf,
  NONE,
  rarest,
  remembered,
  rowsFor,
  sum,
  turnsOf,
} from "../tools.ts";
import type { GridObject, OfObject, Scene } from "./scene.ts";
import { imageOf, objectRow, perObject, sceneOf } from "./scene.ts";

const rowsOf = (type: Type) => (bits: number, compute: OfObject<number>, work?: number) =>
  objectRow(type, bits, compute, work);
const [colour, colours, number] = [rowsOf("colour"), rowsOf("colours"), rowsOf("number")];
const [fact, shape] = [rowsOf("fact"), rowsOf("shape")];
/** The work of a row that looks at each of an object's cells several times. */
const SLOW = 1200;

/** How many cells of each colour touch an object: [10]. */
const contacts = (steps: Vector[]) =>
  perObject(({ cells, index }, { grid, owners }) => {
    const counts = COLORS.map(() => 0);
    for (const cell of cells) {
      for (const step of steps) {
        const next = stepFrom(grid, cell, step);
        if (next !== OUTSIDE && owners[next] !== index) counts[grid.cells[next]]++;
      }
    }
    return counts;
  });
const [atSides, touching] = [contacts(SIDES), contacts(AROUND)];

/** How many cells of each colour lie in an object's box, and are not its own: [10]. */
const inBox = perObject((own, { grid }) =>
  colorsOf(grid, cellsIn(grid, own)).map((cells, color) => cells - own.counts[color]),
);

/** A set of colours other than 0, as one number. */
export const colorSet = (counts: readonly number[]): number =>
  sum(counts, (cells, color) => (cells && color ? 1 << color : 0));

/** The cells of each of an object's holes. */
export const holesIn = perObject((own, scene) => {
  if (own.height < 3 || own.width < 3) return [];
  const padded = crop(imageOf(scene, own, 1), widened({ ...own, top: 0, left: 0 }, 1));
  const inGrid = (cell: number) =>
    cellOf(scene.grid, own.top - 1 + rowOf(padded, cell), own.left - 1 + columnOf(padded, cell));
  const [_outside, ...holes] = components(padded, { background: 1 });
  return holes.map(({ cells }) => cells.map(inGrid));
});

/** Counts an object's cells by how many of its own lie above or below each, and how many beside. */
function cellsWith(test: (vertical: number, level: number) => boolean): OfObject<number> {
  return ({ cells, index }, { grid, owners }) =>
    count(cells, (cell) => {
      const owns = (side: number) => +(owners[stepFrom(grid, cell, SIDES[side])] === index);
      return test(owns(0) + owns(1), owns(2) + owns(3));
    });
}
const bends = cellsWith((vertical, level) => vertical * level > 0);
const ends = cellsWith((vertical, level) => vertical + level === 1);

export const isSolid = ({ cells, height, width }: GridObject) => cells.length === height * width;

/** The same for two objects if one is a turn or flip of the other. */
const freeShape: OfObject<number> = (own, scene) => {
  if (isSolid(own)) return 32 * Math.min(own.height, own.width) + Math.max(own.height, own.width);
  const texts = turnsOf(imageOf(scene, own, 1)).map(gridKey);
  return hashOf(Buffer.from(texts.sort()[0])) >>> 2;
};

function showFreeShape(value: number): string {
  if (value === NONE) return "none";
  return value < 1024 ? `a solid ${value >> 5} × ${value & 31} rectangle` : `⟨${value}⟩`;
}

const symmetric = (bits: number, ...turns: Symmetry[]) => {
  const isMirrored = (image: Grid) => turns.some((turn) => sameGrid(image, transform(image, turn)));
  return fact(bits, (own, scene) => +isMirrored(imageOf(scene, own)), SLOW);
};

/** A key is a small clump of several colours. It pairs each of them with the next in a direction. */
const keyPairs = (step: Vector) =>
  remembered((grid: Grid) => {
    const pairs = COLORS.map(() => NONE);
    for (const { cells, counts } of sceneOf(grid, "side-joined clump").objects) {
      for (const cell of 2 * count(counts, Boolean) > cells.length ? cells : []) {
        const next = grid.cells[stepFrom(grid, cell, step)];
        if (next && next !== grid.cells[cell]) pairs[grid.cells[cell]] = next;
      }
    }
    return pairs;
  });

/** For each colour, how many others lie over it: those that break one of its lines, and theirs. */
const colorsOver = remembered((grid: Grid) => {
  const over = COLORS.map(() => 0);
  grid.cells.forEach((color, cell) => {
    for (const step of color ? AROUND : []) {
      const at = (steps: number) => grid.cells[stepFrom(grid, cell, step, steps)];
      let [steps, between] = [1, 0];
      for (; at(steps) && at(steps) !== color; steps++) between |= 1 << at(steps);
      if (at(-1) === color && at(steps) === color) over[color] |= between;
    }
  });
  for (const via of COLORS)
    for (const color of COLORS) if ((over[color] >> via) & 1) over[color] |= over[via];
  return over.map(popCount);
});

/** The rows above and below an object, and the columns to its left and right. */
export const roomAround = ({ top, left, height, width }: Box, { grid }: Scene): number[] => [
  top,
  grid.height - top - height,
  left,
  grid.width - left - width,
];

const mostTouching = colour(3, (it, scene) => commonest(touching(it, scene)) || NONE, SLOW);
const countInBox = number(4, (it, scene, color) => inBox(it, scene)[color]);
const countTouching = number(4, (it, scene, color) => touching(it, scene)[color]);
const strangers = number(3.5, (it, scene) => {
  const filled = it.height * it.width - it.counts[0] - inBox(it, scene)[0];
  return filled - (it.color && it.counts[it.color]);
});
const coveredBy = number(5, (it, { grid }) => colorsOver(grid)[it.color], SLOW);
const isMirroredAslant = symmetric(5, "transpose", "anti_transpose");

/** The rows, by the names that programs call them. In them, `it` is the object. */
export const ATTRIBUTES: Record<string, Row<Scene>> = {
  "its colour": colour(1, (it) => it.color),
  "its second colour": colour(3, (it) => it.accent),
  "the commonest colour that touches it": mostTouching,
  "the rarest colour that touches it": colour(
    4,
    (it, scene) => rarest(touching(it, scene)) || NONE,
  ),
  "the commonest colour among the other cells in its box": colour(
    4,
    (it, scene) => commonest(inBox(it, scene)) || NONE,
  ),
  "the colour at its centre": colour(5, ({ top, left, height, width }, { grid }) =>
    cellAt(grid, top + (height >> 1), left + (width >> 1)),
  ),
  ...rowsFor(STRAIGHT, (name, step) => {
    const pairs = keyPairs(step);
    const words = `the colour one step ${name} from its own colour in a small clump of several colours`;
    return { [words]: colour(6, ({ color }, { grid }) => pairs(grid)[color]) };
  }),
  "the colour that shares a clump with its own": colour(5, ({ color }, { grid }) => {
    const mixed = sceneOf(grid, "clump").objects.filter(({ accent }) => accent !== NONE);
    const pair = mixed.find((clump) => clump.color === color || clump.accent === color);
    return pair ? pair.color + pair.accent - color : NONE;
  }),
  "its colours": colours(4, (it) => colorSet(it.counts)),
  "the colours that touch its sides": colours(4, (it, scene) => colorSet(atSides(it, scene)), SLOW),

  "its size": number(2, (it) => it.cells.length),
  "its height": number(4, (it) => it.height),
  "its width": number(4, (it) => it.width),
  "its longer side": number(4, (it) => Math.max(it.height, it.width)),
  "its shorter side": number(4, (it) => Math.min(it.height, it.width)),
  "the area of its box": number(4, (it) => it.height * it.width),
  "the digit of its colour": number(6, (it) => it.color),
  "the number of rows above it": number(4.5, (it) => it.top),
  "the number of rows below it": number(5, (it, scene) => roomAround(it, scene)[1]),
  "the number of columns to its left": number(4.5, (it) => it.left),
  "the number of columns to its right": number(5, (it, scene) => roomAround(it, scene)[3]),
  "twice its distance from the grid's centre": number(5, (it, { grid }) =>
    sum(offset(it, atCorner(grid)), Math.abs),
  ),
  "the number of its filled cells": number(3.5, (it) => it.cells.length - it.counts[0]),
  "the number of its cells that are {colour}": number(3, (it, _, color) => it.counts[color]),
  "the number of other cells in its box that are {colour}": countInBox,
  "the number of cells touching it that are {colour}": countTouching,
  "the number of filled cells in its box that are not its own cells of its colour": strangers,
  "the number of its colours": number(3, (it) => count(it.counts, Boolean)),
  "the number of its holes": number(3, (it, scene) => holesIn(it, scene).length, SLOW),
  "the number of its cells that join a row to a column": number(5, bends),
  "the number of its loose ends": number(5, ends),
  "the number of other objects within its box": number(4, (it, { objects }) =>
    it.cells.length < 4 ? 0 : count(objects, (other) => holds(it, other)) - 1,
  ),
  "the number of colours that touch its sides": number(4, (it, scene) =>
    popCount(colorSet(atSides(it, scene))),
  ),
  "the number of colours whose lines pass over its colour": coveredBy,
  "the number of the grid's edges that it touches": number(3, (it, scene) =>
    count(roomAround(it, scene), (room) => room === 0),
  ),

  "its shape": shape(3, (it) => it.shape),
  "its shape in any turn": { ...shape(4, freeShape, SLOW), show: showFreeShape },
  "its pattern": shape(4, (it) => it.pattern),
  "its box": {
    ...objectRow("label", 4, (it) => Math.sign(it.height - it.width)),
    show: (sign) => ["wide", "square", "tall"][sign + 1],
  },
  "whether it is a solid rectangle": fact(3, (it) => +isSolid(it)),
  "whether it is a solid square": fact(4, (it) => +(isSolid(it) && it.height === it.width)),
  "whether it is its own mirror image across or down": symmetric(4, "reflect_h", "reflect_v"),
  "whether its left half mirrors its right": symmetric(5, "reflect_h"),
  "whether it is its own mirror image about a diagonal": isMirroredAslant,
};
