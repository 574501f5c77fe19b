/** Sets of a picture's cells, which are grown, shrunk and flooded a row at a time. */
import type { Box, Shape } from "../../arc/mod.ts";
import { blank, colorRow, filledRow, type Picture, paintRow } from "./picture.ts";
import { fullRow, highestBit, lowestBit } from "./rows.ts";

/** [height] words, with column x at bit x. */
export type Mask = Int32Array;

/** A mask made row by row. Bits beyond the width are cleared. */
export function maskOf({ height, width }: Shape, row: (y: number) => number): Mask {
  const mask = new Int32Array(height);
  for (let y = 0; y < height; y++) mask[y] = row(y) & fullRow(width);
  return mask;
}

/** The cells that are not transparent, and those that are. */
export const filled = (picture: Picture): Mask => maskOf(picture, (y) => filledRow(picture, y));
export const unfilled = (picture: Picture): Mask => maskOf(picture, (y) => ~filledRow(picture, y));

export const colored = (picture: Picture, color: number): Mask =>
  maskOf(picture, (y) => colorRow(picture, y, color));

/** The picture's cells under a mask, and no others. */
export function masked(picture: Picture, mask: Mask): Picture {
  const result = blank(picture);
  for (let i = 0; i < 4 * picture.height; i++) result.planes[i] = picture.planes[i] & mask[i >> 2];
  return result;
}

/** A mask in one colour. */
export function painted(box: Box, mask: Mask, color: number): Picture {
  const result = blank(box);
  for (let y = 0; y < box.height; y++) paintRow(result, y, mask[y], color);
  return result;
}

/** The smallest box around a picture's filled cells, or undefined if it has none. */
export function contentBox(picture: Picture): Box | undefined {
  let [first, last, columns] = [-1, -1, 0];
  for (let y = 0; y < picture.height; y++) {
    if (!filledRow(picture, y)) continue;
    if (first < 0) first = y;
    last = y;
    columns |= filledRow(picture, y);
  }
  if (!columns) return undefined;
  const left = lowestBit(columns);
  const width = highestBit(columns) + 1 - left;
  return { top: picture.top + first, left: picture.left + left, height: last - first + 1, width };
}

const rowOf = (mask: Mask, y: number): number => (y >= 0 && y < mask.length ? mask[y] : 0);
const widened = (row: number): number => row | (row << 1) | (row >>> 1);
const narrowed = (row: number): number => row & (row << 1) & (row >>> 1);

/** Every cell that is not in the mask. */
export const complement = (shape: Shape, mask: Mask): Mask => maskOf(shape, (y) => ~mask[y]);

/** The mask and its neighbours. */
export function grown(shape: Shape, mask: Mask, diagonal: boolean): Mask {
  return maskOf(shape, (y) => {
    const beside = rowOf(mask, y - 1) | rowOf(mask, y + 1);
    return widened(mask[y]) | (diagonal ? widened(beside) : beside);
  });
}

/** The cells whose eight neighbours are all in the mask too. */
export function shrunk(shape: Shape, mask: Mask): Mask {
  return maskOf(shape, (y) => narrowed(mask[y] & rowOf(mask, y - 1) & rowOf(mask, y + 1)));
}

/** The cells that lie in some solid square of the mask with this side. */
export function inSquares(shape: Shape, mask: Mask, side: number): Mask {
  const result = new Int32Array(shape.height);
  for (let y = 0; y + side <= shape.height; y++) {
    let corners = -1;
    for (let i = 0; i < side; i++) corners &= mask[y + i];
    for (let i = 1; i < side; i++) corners &= corners >>> 1;
    for (let i = 1; i < side; i++) corners |= corners << 1;
    for (let i = 0; i < side; i++) result[y + i] |= corners;
  }
  return result;
}

/** The cells of `room` that can be reached from `seeds` without leaving it. */
export function flooded(seeds: Mask, room: Mask, diagonal: boolean): Mask {
  const height = room.length;
  const reached = new Int32Array(height);
  // Sweeps go down and up in turn, until one of each has changed nothing.
  for (let sweep = 0, calm = 0; calm < 2; sweep++) {
    calm++;
    for (let i = 0; i < height; i++) {
      const y = sweep & 1 ? height - 1 - i : i;
      const beside = rowOf(reached, y - 1) | rowOf(reached, y + 1);
      let row = (seeds[y] | reached[y] | (diagonal ? widened(beside) : beside)) & room[y];
      if (row === reached[y]) continue;
      while (row !== reached[y]) {
        reached[y] = row;
        row = widened(row) & room[y];
      }
      calm = 1;
    }
  }
  return reached;
}

/** The cells outside the mask that it cuts off from the edge. */
export function enclosed(shape: Shape, mask: Mask): Mask {
  const room = complement(shape, mask);
  const sides = 1 | (1 << (shape.width - 1));
  const rim = maskOf(shape, (y) => (y === 0 || y === shape.height - 1 ? -1 : sides));
  const outside = flooded(rim, room, false);
  return maskOf(shape, (y) => room[y] & ~outside[y]);
}

/** The mask's connected parts, or undefined if there are more than `limit`. */
export function connectedParts(mask: Mask, diagonal: boolean, limit: number): Mask[] | undefined {
  const rest = mask.slice();
  const seed = new Int32Array(mask.length);
  const parts: Mask[] = [];
  for (let y = 0; y < rest.length; y++) {
    while (rest[y]) {
      if (parts.length === limit) return undefined;
      seed[y] = rest[y] & -rest[y];
      const part = flooded(seed, rest, diagonal);
      for (let i = y; i < rest.length; i++) rest[i] &= ~part[i];
      parts.push(part);
    }
    seed[y] = 0;
  }
  return parts;
}
