/** `up` and `down`: how tensors with different axes hear from each other. */
import type { Operand, Shape, Tensor } from "../../engine/mod.ts";
import { assign, differentiable, formula, noGrad, sumTo } from "../../engine/mod.ts";
import { dimOf, mapNamed, NAMES, normalize, type State, shapeOf } from "./state.ts";
import { maskOf, type Task } from "./task.ts";

const PLUS = formula((a, b) => a.add(b));
const TIMES = formula((a, b) => a.mul(b));

/** The sum of terms that broadcast to the first. It keeps no partial sums for the backward pass. */
function addAll(terms: Tensor[]): Tensor {
  const [first, second, ...rest] = terms;
  if (!second) return first;
  const add = (total: Tensor, term: Tensor): Tensor => assign(total, PLUS, [total, term]);
  const total = noGrad(() => rest.reduce(add, first.add(second)));
  return differentiable(total, terms, (g) => terms.map(() => g), { name: "addAll" });
}

/** Σ weights·v, down to `shape`, without storing the products. */
function weightedSum(v: Tensor, weights: Operand, shape: Shape): Tensor {
  const backward = (g: Tensor): Tensor[] => [g.mul(weights).expand(v.shape)];
  return differentiable(sumTo(shape, TIMES, [v, weights]), [v], backward, { name: "weightedSum" });
}

/** Between two tensors that differ by one axis. */
type Link = { from: string; to: string; carry(v: Tensor): Tensor };

const namesThatCanLose = (axis: string): string[] =>
  NAMES.filter((name) => name.includes(axis) && NAMES.includes(name.replace(axis, "")));

/**
 * Each link adds all that one tensor has gathered so far to another. With the links taken one axis
 * after another, a tensor reaches each of its relatives by exactly one path.
 */
function passAlong(task: Task, links: Link[]): (v: State) => State {
  return (v) => {
    const terms = mapNamed(v, (own, name) => [own.reshape(shapeOf(task, name, own.shape[0]))]);
    for (const { from, to, carry } of links) {
      terms[from] = [addAll(terms[from])];
      terms[to].push(carry(terms[from][0]));
    }
    return mapNamed(terms, (all) => normalize(addAll(all)));
  };
}

/** Each tensor gets the sum of all whose axes are among its own. Broadcasting carries them. */
export function shareUp(task: Task): (v: State) => State {
  const links = [..."ecdxy"].flatMap((axis) =>
    namesThatCanLose(axis).map((to): Link => ({ from: to.replace(axis, ""), to, carry: (v) => v })),
  );
  return passAlong(task, links);
}

/** The weights of an average along `axis`. Where sizes are certain, only covered cells count. */
function averaging(task: Task, name: string, axis: string): Operand {
  const shape = shapeOf(task, name, 1);
  if (!("xy".includes(axis) && task.certain[1])) return 1 / shape[dimOf(axis)];
  const mask = maskOf(task, name).unsqueeze(0).unsqueeze(0);
  return mask
    .div(mask.sum(dimOf(axis), true).add(1e-4))
    .expand(shape)
    .contiguous();
}

/** Each tensor gets the sum of all whose axes include its own, averaged over their other axes. */
export function shareDown(task: Task): (v: State) => State {
  const links = [..."yxdce"].flatMap((axis) =>
    namesThatCanLose(axis).map((from): Link => {
      const weights = averaging(task, from, axis);
      const carry = (v: Tensor): Tensor => weightedSum(v, weights, v.shape.with(dimOf(axis), 1));
      return { from, to: from.replace(axis, ""), carry };
    }),
  );
  return passAlong(task, links);
}
