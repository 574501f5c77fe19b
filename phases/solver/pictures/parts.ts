/** Operations that split a picture into a list, choose from a list, and join one. */
import type { Box, Shape } from "../../arc/mod.ts";
import { COLORS, commonest, hashOf, least, range, rarest, sum, type Vector } from "../tools.ts";
import { block } from "./drawing.ts";
import { crop, flipColumns, flipRows, shift } from "./geometry.ts";
import { complement, connectedParts, enclosed, inSquares } from "./masks.ts";
import {
  atCorner,
  blank,
  boxOf,
  colorAt,
  colored,
  countBits,
  countColors,
  draw,
  filled,
  filledRow,
  fits,
  framed,
  fullRow,
  type Mask,
  mainColor,
  masked,
  overlaid,
  type Picture,
  painted,
  placed,
  shiftRow,
  slipUnder,
} from "./picture.ts";

type List = readonly Picture[];

/** A picture with more parts than this is noise, and is not split. */
const MOST_PARTS = 48;

const colorsIn = (picture: Picture): number[] => {
  const counts = countColors(picture);
  return COLORS.filter((color) => counts[color]);
};

function cutOut(picture: Picture, masks: Mask[]): Picture[] {
  return masks.flatMap((mask) => crop(masked(picture, mask)) ?? []);
}

/** One part for each colour. */
export function byColors(picture: Picture): List {
  return cutOut(
    picture,
    colorsIn(picture).map((color) => colored(picture, color)),
  );
}

/** Connected parts, whatever their colours. */
export function clumps(picture: Picture, diagonal: boolean): List | undefined {
  const parts = connectedParts(filled(picture), diagonal, MOST_PARTS);
  return parts && cutOut(picture, parts);
}

/** Connected parts of one colour each. */
export function patches(picture: Picture, diagonal: boolean): List | undefined {
  const parts: Picture[] = [];
  for (const layer of byColors(picture)) {
    const found = clumps(layer, diagonal);
    if (!found || parts.push(...found) > MOST_PARTS) return undefined;
  }
  return parts.sort((a, b) => a.top - b.top || a.left - b.left);
}

/** Connected transparent areas, in the main colour. */
export function gaps(picture: Picture): List | undefined {
  return clumps(painted(picture, complement(picture, filled(picture)), mainColor(picture)), false);
}

/** The picture cut into equal blocks of this size. */
export function blocks(picture: Picture, { height, width }: Shape): List | undefined {
  const [rows, columns] = [picture.height / height, picture.width / width];
  if (!Number.isInteger(rows) || !Number.isInteger(columns)) return undefined;
  if (rows * columns > MOST_PARTS) return undefined;
  return range(rows * columns).map((i) => {
    const top = picture.top + Math.floor(i / columns) * height;
    return framed(picture, { top, left: picture.left + (i % columns) * width, height, width });
  });
}

/** The boxes between the lines of one colour that span the picture, row by row. */
export function panelBoxes(picture: Picture): Box[] | undefined {
  const { top, left, height, width } = picture;
  const cuts = COLORS.map((color) => {
    const cells = colored(picture, color);
    const columns = cells.reduce((all, row) => all & row);
    const rows = runs(height, (y) => cells[y] !== fullRow(width));
    const across = runs(width, (x) => !((columns >> x) & 1));
    return rows.flatMap(([y, height]) =>
      across.map(([x, width]) => ({ top: top + y, left: left + x, height, width })),
    );
  });
  // Blank lines separate too, but a drawn line is the better sign.
  const several = cuts.filter((boxes) => boxes.length > 1);
  return least(several, (boxes) => (boxes === cuts[0] ? 0 : -boxes.length));
}

/** The start and length of each run of indices that pass a test. */
function runs(length: number, test: (index: number) => boolean): [number, number][] {
  const found: [number, number][] = [];
  for (let i = 0, start = 0; i <= length; i++) {
    if (i < length && test(i)) continue;
    if (i > start) found.push([start, i - start]);
    start = i + 1;
  }
  return found;
}

