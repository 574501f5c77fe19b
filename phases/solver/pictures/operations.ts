/** The table of operations from which chains are made. To add one, write a function and a row. */
import type { Shape } from "../../arc/mod.ts";
import {
  BUNDLES,
  commonest,
  DIAGONAL,
  DIRECTIONS,
  named,
  rarest,
  rowsFor,
  STRAIGHT,
  VISIBLE_COLORS,
} from "../tools.ts";
import { colorName } from "../words.ts";
import * as drawing from "./drawing.ts";
import * as geometry from "./geometry.ts";
import { complement } from "./masks.ts";
import * as parts from "./parts.ts";
import {
  atCorner,
  countBits,
  countColors,
  filled,
  framed,
  mainColor,
  masked,
  type Picture,
  placed,
} from "./picture.ts";

/** What a chain carries from one operation to the next. */
export type Value = Picture | readonly Picture[];

/** What an operation may consult besides its value. */
export interface Context {
  readonly input: Picture;
  /** The size of the output. */
  readonly size: Shape;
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

const sized = (operation: Operation): Operation => ({ ...operation, sized: true });

const without = (input: Picture, part: Picture): Picture =>
  masked(input, complement(input, filled(framed(part, input))));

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

const COLOR = {
  ...rowsFor(VISIBLE_COLORS, (_, color) => ({
    [`keep only ${colorName(color)}`]: each(5, (picture) => drawing.keep(picture, color)),
    [`erase ${colorName(color)}`]: each(6, (picture) => drawing.drop(picture, color)),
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
  "lay on a grid of the output's size": sized(
    whole(7, (picture, { size }) => framed(picture, atCorner(size))),
  ),
  "merge equal lines": each(6, geometry.mergeEqualLines),
  "take the repeating unit": each(7, geometry.repeatingUnit),
  "take the input in its box": each(4, (picture, { input }) => parts.window(picture, input)),
  "take the input in and around its box": each(7, (picture, { input }) => {
    const content = geometry.crop(picture);
    const box = content && geometry.pad(content, 1);
    return box && framed(input, box);
  }),
  "take the rest of the input": whole(6, (picture, { input }) => without(input, picture)),
  "take the input under it": each(6, (picture, { input }) =>
    masked(framed(input, picture), filled(picture)),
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
  ...rowsFor(
    { ...STRAIGHT, "down-right": [1, 1], "to the middle": [0, 0] } as const,
    (name, step) => ({
      [`push ${name}`]: sized(each(8, (picture, { size }) => geometry.align(picture, size, step))),
    }),
  ),
  ...rowsFor(
    {
      "left to right": [flipColumns],
      "top to bottom": [flipRows],
      "both ways": [flipColumns, flipRows],
      "under turns": [TURNS["turn half round"], TURNS["turn clockwise"]],
    },
    (name, turns) => ({
      [`make symmetric ${name}`]: each(7, (picture) => geometry.symmetrize(picture, turns)),
    }),
  ),
  "add its best-fitting mirror image left to right": whole(8, (picture) =>
    geometry.completeMirror(picture, STRAIGHT.right),
  ),
  "add its best-fitting mirror image top to bottom": whole(8, (picture) =>
    geometry.completeMirror(picture, STRAIGHT.down),
  ),
  ...rowsFor({ twice: 2, "three times": 3 }, (name, factor) => ({
    [`enlarge ${name}`]: each(8, (picture) => {
      const large = geometry.stretch(picture, {
        height: factor * picture.height,
        width: factor * picture.width,
      });
      return large && placed(large, picture.top, picture.left);
    }),
  })),
  tile: sized(whole(5, (picture, { size }) => geometry.tile(picture, size))),
  "tile around it": sized(whole(7, (picture, { size }) => geometry.tileAround(picture, size, 0))),
  "tile around it with gaps": sized(
    whole(8, (picture, { size }) => geometry.tileAround(picture, size, 1)),
  ),
  "tile with mirror images": sized(
    whole(6, (picture, { size }) => geometry.mirrorTile(picture, size)),
  ),
  "extend the edges": sized(whole(8, (picture, { size }) => geometry.extendEdges(picture, size))),
  stretch: sized(whole(5, (picture, { size }) => geometry.stretch(picture, size))),
  "stretch within a border": sized(
    whole(8, (picture, { size }) =>
      geometry.stretchOver(picture, {
        top: 1,
        left: 1,
        height: size.height - 2,
        width: size.width - 2,
      }),
    ),
  ),
  "stretch over the rest of the input": whole(8, (picture, { input }) => {
    const [content, rest] = [geometry.crop(picture), geometry.crop(without(input, picture))];
    return content && rest && geometry.stretchOver(content, rest);
  }),
  "continue the pattern": sized(
    whole(7, (picture, { size }) => geometry.continuePattern(picture, size)),
  ),
  summarize: sized(whole(7, (picture, { size }) => geometry.summarize(picture, size))),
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
    drawing.flood(framed(picture, input), complement(input, filled(input))),
  ),
  "flood the input's commonest colour": whole(8, (picture, { input }) =>
    drawing.flood(framed(picture, input), filled(drawing.keep(input, mainColor(input)))),
  ),
  "take what is attached": whole(7, (picture, { input }) => drawing.attached(picture, input)),
  ...rowsFor(RAYS, (name, steps) => ({
    [`draw rays ${name}`]: outwards(7, (picture) => drawing.rays(picture, steps)),
  })),
  ...rowsFor(
    { ...rowsFor(STRAIGHT, (name) => ({ [name]: RAYS[name] })), ...BUNDLES },
    (name, steps) => ({
      [`draw rays ${name} until blocked`]: whole(8, (picture, { input }) =>
        drawing.rays(framed(picture, input), steps, filled(input)),
      ),
    }),
  ),
  ...rowsFor(LINES, (name, steps) => ({
    [`connect ${name}`]: each(7, (picture) => drawing.connect(picture, steps)),
  })),
};

const cells = (picture: Picture): number => countBits(filled(picture));

const COUNTING = {
  ...rowsFor(parts.TALLIES, (name, tally) => ({
    [`count cells as ${name}`]: each(9, (picture) => tally(cells(picture), mainColor(picture))),
    [`count members as ${name}`]: list(7, (members) =>
      tally(members.length, mainColor(members[0])),
    ),
  })),
  "count cells in reading order": sized(
    whole(9, (picture, { size }) => parts.firstCells(cells(picture), mainColor(picture), size)),
  ),
  "count members in reading order": sized(
    list(8, (members, { size }) => parts.firstCells(members.length, mainColor(members[0]), size)),
  ),
};

const SPLITTING = {
  "split into clumps": whole(3, (picture) => parts.clumps(picture, true)),
  "split into side-joined clumps": whole(4, (picture) => parts.clumps(picture, false)),
  "split into patches": whole(4, (picture) => parts.patches(picture, true)),
  "split into side-joined patches": whole(4, (picture) => parts.patches(picture, false)),
  "split by colour": whole(4, parts.byColors),
  "split into gaps": whole(5, parts.gaps),
  "split into panels": whole(4, parts.panels),
  "split into rows": whole(6, (picture) =>
    parts.blocks(picture, { height: 1, width: picture.width }),
  ),
  "split into columns": whole(6, (picture) =>
    parts.blocks(picture, { height: picture.height, width: 1 }),
  ),
  "split into blocks": sized(whole(5, (picture, { size }) => parts.blocks(picture, size))),
};

const CHOOSING = rowsFor(parts.MEASURES, (name, measure) =>
  rowsFor({ most: 1, least: -1 }, (end, sign) => {
    const bits = name === "cells" ? 4 : 6;
    return {
      [`choose the one with ${end} ${name}`]: list(
        bits,
        (members) => parts.extremes(members, measure, sign)[0],
      ),
      [`keep those with ${end} ${name}`]: list(bits + 1, (members) =>
        parts.extremes(members, measure, sign),
      ),
      [`drop those with ${end} ${name}`]: list(bits + 1, (members) =>
        parts.extremes(members, measure, sign, false),
      ),
    };
  }),
);

const JOINING = {
  overlay: list(2, (members, { input }) => parts.overlay(members, input)),
  "pile up": list(6, (members) => parts.pile(members, false)),
  "pile up by centres": list(7, (members) => parts.pile(members, true)),
  "take a vote": list(7, parts.vote),
  "pack together": list(6, (members) => parts.pack(members)),
  "pack into the output's size": sized(
    list(7, (members, { size }) => parts.packInto(members, size)),
  ),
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
export const OPERATIONS: Record<string, Operation> = {
  ...COLOR,
  ...FRAME,
  ...GEOMETRY,
  ...DRAWING,
  ...COUNTING,
  ...SPLITTING,
  ...CHOOSING,
  ...JOINING,
};

/** What a chain makes of a value, which is the input unless another is given. */
export function runChain(
  chain: Chain,
  context: Context,
  start: Value = context.input,
): Value | undefined {
  let value: Value | undefined = start;
  for (const name of chain) value = value && named(OPERATIONS, name).run(value, context);
  return value;
}

/** The picture that a chain makes, or undefined if it fails or ends in a list. */
export function chainPicture(chain: Chain, context: Context): Picture | undefined {
  const value = runChain(chain, context);
  return value && !isList(value) ? value : undefined;
}

/** A chain in words. */
export const describeChain = (chain: Chain): string =>
  chain.length
    ? `(the input → ${chain.join(" → ").replace(/the one with (most|least) cells/g, (_, end) => (end === "most" ? "the largest" : "the smallest"))})`
    : "the input";
