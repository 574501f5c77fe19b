/** Layers of a stack: what they paint, where, and how they read. */
import { type Grid, makeGrid, type Shape, sameShape } from "../../arc/mod.ts";
import {
  type Comparison,
  describeComparison,
  describeTable,
  passes,
} from "../language/comparisons.ts";
import type { Language, Term } from "../language/term.ts";
import type { Signed } from "../lists/conditions.ts";
import { type Chain, chainPicture, describeChain } from "../pictures/operations.ts";
import { atCorner, framed, gridOf } from "../pictures/picture.ts";
import { contextOf } from "../pictures/pieces.ts";
import { type Drawing, describeDrawing, drawn } from "../scenes/drawing.ts";
import { NONE } from "../tools.ts";
import { colorName, inlinePicture } from "../words.ts";
import { CELLS } from "./features.ts";

/** A test of a cell: of a term's value there, or whether a chain's picture or a drawing covers it. */
export type CellTest = Comparison | { readonly chain: Chain } | { readonly drawing: Drawing };

/** Where a layer's colours come from. */
export type Paint =
  | { readonly color: number }
  /** A chain's picture. If it is opaque, its 0s are painted too. */
  | { readonly chain: Chain; readonly opaque: boolean }
  | { readonly drawing: Drawing }
  /** A term that is a colour, or any term by way of a table. */
  | { readonly term: Term; readonly table?: Record<number, number> }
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

/** Gives a function from a layer to the colour that it puts in each cell, or NONE. */
export function painterOf(input: Grid, size: Shape, language = CELLS): (layer: Layer) => number[] {
  const ground = groundOf(input, size);
  const cellsOf = (chain: Chain) => {
    const picture = chainPicture(chain, contextOf(input, size));
    return picture ? gridOf(framed(picture, atCorner(size))).cells : ground.cells.map(() => 0);
  };

  function colorsOf(paint: Paint): number[] {
    if ("color" in paint) return Array.from(ground.cells, () => paint.color);
    if ("chain" in paint)
      return Array.from(cellsOf(paint.chain), (color) => color || (paint.opaque ? 0 : NONE));
    if ("drawing" in paint) return drawn(paint.drawing, ground);
    if ("term" in paint)
      return Array.from(language.evaluate(paint.term, ground), (value) =>
        paint.table ? (paint.table[value] ?? NONE) : value,
      );
    return Array.from(ground.cells, (_, i) => {
      const digit = paint.rows[Math.floor(i / size.width)]?.[i % size.width] ?? ".";
      return digit === "." ? NONE : Number(digit);
    });
  }

  function passersOf(test: Signed<CellTest>): boolean[] {
    if ("term" in test)
      return Array.from(language.evaluate(test.term, ground), (value) => passes(test, value));
    return colorsOf({ ...test, opaque: false }).map((color) => (color === NONE) === !!test.not);
  }

  return ({ paint, where }) =>
    where
      .map(passersOf)
      .reduce(
        (colors, isMet) => colors.map((color, i) => (isMet[i] ? color : NONE)),
        colorsOf(paint),
      );
}

function describePaint(paint: Paint, language: Language<Grid>): string {
  if ("color" in paint) return `paint each cell ${colorName(paint.color)}`;
  if ("drawing" in paint) return describeDrawing(paint.drawing);
  if ("rows" in paint) return `lay on ${inlinePicture(paint.rows)}`;
  if ("chain" in paint)
    return `lay on ${paint.opaque ? "all" : "the filled cells"} of ${describeChain(paint.chain)}`;
  return `give each cell ${paint.table ? describeTable(paint.term, paint.table, language) : language.describe(paint.term)}`;
}

/** A layer in words. */
export function describeLayer({ paint, where }: Layer, language = CELLS): string {
  const tests = where.map((test) => {
    if ("term" in test) return describeComparison(test, language);
    const cover =
      "chain" in test
        ? describeChain(test.chain)
        : `the drawing (${describeDrawing(test.drawing)})`;
    return `it is ${test.not ? "not " : ""}covered by ${cover}`;
  });
  const limit = tests.length
    ? `; change a cell only if, in the input, ${tests.join(", and ")}`
    : "";
  return `${describePaint(paint, language)}${limit}`;
}
