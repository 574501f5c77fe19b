/** How far values lie from their mean. */

import { elementwise } from "../elementwise.ts";
import { withDefaults } from "../plumbing/options.ts";
import type { Tensor } from "../tensor.ts";
import { div, square, sub } from "./arithmetic.ts";
import { countAlong, mean, sum } from "./reductions.ts";
import { axesOf, type Dims } from "./views.ts";

/** For `var` and `std`. */
export interface SpreadOptions {
  /** The divisor is the count less this: 1. Use 0 for a whole population. */
  correction?: number;
  /** PyTorch's older name for a correction of 1 or 0. */
  unbiased?: boolean;
  /** Leaves the folded dims in the shape, with length 1. */
  keepdim?: boolean;
}

function meanSquare(op: string, x: Tensor, dim: Dims | undefined, options: SpreadOptions): Tensor {
  const defaults = { correction: undefined, unbiased: true, keepdim: false };
  const { unbiased, correction = Number(unbiased), keepdim } = withDefaults(op, options, defaults);
  const axes = axesOf(op, x, dim);
  const squares = sum(square(sub(x, mean(x, axes, true))), axes, keepdim);
  return div(squares, Math.max(0, countAlong(x, axes) - correction));
}

/** The variance. `var` is a reserved word, so use the method, or import it under another name. */
function variance(x: Tensor, dim?: Dims, options: SpreadOptions = {}): Tensor {
  return meanSquare("var", x, dim, options);
}

export { variance as var };

/** Equal values have gradient 0, where `sqrt` would give 0 / 0. */
const root = elementwise(
  "std",
  (x) => x.sqrt(),
  (g, _x, y) => [y.ifEqual(0, 0, g.div(y.add(y)))],
);

/** The standard deviation. */
export function std(x: Tensor, dim?: Dims, options: SpreadOptions = {}): Tensor {
  return root(meanSquare("std", x, dim, options));
}
