/** Powers. The rule is written with ops, `pow` itself among them. */
import { differentiable } from "../autodiff.ts";
import { constant, type Expr, formula } from "../formula.ts";
import { map } from "../primitives.ts";
import * as special from "../special.ts";
import { needsGrad, type Operand, type Tensor } from "../tensor.ts";
import { log, mul, sub } from "./arithmetic.ts";
import { eq, where } from "./selection.ts";

/** xⁿ for a whole n below 32, by repeated squaring, so that 2³ is exactly 8. */
function bySquaring(x: Expr, n: Expr): Expr {
  let [result, left] = [constant(1), n];
  for (const bit of [16, 8, 4, 2, 1]) {
    const squared = result.square();
    result = left.ifLess(bit, squared, squared.mul(x));
    left = left.ifLess(bit, left, left.sub(bit));
  }
  return result;
}

const POWER = formula((x, y) => {
  const size = x.abs().ifEqual(1, 1, special.exp(y.mul(special.log(x.abs()))));
  const half = y.mul(0.5);
  const signed = half.ifEqual(half.round(), size, x.ifLess(0, size.neg(), size));
  const small = bySquaring(y.ifLess(0, constant(1).div(x), x), y.abs());
  return y.ifEqual(y.round(), y.abs().ifLess(32, small, signed), x.ifLess(0, NaN, size));
});

/**
 * `base` to the power of `exponent`. A negative base needs a whole exponent, and gives NaN
 * otherwise.
 *
 * @example
 * tensor([2, 3]).pow(3); // [8, 27]
 */
export function pow(base: Operand, exponent: Operand): Tensor {
  const y = map(POWER, [base, exponent], "pow");
  // At a base of 0, the factors 0⁻¹ and ln 0 are always multiplied by 0. A 1 keeps out the NaN.
  const baseOr1 = (when: Tensor): Tensor => where(mul(eq(base, 0), when), 1, base);
  const backward = (g: Tensor): (Tensor | false)[] => [
    needsGrad(base) && mul(g, mul(exponent, pow(baseOr1(eq(exponent, 0)), sub(exponent, 1)))),
    needsGrad(exponent) && mul(g, mul(y, log(baseOr1(eq(eq(y, Infinity), 0))))),
  ];
  return differentiable(y, [base, exponent], backward, { name: "pow" });
}
