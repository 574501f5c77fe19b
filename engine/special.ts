/**
 * exp, log and their kin as float32 formulas. A platform's own versions differ in the last bit
 * from one CPU to the next; these use only arithmetic that does not.
 */
import { constant, type Expr } from "./formula.ts";

/** ln 2 in two parts. The first has so few bits that a whole multiple of it is exact. */
const LN2_HIGH = 0.693359375;
const LN2_LOW = Math.LN2 - LN2_HIGH;
const TWO_TO_THE_32 = 4294967296;

/** c₀ + c₁x + c₂x² + …, by Horner's rule. */
export function polynomial(x: Expr, coefficients: readonly number[]): Expr {
  return coefficients.map(constant).reduceRight((sum, coefficient) => sum.mulAdd(x, coefficient));
}

/** eˣ = 2ⁿ · eʳ, with n chosen to make r small. It is exactly 0 below -87. */
export function exp(x: Expr): Expr {
  const bounded = x.max(-87.3).min(89);
  const n = bounded.mul(Math.LOG2E).round();
  const r = n.mulAdd(-LN2_LOW, n.mulAdd(-LN2_HIGH, bounded));
  // 2ⁿ⁻¹ · 2eʳ, because 2¹²⁸ alone would overflow where the product does not.
  const twice = polynomial(r, [2, 2, 1, 1 / 3, 1 / 12, 1 / 60, 1 / 360]);
  return twice.mul(n.sub(1).twoToThe());
}

/** ln(1 + u) for u from -0.5 to 1, as 2·artanh(u / (2 + u)). */
function logOnePlus(u: Expr): Expr {
  const s = u.div(u.add(2));
  return s.mul(polynomial(s.square(), [2, 2 / 3, 2 / 5, 2 / 7, 2 / 9, 2 / 11, 2 / 13]));
}

/** ln x = n·ln 2 + ln m, with n chosen to bring m near 1. */
export function log(x: Expr): Expr {
  // First move away from both ends of the float range.
  const scaled = x.mul(x.ifLess(1, TWO_TO_THE_32, 1 / TWO_TO_THE_32));
  const shift = scaled.mul(Math.SQRT2).exponent();
  const m = scaled.mul(shift.neg().twoToThe());
  const n = shift.add(x.ifLess(1, -32, 32));
  const value = n.mulAdd(LN2_HIGH, n.mulAdd(LN2_LOW, logOnePlus(m.sub(1))));
  return x.ifEqual(0, -Infinity, x.ifLess(0, NaN, x.ifEqual(Infinity, Infinity, value)));
}

/** 1 / (1 + e⁻ˣ). */
export function sigmoid(x: Expr): Expr {
  return constant(1).div(exp(x.neg()).add(1));
}

/** ln(1 + eˣ), without overflow. */
export function softplus(x: Expr): Expr {
  return x.max(0).add(logOnePlus(exp(x.abs().neg())));
}

/** The hyperbolic tangent. */
export function tanh(x: Expr): Expr {
  const far = constant(1).sub(constant(2).div(exp(x.add(x)).add(1)));
  // Near 0 that subtraction cancels, so the Taylor series takes over.
  const square = x.square();
  const near = x.mul(polynomial(square, [1, -1 / 3, 2 / 15, -17 / 315, 62 / 2835]));
  return square.ifLess(0.09, near, far);
}

/** The standard normal distribution, to 1e-7 (Abramowitz and Stegun, formula 26.2.17). */
export function normal(x: Expr): { density: Expr; cumulative: Expr } {
  const density = exp(x.square().mul(-0.5)).mul(1 / Math.sqrt(2 * Math.PI));
  const t = constant(1).div(x.abs().mulAdd(0.2316419, 1));
  const series = polynomial(t, [0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429]);
  const tail = density.mul(t.mul(series));
  return { density, cumulative: x.ifLess(0, tail, constant(1).sub(tail)) };
}
