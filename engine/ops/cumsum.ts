/** Running totals, in a few passes over the whole tensor in place of one step per element. */
import { axisOf } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { add } from "./arithmetic.ts";
import { clone, inset, narrow } from "./views.ts";

/** The running total along `dim`. */
export function cumsum(x: Tensor, dim: number): Tensor {
  const axis = axisOf("cumsum", x.shape, dim);
  const length = x.shape[axis];
  let total = clone(x);
  // Each entry holds the sum of the last `span`. Adding the entry `span` back doubles that.
  for (let span = 1; span < length; span *= 2) {
    const corner = x.shape.map((_, each) => (each === axis ? span : 0));
    total = add(total, inset(narrow(total, axis, 0, length - span), x.shape, corner));
  }
  return total;
}
