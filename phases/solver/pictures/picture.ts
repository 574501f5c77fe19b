/**
 * Pictures as bit planes. A colour has four bits, so a row is four 32-bit words, one for each bit,
 * with column x at bit x. One AND or shift then works on a whole row. Colour 0 is transparent.
 */
import { type Box, type Grid, MAX_SIDE, makeGrid, type Shape, sameShape } from "../../arc/mod.ts";
import { COLORS, commonest } from "../tools.ts";
import { fullRow, lowestBit, popCount, shiftRow } from "./rows.ts";

/** Cells, and where they lie relative to the input's top left corner. Never changed once made. */
export interface Picture extends Box {
  /** [height, 4]: bit x of `planes[4 * y + p]` is bit p of the colour at (y, x). */
  readonly planes: Int32Array;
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
  const low = ((planes[at] >> x) & 1) | (((planes[at + 1] >> x) & 1) << 1);
  return low | (((planes[at + 2] >> x) & 1) << 2) | (((planes[at + 3] >> x) & 1) << 3);
}

/** Gives a colour to some transparent cells of row y, in a picture that is being made. */
export function paintRow({ planes }: Picture, y: number, row: number, color: number): void {
  for (let p = 0; p < 4; p++) planes[4 * y + p] |= row & -((color >> p) & 1);
}

/** A picture made cell by cell: the slow way, for what shifts cannot do. */
export function draw(box: Box, color: (y: number, x: number) => number): Picture {
  const picture = blank(box);
  for (let y = 0; y < box.height; y++) {
    for (let x = 0; x < box.width; x++) paintRow(picture, y, 1 << x, color(y, x));
  }
  return picture;
}

/** A grid as a picture in the corner. */
export const pictureOf = (grid: Grid): Picture =>
  draw(atCorner(grid), (y, x) => grid.cells[y * grid.width + x]);

/** A picture's cells, without its position. */
export const gridOf = (source: Picture): Grid => makeGrid(source, (y, x) => colorAt(source, y, x));

/** The cells of row y that are not transparent. */
export function filledRow({ planes }: Picture, y: number): number {
  return planes[4 * y] | planes[4 * y + 1] | planes[4 * y + 2] | planes[4 * y + 3];
}

/** The cells of row y that have this colour. */
export function colorRow({ planes, width }: Picture, y: number, color: number): number {
  let row = fullRow(width);
  for (let p = 0; p < 4; p++) row &= planes[4 * y + p] ^ (((color >> p) & 1) - 1);
  return row;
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
  const isSame = picture.top === box.top && picture.left === box.left && sameShape(picture, box);
  return isSame ? picture : overlaid([picture], box);
}

/** Pictures laid over each other where they lie, the first on top, seen through `box`. */
export function overlaid(pictures: readonly Picture[], box: Box): Picture {
  const result = blank(box);
  for (const picture of pictures) slipUnder(result, picture);
  return result;
}
