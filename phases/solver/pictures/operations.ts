/** The table of operations from which chains are made. To add one, write a function and a row. */
import type { Grid, Shape } from "../../arc/mod.ts";
import { BUNDLES, DIAGONAL, DIRECTIONS, STRAIGHT, widened } from "../steps.ts";
import { COLORS, commonest, named, rarest, remembered, rowsFor } from "../tools.ts";
import { colorName } from "../words.ts";
import * as drawing from "./drawing.ts";
import * as geometry from "./geometry.ts";
import { contentBox, filled, masked, unfilled } from "./masks.ts";
import * as parts from "./parts.ts";
import type { Picture } from "./picture.ts";
import * as pictures from "./picture.ts";

const { atCorner, countColors, framed, mainColor, placed } = pictures;
const { cellCount } = parts;

/** What a chain carries from one operation to the next. */
export type Value = Picture | readonly Picture[];

/** What an operation may consult besides its value. */
export interface Context {
  readonly input: Picture;
  /** The size of the output. */
  readonly size: Shape;
}

const knownPicture = remembered(pictures.pictureOf);

/** The context in which chains run on an input. */
export function contextOf(input: Grid, { height, width }: Shape = input): Context {
  return { input: knownPicture(input), size: { height, width } };
}

/** One step of a chain. It gives undefined where it does not apply. */
export interface Operation {
  /** What naming it costs. Common operations are cheap, and one of many variants is dear. */
  readonly bits: number;
  /** Whether it reads the output's size, and so cannot help to predict it. */
  readonly sized?: boolean;
  run(value: Value, context: Context): Value | undefined;
}

/** The names of operations, applied to the input from first to last. */
export type Chain = readonly string[];

/** Whether a value is a list of pictures. */
export const isList = (value: Value): value is readonly Picture[] => Array.isArray(value);

type Run<From, To> = (value: From, context: Context) => To | undefined;

/** An operation on a picture. On a list, it works on each member. */
const each = (bits: number, run: Run<Picture, Picture>): Operation => ({
  bits,
  run(value, context) {
    if (!isList(value)) return run(value, context);
    const results = value.map((member) => run(member, context)).filter((member) => !!member);
    return results.length ? results : undefined;
  },
});

/** An operation on a single picture only. */
const whole = (bits: number, run: Run<Picture, Value>): Operation => ({
  bits,
  run: (value, context) => (isList(value) ? undefined : run(value, context)),
});

/** An operation on a list only. */
const list = (bits: number, run: Run<readonly Picture[], Value>): Operation => ({
  bits,
  run: (value, context) => (isList(value) && value.length ? run(value, context) : undefined),
});

/** An operation that draws beyond a picture's own box, as far as the input reaches. */
const outwards = (bits: number, run: Run<Picture, Picture>): Operation =>
  each(bits, (picture, context) => {
    const { input } = context;
    const isLarger = picture.height > input.height || picture.width > input.width;
    return run(isLarger ? picture : framed(picture, input), context);
  });

/** An operation on a single picture, which reads the output's size. */
const sized = (bits: number, run: (picture: Picture, size: Shape) => Value | undefined) => ({
  ...whole(bits, (picture, { size }) => run(picture, size)),
  sized: true,
});

const without = (input: Picture, part: Picture) => masked(input, unfilled(framed(part, input)));

/** What the input shows in the box around a picture's content, and a margin. */
const window = (margin: number) => (picture: Picture, context: Context) => {
  const content = contentBox(picture);
  const box = content && widened(content, margin);
  return box && pictures.fits(box) ? framed(context.input, box) : undefined;
};

