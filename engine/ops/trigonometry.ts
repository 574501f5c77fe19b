/** Sine and cosine. Each is the other turned by a quarter, and so is its derivative. */
import { elementwise } from "../elementwise.ts";
import type { Expr } from "../formula.ts";
import { polynomial } from "../special.ts";
import type { Tensor } from "../tensor.ts";

/** π/2 in parts, of which the first two have 12 bits each. */
const HALF_PI = [1.57080078125, -4.453584551811218e-6, -8.7055163e-10];

/** sin(x + quarters·π/2), from x = n·π/2 + r with r small. */
function turn(x: Expr, quarters: number): Expr {
  const n = x.mul(2 / Math.PI).round();
  // n is cut in two as well, so that each large product is exact.
  const high = n.div(1024).round().mul(1024);
  const less = (from: Expr, part: number): Expr =>
    from.sub(high.mul(part)).sub(n.sub(high).mul(part));
  const r = HALF_PI.reduce(less, x);
  const sine = r.mul(polynomial(r.square(), [1, -1 / 6, 1 / 120, -1 / 5040, 1 / 362880]));
  const cosine = polynomial(r.square(), [1, -1 / 2, 1 / 24, -1 / 720, 1 / 40320, -1 / 3628800]);
  const turns = n.add(quarters).div(4);
  const part = turns.sub(turns.round()); // 0, ±1/4 or ±1/2 of a whole turn.
  const value = part
    .abs()
    .ifEqual(0.25, cosine.mul(part.mul(4)), part.ifEqual(0, sine, sine.neg()));
  return x.abs().ifLess(1048576, value, NaN);
}

/**
 * The sine, for |x| below 2²⁰. Further out, where floats are 1/8 apart or more, it is NaN.
 *
 * @example
 * tensor([0, 1]).sin(); // [0, 0.841]
 */
export const sin: (x: Tensor) => Tensor = elementwise(
  "sin",
  (x) => turn(x, 0),
  (g, x) => [g.mul(turn(x, 1))],
);

/**
 * The cosine, over the same range as `sin`.
 *
 * @example
 * tensor([0, 1]).cos(); // [1, 0.54]
 */
export const cos: (x: Tensor) => Tensor = elementwise(
  "cos",
  (x) => turn(x, 1),
  (g, x) => [g.mul(turn(x, 2))],
);
