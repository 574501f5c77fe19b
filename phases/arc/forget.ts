/**
 * Forgetting, by degrees, what a signature forgets: orientation, position and colour names. Every
 * grid keeps its size and its colour counts, so only equally common colours can change names.
 */
import { log } from "../../engine/numbers/portable.ts";
import { total } from "../run/mod.ts";
import {
  boundingBox,
  cellAt,
  colorCounts,
  crop,
  type Grid,
  gridKey,
  makeGrid,
  sameShape,
} from "./grid.ts";
import { SYMMETRIES, type Symmetry, transform } from "./symmetry.ts";
import type { Pair } from "./task.ts";

/** What a signature forgets. */
export const GAUGES = ["orientation", "position", "colour"] as const;
/** One of `GAUGES`. */
export type Gauge = (typeof GAUGES)[number];

const SCOPES = ["output", "grid", "pair", "task", "none"] as const;
/** Forgotten for each output, for each grid, once for each pair, once for all pairs, or not at all. */
export type Scope = (typeof SCOPES)[number];
/** How often each thing is forgotten. */
export type Scopes = Readonly<Record<Gauge, Scope>>;

/** The turns that keep all these grids' sizes, `identity` first. */
export function turnsKeepingSize(grids: readonly Grid[]): readonly Symmetry[] {
  const areSquare = grids.every(({ height, width }) => height === width);
  return areSquare ? SYMMETRIES : ["identity", "rot180", "reflect_h", "reflect_v"];
}

/** How far these grids' figures can move together. Grids of different sizes share no frame to move in. */
export function roomIn(
  grids: readonly Grid[],
): [up: number, down: number, left: number, right: number] {
  if (!grids.every((grid) => sameShape(grid, grids[0]))) return [0, 0, 0, 0];
  const margins = grids.flatMap((grid) => {
    const box = boundingBox(grid);
    if (!box) return [];
    const { top, left, height, width } = box;
    return [[top, grid.height - top - height, left, grid.width - left - width]];
  });
  const least = (side: number) => (margins.length ? Math.min(...margins.map((m) => m[side])) : 0);
  return [least(0), least(1), least(2), least(3)];
}

/** The colours other than 0, in groups that each of these grids has equally often. None is absent. */
export function tiedColors(grids: readonly Grid[]): number[][] {
  const counts = grids.map(colorCounts);
  const present = [1, 2, 3, 4, 5, 6, 7, 8, 9].filter((color) => counts.some((own) => own[color]));
  return [...Map.groupBy(present, (color) => counts.map((own) => own[color]).join()).values()];
}

/** The grid with its cells moved down and to the right. */
export const shift = (grid: Grid, dy: number, dx: number): Grid =>
  makeGrid(grid, (y, x) => cellAt(grid, y - dy, x - dx));

/** The grid with each colour given the name at its index. */
export const recolor = (grid: Grid, names: readonly number[]): Grid => ({
  ...grid,
  cells: grid.cells.map((color) => names[color]),
});

/** The runs of grids that change as one. The grids are listed as input, output, input, output… */
function blocksOf(grids: readonly Grid[], scope: Scope): Grid[][] {
  const size = scope === "pair" ? 2 : scope === "grid" || scope === "output" ? 1 : grids.length;
  return [...Map.groupBy(grids, (_, i) => Math.floor(i / size)).values()];
}

/** The grids, with `change` made to each block that the scope forgets. */
function changeBlocks(grids: readonly Grid[], scope: Scope, change: (block: Grid[]) => Grid[]) {
  return scope === "none" ? [...grids] : blocksOf(grids, scope).flatMap(change);
}

function intoCorner(block: Grid[]): Grid[] {
  const [up, , left] = roomIn(block);
  return block.map((grid) => shift(grid, -up, -left));
}

/** Tied colours take their names in the order in which they first appear. */
function namedInOrder(block: Grid[]): Grid[] {
  const names = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
  for (const tied of tiedColors(block)) {
    const { cells } = block.find((grid) => grid.cells.includes(tied[0])) as Grid;
    const inOrder = tied.toSorted((a, b) => cells.indexOf(a) - cells.indexOf(b));
    for (const [i, color] of inOrder.entries()) names[color] = tied[i];
  }
  return block.map((grid) => recolor(grid, names));
}

