/**
 * Pictures as bit planes. A colour has four bits, so a row is four 32-bit words, one for each bit,
 * with column x at bit x. One AND or shift then works on a whole row. Colour 0 is transparent.
 */
import { type Box, type Grid, MAX_SIDE, makeGrid, type Shape } from "../../arc/mod.ts";
import { COLORS, commonest } from "../tools.ts";

/** Cells, and where they lie relative to the input's top left corner. Never changed once made. */
export interface Picture extends Box {
  /** [height, 4]: bit x of `planes[4 * y + p]` is bit p of the colour at (y, x). */
  readonly planes: Int32Array;
}

/** A set of a picture's cells: [height] words, with column x at bit x. */
export type Mask = Int32Array;

/** A row with its first `width` bits set. */
export const fullRow = (width: number): number => (1 << width) - 1;

/** A row moved `dx` columns to the right. */
export function shiftRow(row: number, dx: number): number {
  return dx > 31 || dx < -31 ? 0 : dx >= 0 ? row << dx : row >>> -dx;
}

/** How many bits of a word are set. */
export function popCount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The position of a word's lowest set bit. */
export const lowestBit = (word: number): number => 31 - Math.clz32(word & -word);

/** How many bits are set in all the words. */
export function countBits(words: Int32Array): number {
  let count = 0;
  for (let i = 0; i < words.length; i++) count += popCount(words[i]);
  return count;
}

/** Whether a grid could have this size. */
export function fits({ height, width }: Shape): boolean {
  return height >= 1 && width >= 1 && height <= MAX_SIDE && width <= MAX_SIDE;
}

/** A box of this size in the top left corner. */
export const atCorner = ({ height, width }: Shape): Box => ({ top: 0, left: 0, height, width });

/** A transparent picture. */
export function blank({ top, left, height, width }: Box): Picture {
  return { top, left, height, width, planes: new Int32Array(4 * height) };
}

/** A copy, to make a new picture from. */
export function copyOf(picture: Picture): Picture {
  const copy = blank(picture);
  copy.planes.set(picture.planes);
  return copy;
}

/** The same cells, with their top left corner elsewhere. */
export function placed({ height, width, planes }: Picture, top: number, left: number): Picture {
  return { top, left, height, width, planes };
}

/** The colour at (y, x), counted from the picture's own corner. */
export function colorAt({ planes }: Picture, y: number, x: number): number {
  const at = 4 * y;
  return (
    ((planes[at] >> x) & 1) |
    (((planes[at + 1] >> x) & 1) << 1) |
    (((planes[at + 2] >> x) & 1) << 2) |
    (((planes[at + 3] >> x) & 1) << 3)
  );
}

/** Gives a colour to some transparent cells of row y, in a picture that is being made. */
export function paintRow({ planes }: Picture, y: number, row: number, color: number): void {
  for (let p = 0; p < 4; p++) planes[4 * y + p] |= row & -((color >> p) & 1);
}

/** A picture made cell by cell: the slow way, for what shifts cannot do. */
export function draw(box: Box, color: (y: number, x: number) => number): Picture {
  const picture = blank(box);
  for (let y = 0; y < box.height; y++) {
    for (let x = 0; x < box.width; x++) {
      const ink = color(y, x);
      if (ink) paintRow(picture, y, 1 << x, ink);
    }
  }
  return picture;
}

/** A grid as a picture in the corner. */
export function pictureOf(grid: Grid): Picture {
  return draw(atCorner(grid), (y, x) => grid.cells[y * grid.width + x]);
}

/** A picture's cells, without its position. */
export function gridOf(picture: Picture): Grid {
  return makeGrid(picture, (y, x) => colorAt(picture, y, x));
}

/** The cells of row y that are not transparent. */
export function filledRow({ planes }: Picture, y: number): number {
  return planes[4 * y] | planes[4 * y + 1] | planes[4 * y + 2] | planes[4 * y + 3];
}

