/** How far values lie from their mean, or from 0. */

import { elementwise } from "../elementwise.ts";
import { withDefaults } from "../plumbing/options.ts";
import type { Tensor } from "../tensor.ts";
import { abs, div, square, sub } from "./arithmetic.ts";
import { pow } from "./pow.ts";
import { amax, amin, countAlong, type Keepdim, mean, sum } from "./reductions.ts";
import { ne, where } from "./selection.ts";
import { axesOf, type Dims } from "./views.ts";

/** For `var` and `std`. */
export interface SpreadOptions {
  /** The divisor is the count less this. The default is 1; use 0 for a whole population. */
  correction?: number;
  /** PyTorch's older name for a correction of 1 or 0. */
  unbiased?: boolean;
  /** Leaves the folded dims in the shape, with length 1. The default is false. */
  keepdim?: boolean;
}

function meanSquare(op: string, x: Tensor, dim: Dims | undefined, options: SpreadOptions): Tensor {
  const defaults = { correction: undefined, unbiased: true, keepdim: false };
  const { unbiased, correction = Number(unbiased), keepdim } = withDefaults(op, options, defaults);
  const axes = axesOf(op, x, dim);
  const squares = sum(square(sub(x, mean(x, axes, true))), axes, keepdim);
  return div(squares, Math.max(0, countAlong(x, axes) - correction));
}

/**
 * The variance. `var` is a reserved word, so use the method, or import it under another name.
 *
 * @example
 * tensor([1, 3]).var(0, { correction: 0 }); // 1
 */
function variance(x: Tensor, dim?: Dims, options: SpreadOptions = {}): Tensor {
  return meanSquare("var", x, dim, options);
}

export { variance as var };

/** A spread of 0 has gradient 0, where `sqrt` would give 0 / 0. */
const root = elementwise(
  "sqrt",
  (x) => x.sqrt(),
  (g, _x, y) => [y.ifEqual(0, 0, g.div(y.add(y)))],
);

/**
 * The standard deviation.
 *
 * @example
 * tensor([1, 3, 5]).std(); // 2
 */
export function std(x: Tensor, dim?: Dims, options: SpreadOptions = {}): Tensor {
  return root(meanSquare("std", x, dim, options));
}

/**
 * (Σ |x|ᵖ)^(1/p) along `dim`, or of everything. `p` may be infinite, and "fro" is 2.
 *
 * @example
 * tensor([[3, 4], [0, 1]]).norm(2, 1); // [5, 1]
 */
export function norm(
  x: Tensor,
  p: number | "fro" = 2,
  dim?: Dims,
  keepdim: Keepdim = false,
): Tensor {
  const axes = axesOf("norm", x, dim);
  if (p === 2 || p === "fro") return root(sum(square(x), axes, keepdim));
  if (typeof p !== "number")
    throw new TypeError("norm takes p and then the dim, as in norm(2, -1)");
  if (p === 0) return sum(ne(x, 0), axes, keepdim);
  if (p === 1) return sum(abs(x), axes, keepdim);
  if (Math.abs(p) === Infinity) return (p > 0 ? amax : amin)(abs(x), axes, keepdim);
  const total = sum(pow(abs(x), p), axes, keepdim);
  // The root is infinitely steep at 0, so it is shown a 1 there.
  return where(total, pow(where(total, total, 1), 1 / p), 0);
}
