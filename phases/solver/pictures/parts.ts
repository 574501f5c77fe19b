/** Operations that split a picture into a list, choose from a list, and join one. */
import { type Box, type Shape, sameShape } from "../../arc/mod.ts";
import { holds, middle, type Vector } from "../steps.ts";
import { COLORS, commonest, count, hashOf, least, range, rarest, sum } from "../tools.ts";
import { block } from "./drawing.ts";
import { align, crop, flipColumns, flipRows, shift } from "./geometry.ts";
import * as masks from "./masks.ts";
import type { Picture } from "./picture.ts";
import * as pictures from "./picture.ts";
import { countBits, fullRow, shiftRow } from "./rows.ts";

const { colored, filled } = masks;
const { atCorner, countColors, draw, fits, framed, mainColor, overlaid, placed } = pictures;

type List = readonly Picture[];

/** A picture with more parts than this is noise, and is not split. */
const MOST_PARTS = 48;

const colorsIn = (picture: Picture): number[] =>
  countColors(picture).flatMap((cells, color) => (cells ? color : []));

const cutOut = (picture: Picture, mask: masks.Mask) => crop(masks.masked(picture, mask)) ?? [];

/** One part for each colour. */
export const byColors = (picture: Picture): List =>
  colorsIn(picture).flatMap((color) => cutOut(picture, colored(picture, color)));

/** Connected parts, whatever their colours. */
export function clumps(picture: Picture, diagonal: boolean): List | undefined {
  const parts = masks.connectedParts(filled(picture), diagonal, MOST_PARTS);
  return parts?.flatMap((mask) => cutOut(picture, mask));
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
  return clumps(masks.painted(picture, masks.unfilled(picture), mainColor(picture)), false);
}

/** The picture cut into equal blocks of this size. */
export function blocks(picture: Picture, { height, width }: Shape): List | undefined {
  const [rows, columns] = [picture.height / height, picture.width / width];
  if (rows % 1 || columns % 1 || rows * columns > MOST_PARTS) return undefined;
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

export const cellCount = (picture: Picture): number => countBits(filled(picture));
const area = ({ height, width }: Shape): number => height * width;
const pattern = (picture: Picture): number => hashOf(picture.planes, picture.width);

type Measure = (list: List) => number[];
type Reading = (picture: Picture) => number;
const each = (read: Reading) => (list: List) => list.map(read);
const alike = (key: Reading) => (list: List) =>
  list.map(key).map((own, _, keys) => count(keys, (other) => other === own));
/** The cells of one colour, which is picked from the counts of the whole list. */
const cellsOf = (pick: (totals: number[]) => number) => (list: List) => {
  const counts = list.map(countColors);
  const color = pick(COLORS.map((each) => sum(counts, (own) => own[each])));
  return counts.map((own) => own[color]);
};
const FLIPS = [flipRows, flipColumns];

/** What the members of a list can be compared by. */
export const MEASURES: Record<string, Measure> = {
  cells: each(cellCount),
  area: each(area),
  colours: each((part) => colorsIn(part).length),
  gaps: each((part) => area(part) - cellCount(part)),
  "enclosed cells": each((part) => countBits(masks.enclosed(part, filled(part)))),
  "cells of other colours": each((part) => cellCount(part) - Math.max(...countColors(part))),
  "cells of the rarest colour": cellsOf(rarest),
  "cells of the second colour": cellsOf((totals) => commonest(totals.with(commonest(totals), 0))),
  "cells in solid squares": each((part) => countBits(masks.inSquares(part, filled(part), 2))),
  symmetry: each((part) => count(FLIPS, (flip) => pattern(flip(part)) === pattern(part))),
  "distance from the top": each(({ top }) => top),
  "distance from the left": each(({ left }) => left),
  copies: alike(pattern),
  "others of its shape": alike((part) => hashOf(filled(part))),
  "others of its colour": alike(mainColor),
};

/** The members that have the highest (sign 1) or lowest (sign −1) measure, or all the others. */
export function extremes(list: List, measure: Measure, sign: number, wanted = true): List {
  const values = measure(list).map((value) => sign * value);
  const highest = Math.max(...values);
  return list.filter((_, i) => (values[i] === highest) === wanted);
}

/** The members from the one with fewest cells to the one with most. */
export const bySize = (list: List): List => list.toSorted((a, b) => cellCount(a) - cellCount(b));

/** The members where they lie, those with smaller boxes on top. */
export function overlay(list: List, box: Box): Picture {
  const fromTop = list.toSorted((a, b) => area(a) - area(b));
  return overlaid(fromTop, box);
}

const largest = (list: List): Shape => ({
  height: Math.max(...list.map(({ height }) => height)),
  width: Math.max(...list.map(({ width }) => width)),
});

/** The members on one pile, by their corners or their centres, those with smaller boxes on top. */
export function pile(list: List, centered: boolean): Picture {
  const size = largest(list);
  const moved = list.map((part) => (centered ? align(part, size, [0, 0]) : placed(part, 0, 0)));
  return overlay(moved, atCorner(size));
}

/** Each cell takes the colour that most members have there. */
export function vote(list: List): Picture | undefined {
  if (!list.every((member) => sameShape(member, list[0]))) return undefined;
  return draw(atCorner(list[0]), (y, x) => {
    const counts = COLORS.map(() => 0);
    for (const member of list) counts[pictures.colorAt(member, y, x)]++;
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
  const moved = list
    .map((member) => (area(cell) === 1 ? block(atCorner(cell), mainColor(member)) : member))
    .map((member, i) => placed(member, rows.lanes[i] * cell.height, columns.lanes[i] * cell.width));
  return overlaid(moved, atCorner(size));
}

/** The members as equal tiles of a picture: the highest in its first row, from left to right, and so on. */
export function packInto(list: List, size: Shape): Picture | undefined {
  const { height, width } = largest(list);
  const columns = size.width / width;
  if (columns % 1 || list.length * height !== size.height * columns) return undefined;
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
  const settled = pictures.blank(box);
  const isClear = (part: Picture) => (row: number, y: number) =>
    !(shiftRow(row, part.left - box.left) & pictures.filledRow(settled, part.top - box.top + y));
  const isFree = (part: Picture) => holds(box, part) && filled(part).every(isClear(part));
  const lead = (part: Box) => dy * middle(part)[0] + dx * middle(part)[1];
  for (let member of list.toSorted((a, b) => lead(b) - lead(a))) {
    while (isFree(shift(member, [dy, dx]))) member = shift(member, [dy, dx]);
    pictures.slipUnder(settled, member);
  }
  return settled;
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