/** The cells of row y that have this colour. */
function colorRow({ planes, width }: Picture, y: number, color: number): number {
  let row = fullRow(width);
  for (let p = 0; p < 4; p++) row &= planes[4 * y + p] ^ (((color >> p) & 1) - 1);
  return row;
}

/** A mask made row by row. Bits beyond the width are cleared. */
export function maskOf({ height, width }: Shape, row: (y: number) => number): Mask {
  const mask = new Int32Array(height);
  for (let y = 0; y < height; y++) mask[y] = row(y) & fullRow(width);
  return mask;
}

/** The cells that are not transparent. */
export function filled(picture: Picture): Mask {
  const mask = new Int32Array(picture.height);
  for (let y = 0; y < mask.length; y++) mask[y] = filledRow(picture, y);
  return mask;
}

/** The cells that have this colour. */
export function colored(picture: Picture, color: number): Mask {
  const mask = new Int32Array(picture.height);
  for (let y = 0; y < mask.length; y++) mask[y] = colorRow(picture, y, color);
  return mask;
}

/** The picture's cells under a mask, and no others. */
export function masked(picture: Picture, mask: Mask): Picture {
  const result = blank(picture);
  for (let i = 0; i < result.planes.length; i++)
    result.planes[i] = picture.planes[i] & mask[i >> 2];
  return result;
}

/** A mask in one colour. */
export function painted(box: Box, mask: Mask, color: number): Picture {
  const result = blank(box);
  for (let y = 0; y < box.height; y++) paintRow(result, y, mask[y], color);
  return result;
}

/** How many cells have each colour but 0: [10]. */
export function countColors(picture: Picture): number[] {
  const counts = COLORS.map(() => 0);
  for (let y = 0; y < picture.height; y++) {
    for (let rest = filledRow(picture, y); rest; ) {
      const color = colorAt(picture, y, lowestBit(rest));
      const row = colorRow(picture, y, color);
      counts[color] += popCount(row);
      rest &= ~row;
    }
  }
  return counts;
}

/** The commonest colour but 0. */
export const mainColor = (picture: Picture): number => commonest(countColors(picture));

/** Slips `source`, where it lies, under what is already in a picture that is being made. */
export function slipUnder(target: Picture, source: Picture): void {
  const dy = source.top - target.top;
  const dx = source.left - target.left;
  const end = Math.min(target.height, source.height + dy);
  for (let y = Math.max(0, dy); y < end; y++) {
    const free = fullRow(target.width) & ~filledRow(target, y);
    for (let p = 0; p < 4; p++) {
      target.planes[4 * y + p] |= shiftRow(source.planes[4 * (y - dy) + p], dx) & free;
    }
  }
}

/** What a window at `box` shows of a picture. */
export function framed(picture: Picture, box: Box): Picture {
  const { top, left, height, width } = picture;
  if (top === box.top && left === box.left && height === box.height && width === box.width) {
    return picture;
  }
  const result = blank(box);
  slipUnder(result, picture);
  return result;
}

/** Pictures laid over each other where they lie, the first on top, seen through `box`. */
export function overlaid(pictures: readonly Picture[], box: Box): Picture {
  const result = blank(box);
  for (const picture of pictures) slipUnder(result, picture);
  return result;
}

/** The smallest box around a mask of `picture`, or undefined if the mask is empty. */
export function boxOf(picture: Box, mask: Mask): Box | undefined {
  let [first, last, columns] = [-1, -1, 0];
  for (let y = 0; y < mask.length; y++) {
    if (!mask[y]) continue;
    if (first < 0) first = y;
    last = y;
    columns |= mask[y];
  }
  if (!columns) return undefined;
  const left = lowestBit(columns);
  const width = 32 - Math.clz32(columns) - left;
  return { top: picture.top + first, left: picture.left + left, height: last - first + 1, width };
}
