/** Growing, shrinking and flooding sets of cells, a row at a time. */
import type { Shape } from "../../arc/mod.ts";
import { fullRow, type Mask, maskOf } from "./picture.ts";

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

/** The cells along the four edges. */
export function rim({ height, width }: Shape): Mask {
  const sides = 1 | (1 << (width - 1));
  return maskOf({ height, width }, (y) => (y === 0 || y === height - 1 ? fullRow(width) : sides));
}

/** The cells outside the mask that it cuts off from the edge. */
export function enclosed(shape: Shape, mask: Mask): Mask {
  const room = complement(shape, mask);
  const outside = flooded(rim(shape), room, false);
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
