/** Mirroring, turning, shifting and tiling. Each is composed of other ops, and so needs no rule. */
import { checkList } from "../plumbing/options.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { checkShape } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { arange } from "./create.ts";
import { indexSelect } from "./indexing.ts";
import {
  axesOf,
  cat,
  clone,
  type Dims,
  expand,
  flatten,
  reshape,
  split,
  transpose,
} from "./views.ts";

/**
 * A copy with the order reversed along each of `dims`.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).flip([1]); // [[2, 1], [4, 3]]
 */
export function flip(x: Tensor, dims: Dims, ...extra: []): Tensor {
  refuseExtra("flip", extra, "several dims go in a list, as in [0, 1]");
  if (dims === undefined) throw new TypeError("flip needs its dims, as in flip([0, 1])");
  const axes = axesOf("flip", x, dims);
  if (axes.length === 0) return clone(x);
  return axes.reduce((y, axis) => indexSelect(y, axis, arange(x.shape[axis] - 1, -1, -1)), x);
}

/**
 * Moves the entries along each of `dims` by its shift. What leaves at one end comes back at the
 * other. With no `dims`, it moves the flattened tensor.
 *
 * @example
 * tensor([1, 2, 3]).roll(1, 0); // [3, 1, 2]
 */
export function roll(x: Tensor, shifts: number | readonly number[], dims?: Dims): Tensor {
  if (dims === undefined) return reshape(roll(flatten(x), shifts, 0), x.shape);
  const amounts = [shifts].flat();
  const axes = [dims].flat().flatMap((dim) => axesOf("roll", x, dim));
  if (axes.length === 0 || amounts.length !== axes.length || !amounts.every(Number.isInteger)) {
    throw new RangeError(
      `roll: [${amounts}] is not one whole shift for each of the dims [${dims}]`,
    );
  }
  return axes.reduce((y, axis, i) => {
    const length = x.shape[axis];
    const wrapped = length && ((amounts[i] % length) + length) % length;
    return cat(split(y, [length - wrapped, wrapped], axis).reverse(), axis);
  }, x);
}

/**
 * `k` quarter turns, from the first of `dims` towards the second: for a matrix, anticlockwise.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).rot90(); // [[2, 4], [1, 3]]
 */
export function rot90(x: Tensor, k = 1, dims: readonly number[] = [0, 1]): Tensor {
  const axes = axesOf("rot90", x, dims);
  if (axes.length !== 2 || !Number.isInteger(k)) {
    throw new RangeError(
      "rot90 takes a whole number of turns and two dims, as in rot90(1, [0, 1])",
    );
  }
  const turns = ((k % 4) + 4) % 4;
  const [first, second] = axes;
  const flipped = flip(x, [[], [second], [first, second], [first]][turns]);
  return turns % 2 === 0 ? flipped : transpose(flipped, first, second);
}

/**
 * Tiles `x`, with a count of copies for each dim. Further counts, in front, add dims.
 *
 * @example
 * tensor([1, 2]).repeat([2, 2]); // [[1, 2, 1, 2], [1, 2, 1, 2]]
 */
export function repeat(x: Tensor, counts: readonly number[]): Tensor {
  const added = checkList("repeat", counts).length - x.ndim;
  if (added < 0) {
    throw new RangeError(
      `repeat: [${counts}] lacks a count for each dim of [${x.shape.join(", ")}]`,
    );
  }
  const lengths = checkShape("repeat", counts).map((_, axis) => x.shape[axis - added] ?? 1);
  // Each dim gets a new one before it, along which the copies lie.
  const single = lengths.flatMap((length) => [1, length]);
  const copies = lengths.flatMap((length, axis) => [counts[axis], length]);
  const joined = lengths.map((length, axis) => counts[axis] * length);
  return reshape(clone(expand(reshape(x, single), copies)), joined);
}
