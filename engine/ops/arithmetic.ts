/** Elementwise ops, each as its value and then its gradient; `g` is the result's gradient. */
import { elementwise } from "../elementwise.ts";
import { constant, type Expr } from "../formula.ts";
import { checkChoice, withDefaults } from "../plumbing/options.ts";
import * as special from "../special.ts";
import type { Operand, Tensor } from "../tensor.ts";

type Unary = (x: Tensor) => Tensor;
type Binary = (a: Operand, b: Operand) => Tensor;

/**
 * a + b. Like every op on several tensors, it broadcasts their shapes.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).add(tensor([10, 20])); // [[11, 22], [13, 24]]
 */
export const add: Binary = elementwise(
  "add",
  (a, b) => a.add(b),
  (g) => [g, g],
);

/**
 * a - b.
 *
 * @example
 * sub(1, tensor([1, 3])); // [0, -2]
 */
export const sub: Binary = elementwise(
  "sub",
  (a, b) => a.sub(b),
  (g) => [g, g.neg()],
);

/**
 * a × b, element by element.
 *
 * @example
 * tensor([1, 3]).mul(2); // [2, 6]
 */
export const mul: Binary = elementwise(
  "mul",
  (a, b) => a.mul(b),
  (g, a, b) => [g.mul(b), g.mul(a)],
);

/**
 * a / b.
 *
 * @example
 * tensor([1, 3]).div(2); // [0.5, 1.5]
 */
export const div: Binary = elementwise(
  "div",
  (a, b) => a.div(b),
  (g, _a, b, y) => [g.div(b), g.mul(y).div(b).neg()],
);

/**
 * -x.
 *
 * @example
 * tensor([1, -3]).neg(); // [-1, 3]
 */
export const neg: Unary = elementwise(
  "neg",
  (x) => x.neg(),
  (g) => [g.neg()],
);

/**
 * |x|, with gradient 0 at 0.
 *
 * @example
 * tensor([1, -3]).abs(); // [1, 3]
 */
export const abs: Unary = elementwise(
  "abs",
  (x) => x.abs(),
  (g, x) => [x.ifEqual(0, 0, x.ifLess(0, g.neg(), g))],
);

/**
 * x².
 *
 * @example
 * tensor([2, -3]).square(); // [4, 9]
 */
export const square: Unary = elementwise(
  "square",
  (x) => x.square(),
  (g, x) => [g.mul(x.add(x))],
);

/**
 * √x.
 *
 * @example
 * tensor([4, 9]).sqrt(); // [2, 3]
 */
export const sqrt: Unary = elementwise(
  "sqrt",
  (x) => x.sqrt(),
  (g, _x, y) => [g.div(y.add(y))],
);

/**
 * 1 / √x.
 *
 * @example
 * tensor([1, 4]).rsqrt(); // [1, 0.5]
 */
export const rsqrt: Unary = elementwise(
  "rsqrt",
  (x) => constant(1).div(x.sqrt()),
  (g, _x, y) => [g.mul(y.square().mul(y)).mul(-0.5)],
);

/**
 * eˣ. It is exactly 0 below -87.
 *
 * @example
 * tensor([0, 1]).exp(); // [1, 2.718]
 */
export const exp: Unary = elementwise("exp", special.exp, (g, _x, y) => [g.mul(y)]);

/**
 * The natural logarithm. An unused log 0 gets gradient 0, not 0 / 0.
 *
 * @example
 * tensor([1, 2]).log(); // [0, 0.693]
 */
export const log: Unary = elementwise("log", special.log, (g, x) => [g.ifEqual(0, 0, g.div(x))]);

/**
 * The hyperbolic tangent.
 *
 * @example
 * tensor([0, 1]).tanh(); // [0, 0.762]
 */
export const tanh: Unary = elementwise("tanh", special.tanh, (g, _x, y) => [
  g.mul(constant(1).sub(y.square())),
]);

/**
 * 1 / (1 + e⁻ˣ).
 *
 * @example
 * tensor([0, 1]).sigmoid(); // [0.5, 0.731]
 */
export const sigmoid: Unary = elementwise("sigmoid", special.sigmoid, (g, _x, y) => [
  g.mul(y).mul(constant(1).sub(y)),
]);

/**
 * max(x, 0).
 *
 * @example
 * tensor([-1, 2]).relu(); // [0, 2]
 */
export const relu: Unary = elementwise(
  "relu",
  (x) => x.max(0),
  (g, _x, y) => [y.ifEqual(0, 0, g)],
);

/**
 * x·sigmoid(x).
 *
 * @example
 * tensor([0, 1]).silu(); // [0, 0.731]
 */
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

/**
 * x·Φ(x), where Φ is the standard normal distribution.
 *
 * @example
 * tensor([-1, 1]).gelu({ approximate: "tanh" }); // [-0.159, 0.841]
 */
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

/**
 * ln(1 + exp(beta·x)) / beta: a smooth `relu`.
 *
 * @example
 * tensor([0, 30]).softplus(); // [0.693, 30]
 */
export function softplus(x: Tensor, options: SoftplusOptions = {}): Tensor {
  const { beta, threshold } = withDefaults("softplus", options, { beta: 1, threshold: 20 });
  return smoothRamp(x, beta, threshold);
}

/**
 * The largest whole number that is not above x. Its gradient is 0.
 *
 * @example
 * tensor([-0.5, 1.5]).floor(); // [-1, 1]
 */
export const floor: Unary = elementwise(
  "floor",
  (x) => x.ifLess(x.round(), x.round().sub(1), x.round()),
  () => [0],
);

/**
 * start + weight·(end - start). It measures from the nearer end, so both ends are exact.
 *
 * @example
 * tensor([0, 4]).lerp(8, 0.25); // [2, 5]
 */
export const lerp: (start: Operand, end: Operand, weight: Operand) => Tensor = elementwise(
  "lerp",
  (a, b, w) => w.ifLess(0.5, a.add(b.sub(a).mul(w)), b.add(b.sub(a).mul(w.sub(1)))),
  (g, a, b, w) => [g.mul(constant(1).sub(w)), g.mul(w), g.mul(b.sub(a))],
);
