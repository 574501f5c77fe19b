/** Kernels reach any address, but a long `scatterAdd` is a loop in JavaScript, whose arrays hold 4 GiB at most. */
import type { View } from "../../backend.ts";
import { narrowed } from "./formulas.ts";
import type { Span } from "./machine.ts";

/** In floats. */
export const LONGEST_ARRAY = 1 << 30;

const extentsOf = ({ shape, stride }: View): number[] =>
  shape.map((length, axis) => (length - 1) * stride[axis]);

/** How many floats there are from a view's first element to its last. */
export const reachOf = (view: View): number => extentsOf(view).reduce((a, b) => a + b, 1);

/**
 * Cuts a look-up along `axis` into parts whose views each fit in an array. Only the table cannot be
 * cut along that axis, since an index may name any place on it.
 */
export function partsOf(
  table: View<Span>,
  axis: number,
  index: View<Span>,
  list: View<Span>,
): View<Span>[][] {
  const views = [table, index, list];
  const large = views.find((view) => reachOf(view) > LONGEST_ARRAY);
  if (!large) return [views];
  const extents = extentsOf(large);
  const cut = extents.indexOf(Math.max(...extents));
  if (cut === axis && large === table) return [views];
  const half = Math.ceil(large.shape[cut] / 2);
  return [0, half].flatMap((start) => {
    const part = (view: View<Span>): View<Span> => narrowed(view, cut, start, half);
    return partsOf(cut === axis ? table : part(table), axis, part(index), part(list));
  });
}
