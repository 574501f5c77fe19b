/** Elementwise ops, each as its value and then its gradient; `g` is the result's gradient. */
import { elementwise } from "../elementwise.ts";
import { constant, type Expr } from "../formula.ts";
import { checkChoice, withDefaults } from "../plumbing/options.ts";
import * as special from "../special.ts";
import type { Operand, Tensor } from "../tensor.ts";

type Unary = (x: Tensor) => Tensor;
type Binary = (a: Operand, b: Operand) => Tensor;

/** a + b. Like every op on several tensors, it broadcasts their shapes. */
export const add: Binary = elementwise(
  "add",
  (a, b) => a.add(b),
  (g) => [g, g],
);

/** a - b. */
export const sub: Binary = elementwise(
  "sub",
  (a, b) => a.sub(b),
  (g) => [g, g.neg()],
);

/** a × b, element by element. */
export const mul: Binary = elementwise(
  "mul",
  (a, b) => a.mul(b),
  (g, a, b) => [g.mul(b), g.mul(a)],
);

/** a / b. */
export const div: Binary = elementwise(
  "div",
  (a, b) => a.div(b),
  (g, _a, b, y) => [g.div(b), g.mul(y).div(b).neg()],
);

/** -x. */
export const neg: Unary = elementwise(
  "neg",
  (x) => x.neg(),
  (g) => [g.neg()],
);

/** |x|, with gradient 0 at 0. */
export const abs: Unary = elementwise(
  "abs",
  (x) => x.abs(),
  (g, x) => [x.ifEqual(0, 0, x.ifLess(0, g.neg(), g))],
);

/** x². */
export const square: Unary = elementwise(
  "square",
  (x) => x.square(),
  (g, x) => [g.mul(x.add(x))],
);

/** √x. */
export const sqrt: Unary = elementwise(
  "sqrt",
  (x) => x.sqrt(),
  (g, _x, y) => [g.div(y.add(y))],
);

/** 1 / √x. */
export const rsqrt: Unary = elementwise(
  "rsqrt",
  (x) => constant(1).div(x.sqrt()),
  (g, _x, y) => [g.mul(y.square().mul(y)).mul(-0.5)],
);

/** eˣ. It is exactly 0 below -87. */
export const exp: Unary = elementwise("exp", special.exp, (g, _x, y) => [g.mul(y)]);

/** The natural logarithm. An unused log 0 gets gradient 0, not 0 / 0. */
export const log: Unary = elementwise("log", special.log, (g, x) => [g.ifEqual(0, 0, g.div(x))]);

/** The hyperbolic tangent. */
export const tanh: Unary = elementwise("tanh", special.tanh, (g, _x, y) => [
  g.mul(constant(1).sub(y.square())),
]);

/** 1 / (1 + e⁻ˣ). */
export const sigmoid: Unary = elementwise("sigmoid", special.sigmoid, (g, _x, y) => [
  g.mul(y).mul(constant(1).sub(y)),
]);

/** max(x, 0). */
export const relu: Unary = elementwise(
  "relu",
  (x) => x.max(0),
  (g, _x, y) => [y.ifEqual(0, 0, g)],
);

/** x·sigmoid(x). */
export const silu: Unary = elementwise(
  "silu",
  (x) => x.mul(special.sigmoid(x)),
  (g, x) => {
    const s = special.sigmoid(x);
    return [g.mul(s).mul(x.mul(constant(1).sub(s)).add(1))];
  },
);

const exactGelu = elementwise(
  "gelu",
  (x) => x.mul(special.normal(x).cumulative),
  (g, x) => {
    const { cumulative, density } = special.normal(x);
    return [g.mul(cumulative.add(x.mul(density)))];
  },
);

/** Φ(x) is nearly (1 + tanh u) / 2, which is sigmoid(2u), for 2u = x·(LINEAR + CUBIC·x²). */
const LINEAR = 2 * Math.sqrt(2 / Math.PI);
const CUBIC = 0.044715 * LINEAR;
const nearlyNormal = (x: Expr): Expr => special.sigmoid(x.mul(x.square().mul(CUBIC).add(LINEAR)));

const tanhGelu = elementwise(
  "gelu",
  (x) => x.mul(nearlyNormal(x)),
  (g, x) => {
    const s = nearlyNormal(x);
    const slope = x
      .square()
      .mul(3 * CUBIC)
      .add(LINEAR);
    return [g.mul(s.add(x.mul(s).mul(constant(1).sub(s)).mul(slope)))];
  },
);

/** For `gelu`. */
export interface GeluOptions {
  /** "tanh" is the approximation that GPT-2 uses. The default is "none", the exact form. */
  approximate?: "none" | "tanh";
}

/** x·Φ(x), where Φ is the standard normal distribution. */
export function gelu(x: Tensor, options: GeluOptions = {}): Tensor {
  const { approximate } = withDefaults("gelu", options, { approximate: "none" });
  checkChoice("gelu", "approximate", approximate, ["none", "tanh"]);
  return approximate === "tanh" ? tanhGelu(x) : exactGelu(x);
}

const smoothRamp = elementwise(
  "softplus",
  (x, beta, threshold) => threshold.ifLess(x.mul(beta), x, special.softplus(x.mul(beta)).div(beta)),
  (g, x, beta, threshold) => [
    threshold.ifLess(x.mul(beta), g, g.mul(special.sigmoid(x.mul(beta)))),
    0,
    0,
  ],
);

/** For `softplus`. */
export interface SoftplusOptions {
  /** The larger it is, the sharper the bend. The default is 1. */
  beta?: number;
  /** Where beta·x is above this, the result is x itself. The default is 20. */
  threshold?: number;
}

/** ln(1 + exp(beta·x)) / beta: a smooth `relu`. */
export function softplus(x: Tensor, options: SoftplusOptions = {}): Tensor {
  const { beta, threshold } = withDefaults("softplus", options, { beta: 1, threshold: 20 });
  return smoothRamp(x, beta, threshold);
}

/** The largest whole number that is not above x. Its gradient is 0. */
export const floor: Unary = elementwise(
  "floor",
  (x) => x.ifLess(x.round(), x.round().sub(1), x.round()),
  () => [0],
);

/** start + weight·(end - start). It measures from the nearer end, so both ends are exact. */
export const lerp: (start: Operand, end: Operand, weight: Operand) => Tensor = elementwise(
  "lerp",
  (a, b, w) => w.ifLess(0.5, a.add(b.sub(a).mul(w)), b.add(b.sub(a).mul(w.sub(1)))),
  (g, a, b, w) => [g.mul(constant(1).sub(w)), g.mul(w), g.mul(b.sub(a))],
);
