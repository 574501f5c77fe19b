/** The language of cells: what can be said of a cell, its surroundings and its object. */
import type { Box, Grid, Shape } from "../../arc/mod.ts";
import { boundingBox, cellAt, colorCounts } from "../../arc/mod.ts";
import { Language, NUMBER_FACTS, type Row, saidOf, type Values } from "../language/term.ts";
import { atCorner } from "../pictures/picture.ts";
import { colorSet } from "../scenes/attributes.ts";
import { OBJECTS } from "../scenes/language.ts";
import { type GridObject, sceneOf } from "../scenes/scene.ts";
import { cellsIn, depthIn, middle, type Vector } from "../steps.ts";
import { commonest, count, NONE, rarest, rowsFor } from "../tools.ts";
import type { Field } from "./fields.ts";
import { byPlace, colour, colours, fact, field, fold, label, number, rank } from "./fields.ts";
import { NEIGHBORHOOD } from "./neighborhood.ts";

type Place = (y: number, x: number, grid: Grid) => number;

const LINES: Record<string, Place> = {
  row: (y) => y,
  column: (_, x) => x,
  "falling diagonal": (y, x, { width }) => y - x + width,
  "rising diagonal": (y, x) => y + x,
};

/** Something read from the colour counts of the cells that agree with this one in a value. */
function amongLike(grid: Grid, values: Values, read: (counts: number[]) => number): Values {
  const counts = new Map<number, number[]>();
  values.forEach((value, cell) => {
    (counts.get(value) ?? counts.getOrInsert(value, new Array(10).fill(0)))[grid.cells[cell]]++;
  });
  const results = new Map([...counts].map(([value, own]) => [value, read(own)]));
  return values.map((value) => results.get(value) as number);
}
const among = (key: Field, read: (counts: number[]) => number) => (grid: Grid) =>
  amongLike(grid, key(grid), read);
const ofLine = (name: string, read: (counts: number[]) => number) =>
  among(byPlace(LINES[name]), read);
const ofGrid = (read: (counts: number[]) => number) => (grid: Grid) =>
  new Int32Array(grid.cells.length).fill(read(colorCounts(grid)));
const colorCount = (counts: number[]) => count(counts, Boolean);

/** Something read from where a cell lies in the smallest box of an object that covers it. */
const inBox = (segmentation: string, read: (y: number, x: number, box: GridObject) => number) =>
  field((grid) => {
    const holders = new Array<GridObject | undefined>(grid.cells.length);
    const { objects } = sceneOf(grid, segmentation);
    for (const object of objects.toSorted((a, b) => b.height * b.width - a.height * a.width))
      for (const cell of cellsIn(grid, object)) holders[cell] = object;
    return (y, x, cell) => {
      const box = holders[cell];
      return box ? read(y - box.top, x - box.left, box) : NONE;
    };
  });

/** Something read from a cell's place, and the box around the grid's content. */
const inContent = (read: (y: number, x: number, box: Box) => number) =>
  field((grid) => {
    const box = boundingBox(grid);
    return (y, x) => (box ? read(y, x, box) : NONE);
  });
const contentDepth = inContent((y, x, box) => Math.max(NONE, depthIn(y, x, box)));
const contentRadius = inContent(
  (y, x, box) => Math.max(Math.abs(2 * y - middle(box)[0]), Math.abs(2 * x - middle(box)[1])) >> 1,
);

const colorRank = (sign: number) => (grid: Grid) => {
  const counts = colorCounts(grid).with(0, 0);
  const ranks = counts.map((own) => count(counts, (other) => other && sign * other > sign * own));
  return Int32Array.from(grid.cells, (color) => (color ? ranks[color] : NONE));
};

const depth = (y: number, x: number, box: Shape) => depthIn(y, x, atCorner(box));
/** 0 before the middle of a length, 1 on it, and 2 after it. */
const side = (i: number, length: number) => Math.sign(2 * i + 1 - length) + 1;
const placeInPanel = inBox("panel", (y, x) => 32 * y + x);
const [inMostPanels, inAnyPanel] = [
  (all: number[]) => all.indexOf(Math.max(...all)),
  commonest,
].map((vote) => colour(7, among(placeInPanel, vote)));
const crossing = [ofLine("row", colorSet), ofLine("column", colorSet)];
const inEither = fold(crossing, 0, (a, b) => a | b);
const inBoth = fold(crossing, -1, (a, b) => a & b);

/** Places elsewhere whose colours a cell may have, and their costs. */
const ELSEWHERE: Record<string, [number, (y: number, x: number, last: Vector) => Vector]> = {
  "the top of its column": [7, (_, x) => [0, x]],
  "the bottom of its column": [7, (_, x, [lastY]) => [lastY, x]],
  "the start of its row": [7, (y) => [y, 0]],
  "the end of its row": [7, (y, _, [, lastX]) => [y, lastX]],
  "the grid's top left corner": [7, () => [0, 0]],
  "its place when the grid is flipped left to right": [6, (y, x, last) => [y, last[1] - x]],
  "its place when the grid is flipped top to bottom": [6, (y, x, last) => [last[0] - y, x]],
  "its place when the grid is turned half round": [7, (y, x, last) => [last[0] - y, last[1] - x]],
  "its place when rows become columns": [7, (y, x) => [x, y]],
};

