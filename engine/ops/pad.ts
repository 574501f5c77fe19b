/** Growing a tensor at its edges. */
import { checkList, withDefaults } from "../plumbing/options.ts";
import type { Tensor } from "../tensor.ts";
import { indexSelect } from "./indexing.ts";
import { inset, narrow } from "./views.ts";

/** What goes in the new places. */
export interface PadOptions {
  /** By default "constant". The others mirror the tensor, repeat its edge, or wrap around. */
  mode?: "constant" | "reflect" | "replicate" | "circular";
  /** The constant: 0. */
  value?: number;
}

/** For each mode, which of `length` entries place `i` copies. */
const SOURCES = {
  reflect: (i: number, length: number) => length - 1 - Math.abs(length - 1 - Math.abs(i)),
  replicate: (i: number, length: number) => Math.max(0, Math.min(length - 1, i)),
  circular: (i: number, length: number) => ((i % length) + length) % length,
};

/** `amounts` is [before, after] for the last dim, then for the one before it. Below 0, it cuts. */
export function pad(x: Tensor, amounts: readonly number[], options: PadOptions = {}): Tensor {
  const { mode, value } = withDefaults("pad", options, { mode: "constant" as const, value: 0 });
  if (mode !== "constant" && !Object.hasOwn(SOURCES, mode)) {
    throw new RangeError(`pad: "${mode}" is none of constant, ${Object.keys(SOURCES).join(", ")}`);
  }
  const whole = checkList("pad", amounts, "[1, 1]").every(Number.isInteger);
  if (!whole || amounts.length % 2 !== 0 || amounts.length > 2 * x.ndim) {
    throw new RangeError(
      `pad: [${amounts}] is not two whole numbers for each last dim of [${x.shape}]`,
    );
  }
  const [before, after] = [0, 1].map((side) =>
    x.shape.map((_, axis) => amounts[2 * (x.ndim - 1 - axis) + side] ?? 0),
  );
  const shape = x.shape.map((length, axis) => before[axis] + length + after[axis]);

  let y = x;
  for (const [axis, length] of x.shape.entries()) {
    const [first, last] = [before[axis], after[axis]];
    if (mode === "reflect" && Math.max(first, last, 0) >= Math.max(length, 1)) {
      throw new RangeError(`pad: a dim of ${length} is too short to reflect [${first}, ${last}]`);
    }
    if (mode !== "constant" && (first !== 0 || last !== 0)) {
      const sources = Array.from({ length: shape[axis] }, (_, i) =>
        SOURCES[mode](i - first, length),
      );
      y = indexSelect(y, axis, sources);
    } else if (first < 0 || last < 0) {
      y = narrow(y, axis, Math.max(0, -first), length + Math.min(0, first) + Math.min(0, last));
    }
  }
  if (y.shape.every((length, axis) => length === shape[axis])) return y;
  return inset(
    y,
    shape,
    before.map((amount) => Math.max(0, amount)),
    value,
  );
}
