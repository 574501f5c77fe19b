/** Operations that cut, turn, repeat and resize a picture. Undefined means "does not apply". */
import { type Box, MAX_SIDE, type Shape } from "../../arc/mod.ts";
import { type Vector, widened } from "../steps.ts";
import { COLORS, commonest, least, range, sum } from "../tools.ts";
import { contentBox, filled } from "./masks.ts";
import type { Picture } from "./picture.ts";
import * as pictures from "./picture.ts";
import { fullRow, lowestBit, popCount, shiftRow } from "./rows.ts";

const { atCorner, blank, colorAt, draw, filledRow, fits, framed, overlaid, placed } = pictures;

type Result = Picture | undefined;

/** Without its transparent margins. */
export function crop(picture: Picture): Result {
  const box = contentBox(picture);
  return box && framed(picture, box);
}

/** Moved by a step. */
export function shift(picture: Picture, [dy, dx]: Vector): Picture {
  return placed(picture, picture.top + dy, picture.left + dx);
}

/** With a margin added on every side, or taken away if it is negative. */
export function pad(picture: Picture, margin: number): Result {
  const box = widened(picture, margin);
  return fits(box) ? framed(picture, box) : undefined;
}

/** The half, or for a diagonal the quarter, that lies in a direction. A middle line is left out. */
export function half(picture: Picture, [dy, dx]: Vector): Result {
  const height = dy ? picture.height >> 1 : picture.height;
  const width = dx ? picture.width >> 1 : picture.width;
  const top = picture.top + (dy > 0 ? picture.height - height : 0);
  const left = picture.left + (dx > 0 ? picture.width - width : 0);
  return height && width ? framed(picture, { top, left, height, width }) : undefined;
}

/** Rows become columns. */
export function transpose({ top, left, height, width, planes }: Picture): Picture {
  const result = blank({ top, left, height: width, width: height });
  for (let i = 0; i < planes.length; i++) {
    for (let rest = planes[i]; rest; rest &= rest - 1) {
      result.planes[4 * lowestBit(rest) + (i & 3)] |= 1 << (i >> 2);
    }
  }
  return result;
}

/** A picture made of these rows of another. */
function pickRows({ top, left, width, planes }: Picture, rows: readonly number[]): Picture {
  const result = blank({ top, left, height: rows.length, width });
  for (let i = 0; i < 4 * rows.length; i++) result.planes[i] = planes[4 * rows[i >> 2] + (i & 3)];
  return result;
}

/** Top and bottom change places. */
export function flipRows(picture: Picture): Picture {
  const result = blank(picture);
  const last = 4 * (picture.height - 1);
  for (let i = 0; i <= last + 3; i++) result.planes[i] = picture.planes[last - (i & ~3) + (i & 3)];
  return result;
}

/** Left and right change places. */
export function flipColumns(picture: Picture): Picture {
  const result = blank(picture);
  for (let i = 0; i < result.planes.length; i++) {
    // Swap neighbouring bits, then pairs, nibbles, bytes and halves.
    let row = picture.planes[i];
    row = ((row >>> 1) & 0x55555555) | ((row & 0x55555555) << 1);
    row = ((row >>> 2) & 0x33333333) | ((row & 0x33333333) << 2);
    row = ((row >>> 4) & 0x0f0f0f0f) | ((row & 0x0f0f0f0f) << 4);
    row = ((row >>> 8) & 0x00ff00ff) | ((row & 0x00ff00ff) << 8);
    result.planes[i] = ((row >>> 16) | (row << 16)) >>> (32 - picture.width);
  }
  return result;
}

/** The seven ways to turn or flip a picture. Its top left corner stays where it is. */
export const TURNS: Record<string, (picture: Picture) => Picture> = {
  "flip left to right": flipColumns,
  "flip top to bottom": flipRows,
  "turn half round": (picture) => flipRows(flipColumns(picture)),
  transpose,
  "turn clockwise": (picture) => transpose(flipRows(picture)),
  "turn anticlockwise": (picture) => flipRows(transpose(picture)),
  "transpose the other way": (picture) => flipRows(transpose(flipRows(picture))),
};

/** The content, with its images under each turn in order slipped beneath it. */
export function symmetrize(picture: Picture, turns: ((picture: Picture) => Picture)[]): Result {
  const content = crop(picture);
  return content && turns.reduce((so, turn) => overlaid([so, turn(so)], so), content);
}

