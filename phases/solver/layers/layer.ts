/** Layers of a stack: what they paint, where, and how they read. */
import type { Grid, Shape } from "../../arc/mod.ts";
import type { Comparison, Lookup } from "../language/comparisons.ts";
import { colorsBy, describeComparison, describeLookup, passes } from "../language/comparisons.ts";
import type { Language } from "../language/term.ts";
import type { Signed } from "../lists/conditions.ts";
import { groundOf } from "../lists/targets.ts";
import { type Chain, chainGrid, contextOf, describeChain } from "../pictures/operations.ts";
import { type Drawing, describeDrawing, drawn } from "../scenes/drawing.ts";
import { rowOf } from "../steps.ts";
import { NONE } from "../tools.ts";
import { colorName, inlinePicture } from "../words.ts";
import { CELLS } from "./features.ts";

/** A test of a cell: of a term's value there, or whether a chain's picture or a drawing covers it. */
export type CellTest = Comparison | { readonly chain: Chain } | { readonly drawing: Drawing };

/** Where a layer's colours come from. */
export type Paint =
  | { readonly color: number }
  /** A chain's picture. If it is opaque, its 0s are painted too. */
  | { readonly chain: Chain; readonly opaque?: boolean }
  | { readonly drawing: Drawing }
  | Lookup
  /** Rows of digits, with a dot where nothing is painted. */
  | { readonly rows: readonly string[] };

/** Paint for the cells that pass every test. */
export interface Layer {
  readonly paint: Paint;
  readonly where: readonly Signed<CellTest>[];
}

/** A grid with a layer's colours over it. */
export function paintedOver(below: Grid, colors: readonly number[]): Grid {
  return { ...below, cells: below.cells.map((own, i) => (colors[i] === NONE ? own : colors[i])) };
}

/** Gives a function from a layer to the colour that it puts in each cell, or NONE. */
export function painterOf(input: Grid, size: Shape, language = CELLS): (layer: Layer) => number[] {
  const ground = groundOf(input, size);

  function colorsOf(paint: Paint): number[] {
    if ("color" in paint) return Array.from(ground.cells, () => paint.color);
    if ("drawing" in paint) return drawn(paint.drawing, ground);
    if ("term" in paint) return colorsBy(paint, language, ground);
    if ("chain" in paint) {
      const cells = chainGrid(paint.chain, contextOf(input, size), size)?.cells;
      return Array.from(ground.cells, (_, i) => cells?.[i] || (paint.opaque ? 0 : NONE));
    }
    const digits = Array.from(ground.cells, (_, i) => paint.rows[rowOf(size, i)]?.[i % size.width]);
    return digits.map((digit = ".") => (digit === "." ? NONE : Number(digit)));
  }

  function limited(colors: number[], test: Signed<CellTest>): number[] {
    const covers = (color: number) => (color === NONE) === !!test.not;
    const isMet = "term" in test ? passes(test, language, ground) : colorsOf(test).map(covers);
    return colors.map((color, i) => (isMet[i] ? color : NONE));
  }

  return ({ paint, where }) => where.reduce(limited, colorsOf(paint));
}

function describePaint(paint: Paint, language: Language<Grid>): string {
  if ("color" in paint) return `paint each cell ${colorName(paint.color)}`;
  if ("drawing" in paint) return describeDrawing(paint.drawing);
  if ("rows" in paint) return `lay on ${inlinePicture(paint.rows)}`;
  if ("chain" in paint)
    return `lay on ${paint.opaque ? "all" : "the filled cells"} of ${describeChain(paint.chain)}`;
  return `give each cell ${describeLookup(paint, language)}`;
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
  const limit = `; change a cell only if, in the input, ${tests.join(", and ")}`;
  return describePaint(paint, language) + (tests.length ? limit : "");
}