const PICKED = {
  commonest: (picture: Picture) => commonest(countColors(picture)),
  rarest: (picture: Picture) => rarest(countColors(picture)),
};
const RAYS = { ...rowsFor(DIRECTIONS, (name, step) => ({ [name]: [step] })), ...BUNDLES };
const LINES = {
  "in rows": [STRAIGHT.right],
  "in columns": [STRAIGHT.down],
  straight: [STRAIGHT.right, STRAIGHT.down],
  diagonally: [DIAGONAL["down-right"], DIAGONAL["down-left"]],
};
const { flipColumns, flipRows, TURNS } = geometry;
const SYMMETRIZING = {
  "left to right": [flipColumns],
  "top to bottom": [flipRows],
  "both ways": [flipColumns, flipRows],
  "under turns": [TURNS["turn half round"], TURNS["turn clockwise"]],
};
const AXES = { "left to right": STRAIGHT.right, "top to bottom": STRAIGHT.down };
const PUSHES = { ...STRAIGHT, "down-right": [1, 1], "to the middle": [0, 0] } as const;
const VISIBLE = Object.fromEntries(COLORS.slice(1).map((color) => [colorName(color), color]));

const COLOR = {
  ...rowsFor(VISIBLE, (name, color) => ({
    [`keep only ${name}`]: each(5, (picture) => drawing.keep(picture, color)),
    [`erase ${name}`]: each(6, (picture) => drawing.drop(picture, color)),
  })),
  ...rowsFor(PICKED, (name, pick) => ({
    [`keep the ${name} colour`]: each(5.5, (picture) => drawing.keep(picture, pick(picture))),
    [`drop the ${name} colour`]: each(6, (picture) => drawing.drop(picture, pick(picture))),
    [`paint in its ${name} colour`]: each(6, (picture) => drawing.paint(picture, pick(picture))),
    [`paint in the input's ${name} colour`]: each(7, (picture, { input }) =>
      drawing.paint(picture, pick(input)),
    ),
  })),
  invert: each(5, drawing.invert),
  "swap colours": each(7, drawing.swapColors),
};

const FRAME = {
  crop: each(3, geometry.crop),
  "move to the corner": each(4, (picture) => placed(picture, 0, 0)),
  "trim the border": each(6, (picture) => geometry.pad(picture, -1)),
  "add a border": each(7, (picture) => geometry.pad(picture, 1)),
  "drop blank lines": each(6, geometry.dropBlankLines),
  "drop plain lines": each(7, geometry.dropPlainLines),
  "keep only plain lines": each(8, drawing.plainLines),
  "lay on a grid of the output's size": sized(7, (part, size) => framed(part, atCorner(size))),
  "merge equal lines": each(6, geometry.mergeEqualLines),
  "take the repeating unit": each(7, geometry.repeatingUnit),
  "take the input in its box": each(4, window(0)),
  "take the input in and around its box": each(7, window(1)),
  "take the rest of the input": whole(6, (picture, { input }) => without(input, picture)),
  "take the input under it": each(6, (part, { input }) =>
    masked(framed(input, part), filled(part)),
  ),
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [`take the ${name} part`]: each(7, (picture) => geometry.half(picture, step)),
  })),
};

