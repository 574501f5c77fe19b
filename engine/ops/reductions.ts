/** Ops that fold dims away. With no `dim` they fold them all; `keepdim` leaves them at length 1. */
import { differentiable } from "../autodiff.ts";
import { apply } from "../elementwise.ts";
import { type Expr, type Fold, formula, IDENTITY, MAX, SUM } from "../formula.ts";
import { withDefaults } from "../plumbing/options.ts";
import { map, reduce } from "../primitives.ts";
import { axisOf } from "../shape.ts";
import { exp, log } from "../special.ts";
import type { Tensor } from "../tensor.ts";
import { add, div, mul, neg } from "./arithmetic.ts";
import { indicesAlong } from "./create.ts";
import { eq, ne } from "./selection.ts";
import { axesOf, clone, type Dims, expand, inset, reshape, split } from "./views.ts";

export type Keepdim = boolean | { keepdim?: boolean };
type Reduction = (x: Tensor, dim?: Dims, keepdim?: Keepdim) => Tensor;

export function countAlong(x: Tensor, axes: readonly number[]): number {
  return axes.reduce((total, axis) => total * x.shape[axis], 1);
}

function keeps(op: string, keepdim: Keepdim): boolean {
  if (typeof keepdim === "boolean") return keepdim;
  if (typeof keepdim === "object") return withDefaults(op, keepdim, { keepdim: false }).keepdim;
  throw new TypeError(`${op}: keepdim is true or false; several dims go in a list, as in [0, 1]`);
}

/** Drops the folded axes, which have length 1 by now, unless they are to be kept. */
function finish(op: string, folded: Tensor, axes: number[], keepdim: Keepdim): Tensor {
  const others = folded.shape.filter((_, axis) => !axes.includes(axis));
  return keeps(op, keepdim) ? folded : reshape(folded, others);
}

/** Deals with `dim` and `keepdim`, so that `fold` sees plain axes and keeps them. */
function reduction(op: string, fold: (x: Tensor, axes: number[]) => Tensor): Reduction {
  return (x, dim, keepdim = false) => {
    const axes = axesOf(op, x, dim);
    return finish(op, fold(x, axes), axes, keepdim);
  };
}

/**
 * The total along `dim`, or of everything. An empty list of dims folds none.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).sum(1, true); // [[3], [7]]
 */
export function sum(x: Tensor, dim?: Dims, keepdim: Keepdim = false): Tensor {
  const axes = axesOf("sum", x, dim);
  const kept = reduce(SUM, IDENTITY, [x], axes);
  const backward = (g: Tensor): Tensor[] => [expand(reshape(g, kept.shape), x.shape)];
  return differentiable(finish("sum", kept, axes, keepdim), [x], backward, { name: "sum" });
}

/**
 * The average along `dim`, or of everything.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).mean(0); // [2, 3]
 */
export function mean(x: Tensor, dim?: Dims, keepdim: Keepdim = false): Tensor {
  const axes = axesOf("mean", x, dim);
  return div(sum(x, axes, keeps("mean", keepdim)), countAlong(x, axes));
}

/** Multiplies one half of the axis by the other until one entry is left. Zeros need no care. */
function productAlong(x: Tensor, axis: number): Tensor {
  if (x.shape[axis] === 1) return x;
  const half = Math.max(1, Math.ceil(x.shape[axis] / 2));
  const corner = x.shape.map(() => 0);
  const even = x.shape[axis] === 2 * half ? x : inset(x, x.shape.with(axis, 2 * half), corner, 1);
  const [front, back] = split(even, half, axis);
  return productAlong(mul(front, back), axis);
}

/**
 * The product along `dim`, or of everything.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).prod(1); // [2, 12]
 */
export const prod: Reduction = reduction("prod", (x, axes) => {
  const product = axes.reduce(productAlong, x);
  return product === x ? clone(x) : product;
});

/**
 * 1 if any entry along `dim`, or any at all, is not 0. Else 0.
 *
 * @example
 * tensor([[0, 1], [0, 0]]).any(1); // [1, 0]
 */
export const any: Reduction = reduction("any", (x, axes) => ne(sum(ne(x, 0), axes, true), 0));

/**
 * 1 if no entry along `dim`, or none at all, is 0. Else 0.
 *
 * @example
 * tensor([[0, 1], [1, 1]]).all(1); // [0, 1]
 */
export const all: Reduction = reduction("all", (x, axes) => eq(sum(eq(x, 0), axes, true), 0));

export const MAX_OR_NAN: Fold = {
  start: -Infinity,
  combine: formula((top, x) => x.ifEqual(x, top.max(x), x)),
};
const IS_TOP = formula((x, top) => x.ifEqual(top, 1, 0));
const SHARE_OF_TOP = formula((g, x, top, ties) => x.ifEqual(top, g.div(ties), 0));

