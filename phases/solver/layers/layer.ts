/** Layers of a stack: what they paint, where, and how they read. */
import { type Grid, makeGrid, type Shape, sameShape } from "../../arc/mod.ts";
import type { Signed } from "../lists/conditions.ts";
import { type Chain, chainPicture, describeChain } from "../pictures/operations.ts";
import { atCorner, framed, gridOf } from "../pictures/picture.ts";
import { contextOf } from "../pictures/pieces.ts";
import { type Comparison, describeComparison, passes } from "../scenes/columns.ts";
import { FEATURES } from "../scenes/features.ts";
import { NONE, named } from "../tools.ts";

/** A test of a cell: one of its features, or whether a chain's picture covers it. */
export type CellTest = Comparison | { readonly chain: Chain };

/** Where a layer's colours come from. */
export type Paint =
  | { readonly color: number }
  /** A chain's picture. If it is opaque, its 0s are painted too. */
  | { readonly chain: Chain; readonly opaque: boolean }
  /** A feature that is a colour, or any feature by way of a table. */
  | { readonly feature: string; readonly table?: Record<number, number> }
  /** Rows of digits, with a dot where nothing is painted. */
  | { readonly rows: readonly string[] };

/** Paint for the cells that pass every test. */
export interface Layer {
  readonly paint: Paint;
  readonly where: readonly Signed<CellTest>[];
}

/** The grid whose features the output's cells have: the input, repeated or cut to their size. */
export function groundOf(input: Grid, size: Shape): Grid {
  if (sameShape(input, size)) return input;
  return makeGrid(
    size,
    (y, x) => input.cells[(y % input.height) * input.width + (x % input.width)],
  );
}

/** A grid with a layer's colours over it. */
export function paintedOver(below: Grid, colors: readonly number[]): Grid {
  return {
    ...below,
    cells: below.cells.map((color, i) => (colors[i] === NONE ? color : colors[i])),
  };
}

/**
 * Gives a function from a layer to the colour that it puts in each cell, or NONE. `extra` gives the
 * values of features that are not the input's.
 */
export function painterOf(
  input: Grid,
  size: Shape,
  extra?: (feature: string) => Int32Array | undefined,
): (layer: Layer) => number[] {
  const ground = groundOf(input, size);

  const valuesOf = (feature: string) => extra?.(feature) ?? named(FEATURES, feature).of(ground);
  const cellsOf = (chain: Chain) => {
    const picture = chainPicture(chain, contextOf(input, size));
    return picture ? gridOf(framed(picture, atCorner(size))).cells : ground.cells.map(() => 0);
  };

  function colorsOf(paint: Paint): number[] {
    if ("color" in paint) return Array.from(ground.cells, () => paint.color);
    if ("chain" in paint)
      return Array.from(cellsOf(paint.chain), (color) => color || (paint.opaque ? 0 : NONE));
    if ("feature" in paint)
      return Array.from(valuesOf(paint.feature), (value) =>
        paint.table ? (paint.table[value] ?? NONE) : value,
      );
    return Array.from(ground.cells, (_, i) => {
      const digit = paint.rows[Math.floor(i / size.width)]?.[i % size.width] ?? ".";
      return digit === "." ? NONE : Number(digit);
    });
  }

  return ({ paint, where }) =>
    where.reduce((colors, test) => {
      const values = "chain" in test ? cellsOf(test.chain) : valuesOf(test.name);
      const isMet = (value: number) =>
        "chain" in test ? !value === !!test.not : passes(test, value);
      return colors.map((color, i) => (isMet(values[i]) ? color : NONE));
    }, colorsOf(paint));
}

/** A table of colours in words. */
export function describeTable(table: Record<number, number>): string {
  return Object.entries(table)
    .map(([value, color]) => `${value} → ${color}`)
    .join(", ");
}

function describePaint(paint: Paint): string {
  if ("color" in paint) return `colour ${paint.color}`;
  if ("chain" in paint)
    return `(${describeChain(paint.chain)})${paint.opaque ? ", 0s included" : ""}`;
  if ("rows" in paint) return `the picture ${paint.rows.join("/")}`;
  return paint.table
    ? `by ${paint.feature} (${describeTable(paint.table)})`
    : `each cell in "${paint.feature}"`;
}

/** A layer in words. */
export function describeLayer({ paint, where }: Layer): string {
  const tests = where.map((test) =>
    "chain" in test
      ? `(${describeChain(test.chain)}) is ${test.not ? "empty" : "filled"}`
      : describeComparison(test),
  );
  return `paint ${describePaint(paint)}${tests.length ? ` where ${tests.join(" and ")}` : ""}`;
}