/** The picture with its mirror image beside it, in a straight direction. */
export function unfold(picture: Picture, [dy, dx]: Vector): Result {
  const { top, left, height, width } = picture;
  const image = shift((dy ? flipRows : flipColumns)(picture), [dy * height, dx * width]);
  const corner = { top: Math.min(top, image.top), left: Math.min(left, image.left) };
  const box = { ...corner, height: height * (dy ? 2 : 1), width: width * (dx ? 2 : 1) };
  return fits(box) ? overlaid([picture, image], box) : undefined;
}

/** Moved by a step within its box. What leaves on one side comes in on the other. */
export function roll(picture: Picture, [dy, dx]: Vector): Picture {
  const wrapped = shift(picture, [dy - dy * picture.height, dx - dx * picture.width]);
  return overlaid([shift(picture, [dy, dx]), wrapped], picture);
}

/** The picture over its mirror image, which is moved along a step to where they share most cells. */
export function completeMirror(picture: Picture, [dy, dx]: Vector): Result {
  const content = crop(picture);
  if (!content) return undefined;
  const image = (dy ? flipRows : flipColumns)(content);
  const [own, mirrored] = [filled(content), filled(image)];
  const reach = (dy ? content.height : content.width) >> 1;
  const shared = (n: number) =>
    sum(range(own.length), (y) => popCount(own[y] & shiftRow(mirrored[y - n * dy] ?? 0, n * dx)));
  const moves = range(2 * reach + 1).map((i) => i - reach);
  const steps = least(moves, (n) => -shared(n) || Infinity) ?? 0;
  return overlaid([picture, shift(image, [steps * dy, steps * dx])], picture);
}

/** Chooses rows, then columns in the same way. */
function pickLines(picture: Picture, choose: (picture: Picture) => number[]): Result {
  const rows = choose(picture);
  if (rows.length === 0) return undefined;
  const turned = transpose(pickRows(picture, rows));
  const columns = choose(turned);
  return columns.length ? transpose(pickRows(turned, columns)) : undefined;
}

function sameRows({ planes }: Picture, a: number, b: number): boolean {
  for (let p = 0; p < 4; p++) if (planes[4 * a + p] !== planes[4 * b + p]) return false;
  return true;
}

const linesWhere = (keep: (picture: Picture, y: number) => unknown) => (picture: Picture) =>
  pickLines(picture, (lines) => range(lines.height).filter((y) => keep(lines, y)));

/** Without its transparent rows and columns. */
export const dropBlankLines = linesWhere(filledRow);

/** With each run of equal rows or columns made into one. */
export const mergeEqualLines = linesWhere((lines, y) => y === 0 || !sameRows(lines, y, y - 1));

/** Without the rows and columns that are all of one colour. */
export const dropPlainLines = linesWhere(({ planes, width }, y) =>
  [0, 1, 2, 3].some((p) => planes[4 * y + p] % fullRow(width) !== 0),
);

/** The smallest tile that repeats to make the picture. */
export function repeatingUnit(picture: Picture): Result {
  return pickLines(picture, (lines) => {
    let period = 1;
    for (let y = 1; y < lines.height; y++) if (!sameRows(lines, y, y - period)) y = period++;
    return range(period);
  });
}

/** Which line of a picture, of length `from` and at `offset`, goes to line i of one of length `to`. */
type Source = (i: number, from: number, to: number, offset: number) => number;

/** A picture of this size, made of the lines of another. */
function resample(picture: Picture, size: Shape, source: Source): Picture {
  const rows = range(size.height).map((y) => source(y, picture.height, size.height, picture.top));
  const columns = range(size.width).map((x) => source(x, picture.width, size.width, picture.left));
  return placed(pickRows(transpose(pickRows(transpose(picture), columns)), rows), 0, 0);
}

const wrap = (i: number, period: number): number => ((i % period) + period) % period;

/** Repeated from the corner until it has this size. */
export const tile = (picture: Picture, size: Shape): Picture => resample(picture, size, wrap);

/** Repeated in every direction from where it lies, with a gap between the copies. */
export function tileAround(picture: Picture, size: Shape, gap: number): Result {
  const { top, left, height, width } = picture;
  const box = { top, left, height: height + gap, width: width + gap };
  if (!fits(box)) return undefined;
  return resample(framed(picture, box), size, (i, from, _, offset) => wrap(i - offset, from));
}

