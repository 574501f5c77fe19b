/** Ops that fold dims away. With no `dim` they fold them all; `keepdim` leaves them at length 1. */
import { differentiable } from "../autodiff.ts";
import { arange } from "../create.ts";
import { type Expr, type Fold, formula, IDENTITY, MAX, SUM } from "../formula.ts";
import { map, reduce } from "../primitives.ts";
import { axisOf } from "../shape.ts";
import { exp, log } from "../special.ts";
import type { Tensor } from "../tensor.ts";
import { div } from "./arithmetic.ts";
import { expand, reshape } from "./views.ts";

type Dims = number | readonly number[];
type Reduction = (x: Tensor, dim?: Dims, keepdim?: boolean) => Tensor;

/** Deals with `dim` and `keepdim`, so that `fold` sees plain axes and keeps them. */
function reduction(name: string, fold: (x: Tensor, axes: number[]) => Tensor): Reduction {
  return (x, dim = [...x.shape.keys()], keepdim = false) => {
    const axes = (typeof dim === "number" ? [dim] : dim).map((d) => axisOf(name, x.shape, d));
    const kept = fold(x, axes);
    const others = x.shape.filter((_, axis) => !axes.includes(axis));
    return keepdim ? kept : reshape(kept, others);
  };
}

export const sum: Reduction = reduction("sum", (x, axes) =>
  differentiable(reduce(SUM, IDENTITY, [x], axes), [x], (g) => [expand(g, x.shape)]),
);

export const mean: Reduction = reduction("mean", (x, axes) => {
  const count = axes.reduce((total, axis) => total * x.shape[axis], 1);
  return div(sum(x, axes, true), count);
});

const MAX_OR_NAN: Fold = {
  start: -Infinity,
  combine: formula((top, x) => x.ifEqual(x, top.max(x), x)),
};
const IS_TOP = formula((x, top) => x.ifEqual(top, 1, 0));
const SHARE_OF_TOP = formula((g, x, top, ties) => x.ifEqual(top, g.div(ties), 0));

/** Ties share the gradient equally. */
export const amax: Reduction = reduction("amax", (x, axes) => {
  const top = reduce(MAX_OR_NAN, IDENTITY, [x], axes);
  return differentiable(top, [x], (g) => [
    map(SHARE_OF_TOP, [g, x, top, reduce(SUM, IS_TOP, [x, top], axes)]),
  ]);
});

const MIN: Fold = { start: Infinity, combine: formula((least, x) => least.min(x)) };
const INDEX_IF_TOP = formula((x, top, index) =>
  x.ifEqual(x, x.ifEqual(top, index, Infinity), index),
);

/** The index of the first maximum, or of the first NaN. */
export function argmax(x: Tensor, dim?: number, keepdim = false): Tensor {
  if (dim === undefined) {
    return reshape(argmax(reshape(x, [x.numel()]), 0), keepdim ? x.shape.map(() => 1) : []);
  }
  return firstMaximum(x.detach(), dim, keepdim);
}

const firstMaximum = reduction("argmax", (x, [axis]) => {
  if (x.shape[axis] === 0) throw new RangeError("argmax: an empty dim has no maximum");
  const alongAxis = x.shape.map((length, each) => (each === axis ? length : 1));
  const index = reshape(arange(x.shape[axis]), alongAxis);
  return reduce(MIN, INDEX_IF_TOP, [x, amax(x, axis, true), index], [axis]);
});

// Subtracting the maximum keeps exp from overflowing. An infinite one would give ∞ - ∞.
const finite = (top: Expr): Expr => top.abs().ifEqual(Infinity, 0, top);
const SHIFTED_EXP = formula((x, top) => exp(x.sub(finite(top))));
const UNSHIFTED_LOG = formula((total, top) => log(total).add(finite(top)));
const SOFTMAX_SHARE = formula((g, x, y) => x.ifEqual(-Infinity, 0, g.mul(exp(x.sub(y)))));

/** ln Σ eˣ. An entry of -∞ adds nothing and gets gradient 0, even if all of them are. */
export const logsumexp: Reduction = reduction("logsumexp", (x, axes) => {
  const top = reduce(MAX, IDENTITY, [x], axes);
  const y = map(UNSHIFTED_LOG, [reduce(SUM, SHIFTED_EXP, [x, top], axes), top]);
  return differentiable(y, [x], (g) => [map(SOFTMAX_SHARE, [g, x, y])]);
});
