/** Gather and scatter as plain loops. They do no arithmetic to speak of, so all CPUs share them. */
import type { View } from "../backend.ts";
import { axesOf, walk } from "./axes.ts";

type Floats = View<Float32Array>;

/**
 * One row of a look-up. Its element i lies at `list + i·listStep`, and pairs with the table's at
 * `table + i·tableStep + n·jump`, where n is the whole number at `index + i·indexStep`.
 */
type Row = (table: number, index: number, list: number) => void;

interface Layout {
  length: number;
  tableStep: number;
  indexStep: number;
  listStep: number;
  jump: number;
  limit: number;
}

/** `loop` is given what all rows share, and gives the function that does one. */
function forEachRow(
  table: Floats,
  axis: number,
  index: Floats,
  list: Floats,
  loop: (layout: Layout) => Row,
): void {
  const axes = axesOf(index.shape, [table.stride.with(axis, 0), index.stride, list.stride]);
  const once = { length: 1, steps: [0, 0, 0] };
  const [{ length, steps }, rows] = [axes.pop() ?? once, axes.pop() ?? once];
  // Each `| 0` makes a number an integer to the compiler, and the loops twice as fast.
  const [tableStep, indexStep, listStep] = steps.map((step) => step | 0);
  const [jump, limit] = [table.stride[axis] | 0, table.shape[axis] | 0];
  const row = loop({ length: length | 0, tableStep, indexStep, listStep, jump, limit });
  const [toTable, toIndex, toList] = rows.steps;
  walk(axes, [table.offset, index.offset, list.offset], ([t, i, l]) => {
    for (let r = 0; r < rows.length; r++)
      row((t + r * toTable) | 0, (i + r * toIndex) | 0, (l + r * toList) | 0);
  });
}

function checked(value: number, limit: number): number {
  const whole = value | 0;
  if (whole === value && whole >= 0 && whole < limit) return whole;
  throw new RangeError(`Index ${value} is not a whole number from 0 to ${limit - 1}`);
}

/** A shorter row is copied sooner than a typed array can be made for it. */
const LEAST_BLOCK = 48;

export function gather(source: Floats, axis: number, index: Floats, out: Floats): void {
  forEachRow(source, axis, index, out, (layout) => (table, at, list) => {
    const { length, tableStep, indexStep, listStep, jump, limit } = layout;
    const from = source.buffer;
    const names = index.buffer;
    const to = out.buffer;
    // One index for a whole row is the common case: an embedding.
    if (indexStep === 0 && tableStep === 1 && listStep === 1 && length >= LEAST_BLOCK) {
      const start = table + Math.imul(checked(names[at], limit), jump);
      to.set(from.subarray(start, start + length), list);
      return;
    }
    for (let i = 0; i < length; i++, table += tableStep, at += indexStep, list += listStep) {
      to[list] = from[table + Math.imul(checked(names[at], limit), jump)];
    }
  });
}

/** With more terms than this for one place, rounding after each could add up to a visible error. */
const MOST_PLAIN_TERMS = 2048;

export function scatterAdd(source: Floats, axis: number, index: Floats, out: Floats): void {
  // Terms come in no order, so they cannot go in runs. What each rounding loses is carried instead.
  const carried = index.shape[axis] > MOST_PLAIN_TERMS ? new Float32Array(out.buffer.length) : null;
  forEachRow(out, axis, index, source, (layout) => (table, at, list) => {
    const { length, tableStep, indexStep, listStep, jump, limit } = layout;
    const from = source.buffer;
    const names = index.buffer;
    const to = out.buffer;
    const lost = carried;
    for (let i = 0; i < length; i++, table += tableStep, at += indexStep, list += listStep) {
      const place = table + Math.imul(checked(names[at], limit), jump);
      if (lost) {
        const total = to[place] + lost[place] + from[list];
        to[place] = total;
        lost[place] = Number.isFinite(to[place]) ? total - to[place] : 0;
      } else to[place] += from[list];
    }
  });
}

/** Of several values for one place, the last stays. */
export function scatter(source: Floats, axis: number, index: Floats, out: Floats): void {
  forEachRow(out, axis, index, source, (layout) => (table, at, list) => {
    const { length, tableStep, indexStep, listStep, jump, limit } = layout;
    const from = source.buffer;
    const names = index.buffer;
    const to = out.buffer;
    for (let i = 0; i < length; i++, table += tableStep, at += indexStep, list += listStep) {
      to[table + Math.imul(checked(names[at], limit), jump)] = from[list];
    }
  });
}