const GEOMETRY = {
  ...rowsFor(TURNS, (name, turn) => ({ [name]: each(6, turn) })),
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [`shift ${name}`]: each(7, (picture) => geometry.shift(picture, step)),
  })),
  ...rowsFor(STRAIGHT, (name, step) => ({
    [`unfold ${name}`]: each(7, (picture) => geometry.unfold(picture, step)),
    [`roll ${name}`]: each(9, (picture) => geometry.roll(picture, step)),
    [`let cells fall ${name}`]: each(8, (picture) => drawing.fall(picture, step)),
  })),
  ...rowsFor(PUSHES, (name, step) => {
    const push = each(8, (picture, { size }) => geometry.align(picture, size, step));
    return { [`push ${name}`]: { ...push, sized: true } };
  }),
  ...rowsFor(SYMMETRIZING, (name, turns) => ({
    [`make symmetric ${name}`]: each(7, (picture) => geometry.symmetrize(picture, turns)),
  })),
  ...rowsFor(AXES, (name, step) => {
    const complete = whole(8, (picture) => geometry.completeMirror(picture, step));
    return { [`add its best-fitting mirror image ${name}`]: complete };
  }),
  ...rowsFor({ twice: 2, "three times": 3 }, (name, factor) => ({
    [`enlarge ${name}`]: each(8, (part) => {
      const [height, width] = [factor * part.height, factor * part.width];
      return geometry.stretchOver(part, { top: part.top, left: part.left, height, width });
    }),
  })),
  tile: sized(5, geometry.tile),
  "tile around it": sized(7, (picture, size) => geometry.tileAround(picture, size, 0)),
  "tile around it with gaps": sized(8, (picture, size) => geometry.tileAround(picture, size, 1)),
  "tile with mirror images": sized(6, geometry.mirrorTile),
  "extend the edges": sized(8, geometry.extendEdges),
  stretch: sized(5, geometry.stretch),
  "stretch within a border": sized(8, (picture, size) =>
    geometry.stretchOver(picture, widened(atCorner(size), -1)),
  ),
  "stretch over the rest of the input": whole(8, (picture, { input }) => {
    const [content, rest] = [geometry.crop(picture), geometry.crop(without(input, picture))];
    return content && rest && geometry.stretchOver(content, rest);
  }),
  "continue the pattern": sized(7, geometry.continuePattern),
  summarize: sized(7, geometry.summarize),
  "put the input at each cell": whole(7, (picture, { input }) => geometry.product(picture, input)),
};

const DRAWING = {
  "take the holes": each(6, drawing.holes),
  "fill the holes": each(6, drawing.fillHoles),
  "take the interior": each(6, drawing.interior),
  "take the outline": each(7, drawing.outline),
  "fill the box": each(6, drawing.solidBox),
  "take the centre": each(7, drawing.center),
  "erase cells that touch no other of their colour": whole(7, drawing.withoutSpecks),
  "keep 2×2 squares": whole(7, (picture) => drawing.solidParts(picture, 2)),
  "keep 3×3 squares": whole(8, (picture) => drawing.solidParts(picture, 3)),
  "draw a halo": outwards(6, (picture) => drawing.halo(picture, true)),
  "draw a halo without corners": outwards(7, (picture) => drawing.halo(picture, false)),
  "spread the colours": whole(8, drawing.spread),
  "flood the input's gaps": whole(7, (picture, { input }) =>
    drawing.flood(framed(picture, input), unfilled(input)),
  ),
  "flood the input's commonest colour": whole(8, (picture, { input }) =>
    drawing.flood(framed(picture, input), filled(drawing.keep(input, mainColor(input)))),
  ),
  "take what is attached": whole(7, (picture, { input }) => drawing.attached(picture, input)),
  ...rowsFor(RAYS, (name, steps) => ({
    [`draw rays ${name}`]: outwards(7, (picture) => drawing.rays(picture, steps)),
    ...(!(name in DIAGONAL) && {
      [`draw rays ${name} until blocked`]: whole(8, (picture, { input }) =>
        drawing.rays(framed(picture, input), steps, filled(input)),
      ),
    }),
  })),
  ...rowsFor(LINES, (name, steps) => ({
    [`connect ${name}`]: each(7, (picture) => drawing.connect(picture, steps)),
  })),
};

const COUNTING = {
  ...rowsFor(parts.TALLIES, (name, tally) => ({
    [`count cells as ${name}`]: each(9, (picture) => tally(cellCount(picture), mainColor(picture))),
    [`count members as ${name}`]: list(7, (all) => tally(all.length, mainColor(all[0]))),
  })),
  "count cells in reading order": sized(9, (picture, size) =>
    parts.firstCells(cellCount(picture), mainColor(picture), size),
  ),
  "count members in reading order": {
    ...list(8, (all, { size }) => parts.firstCells(all.length, mainColor(all[0]), size)),
    sized: true,
  },
};