const AXES = {
  row: ["rows above it", "rows below it", "above", "on", "below"],
  column: ["columns to its left", "columns to its right", "left of", "on", "right of"],
};

const WHOLE_GRID: Record<string, Row<Grid>> = {
  ...rowsFor(LINES, (name) => ({
    [`the commonest filled colour in its ${name}`]: colour(6, ofLine(name, commonest)),
    [`the colours in its ${name}`]: colours(6, ofLine(name, colorSet)),
  })),
  ...rowsFor(AXES, (name, [before, after, ...sides]) => {
    const line = LINES[name];
    const fromEnd = byPlace((y, x, grid) => line(grid.height - 1 - y, grid.width - 1 - x, grid));
    const half = byPlace((y, x, grid) => line(side(y, grid.height), side(x, grid.width), grid));
    const blanks = ofLine(name, (counts) => counts[0]);
    return {
      [`the number of ${before}`]: number(5, byPlace(line)),
      [`the number of ${after}`]: number(6, fromEnd),
      [`its place beside the middle ${name}`]: label(6, half, (value) => `${sides[value]} it`),
      [`the rarest filled colour in its ${name}`]: colour(6, ofLine(name, rarest)),
      [`the number of empty cells in its ${name}`]: number(7, blanks),
      [`the number of colours in its ${name}`]: number(6, ofLine(name, colorCount)),
    };
  }),
  ...rowsFor(ELSEWHERE, (name, [bits, to]) => {
    const there: Place = (y, x, it) => cellAt(it, ...to(y, x, [it.height - 1, it.width - 1]), NONE);
    return { [`the colour at ${name}`]: colour(bits, byPlace(there)) };
  }),
  "the colours in its row or its column": colours(6, inEither),
  "the colours in both its row and its column": colours(6, inBoth),
  "the number of cells between it and the edge": number(6, byPlace(depth)),
  "its depth in the content's box, from 0 at the rim": number(6, contentDepth),
  "the number of steps to the centre of the content's box": number(6, contentRadius),
  "the number of rows plus columns from the top left": number(5, byPlace(LINES["rising diagonal"])),
  "the rank of its colour, commonest first": rank(5, colorRank(1)),
  "the rank of its colour, rarest first": rank(5, colorRank(-1)),
  "the grid's commonest colour but black": colour(5, ofGrid(commonest)),
  "the grid's rarest colour": colour(5, ofGrid(rarest)),
  "the number of the grid's colours": number(7, ofGrid(colorCount)),
  "the colour that most panels have at its place": inMostPanels,
  "the commonest filled colour that panels have at its place": inAnyPanel,
};

const ninthOf = (y: number, x: number, box: Shape) => 3 * side(y, box.height) + side(x, box.width);
const showNinth = (value: number) =>
  `${["top", "middle", "bottom"][Math.floor(value / 3)]} ${["left", "centre", "right"][value % 3]}`;

/** A cell has its object's attributes too, under these segmentations and at this extra cost. */
const OF_OBJECTS = rowsFor({ region: 3, patch: 3.5, clump: 3.5, panel: 4 }, (kind, bits) => {
  const box = `the smallest ${kind}'s box that it is in`;
  const y = inBox(kind, (y) => y);
  const x = inBox(kind, (_, x) => x);
  const color = inBox(kind, (_y, _x, it) => it.color);
  const parity = fold([y, x], 0, (so, n) => (n === NONE ? NONE : (so + n) % 2));
  const attribute: Row<Grid> = {
    type: "same",
    bits,
    work: 8,
    within: { language: OBJECTS as Language<unknown>, of: (grid) => sceneOf(grid, kind) },
    run: (grid, values) =>
      new Int32Array(sceneOf(grid, kind).owners).map((i) => (i < 0 ? NONE : values[i])),
    words: (own) => saidOf(own, `its ${kind}`),
  };
  return {
    [`{any} of its ${kind}`]: attribute,
    [`the colour of the ${kind} with the smallest box that it is in`]: colour(bits + 3, color),
    [`its depth in ${box}, from 0 at the rim`]: number(bits + 3, inBox(kind, depth)),
    [`the number of rows above it in ${box}`]: number(bits + 4, y),
    [`the number of columns to its left in ${box}`]: number(bits + 4, x),
    [`its place in ${box}`]: label(bits + 4, inBox(kind, ninthOf), showNinth),
    [`whether it is an odd number of steps from the top left of ${box}`]: fact(bits + 5, parity),
  };
});

const COMBINING: Record<string, Row<Grid>> = {
  "whether its colour is {colour}": fact(3, ({ cells }, colors) =>
    colors.map((c, i) => +(c === cells[i])),
  ),
  "the commonest filled colour among the cells that agree with it in {any}": {
    ...colour(4, (grid, values) => amongLike(grid, values, commonest)),
    work: 40,
  },
};

/** What can be said of a cell. */
export const CELLS = new Language<Grid>(
  NEIGHBORHOOD,
  WHOLE_GRID,
  OF_OBJECTS,
  NUMBER_FACTS,
  COMBINING,
);