/** What lies between the lines that span the picture. */
export function panels(picture: Picture): List | undefined {
  const boxes = panelBoxes(picture);
  return boxes && boxes.length <= MOST_PARTS ? boxes.map((box) => framed(picture, box)) : undefined;
}

const cellCount = (picture: Picture): number => countBits(filled(picture));
const area = ({ height, width }: Shape): number => height * width;
const pattern = (picture: Picture): number => hashOf(picture.planes, picture.width);

type Measure = (list: List) => number[];
const each =
  (measure: (picture: Picture) => number): Measure =>
  (list) =>
    list.map(measure);
const alike =
  (key: (picture: Picture) => number): Measure =>
  (list) => {
    const keys = list.map(key);
    return keys.map((own) => sum(keys, (other) => +(other === own)));
  };

/** What the members of a list can be compared by. */
export const MEASURES: Record<string, Measure> = {
  cells: each(cellCount),
  area: each(area),
  colours: each((picture) => colorsIn(picture).length),
  gaps: each((picture) => area(picture) - cellCount(picture)),
  "enclosed cells": each((picture) => countBits(enclosed(picture, filled(picture)))),
  "cells of other colours": each(
    (picture) => cellCount(picture) - Math.max(...countColors(picture)),
  ),
  "cells of the rarest colour": (list) => {
    const counts = list.map(countColors);
    const color = rarest(COLORS.map((each) => sum(counts, (own) => own[each])));
    return counts.map((own) => own[color]);
  },
  "cells of the second colour": (list) => {
    const counts = list.map(countColors);
    const totals = COLORS.map((each) => sum(counts, (own) => own[each]));
    const color = commonest(totals.with(commonest(totals), 0));
    return counts.map((own) => own[color]);
  },
  "cells in solid squares": each((picture) => countBits(inSquares(picture, filled(picture), 2))),
  symmetry: each((picture) =>
    sum([flipRows, flipColumns], (flip) => +(pattern(flip(picture)) === pattern(picture))),
  ),
  "distance from the top": each(({ top }) => top),
  "distance from the left": each(({ left }) => left),
  copies: alike(pattern),
  "others of its shape": alike((picture) => hashOf(filled(picture))),
  "others of its colour": alike(mainColor),
};

/** The members that have the highest (sign 1) or lowest (sign −1) measure, or all the others. */
export function extremes(list: List, measure: Measure, sign: number, wanted = true): List {
  const values = measure(list).map((value) => sign * value);
  const highest = Math.max(...values);
  return list.filter((_, i) => (values[i] === highest) === wanted);
}

/** The members from the one with fewest cells to the one with most. */
export function bySize(list: List): List {
  const sizes = new Map(list.map((picture) => [picture, cellCount(picture)]));
  return list.toSorted((a, b) => (sizes.get(a) ?? 0) - (sizes.get(b) ?? 0));
}

/** The members where they lie, those with smaller boxes on top. */
export function overlay(list: List, box: Box): Picture {
  return overlaid(
    list.toSorted((a, b) => area(a) - area(b)),
    box,
  );
}

const largest = (list: List): Shape => ({
  height: Math.max(...list.map(({ height }) => height)),
  width: Math.max(...list.map(({ width }) => width)),
});

/** The members on one pile, by their corners or their centres, those with smaller boxes on top. */
export function pile(list: List, centered: boolean): Picture {
  const size = largest(list);
  const moved = list.map((member) =>
    centered
      ? placed(member, (size.height - member.height) >> 1, (size.width - member.width) >> 1)
      : placed(member, 0, 0),
  );
  return overlay(moved, atCorner(size));
}

/** Each cell takes the colour that most members have there. */
export function vote(list: List): Picture | undefined {
  const [first] = list;
  if (list.some(({ height, width }) => height !== first.height || width !== first.width))
    return undefined;
  return draw(atCorner(first), (y, x) => {
    const counts = COLORS.map(() => 0);
    for (const member of list) counts[colorAt(member, y, x)]++;
    return counts.indexOf(Math.max(...counts));
  });
}

