/** Elementwise ops, each as its value and then its gradient; `g` is the result's gradient. */
import { elementwise } from "../elementwise.ts";
import { constant } from "../formula.ts";
import * as special from "../special.ts";
import type { Operand, Tensor } from "../tensor.ts";

type Unary = (x: Tensor) => Tensor;
type Binary = (a: Operand, b: Operand) => Tensor;

export const add: Binary = elementwise(
  "add",
  (a, b) => a.add(b),
  (g) => [g, g],
);

export const sub: Binary = elementwise(
  "sub",
  (a, b) => a.sub(b),
  (g) => [g, g.neg()],
);

export const mul: Binary = elementwise(
  "mul",
  (a, b) => a.mul(b),
  (g, a, b) => [g.mul(b), g.mul(a)],
);

export const div: Binary = elementwise(
  "div",
  (a, b) => a.div(b),
  (g, _a, b, y) => [g.div(b), g.mul(y).div(b).neg()],
);

export const neg: Unary = elementwise(
  "neg",
  (x) => x.neg(),
  (g) => [g.neg()],
);

export const abs: Unary = elementwise(
  "abs",
  (x) => x.abs(),
  (g, x) => [x.ifEqual(0, 0, x.ifLess(0, g.neg(), g))],
);

export const square: Unary = elementwise(
  "square",
  (x) => x.square(),
  (g, x) => [g.mul(x.add(x))],
);

export const sqrt: Unary = elementwise(
  "sqrt",
  (x) => x.sqrt(),
  (g, _x, y) => [g.div(y.add(y))],
);

export const rsqrt: Unary = elementwise(
  "rsqrt",
  (x) => constant(1).div(x.sqrt()),
  (g, _x, y) => [g.mul(y.square().mul(y)).mul(-0.5)],
);

export const exp: Unary = elementwise("exp", special.exp, (g, _x, y) => [g.mul(y)]);

/** An unused log 0 gets gradient 0, not 0 / 0. */
export const log: Unary = elementwise("log", special.log, (g, x) => [g.ifEqual(0, 0, g.div(x))]);

export const tanh: Unary = elementwise("tanh", special.tanh, (g, _x, y) => [
  g.mul(constant(1).sub(y.square())),
]);

export const sigmoid: Unary = elementwise("sigmoid", special.sigmoid, (g, _x, y) => [
  g.mul(y).mul(constant(1).sub(y)),
]);

export const relu: Unary = elementwise(
  "relu",
  (x) => x.max(0),
  (g, _x, y) => [y.ifEqual(0, 0, g)],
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
