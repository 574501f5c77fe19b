/** Comparing and choosing. A mask is a tensor of 0 for false and anything else for true. */
import { elementwise } from "../elementwise.ts";
import type { Expr } from "../formula.ts";
import type { Operand, Tensor } from "../tensor.ts";

type Binary = (a: Operand, b: Operand) => Tensor;

export const eq: Binary = elementwise("eq", (a, b) => a.ifEqual(b, 1, 0));
export const lt: Binary = elementwise("lt", (a, b) => a.ifLess(b, 1, 0));
export const gt: Binary = elementwise("gt", (a, b) => b.ifLess(a, 1, 0));

export const where: (mask: Tensor, then: Operand, otherwise: Operand) => Tensor = elementwise(
  "where",
  (mask, then, otherwise) => mask.ifEqual(0, otherwise, then),
  (g, mask) => [0, mask.ifEqual(0, 0, g), mask.ifEqual(0, g, 0)],
);

export function maskedFill(x: Tensor, mask: Tensor, value: number): Tensor {
  return where(mask, value, x);
}

/** The gradient goes to the input that became the result; a tie splits it. */
function toWinner(g: Expr, a: Expr, b: Expr, y: Expr): Expr[] {
  const share = a.ifEqual(b, g.mul(0.5), g);
  return [a.ifEqual(y, share, 0), b.ifEqual(y, share, 0)];
}

// Only a NaN is unequal to itself, and it wins from either side.
export const maximum: Binary = elementwise(
  "maximum",
  (a, b) => b.ifEqual(b, a.max(b), b),
  toWinner,
);
export const minimum: Binary = elementwise(
  "minimum",
  (a, b) => b.ifEqual(b, a.min(b), b),
  toWinner,
);

const clampBetween = elementwise(
  "clamp",
  (x, min, max) => x.max(min).min(max),
  (g, x, _min, _max, y) => [x.ifEqual(y, g, 0), 0, 0],
);

export function clamp(x: Tensor, min = -Infinity, max = Infinity): Tensor {
  return clampBetween(x, min, max);
}