/** The members in their order, side by side or one under another. */
export function lineUp(list: List, [dy, dx]: Vector): Picture | undefined {
  let [top, left] = [0, 0];
  const moved = list.map((member) => {
    const here = placed(member, top, left);
    top += dy * member.height;
    left += dx * member.width;
    return here;
  });
  const { height, width } = largest(list);
  const size = { height: top || height, width: left || width };
  return fits(size) ? overlaid(moved, atCorner(size)) : undefined;
}

/** Along one axis, the row or column in which each box roughly lies, and how many there are. */
export function lanesOf(boxes: readonly Box[], start: "top" | "left", length: "height" | "width") {
  const lanes: number[] = [];
  let [count, end] = [0, -Infinity];
  for (const i of range(boxes.length).sort((a, b) => boxes[a][start] - boxes[b][start])) {
    if (boxes[i][start] >= end) [count, end] = [count + 1, boxes[i][start] + boxes[i][length]];
    lanes[i] = count - 1;
  }
  return { lanes, count };
}

/** The members pushed together into the rows and columns in which they roughly lie. */
export function pack(list: List, cell: Shape = largest(list)): Picture | undefined {
  const [rows, columns] = [lanesOf(list, "top", "height"), lanesOf(list, "left", "width")];
  const size = { height: rows.count * cell.height, width: columns.count * cell.width };
  if (!fits(size)) return undefined;
  const isDot = area(cell) === 1;
  const moved = list.map((member, i) =>
    placed(
      isDot ? block(atCorner(cell), mainColor(member)) : member,
      rows.lanes[i] * cell.height,
      columns.lanes[i] * cell.width,
    ),
  );
  return overlaid(moved, atCorner(size));
}

/** The members as equal tiles of a picture: the highest in its first row, from left to right, and so on. */
export function packInto(list: List, size: Shape): Picture | undefined {
  const { height, width } = largest(list);
  const columns = size.width / width;
  if (!Number.isInteger(columns) || list.length * height !== size.height * columns)
    return undefined;
  const fromTop = list.toSorted((a, b) => a.top - b.top);
  const moved = range(list.length / columns).flatMap((row) =>
    fromTop
      .slice(row * columns, (row + 1) * columns)
      .sort((a, b) => a.left - b.left)
      .map((member, column) => placed(member, row * height, column * width)),
  );
  return overlaid(moved, atCorner(size));
}

/** The members slide in a straight direction until they meet each other or the edge. */
export function slide(list: List, box: Box, [dy, dx]: Vector): Picture {
  const settled = blank(box);
  const isFree = (member: Picture) => {
    const [top, left] = [member.top - box.top, member.left - box.left];
    if (top < 0 || left < 0 || top + member.height > box.height || left + member.width > box.width)
      return false;
    for (let y = 0; y < member.height; y++) {
      if (shiftRow(filledRow(member, y), left) & filledRow(settled, top + y)) return false;
    }
    return true;
  };
  const lead = ({ top, left, height, width }: Box) =>
    dy * (2 * top + height) + dx * (2 * left + width);
  for (let member of list.toSorted((a, b) => lead(b) - lead(a))) {
    while (isFree(shift(member, [dy, dx]))) member = shift(member, [dy, dx]);
    slipUnder(settled, member);
  }
  return settled;
}

/** What `ground` shows in the box around a picture's content. */
export function window(picture: Picture, ground: Picture): Picture | undefined {
  const box = boxOf(picture, filled(picture));
  return box && framed(ground, box);
}

/** Ways to draw a number in a colour. */
export const TALLIES: Record<string, (count: number, color: number) => Picture | undefined> = {
  "a row": (count, color) => bar(1, count, color),
  "a column": (count, color) => bar(count, 1, color),
  "a square": (count, color) => bar(count, count, color),
  "a diagonal": (count, color) =>
    bar(count, count, color) &&
    draw(atCorner({ height: count, width: count }), (y, x) => (y === x ? color : 0)),
};

function bar(height: number, width: number, color: number): Picture | undefined {
  return fits({ height, width }) ? block(atCorner({ height, width }), color) : undefined;
}

/** So many cells of a picture of this size, in reading order. */
export function firstCells(count: number, color: number, size: Shape): Picture | undefined {
  if (count > area(size)) return undefined;
  return draw(atCorner(size), (y, x) => (y * size.width + x < count ? color : 0));
}
