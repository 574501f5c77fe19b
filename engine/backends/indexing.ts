/** Gather and scatter as plain loops. They do no arithmetic to speak of, so all CPUs share them. */
import type { View } from "../backend.ts";
import { axesOf, walk } from "./axes.ts";

type Floats = View<Float32Array>;

/** Elements at evenly spaced positions: `count` of them, in the table and in the list. */
type Run = (
  table: number,
  tableStep: number,
  list: number,
  listStep: number,
  count: number,
) => void;

/** Pairs each element of `list` with the element of `table` that its index names. */
function forEachRun(table: Floats, axis: number, index: Floats, list: Floats, visit: Run): void {
  const limit = table.shape[axis];
  const jump = (position: number): number => {
    const value = index.buffer[position];
    const whole = value | 0;
    if (whole === value && whole >= 0 && whole < limit) return whole * table.stride[axis];
    throw new RangeError(`Index ${value} is not a whole number from 0 to ${limit - 1}`);
  };
  const axes = axesOf(index.shape, [table.stride.with(axis, 0), index.stride, list.stride]);
  const { length, steps } = axes.pop() ?? { length: 1, steps: [0, 0, 0] };
  const [tableStep, indexStep, listStep] = steps;
  walk(axes, [table.offset, index.offset, list.offset], (at) => {
    // One index for a whole row is the common case: an embedding.
    if (indexStep === 0) visit(at[0] + jump(at[1]), tableStep, at[2], listStep, length);
    else {
      for (let i = 0; i < length; i++) {
        visit(at[0] + i * tableStep + jump(at[1] + i * indexStep), 0, at[2] + i * listStep, 0, 1);
      }
    }
  });
}

export function gather(source: Floats, axis: number, index: Floats, out: Floats): void {
  const [from, to] = [source.buffer, out.buffer];
  forEachRun(source, axis, index, out, (table, tableStep, list, listStep, count) => {
    if (tableStep === 1 && listStep === 1) to.set(from.subarray(table, table + count), list);
    else for (let i = 0; i < count; i++) to[list + i * listStep] = from[table + i * tableStep];
  });
}

/** With more terms than this for one place, rounding after each could add up to a visible error. */
const MOST_PLAIN_TERMS = 2048;

export function scatterAdd(source: Floats, axis: number, index: Floats, out: Floats): void {
  const [from, to] = [source.buffer, out.buffer];
  if (index.shape[axis] <= MOST_PLAIN_TERMS) {
    forEachRun(out, axis, index, source, (table, tableStep, list, listStep, count) => {
      for (let i = 0; i < count; i++) to[table + i * tableStep] += from[list + i * listStep];
    });
    return;
  }
  // Terms come in no order, so they cannot go in runs. What each rounding loses is carried instead.
  const lost = new Float32Array(to.length);
  forEachRun(out, axis, index, source, (table, tableStep, list, listStep, count) => {
    for (let i = 0, at = table; i < count; i++, at += tableStep) {
      const total = to[at] + lost[at] + from[list + i * listStep];
      to[at] = total;
      lost[at] = Number.isFinite(to[at]) ? total - to[at] : 0;
    }
  });
}
