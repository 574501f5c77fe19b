/** Gather and scatter as plain loops. Each pairs the elements of a list with places in a table. */
import type { View } from "../backend.ts";
import { axesOf, walk } from "./axes.ts";

type Floats = View<Float32Array>;

export function indexError(value: number, limit: number): RangeError {
  return new RangeError(`Index ${value} is not a whole number from 0 to ${limit - 1}`);
}

/** Visits each element's position in `list`, in order, with the position in `table` that it names. */
function forEachPair(
  table: Floats,
  axis: number,
  index: Floats,
  list: Floats,
  visit: (place: number, element: number) => void,
): void {
  const axes = axesOf(index.shape, [table.stride.with(axis, 0), index.stride, list.stride]);
  const { length, steps } = axes.pop() ?? { length: 1, steps: [0, 0, 0] };
  const [tableStep, indexStep, listStep] = steps;
  const [jump, limit] = [table.stride[axis], table.shape[axis]];
  walk(axes, [table.offset, index.offset, list.offset], ([inTable, inIndex, inList]) => {
    for (let i = 0; i < length; i++) {
      const value = index.buffer[inIndex + i * indexStep];
      const whole = value | 0;
      if (whole !== value || whole < 0 || whole >= limit) throw indexError(value, limit);
      visit(inTable + i * tableStep + whole * jump, inList + i * listStep);
    }
  });
}

export function gather(source: Floats, axis: number, index: Floats, out: Floats): void {
  forEachPair(source, axis, index, out, (place, element) => {
    out.buffer[element] = source.buffer[place];
  });
}

/** With more terms than this for one place, rounding after each could add up to a visible error. */
const MOST_PLAIN_TERMS = 2048;

/** Terms come in no order, so they cannot go in runs. What each rounding loses is carried instead. */
export const carriesErrors = (index: View, axis: number): boolean =>
  index.shape[axis] > MOST_PLAIN_TERMS;

export function scatterAdd(source: Floats, axis: number, index: Floats, out: Floats): void {
  const [from, to] = [source.buffer, out.buffer];
  const lost = carriesErrors(index, axis) && new Float32Array(to.length);
  forEachPair(out, axis, index, source, (place, element) => {
    if (lost) {
      const total = to[place] + lost[place] + from[element];
      to[place] = total;
      lost[place] = Number.isFinite(to[place]) ? total - to[place] : 0;
    } else to[place] += from[element];
  });
}