/** Repeated from the corner, every other copy mirrored. */
export function mirrorTile(picture: Picture, size: Shape): Picture {
  return resample(picture, size, (i, from) => Math.min(i % (2 * from), wrap(-1 - i, 2 * from)));
}

/** Centred, with its edge lines repeated outwards until it has this size. */
export function extendEdges(picture: Picture, size: Shape): Picture {
  const nearest: Source = (i, from, to) => Math.max(0, Math.min(from - 1, i - ((to - from) >> 1)));
  return resample(picture, size, nearest);
}

/** Enlarged by whole factors to this size. */
export function stretch(picture: Picture, size: Shape): Result {
  if (!fits(size) || size.height % picture.height || size.width % picture.width) return undefined;
  return resample(picture, size, (i, from, to) => Math.floor((i * from) / to));
}

/** Enlarged by any factors to fill a box. */
export function stretchOver(picture: Picture, box: Box): Result {
  if (!fits(box) || box.height < picture.height || box.width < picture.width) return undefined;
  const spread: Source = (i, from, to) => Math.floor(((2 * i + 1) * from) / (2 * to));
  return placed(resample(picture, box, spread), box.top, box.left);
}

/** How many filled cells a picture shares with itself moved by a step, or 0 if the two ever differ. */
function selfMatch(picture: Picture, dy: number, dx: number): number {
  const { height, width, planes } = picture;
  const overlap = shiftRow(fullRow(width), dx) & fullRow(width);
  let count = 0;
  for (let i = 4 * dy; i < 4 * height; i++) {
    if ((planes[i] ^ shiftRow(planes[i - 4 * dy], dx)) & overlap) return 0;
    if (i % 4 === 0) count += popCount(filledRow(picture, i >> 2) & overlap);
  }
  return count;
}

/** The content, repeated both ways by the step under which it best matches itself. */
export function continuePattern(picture: Picture, size: Shape): Result {
  const content = crop(picture);
  if (!content) return undefined;
  let best = { dy: 0, dx: 0, count: 1 };
  for (let dy = 0; 3 * dy <= 2 * content.height; dy++) {
    for (let dx = dy ? -((2 * content.width) / 3) | 0 : 1; 3 * dx <= 2 * content.width; dx++) {
      const count = selfMatch(content, dy, dx);
      if (count > best.count) best = { dy, dx, count };
    }
  }
  if (best.count === 1) return undefined;
  const copies = Math.ceil(MAX_SIDE / Math.max(best.dy, Math.abs(best.dx)));
  const copy = (i: number) => shift(content, [(i - copies) * best.dy, (i - copies) * best.dx]);
  return overlaid(range(2 * copies + 1).map(copy), atCorner(size));
}

/** Reduced to this size, each block becoming its commonest colour. */
export function summarize(picture: Picture, size: Shape): Result {
  const { height, width } = picture;
  if (height < size.height || width < size.width) return undefined;
  if (height * width < 2 * size.height * size.width) return undefined;
  const start = (i: number, from: number, to: number) => Math.round((i * from) / to);
  return draw(atCorner(size), (row, column) => {
    const counts = COLORS.map(() => 0);
    const [left, right] = [start(column, width, size.width), start(column + 1, width, size.width)];
    for (let y = start(row, height, size.height); y < start(row + 1, height, size.height); y++) {
      for (let x = left; x < right; x++) counts[colorAt(picture, y, x)]++;
    }
    return commonest(counts);
  });
}

/** A copy of `stamp` for each filled cell of `layout`, in the colours of one or the other. */
export function product(layout: Picture, stamp: Picture, layoutColors = false): Result {
  const size = { height: layout.height * stamp.height, width: layout.width * stamp.width };
  if (!fits(size)) return undefined;
  return draw(atCorner(size), (y, x) => {
    const outer = colorAt(layout, Math.floor(y / stamp.height), Math.floor(x / stamp.width));
    const inner = colorAt(stamp, y % stamp.height, x % stamp.width);
    return layoutColors ? inner && outer : outer && inner;
  });
}

/** Pushed against the sides of a frame that lie in a direction, or centred for no direction. */
export function align(picture: Picture, size: Shape, [dy, dx]: Vector): Picture {
  const along = (step: number, room: number, now: number) =>
    dy === 0 && dx === 0 ? room >> 1 : step === 0 ? now : step > 0 ? room : 0;
  const top = along(dy, size.height - picture.height, picture.top);
  return placed(picture, top, along(dx, size.width - picture.width, picture.left));
}
