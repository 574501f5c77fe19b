/** Elementwise ops, each as its value and then its gradient; `g` is the result's gradient. */
import { elementwise } from "../elementwise.ts";
import { constant } from "../formula.ts";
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

/** x·Φ(x), the exact (erf) form. */
export const gelu: Unary = elementwise(
  "gelu",
  (x) => x.mul(special.normal(x).cumulative),
  (g, x) => {
    const { cumulative, density } = special.normal(x);
    return [g.mul(cumulative.add(x.mul(density)))];
  },
);
