/** What can be said of an object by itself: rows that give its colours, numbers, shapes and facts. */
import {
  cellAt,
  components,
  crop,
  type Grid,
  gridKey,
  SYMMETRIES,
  type Symmetry,
  sameGrid,
  transform,
} from "../../arc/mod.ts";
import type { Row, Type } from "../language/term.ts";
import {
  BUNDLES,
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
import { holds } from "./relations.ts";
import { type GridObject, imageOf, objectRow, perObject, type Scene, sceneOf } from "./scene.ts";
import { cellsIn } from "./segmentations.ts";
import { columnOf, rowOf } from "./stroke.ts";

const rowsOf = (type: Type) => (bits: number, compute: Parameters<typeof objectRow>[2]) =>
  objectRow(type, bits, compute);
const [colour, colours, number, fact, shape] = (
  ["colour", "colours", "number", "fact", "shape"] as const
).map(rowsOf);
/** For a row that looks at each of an object's cells several times. */
const slow = (row: Row<Scene>): Row<Scene> => ({ ...row, work: 1200 });

/** How many cells of each colour touch an object: [10]. */
const contacts = (steps: Vector[]) =>
  perObject(({ cells, index }, { grid, owners }) => {
    const counts = COLORS.map(() => 0);
    for (const cell of cells) {
      for (const step of steps) {
        const y = rowOf(grid, cell) + step[0];
        const x = columnOf(grid, cell) + step[1];
        if (inside(grid, y, x) && owners[y * grid.width + x] !== index)
          counts[grid.cells[y * grid.width + x]]++;
      }
    }
    return counts;
  });
const sideContacts = contacts(BUNDLES.straight);
const allContacts = contacts(Object.values(DIRECTIONS));

/** How many cells of each colour lie in an object's box, and are not its own: [10]. */
const boxContents = perObject((object, { grid, owners }) => {
  const counts = COLORS.map(() => 0);
  for (const cell of cellsIn(grid, object))
    if (owners[cell] !== object.index) counts[grid.cells[cell]]++;
  return counts;
});

/** A set of colours other than 0, as one number. */
const colorSet = (counts: readonly number[]): number =>
  sum(counts, (count, color) => (count && color ? 1 << color : 0));

/** The cells of each of an object's holes. */
export const holesIn = perObject((object, scene) => {
  const { top, left, height, width } = object;
  if (height < 3 || width < 3) return [];
  const padded = crop(imageOf(scene, object, 1), {
    top: -1,
    left: -1,
    height: height + 2,
    width: width + 2,
  });
  const inGrid = (cell: number) =>
    (top - 1 + rowOf(padded, cell)) * scene.grid.width + left - 1 + columnOf(padded, cell);
  return components(padded, { background: 1 })
    .slice(1)
    .map(({ cells }) => cells.map(inGrid));
});

/** Whether (y, x) is one of an object's cells. */
export const owns = (
  y: number,
  x: number,
  { index }: GridObject,
  { grid, owners }: Scene,
): boolean => inside(grid, y, x) && owners[y * grid.width + x] === index;

/** Counts an object's cells by how many of its own lie above or below each, and how many beside. */
const cellsWith =
  (test: (vertical: number, horizontal: number) => boolean) => (object: GridObject, scene: Scene) =>
    sum(object.cells, (cell) => {
      const y = rowOf(scene.grid, cell);
      const x = columnOf(scene.grid, cell);
      const vertical = +owns(y - 1, x, object, scene) + +owns(y + 1, x, object, scene);
      return +test(vertical, +owns(y, x - 1, object, scene) + +owns(y, x + 1, object, scene));
    });

const isSolid = ({ cells, height, width }: GridObject) => cells.length === height * width;

/** The same for two objects if one is a turn or flip of the other. */
function freeShape(object: GridObject, scene: Scene): number {
  const { height, width } = object;
  if (isSolid(object)) return 32 * Math.min(height, width) + Math.max(height, width);
  const image = imageOf(scene, object, 1);
  const [first] = SYMMETRIES.map((each) => gridKey(transform(image, each))).sort();
  return hashOf(Buffer.from(first)) >>> 2;
}

const symmetric =
  (...turns: Symmetry[]) =>
  (object: GridObject, scene: Scene) => {
    if (object.cells.length === 1) return 1;
    const image = imageOf(scene, object);
    return +turns.some((turn) => sameGrid(image, transform(image, turn)));
  };

/** A key is a small clump of several colours. It pairs each of them with the next in a direction. */
const keyPairs = ([dy, dx]: Vector) =>
  remembered((grid: Grid) => {
    const pairs = COLORS.map(() => NONE);
    for (const { cells, counts } of sceneOf(grid, "side-joined clump").objects) {
      if (2 * sum(counts, Math.sign) <= cells.length) continue;
      for (const cell of cells) {
        const next = cellAt(grid, rowOf(grid, cell) + dy, columnOf(grid, cell) + dx);
        if (next && next !== grid.cells[cell]) pairs[grid.cells[cell]] = next;
      }
    }
    return pairs;
  });

/** For each colour, how many others lie over it: those that break one of its lines, and theirs. */
const colorsOver = remembered((grid: Grid) => {
  const over = COLORS.map(() => 0);
  grid.cells.forEach((color, cell) => {
    for (const [dy, dx] of color ? [STRAIGHT.right, STRAIGHT.down, [1, 1], [1, -1]] : []) {
      const at = (steps: number) =>
        cellAt(grid, rowOf(grid, cell) + steps * dy, columnOf(grid, cell) + steps * dx);
      let [steps, between] = [1, 0];
      for (; at(steps) && at(steps) !== color; steps++) between |= 1 << at(steps);
      const isLine = at(-1) === color || at(steps + 1) === color;
      if (isLine && at(steps) === color) over[color] |= between;
    }
  });
  for (const via of COLORS)
    for (const color of COLORS) if ((over[color] >> via) & 1) over[color] |= over[via];
  return over.map((set) => sum(COLORS, (color) => (set >> color) & 1));
});

/** The rows, by the names that programs call them. */
export const ATTRIBUTES: Record<string, Row<Scene>> = {
  "its colour": colour(1, ({ color }) => color),
  "its second colour": colour(3, ({ accent }) => accent),
  "the commonest colour that touches it": slow(
    colour(3, ({ index }, scene) => commonest(allContacts(scene)[index]) || NONE),
  ),
  "the rarest colour that touches it": colour(
    4,
    ({ index }, scene) => rarest(allContacts(scene)[index]) || NONE,
  ),
  "the commonest colour among the other cells in its box": colour(
    4,
    ({ index }, scene) => commonest(boxContents(scene)[index]) || NONE,
  ),
  "the colour at its centre": colour(5, ({ top, left, height, width }, { grid }) =>
    cellAt(grid, top + (height >> 1), left + (width >> 1)),
  ),
  ...rowsFor(STRAIGHT, (name, step) => {
    const pairs = keyPairs(step);
    return {
      [`the colour one step ${name} from its own colour in a small clump of several colours`]:
        colour(6, ({ color }, { grid }) => pairs(grid)[color]),
    };
  }),
  "the colour that shares a clump with its own": colour(5, (own, { grid }) => {
    const pair = sceneOf(grid, "clump").objects.find(
      ({ color, accent }) => accent !== NONE && (color === own.color || accent === own.color),
    );
    return pair ? pair.color + pair.accent - own.color : NONE;
  }),
  "its colours": colours(4, ({ counts }) => colorSet(counts)),
  "the colours that touch its sides": slow(
    colours(4, ({ index }, scene) => colorSet(sideContacts(scene)[index])),
  ),

  "its size": number(2, ({ cells }) => cells.length),
  "its height": number(4, ({ height }) => height),
  "its width": number(4, ({ width }) => width),
  "its longer side": number(4, ({ height, width }) => Math.max(height, width)),
  "its shorter side": number(4, ({ height, width }) => Math.min(height, width)),
  "the area of its box": number(4, ({ height, width }) => height * width),
  "the number of rows above it": number(4.5, ({ top }) => top),
  "the number of rows below it": number(
    5,
    ({ top, height }, { grid }) => grid.height - top - height,
  ),
  "the number of columns to its left": number(4.5, ({ left }) => left),
  "the number of columns to its right": number(
    5,
    ({ left, width }, { grid }) => grid.width - left - width,
  ),
  "the number of its filled cells": number(3.5, ({ cells, counts }) => cells.length - counts[0]),
  "the number of its cells that are {colour}": number(3, ({ counts }, _, color) => counts[color]),
  "the number of other cells in its box that are {colour}": number(
    4,
    ({ index }, scene, color) => boxContents(scene)[index][color],
  ),
  "the number of cells touching it that are {colour}": number(
    4,
    ({ index }, scene, color) => allContacts(scene)[index][color],
  ),
  "the number of filled cells in its box that are not its own cells of its colour": number(
    3.5,
    ({ index, cells, counts, color }, scene) =>
      cells.length -
      counts[0] -
      (color && counts[color]) +
      sum(boxContents(scene)[index], (count, other) => other && count),
  ),
  "the number of its colours": number(3, ({ counts }) => sum(counts, Math.sign)),
  "the number of its holes": slow(number(3, ({ index }, scene) => holesIn(scene)[index].length)),
  "the number of its cells that join a row to a column": number(
    5,
    cellsWith((vertical, horizontal) => vertical * horizontal > 0),
  ),
  "the number of its loose ends": number(
    5,
    cellsWith((vertical, horizontal) => vertical + horizontal === 1),
  ),
  "the number of other objects within its box": number(4, (own, { objects }) =>
    own.cells.length < 4 ? 0 : sum(objects, (other) => +holds(own, other)) - 1,
  ),
  "the number of colours that touch its sides": number(4, ({ index }, scene) =>
    sum(sideContacts(scene)[index], (count, color) => +(color * count > 0)),
  ),
  "the number of colours whose lines pass over its colour": slow(
    number(5, ({ color }, { grid }) => colorsOver(grid)[color]),
  ),
  "the number of the grid's edges that it touches": number(
    3,
    ({ top, left, height, width }, { grid }) =>
      +!top + +!left + +(top + height === grid.height) + +(left + width === grid.width),
  ),

  "its shape": shape(3, (object) => object.shape),
  "its shape in any turn": {
    ...slow(shape(4, freeShape)),
    show: (value) =>
      value < 0
        ? "none"
        : value < 1024
          ? `a solid ${value >> 5} × ${value & 31} rectangle`
          : `⟨${value}⟩`,
  },
  "its pattern": shape(4, ({ pattern }) => pattern),
  "its box": {
    ...objectRow("label", 4, ({ height, width }) => Math.sign(height - width)),
    show: (sign) => ["wide", "square", "tall"][sign + 1],
  },
  "whether it is a solid rectangle": fact(3, (object) => +isSolid(object)),
  "whether it is a solid square": fact(
    4,
    (object) => +(isSolid(object) && object.height === object.width),
  ),
  "whether it is its own mirror image across or down": slow(
    fact(4, symmetric("reflect_h", "reflect_v")),
  ),
  "whether its left half mirrors its right": slow(fact(5, symmetric("reflect_h"))),
  "whether it is its own mirror image about a diagonal": slow(
    fact(6, symmetric("transpose", "anti_transpose")),
  ),
};