/** The block in each orientation. A figure that is free to move may also lie across its frame. */
function turnsOf(block: Grid[], { orientation, position }: Scopes): Grid[][] {
  if (orientation === "none") return [block];
  const [grid] = block;
  const box = block.length === 1 && position !== "none" && boundingBox(grid);
  if (!box) return turnsKeepingSize(block).map((turn) => block.map((one) => transform(one, turn)));
  return SYMMETRIES.map((turn) => transform(crop(grid, box), turn))
    .filter(({ height, width }) => height <= grid.height && width <= grid.width)
    .map((figure) => [crop(figure, { ...grid, top: 0, left: 0 })]);
}

/** A block's different orientations, each in its standard place and colours, in order of their keys. */
function formsOf(block: Grid[], scopes: Scopes): Grid[][] {
  const forms = turnsOf(block, scopes)
    .map((turned) => changeBlocks(turned, scopes.position, intoCorner))
    .map((placed) => changeBlocks(placed, scopes.colour, namedInOrder));
  const byKey = new Map(forms.map((form) => [form.map(gridKey).join(), form]));
  return [...byKey.keys()].sort().map((key) => byKey.get(key) as Grid[]);
}

/** The grids that the scopes are about, in the blocks that turn as one. */
function turningBlocks(pairs: readonly Pair[], scopes: Scopes): Grid[][] {
  const given = GAUGES.map((gauge) => scopes[gauge]);
  const rankOf = (scope: Scope) => SCOPES.indexOf(scope);
  const areOutputs = given.every((scope) => scope === "output");
  const isNested = (scope: Scope) =>
    scope === "none" || (rankOf(scope) > 0 && rankOf(scope) <= rankOf(scopes.orientation));
  if (!areOutputs && !given.every(isNested)) {
    throw new RangeError(
      `Cannot forget ${JSON.stringify(scopes)}. Each of ${GAUGES.join(", ")} must be grid, pair, task or none, ` +
        "or all must be output, and grids that turn apart cannot share a position or colours.",
    );
  }
  const grids = pairs.flatMap(({ input, output }) => (areOutputs ? [output] : [input, output]));
  return blocksOf(grids, scopes.orientation);
}

/**
 * The pairs in a standard form, which is the same for all that differ only in what is forgotten.
 * With `grid` for all three, it tells just what the grids' signatures and metadata do.
 *
 *     forget(task.train, { orientation: "none", position: "pair", colour: "pair" });
 */
export function forget(pairs: readonly Pair[], scopes: Scopes): Pair[] {
  const grids = turningBlocks(pairs, scopes).flatMap((block) => formsOf(block, scopes)[0]);
  return pairs.map(({ input }, i) =>
    scopes.orientation === "output"
      ? { input, output: grids[i] }
      : { input: grids[2 * i], output: grids[2 * i + 1] },
  );
}

/** The pairs as the cheapest rung that passed Branch E's test sees them. */
export const repairedSignature = (pairs: readonly Pair[]): Pair[] =>
  forget(pairs, { orientation: "none", position: "pair", colour: "pair" });

const product = (factors: readonly number[]): number => factors.reduce((a, b) => a * b, 1);
const factorial = (n: number): number => (n > 1 ? n * factorial(n - 1) : 1);

function placesOf(block: Grid[]): number {
  const [up, down, left, right] = roomIn(block);
  return (up + down + 1) * (left + right + 1);
}

const namingsOf = (block: Grid[]): number =>
  product(tiedColors(block).map(({ length }) => factorial(length)));

/** How much `forget` forgets: log₂ of the number of lists of pairs that have the same standard form. */
export function forgottenBits(pairs: readonly Pair[], scopes: Scopes): number {
  const logWays = (form: Grid[], scope: Scope, count: (block: Grid[]) => number) =>
    scope === "none" ? 0 : total(blocksOf(form, scope).map((block) => log(count(block))));
  const logs = turningBlocks(pairs, scopes).map((block) => {
    const forms = formsOf(block, scopes);
    // Only a lone figure that lies across its frame has other room than its other forms.
    const places =
      block.length === 1 && scopes.position !== "none"
        ? log(total(forms.map(placesOf)))
        : log(forms.length) + logWays(block, scopes.position, placesOf);
    return places + logWays(block, scopes.colour, namingsOf);
  });
  return total(logs) * Math.LOG2E;
}