const MIN_OR_NAN: Fold = {
  start: Infinity,
  combine: formula((least, x) => x.ifEqual(x, least.min(x), x)),
};

function extreme(name: string, fold: Fold): Reduction {
  return reduction(name, (x, axes) => {
    const top = reduce(fold, IDENTITY, [x], axes);
    const backward = (g: Tensor): Tensor[] => [
      apply(SHARE_OF_TOP, [g, x, top, reduce(SUM, IS_TOP, [x, top], axes)]),
    ];
    return differentiable(top, [x], backward, { name });
  });
}

/**
 * The largest value along `dim`, or of all. Ties share the gradient equally.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).amax(1); // [2, 4]
 */
export const amax: Reduction = extreme("amax", MAX_OR_NAN);

/**
 * The smallest value along `dim`, or of all. Ties share the gradient equally.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).amin(); // 1
 */
export const amin: Reduction = extreme("amin", MIN_OR_NAN);

export const MIN: Fold = { start: Infinity, combine: formula((least, x) => least.min(x)) };
const INDEX_IF_TOP = formula((x, top, index) =>
  x.ifEqual(x, x.ifEqual(top, index, Infinity), index),
);

function firstMaximum(op: string, x: Tensor, dim: number | undefined, keepdim: Keepdim): Tensor {
  if (dim === undefined) {
    const index = firstMaximum(op, reshape(x, [x.numel()]), 0, false);
    return reshape(index, keeps(op, keepdim) ? x.shape.map(() => 1) : []);
  }
  const axis = axisOf(op, x.shape, dim);
  if (x.shape[axis] === 0) throw new RangeError(`${op}: an empty dim has no index to give`);
  const index = indicesAlong(x.shape, axis);
  const first = reduce(MIN, INDEX_IF_TOP, [x, amax(x, axis, true), index], [axis]);
  return finish(op, first, [axis], keepdim);
}

/**
 * The index of the first maximum, or of the first NaN. With no `dim`, in the flattened tensor.
 *
 * @example
 * tensor([1, 5, 5]).argmax(); // 1
 */
export function argmax(x: Tensor, dim?: number, keepdim: Keepdim = false): Tensor {
  return firstMaximum("argmax", x.detach(), dim, keepdim);
}

/**
 * The index of the first minimum, or of the first NaN. With no `dim`, in the flattened tensor.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).argmin(1); // [0, 0]
 */
export function argmin(x: Tensor, dim?: number, keepdim: Keepdim = false): Tensor {
  return firstMaximum("argmin", neg(x.detach()), dim, keepdim);
}

// Subtracting the maximum keeps exp from overflowing. An infinite one would give ∞ - ∞.
const finite = (top: Expr): Expr => top.abs().ifEqual(Infinity, 0, top);

/** x, measured from the maximum if that is large: 1e8 + ln 2 is not a float32, but ln 2 is. */
export const fromOffset = (x: Expr, top: Expr): Expr => x.sub(offsetOf(top));
const offsetOf = (top: Expr): Expr => top.abs().ifLess(1024, 0, finite(top));

const OFFSET = formula(offsetOf);
const SHIFTED_EXP = formula((x, top) => exp(x.sub(finite(top))));
const UNSHIFTED_LOG = formula((total, top) => log(total).add(fromOffset(finite(top), top)));
const SOFTMAX_SHARE = formula((g, x, top, y) =>
  x.ifEqual(-Infinity, 0, g.mul(exp(fromOffset(x, top).sub(y)))),
);

/** The maximum, and ln Σ eˣ as measured by `fromOffset`. */
export function logTotalOf(x: Tensor, axes: number[]): { top: Tensor; logTotal: Tensor } {
  const top = reduce(MAX, IDENTITY, [x], axes);
  const logTotal = map(UNSHIFTED_LOG, [reduce(SUM, SHIFTED_EXP, [x, top], axes), top]);
  const backward = (g: Tensor): Tensor[] => [apply(SOFTMAX_SHARE, [g, x, top, logTotal])];
  return { top, logTotal: differentiable(logTotal, [x, top], backward, { name: "logsumexp" }) };
}

/**
 * ln Σ eˣ. An entry of -∞ adds nothing and gets gradient 0, even if all of them are.
 *
 * @example
 * tensor([0, 0, -Infinity]).logsumexp(); // 0.693
 */
export const logsumexp: Reduction = reduction("logsumexp", (x, axes) => {
  const { top, logTotal } = logTotalOf(x, axes);
  return add(logTotal, map(OFFSET, [top]));
});
