/** Comparing and choosing. A mask is a tensor of 0 for false and anything else for true. */

import { elementwise } from "../elementwise.ts";
import type { Expr } from "../formula.ts";
import { axisOf } from "../shape.ts";
import type { Operand, Tensor } from "../tensor.ts";
import { arange, indicesAlong } from "./create.ts";

type Binary = (a: Operand, b: Operand) => Tensor;

/**
 * 1 where a equals b, and else 0.
 *
 * @example
 * tensor([1, 2, 3]).eq(2); // [0, 1, 0]
 */
export const eq: Binary = elementwise("eq", (a, b) => a.ifEqual(b, 1, 0));
/**
 * 1 where a is less than b, and else 0.
 *
 * @example
 * tensor([1, 2, 3]).lt(2); // [1, 0, 0]
 */
export const lt: Binary = elementwise("lt", (a, b) => a.ifLess(b, 1, 0));
/**
 * 1 where a is greater than b, and else 0.
 *
 * @example
 * tensor([1, 2, 3]).gt(2); // [0, 0, 1]
 */
export const gt: Binary = elementwise("gt", (a, b) => b.ifLess(a, 1, 0));
/**
 * 1 where a differs from b, and else 0.
 *
 * @example
 * tensor([1, 2, 3]).ne(2); // [1, 0, 1]
 */
export const ne: Binary = elementwise("ne", (a, b) => a.ifEqual(b, 0, 1));
/**
 * 1 where a is at most b, and else 0.
 *
 * @example
 * tensor([1, 2, 3]).le(2); // [1, 1, 0]
 */
export const le: Binary = elementwise("le", (a, b) => a.ifLess(b, 1, a.ifEqual(b, 1, 0)));
/**
 * 1 where a is at least b, and else 0.
 *
 * @example
 * tensor([1, 2, 3]).ge(2); // [0, 1, 1]
 */
export const ge: Binary = elementwise("ge", (a, b) => b.ifLess(a, 1, a.ifEqual(b, 1, 0)));

/**
 * `then` where the mask is not 0, and `otherwise` where it is.
 *
 * @example
 * where(tensor([1, 0]), tensor([5, 6]), -1); // [5, -1]
 */
export const where: (mask: Tensor, then: Operand, otherwise: Operand) => Tensor = elementwise(
  "where",
  (mask, then, otherwise) => mask.ifEqual(0, otherwise, then),
  (g, mask) => [0, mask.ifEqual(0, 0, g), mask.ifEqual(0, g, 0)],
);

/**
 * `value` where the mask is not 0, and `x` where it is.
 *
 * @example
 * tensor([5, 6]).maskedFill(tensor([1, 0]), -1); // [-1, 6]
 */
export function maskedFill(x: Tensor, mask: Tensor, value: Operand): Tensor {
  return where(mask, value, x);
}

/** `x`, with 0 where a place lies further than `limit` from the diagonal, on the given `side`. */
const withinLimit = elementwise(
  "triangle",
  (x, row, column, side, limit) => limit.ifLess(column.sub(row).mul(side), 0, x),
  (g, _x, row, column, side, limit) => [limit.ifLess(column.sub(row).mul(side), 0, g), 0, 0, 0, 0],
);

/** `side` is 1 to clear what lies above the diagonal, and -1 for what lies below. */
function triangle(op: string, x: Tensor, diagonal: number, side: number): Tensor {
  const [rows, columns] = x.shape.slice(axisOf(op, x.shape, -2));
  return withinLimit(x, indicesAlong([rows, 1], 0), arange(columns), side, side * diagonal);
}

/**
 * The lower triangle of the last two dims, up to `diagonal` places above the main one; else 0.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).tril(); // [[1, 0], [3, 4]]
 */
export function tril(x: Tensor, diagonal = 0): Tensor {
  return triangle("tril", x, diagonal, 1);
}

/**
 * The upper triangle of the last two dims, from `diagonal` places above the main one; else 0.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).triu(1); // [[0, 2], [0, 0]]
 */
export function triu(x: Tensor, diagonal = 0): Tensor {
  return triangle("triu", x, diagonal, -1);
}

/** The gradient goes to the input that became the result; a tie splits it. */
function toWinner(g: Expr, a: Expr, b: Expr, y: Expr): Expr[] {
  const share = a.ifEqual(b, g.mul(0.5), g);
  return [a.ifEqual(y, share, 0), b.ifEqual(y, share, 0)];
}

/**
 * The larger of each pair. A NaN, which alone is unequal to itself, wins from either side.
 *
 * @example
 * tensor([1, 2, 3]).maximum(2); // [2, 2, 3]
 */
export const maximum: Binary = elementwise(
  "maximum",
  (a, b) => b.ifEqual(b, a.max(b), b),
  toWinner,
);

/**
 * The smaller of each pair. A NaN wins from either side.
 *
 * @example
 * tensor([1, 2, 3]).minimum(2); // [1, 2, 2]
 */
export const minimum: Binary = elementwise(
  "minimum",
  (a, b) => b.ifEqual(b, a.min(b), b),
  toWinner,
);

const clampBetween = elementwise(
  "clamp",
  (x, min, max) => x.max(min).min(max),
  (g, x, min, max, y) => [
    x.ifEqual(y, g, 0),
    x.ifEqual(y, 0, max.ifEqual(y, 0, min.ifEqual(y, g, 0))),
    x.ifEqual(y, 0, max.ifEqual(y, g, 0)),
  ],
);

/**
 * `x`, held between `min` and `max`. Either may be null, or left out.
 *
 * @example
 * tensor([-5, 5]).clamp(null, 2); // [-5, 2]
 */
export function clamp(x: Tensor, min?: Operand | null, max?: Operand | null): Tensor {
  return clampBetween(x, min ?? -Infinity, max ?? Infinity);
}
