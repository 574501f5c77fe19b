/** Read-outs: some objects are picked, sorted, and written out as a new grid. */
import { type Box, crop, type Grid, makeGrid, type Shape } from "../../arc/mod.ts";
import type { Term } from "../language/term.ts";
import { lanesOf, lineUp } from "../pictures/parts.ts";
import { atCorner, fits, gridOf, pictureOf } from "../pictures/picture.ts";
import { depthIn, STRAIGHT, widened } from "../steps.ts";
import { NONE, named } from "../tools.ts";
import type { Ink, Selection } from "./drawing.ts";
import { describeInk, describeSelection, inksOf, selected } from "./drawing.ts";
import { OBJECTS } from "./language.ts";
import { type GridObject, imageOf, type Scene, sceneOf } from "./scene.ts";

/** Each object is cut out of the input by one of `CUTS`, and then comes one of `JOINS`. */
type Cutouts = Readonly<Record<"cut" | "joined", string>>;

/** Each object becomes a colour, and perhaps a length. */
export interface Chart {
  readonly layout: string;
  readonly ink: Ink;
  /** For bars. Without it, they are as long as there is room. */
  readonly length?: Term;
  /** Without it, the grid is just large enough. */
  readonly size?: Shape | "the input's";
}

/** `order` is a rank. Without it, objects come in reading order. */
export type Readout = Selection & { readonly order?: Term } & (Cutouts | Chart);

const boxed = (margin: number) => (object: GridObject, scene: Scene) =>
  fits(widened(object, margin)) ? crop(scene.grid, widened(object, margin)) : undefined;

/** Ways to cut out an object. */
export const CUTS: Record<string, ReturnType<typeof boxed>> = {
  "all that is in its box": boxed(0),
  "it alone, in its box": (object, scene) => imageOf(scene, object),
  "what is inside the rim of its box": boxed(-1),
  "its box and one cell more at each side": boxed(1),
};

/** Ways to join cut-outs, with the direction in which they follow each other. */
export const JOINS = {
  "keep only the first": undefined,
  "put them side by side": STRAIGHT.right,
  "put them one under another": STRAIGHT.down,
};

type OfCell = (y: number, x: number, size: Shape) => number;

/** A way to draw a list of colours. */
export interface Layout {
  /** Which item a cell shows. */
  readonly slot: OfCell;
  /** For bars, how far along its bar a cell lies. */
  readonly along?: OfCell;
  /** The smallest grid for so many items, of which the longest has this length. */
  size?(count: number, longest: number): Shape;
}

const [fromTop, fromLeft]: OfCell[] = [(y) => y, (_, x) => x];
const fromBottom: OfCell = (y, _, { height }) => height - 1 - y;
const fromRight: OfCell = (_, x, { width }) => width - 1 - x;
const byRows: OfCell = (y, x, { width }) => y * width + x;
const snaking: OfCell = (y, x, size) => byRows(y, y % 2 ? fromRight(y, x, size) : x, size);
const square = (side: number) => ({ height: side, width: side });
const upright = (along: OfCell): Layout => ({
  slot: fromLeft,
  along,
  size: (width, height) => ({ height, width }),
});
const level = (slot: OfCell, along: OfCell): Layout => ({
  slot,
  along,
  size: (height, width) => ({ height, width }),
});
const rings = (less: number): Layout => ({
  slot: (y, x, size) => depthIn(y, x, atCorner(size)),
  size: (count) => square(2 * count - less),
});
/** The one layout that takes its slots from where the objects lie. */
export const AS_THEY_LIE = "one cell each, in the rows and columns in which they lie";

/** Every layout, by name. */
export const LAYOUTS: Record<string, Layout> = {
  "the whole grid, for the first of them": { slot: () => 0 },
  "bars that stand on the bottom edge, from left to right": upright(fromBottom),
  "bars that start at the left edge, from top to bottom": level(fromTop, fromLeft),
  "bars that hang from the top edge, from left to right": upright(fromTop),
  "bars that end at the right edge, from top to bottom": level(fromTop, fromRight),
  "bars that start at the left edge, from the bottom up": level(fromBottom, fromLeft),
  "one cell each, in reading order": { slot: byRows },
  "one cell each, along rows that go right and left by turns": { slot: snaking },
  "one cell each, down the diagonal": { slot: (y, x) => (y === x ? y : NONE), size: square },
  "square rings from the outside in, ending in one cell": rings(1),
  "square rings from the outside in, ending in four cells": rings(0),
  [AS_THEY_LIE]: { slot: byRows },
};

/** The rows and columns in which objects roughly lie, and each one's slot among them. */
export function lattice(objects: readonly Box[]): { size: Shape; slots: number[] } {
  const [rows, columns] = [lanesOf(objects, "top", "height"), lanesOf(objects, "left", "width")];
  const slots = rows.lanes.map((row, i) => row * columns.count + columns.lanes[i]);
  return { size: { height: rows.count, width: columns.count }, slots };
}

/** A read-out's output, or undefined where it does not apply. */
export function readOut(rule: Readout, input: Grid): Grid | undefined {
  const scene = sceneOf(input, rule.segmentation);
  const ranks = rule.order && OBJECTS.evaluate(rule.order, scene);
  const objects = selected(rule, input);
  if (ranks) objects.sort((a, b) => ranks[a.index] - ranks[b.index]);
  if ("cut" in rule) {
    const step = named(JOINS, rule.joined);
    const cutouts = objects.flatMap((object) => named(CUTS, rule.cut)(object, scene) ?? []);
    const line = step && lineUp(cutouts.map(pictureOf), step);
    return step ? line && gridOf(line) : cutouts[0];
  }
  const { slot, along, size: smallest } = named(LAYOUTS, rule.layout);
  const lengths = rule.length && OBJECTS.evaluate(rule.length, scene);
  const placed = rule.layout === AS_THEY_LIE ? lattice(objects) : undefined;
  const longest = Math.max(1, ...objects.map(({ index }) => (lengths ? lengths[index] : 1)));
  const given = rule.size === "the input's" ? input : rule.size;
  const size = given ?? placed?.size ?? smallest?.(objects.length, longest);
  if (!size || !fits(size)) return undefined;
  const inkOf = inksOf(rule.ink, scene);
  return makeGrid(size, (y, x) => {
    const object = objects[placed ? placed.slots.indexOf(slot(y, x, size)) : slot(y, x, size)];
    if (!object || (lengths && along && along(y, x, size) >= lengths[object.index])) return 0;
    return Math.max(0, inkOf(object) ?? object.color);
  });
}

/** A read-out in words. */
export function describeReadout(rule: Readout): string[] {
  const take = `take ${describeSelection(rule)}, in ${rule.order ? `the order of ${OBJECTS.describe(rule.order)}` : "reading order"}`;
  if ("cut" in rule) return [take, `for each, cut out ${rule.cut}`, rule.joined];
  const { size, layout, ink, length } = rule;
  const sides =
    typeof size === "object" ? `${size.height} rows and ${size.width} columns` : `${size} size`;
  return [
    take,
    `on a black grid ${size ? `of ${sides}` : "that is just large enough"}, draw them as ${layout}`,
    `give each ${describeInk(ink)}${length ? `, and make it as long as ${OBJECTS.describe(length)}` : ""}`,
  ];
}
