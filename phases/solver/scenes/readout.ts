/** Read-outs: some objects are picked, sorted, and written out as a new grid. */
import { type Box, crop, type Grid, makeGrid, type Shape } from "../../arc/mod.ts";
import type { Term } from "../language/term.ts";
import { lanesOf, lineUp } from "../pictures/parts.ts";
import { fits, gridOf, pictureOf } from "../pictures/picture.ts";
import { NONE, named, STRAIGHT } from "../tools.ts";
import {
  describeInk,
  describeSelection,
  type Ink,
  inksOf,
  type Selection,
  selected,
} from "./drawing.ts";
import { OBJECTS } from "./language.ts";
import { type GridObject, imageOf, type Scene, sceneOf } from "./scene.ts";

/** Each object is cut out of the input. */
interface Cutouts {
  readonly cut: string;
  readonly joined: string;
}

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

const widened =
  (margin: number) =>
  ({ top, left, height, width }: Box, { grid }: Scene) => {
    const box = {
      top: top - margin,
      left: left - margin,
      height: height + 2 * margin,
      width: width + 2 * margin,
    };
    return fits(box) ? crop(grid, box) : undefined;
  };

/** Ways to cut out an object. */
export const CUTS: Record<string, (object: GridObject, scene: Scene) => Grid | undefined> = {
  "all that is in its box": widened(0),
  "it alone, in its box": (object, scene) => imageOf(scene, object),
  "what is inside the rim of its box": widened(-1),
  "its box and one cell more at each side": widened(1),
};

/** Ways to join cut-outs, with the direction in which they follow each other. */
export const JOINS = {
  "keep only the first": undefined,
  "put them side by side": STRAIGHT.right,
  "put them one under another": STRAIGHT.down,
};

/** A way to draw a list of colours. */
export interface Layout {
  /** Which item a cell shows. */
  slot(y: number, x: number, size: Shape): number;
  /** For bars, how far along its bar a cell lies. */
  along?(y: number, x: number, size: Shape): number;
  /** The smallest grid for so many items, of which the longest has this length. */
  size?(count: number, longest: number): Shape;
}

const square = (side: number) => ({ height: side, width: side });
const upright = {
  slot: (_: number, x: number) => x,
  size: (width: number, height: number) => ({ height, width }),
};
const level = {
  slot: (y: number) => y,
  size: (height: number, width: number) => ({ height, width }),
};
const ring: Layout["slot"] = (y, x, { height, width }) =>
  Math.min(y, x, height - 1 - y, width - 1 - x);
const byRows: Layout["slot"] = (y, x, { width }) => y * width + x;
/** The one layout that takes its slots from where the objects lie. */
export const AS_THEY_LIE = "one cell each, in the rows and columns in which they lie";

/** Every layout, by name. */
export const LAYOUTS: Record<string, Layout> = {
  "the whole grid, for the first of them": { slot: () => 0 },
  "bars that stand on the bottom edge, from left to right": {
    ...upright,
    along: (y, _, { height }) => height - 1 - y,
  },
  "bars that start at the left edge, from top to bottom": { ...level, along: (_, x) => x },
  "bars that hang from the top edge, from left to right": { ...upright, along: (y) => y },
  "bars that end at the right edge, from top to bottom": {
    ...level,
    along: (_, x, { width }) => width - 1 - x,
  },
  "bars that start at the left edge, from the bottom up": {
    ...level,
    slot: (y, _, { height }) => height - 1 - y,
    along: (_, x) => x,
  },
  "one cell each, in reading order": { slot: byRows },
  "one cell each, along rows that go right and left by turns": {
    slot: (y, x, { width }) => y * width + (y % 2 ? width - 1 - x : x),
  },
  "one cell each, down the diagonal": { slot: (y, x) => (y === x ? y : NONE), size: square },
  "square rings from the outside in, ending in one cell": {
    slot: ring,
    size: (count) => square(2 * count - 1),
  },
  "square rings from the outside in, ending in four cells": {
    slot: ring,
    size: (count) => square(2 * count),
  },
  [AS_THEY_LIE]: { slot: byRows },
};

/** The rows and columns in which objects roughly lie, and each one's slot among them. */
export function lattice(objects: readonly Box[]): { size: Shape; slots: number[] } {
  const [rows, columns] = [lanesOf(objects, "top", "height"), lanesOf(objects, "left", "width")];
  return {
    size: { height: rows.count, width: columns.count },
    slots: rows.lanes.map((row, i) => row * columns.count + columns.lanes[i]),
  };
}

/** A read-out's output, or undefined where it does not apply. */
export function readOut(rule: Readout, input: Grid): Grid | undefined {
  const scene = sceneOf(input, rule.segmentation);
  const ranks = rule.order && OBJECTS.evaluate(rule.order, scene);
  const objects = selected(rule, input).sort((a, b) =>
    ranks ? ranks[a.index] - ranks[b.index] : 0,
  );
  if ("cut" in rule) {
    const step = named(JOINS, rule.joined);
    const cutouts = objects
      .slice(0, step ? undefined : 1)
      .flatMap((object) => named(CUTS, rule.cut)(object, scene) ?? []);
    const line = step && cutouts.length ? lineUp(cutouts.map(pictureOf), step) : undefined;
    return step ? line && gridOf(line) : cutouts[0];
  }
  const { slot, along, size: smallest } = named(LAYOUTS, rule.layout);
  const lengths = rule.length && OBJECTS.evaluate(rule.length, scene);
  const placed = rule.layout === AS_THEY_LIE ? lattice(objects) : undefined;
  const longest = Math.max(1, ...objects.map(({ index }) => (lengths ? lengths[index] : 1)));
  const size =
    rule.size === "the input's"
      ? input
      : (rule.size ?? placed?.size ?? smallest?.(objects.length, longest));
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