const SPLITTING = {
  "split into clumps": whole(3, (picture) => parts.clumps(picture, true)),
  "split into side-joined clumps": whole(4, (picture) => parts.clumps(picture, false)),
  "split into patches": whole(4, (picture) => parts.patches(picture, true)),
  "split into side-joined patches": whole(4, (picture) => parts.patches(picture, false)),
  "split by colour": whole(4, parts.byColors),
  "split into gaps": whole(5, parts.gaps),
  "split into panels": whole(4, parts.panels),
  "split into rows": whole(6, (part) => parts.blocks(part, { height: 1, width: part.width })),
  "split into columns": whole(6, (part) => parts.blocks(part, { height: part.height, width: 1 })),
  "split into blocks": sized(5, parts.blocks),
};

const CHOOSING = rowsFor(parts.MEASURES, (name, measure) =>
  rowsFor({ most: 1, least: -1 }, (end, sign) => {
    const bits = name === "cells" ? 4 : 6;
    const pick = (all: readonly Picture[], wanted = true) =>
      parts.extremes(all, measure, sign, wanted);
    return {
      [`choose the one with ${end} ${name}`]: list(bits, (all) => pick(all)[0]),
      [`keep those with ${end} ${name}`]: list(bits + 1, (all) => pick(all)),
      [`drop those with ${end} ${name}`]: list(bits + 1, (all) => pick(all, false)),
    };
  }),
);

const JOINING = {
  overlay: list(2, (members, { input }) => parts.overlay(members, input)),
  "pile up": list(6, (members) => parts.pile(members, false)),
  "pile up by centres": list(7, (members) => parts.pile(members, true)),
  "take a vote": list(7, parts.vote),
  "pack together": list(6, (members) => parts.pack(members)),
  "pack into the output's size": {
    ...list(7, (members, { size }) => parts.packInto(members, size)),
    sized: true,
  },
  "pack as single cells": list(6, (members) => parts.pack(members, { height: 1, width: 1 })),
  "line up in a row": list(7, (members) => parts.lineUp(members, STRAIGHT.right)),
  "line up in a column": list(7, (members) => parts.lineUp(members, STRAIGHT.down)),
  "sort from small to large": list(5, parts.bySize),
  "sort from large to small": list(5, (members) => parts.bySize(members).toReversed()),
  "sort from left to right": list(5, (members) => members.toSorted((a, b) => a.left - b.left)),
  ...rowsFor(STRAIGHT, (name, step) => ({
    [`slide ${name}`]: list(7, (members, { input }) => parts.slide(members, atCorner(input), step)),
  })),
};

/** Every operation, by the name that programs call it. */
export const OPERATIONS: Record<string, Operation> = Object.assign(
  {},
  ...[COLOR, FRAME, GEOMETRY, DRAWING, COUNTING, SPLITTING, CHOOSING, JOINING],
);

/** What a chain makes of a value, which is the input unless another is given. */
export function runChain(chain: Chain, context: Context, start?: Value): Value | undefined {
  let value: Value | undefined = start ?? context.input;
  for (const name of chain) value = value && named(OPERATIONS, name).run(value, context);
  return value;
}

/** The picture that a chain makes, or undefined if it fails or ends in a list. */
export function chainPicture(chain: Chain, context: Context): Picture | undefined {
  const value = runChain(chain, context);
  return value && !isList(value) ? value : undefined;
}

/** The same as a grid, of its own size or as a window shows it. */
export function chainGrid(chain: Chain, context: Context, box?: Shape): Grid | undefined {
  const picture = chainPicture(chain, context);
  return picture && pictures.gridOf(box ? framed(picture, atCorner(box)) : picture);
}

/** A chain in words. */
export function describeChain(chain: Chain): string {
  return (chain.length ? `(the input → ${chain.join(" → ")})` : "the input")
    .replace(/the one with most cells(?! \w)/g, "the largest")
    .replace(/the one with least cells(?! \w)/g, "the smallest");
}
