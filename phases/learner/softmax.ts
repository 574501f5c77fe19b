/** `softmax`: lets a tensor pick out one colour, direction, row or cell, or any mixture of those. */
import type { Tensor } from "../../engine/mod.ts";
import { assign, differentiable, formula, special, sumTo, zeros } from "../../engine/mod.ts";
import { byName, dimOf, NAMES, type State, shapeOf } from "./state.ts";
import type { Task } from "./task.ts";

/** Each tensor's sets of axes but e, the smaller first: c, d, x, cd, cx, dx and cdx for `ecdx`. */
export const SUBSETS = byName(NAMES, (name) => {
  const sets = [""];
  for (const axis of name.replace("e", "")) sets.push(...sets.map((set) => set + axis));
  return sets.slice(1).sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
});

const TIMES = formula((a, b) => a.mul(b));
const SHARE = formula((v, logTotal) => special.exp(v.sub(logTotal)));
const ADD_GRADIENT = formula((total, g, y, along) => total.add(y.mul(g.sub(along))));

/**
 * From [2, places] to [2 × subsets, places]: a softmax over each subset of the axes. It is one op with
 * its own rule, dv = Σ y·(g - Σ g·y), because the graph would else keep several copies of each result.
 */
export function softmaxes(task: Task, v: Tensor, name: string): Tensor {
  const subsets = SUBSETS[name];
  const shape = shapeOf(task, name, 2);
  const pairsOf = (all: Tensor): Tensor[] => all.detach().reshape(shape.with(0, -1)).split(2);

  const y = zeros([2 * subsets.length, v.shape[1]]);
  const logTotals: State = { "": v.detach().reshape(shape) };
  pairsOf(y).forEach((pair, i) => {
    // The total over cdx is the total over c of those over dx, which is far less to add up.
    const axes = subsets[i];
    logTotals[axes] = logTotals[axes.slice(1)].logsumexp(dimOf(axes[0]), true);
    assign(pair, SHARE, [logTotals[""], logTotals[axes]]);
  });
  const shapes = subsets.map((axes) => logTotals[axes].shape);

  const backward = (g: Tensor): Tensor[] => {
    const [total, grads] = [zeros(shape), pairsOf(g)];
    pairsOf(y).forEach((pair, i) => {
      const along = sumTo(shapes[i], TIMES, [grads[i], pair]);
      assign(total, ADD_GRADIENT, [total, grads[i], pair, along]);
    });
    return [total.reshape(v.shape)];
  };
  return differentiable(y, [v], backward, { name: "softmaxes" });
}
