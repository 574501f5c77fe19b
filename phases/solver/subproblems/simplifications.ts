/** Simplifications: ways to restate a task so that its demonstrations look more alike, undone on the answer. */
import type { Grid, Pair, Shape, Symmetry } from "../../arc/mod.ts";
import {
  boundingBox,
  boxAround,
  cellAt,
  cellsWhere,
  colorCounts,
  commonestColor,
  crop,
  gridToRows,
  makeGrid,
  recolor,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";
import type { Problem } from "../family.ts";
import type { Chain } from "../pictures/operations.ts";
import { chainGrid, chainPicture, contextOf, describeChain } from "../pictures/operations.ts";
import { atCorner, fits } from "../pictures/picture.ts";
import { sceneOf } from "../scenes/scene.ts";
import { rowOf } from "../steps.ts";
import { COLORS, cellsOf, count, least, named, range, remembered, sum } from "../tools.ts";
import { colorName, listed } from "../words.ts";
import { type Cut, cutIntoParts, patched, type Simplified } from "./parts.ts";

export type Change = (grid: Grid) => Grid | undefined;
const asItIs: Change = (grid) => grid;

/** A simplification that keeps a grid in one part. */
function whole(input: Grid | undefined, into = asItIs, back = into): Simplified | undefined {
  return input && { inputs: [input], into: (it) => [into(it)], back: ([it]) => back(it) };
}

function recoloring(input: Grid, names: readonly number[]) {
  const by = (table: readonly number[]) => (grid: Grid) => recolor(grid, table);
  return whole(by(names)(input), by(names), by(COLORS.map((color) => names.indexOf(color))));
}

/** The commonest colour becomes 0, and 0 becomes a colour that the task does not use. */
function background(input: Grid, { spare }: { spare: number }) {
  const color = commonestColor(input);
  const names = color ? COLORS.with(spare, color).with(0, spare).with(color, 0) : COLORS;
  return recoloring(input, names);
}

const area = ({ height, width }: Shape) => height * width;

/** What tells the parts that colours play, by which comes first. */
export const ROLE_MEASURES: Record<string, (grid: Grid, color: number) => number> = {
  "the commonest": (grid, color) => -cellsOf(grid, color).length,
  "that with fewest patches": (grid, c) =>
    count(sceneOf(grid, "patch").objects, (it) => it.color === c),
  "that with the largest box": (grid, color) => -area(boxAround(cellsOf(grid, color), grid)),
  "the earliest in reading order": (grid, color) => grid.cells.indexOf(color),
};

const allBut = (fixed: readonly number[]) => COLORS.filter((color) => !fixed.includes(color));

/** Colours that play no fixed part are renamed in the order of a measure. */
function roles(input: Grid, { fixed, by }: { fixed: readonly number[]; by: string }) {
  const [counts, free] = [colorCounts(input), allBut(fixed)];
  const keys = COLORS.map((color) =>
    counts[color] ? named(ROLE_MEASURES, by)(input, color) : 1e4,
  );
  const first = (color: number) => input.cells.indexOf(color);
  const order = free.toSorted(
    (a, b) => keys[a] - keys[b] || counts[b] - counts[a] || first(a) - first(b),
  );
  const names = COLORS.map((color) => free[order.indexOf(color)] ?? color);
  return recoloring(input, names);
}

const lowness = (test: (color: number) => boolean) => (grid: Grid) =>
  sum(cellsWhere(grid, test), (cell) => 2 * rowOf(grid, cell) + 1 - grid.height) / grid.height;

/** What tells which way up a grid is. */
export const UPRIGHT_MEASURES: Record<string, (grid: Grid) => number> = {
  "is wide": ({ height, width }) => width - height,
  "has its stripes across": ({ cells, width }) =>
    count([...cells], (color, i) => color && i % width && color === cells[i - 1]),
  "has a full line at the bottom": ({ cells, width }) =>
    count([...cells.subarray(-width)], (c) => c && c === cells.at(-(width >> 1) - 1)) / width,
  "has its content low": lowness(Boolean),
};
for (const color of COLORS.slice(1))
  UPRIGHT_MEASURES[`has its ${colorName(color)} cells low`] = lowness((own) => own === color);

/** Each of these is its own inverse. Between them they bring any side to the bottom. */
const FLIPS: Symmetry[] = ["identity", "transpose", "reflect_v", "anti_transpose"];

/** The grid is turned so that a measure of it is highest. */
function upright(input: Grid, { by }: { by: string }) {
  const flip = least(FLIPS, (each) => -named(UPRIGHT_MEASURES, by)(transform(input, each)));
  const turn = (grid: Grid) => transform(grid, flip ?? "identity");
  return whole(turn(input), turn);
}

/** For each row and each column of a large grid, where it goes in a small one, or −1. */
type Lines = [rows: number[], columns: number[]];

function sampled(large: Grid, [rows, columns]: Lines): Grid {
  const size = { height: Math.max(...rows) + 1, width: Math.max(...columns) + 1 };
  return makeGrid(size, (y, x) => cellAt(large, rows.indexOf(y), columns.indexOf(x)));
}

/** A simplification that keeps some rows and columns. */
function sampling(input: Grid, lines: Lines) {
  const [small, [rows, columns]] = [sampled(input, lines), lines];
  const restored = (it: Grid) =>
    makeGrid(input, (y, x) => cellAt(it, rows[y], columns[x], cellAt(input, y, x)));
  const back: Change = (output) => (sameShape(output, small) ? restored(output) : undefined);
  return whole(fits(small) ? small : undefined, (output) => sampled(output, lines), back);
}

/** Runs of equal rows and columns become one. With `lines`, those of one filled colour go too. */
function coarse(input: Grid, { lines }: { lines: boolean }) {
  const lanesOf = (grid: Grid, count = 0) =>
    gridToRows(grid).map((row, y, rows) => {
      if (lines && row.every((color) => color && color === row[0])) return -1;
      return Bun.deepEquals(row, rows[y - 1]) ? count - 1 : count++;
    });
  return sampling(input, [lanesOf(input), lanesOf(transform(input, "transpose"))]);
}

function content(input: Grid) {
  const { top, left, height, width } = boundingBox(input) ?? atCorner({ height: 0, width: 0 });
  const lanes = (length: number, start: number, kept: number) =>
    range(length).map((i) => (i >= start && i < start + kept ? i - start : -1));
  return sampling(input, [lanes(input.height, top, height), lanes(input.width, left, width)]);
}

/** What a chain picks out, such as dividing lines, is taken away while the rule works. */
function aside(input: Grid, { chain }: { chain: Chain }) {
  const kept = chainGrid(chain, contextOf(input), input);
  const edit = (to: (own: number, kept: number) => number) => (grid: Grid) =>
    kept && { ...grid, cells: grid.cells.map((own, i) => to(own, kept.cells[i] ?? 0)) };
  const without = edit((own, kept) => (own === kept ? 0 : own));
  const restored = edit((own, kept) => own || kept);
  return whole(without(input), without, restored);
}

/** The size of a grid, times a factor for each axis. */
export function scaled({ height, width }: Shape, scale: Shape): Shape {
  return { height: height * scale.height, width: width * scale.width };
}

/** A chain's picture replaces the input. It takes the output's size to be the input's times `scale`. */
function start(input: Grid, { chain, scale }: { chain: Chain; scale: Shape }) {
  const size = scaled(input, scale);
  return whole(fits(size) ? chainGrid(chain, contextOf(input, size)) : undefined);
}

/** The whole input is worked on, and then only the box of a chain's picture is kept. */
function window(input: Grid, { chain }: { chain: Chain }) {
  const box = chainPicture(chain, contextOf(input));
  if (!box) return undefined;
  const inPlace: Change = (output) => patched(input, output, box);
  return whole(input, inPlace, (output) => crop(output, box));
}

const mirrored = (i: number, length: number) => Math.min(i, 2 * length - 1 - i);

/** Ways to make an output from its core: how many times as large it is, and each line's source. */
export const FINISHES: Record<string, [rows: number, columns: number, typeof mirrored]> = {
  "add its mirror image on the right": [1, 2, mirrored],
  "add its mirror image below": [2, 1, mirrored],
  "add its mirror images on the right and below": [2, 2, mirrored],
  "repeat it in 2 rows and 2 columns": [2, 2, (i, length) => i % length],
  "enlarge it twice": [2, 2, (i) => i >> 1],
  "enlarge it three times": [3, 3, (i) => Math.floor(i / 3)],
};

/** The rule makes only the core of the output. */
function finish(input: Grid, { by }: { by: string }) {
  const [height, width, source] = named(FINISHES, by);
  const lanes = (length: number, times: number) =>
    range(length).map((i) => source(i, Math.ceil(length / times)));
  const core = (it: Grid) => sampled(it, [lanes(it.height, height), lanes(it.width, width)]);
  return whole(input, core, (part) => {
    const size = scaled(part, { height, width });
    const colorAt = (y: number, x: number) =>
      cellAt(part, source(y, part.height), source(x, part.width));
    return fits(size) ? makeGrid(size, colorAt) : undefined;
  });
}

/** What is done before the rule, and what after it. Either may be empty. */
export type Words = [before: string, after: string];

const kind = <How>(
  run: (input: Grid, how: How) => Simplified | undefined,
  words: (how: How) => Words,
) => ({ run, words });
const names = (colors: readonly number[]) => listed(colors.map(colorName));

/** Every kind of simplification. What one does to a pair depends on the input alone. */
const KINDS = {
  background: kind(background, ({ spare }) => [
    `make the background black: if another colour is commonest, repaint it black, black cells ${colorName(spare)}, and ${colorName(spare)} cells that colour`,
    "undo that change of colours",
  ]),
  roles: kind(roles, ({ fixed, by }) => [
    `list the colours other than ${names(fixed)}, ${by} first, and repaint them ${names(allBut(fixed))} in that order`,
    "undo that repainting",
  ]),
  upright: kind(upright, ({ by }) => [
    `flip the grid top to bottom or about a diagonal, if need be, so that it ${by}`,
    "flip the grid back",
  ]),
  coarse: kind(coarse, ({ lines }) => [
    `merge equal neighbouring rows, and columns too${lines ? ", and take out those of one filled colour" : ""}`,
    "put back the rows and columns that were merged or taken out",
  ]),
  content: kind<object>(content, () => ["cut out the box around the content", "put that box back"]),
  aside: kind(aside, ({ chain }) => [
    `erase ${describeChain(chain)}`,
    "put it back, on empty cells",
  ]),
  start: kind(start, ({ chain }) => [
    `as the input of the next steps, take ${describeChain(chain)}`,
    "",
  ]),
  window: kind(window, ({ chain }) => [
    "",
    `keep only the box in which ${describeChain(chain)} lies`,
  ]),
  finish: kind(finish, ({ by }) => ["", `take the result, and ${by}`]),
  parts: kind<Cut>(cutIntoParts, ({ segmentation, margin }) => [
    `for each ${segmentation} that lies in no other's box: cut out its box${margin ? ` and ${margin} more at each side` : ""}, and do the next steps with that as the input`,
    "put the changed cells of all the results back in their places",
  ]),
};
type Kinds = typeof KINDS;

/** A simplification, as a program holds it: its kind, and that kind's settings. */
export type Simplification = {
  [Name in keyof Kinds]: { readonly kind: Name } & Parameters<Kinds[Name]["words"]>[0];
}[keyof Kinds];

export const describeSimplification = (how: Simplification) => KINDS[how.kind].words(how as never);

const known = remembered((_: Grid) => new WeakMap<Simplification, Simplified | undefined>());

/**
 * An input after a simplification, or undefined if that does not apply. The same grids come back each
 * time, so that what has been worked out about them is found again.
 */
export function simplify(how: Simplification, input: Grid): Simplified | undefined {
  return known(input).getOrInsertComputed(how, () => KINDS[how.kind].run(input, how as never));
}

/** A simplified problem, or undefined if that changes nothing or loses part of an output. */
export function restate(problem: Problem, how: Simplification): Problem | undefined {
  const demonstrations: Pair[] = [];
  for (const { input, output } of problem.demonstrations) {
    const parts = simplify(how, input);
    const outputs = parts?.into(output);
    if (!parts || !outputs?.every((grid) => !!grid)) return undefined;
    const restored = parts.back(outputs);
    if (!restored || !sameGrid(restored, output)) return undefined;
    demonstrations.push(...parts.inputs.map((part, i) => ({ input: part, output: outputs[i] })));
  }
  const asked = problem.queries.map((query) => simplify(how, query)?.inputs);
  if (!asked.every((parts) => !!parts)) return undefined;
  const restated = { demonstrations, queries: asked.flat() };
  return Bun.deepEquals(restated, problem) ? undefined : restated;
}
