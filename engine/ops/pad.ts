/** Growing a tensor at its edges. */
import { checkChoice, checkList, withDefaults } from "../plumbing/options.ts";
import { sameShape } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { indexSelect } from "./indexing.ts";
import { inset, narrow } from "./views.ts";

/** What goes in the new places. */
export interface PadOptions {
  /** The default is "constant". The others mirror the tensor, repeat its edge, or wrap around. */
  mode?: "constant" | "reflect" | "replicate" | "circular";
  /** The constant. The default is 0. */
  value?: number;
}

type Mode = NonNullable<PadOptions["mode"]>;

/** For each mode, which of `length` entries place `i` copies. */
const SOURCES = {
  reflect: (i: number, length: number) => length - 1 - Math.abs(length - 1 - Math.abs(i)),
  replicate: (i: number, length: number) => Math.max(0, Math.min(length - 1, i)),
  circular: (i: number, length: number) => (i + length) % length,
};

/** Pads one dim. The constant mode only cuts here, as it grows all dims in one pass afterwards. */
function padAlong(x: Tensor, axis: number, before: number, after: number, mode: Mode): Tensor {
  if (before === 0 && after === 0) return x;
  const length = x.shape[axis];
  const [total, left] = [
    before + length + after,
    length + Math.min(0, before) + Math.min(0, after),
  ];
  const most = Math.max(before, after);
  const fits = {
    constant: left >= 0,
    circular: left >= Math.max(0, most), // It wraps around once at most.
    reflect: total > 0 && length > Math.max(0, most),
    replicate: total > 0 && length > 0,
  };
  if (!fits[mode]) {
    throw new RangeError(
      `pad: a dim of ${length} is too short for [${before}, ${after}] in the ${mode} mode`,
    );
  }
  // These two cut first, and pad what is left. The others pad from the whole.
  if ((mode === "constant" || mode === "circular") && left < length) {
    const cut = narrow(x, axis, Math.max(0, -before), left);
    return padAlong(cut, axis, Math.max(0, before), Math.max(0, after), mode);
  }
  if (mode === "constant") return x;
  const sources = Array.from({ length: total }, (_, i) => SOURCES[mode](i - before, length));
  return indexSelect(x, axis, sources);
}

/**
 * `amounts` is [before, after] for the last dim, then for the one before it. Below 0, it cuts.
 *
 * @example
 * tensor([1, 2, 3]).pad([1, 0], { mode: "circular" }); // [3, 1, 2, 3]
 */
export function pad(x: Tensor, amounts: readonly number[], options: PadOptions = {}): Tensor {
  const { mode, value } = withDefaults("pad", options, { mode: "constant" as const, value: 0 });
  checkChoice("pad", "mode", mode, ["constant", ...Object.keys(SOURCES)]);
  if (mode !== "constant" && value !== 0)
    throw new RangeError(`pad: the ${mode} mode takes no value`);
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
  const y = before.reduce((part, first, axis) => padAlong(part, axis, first, after[axis], mode), x);
  const corner = before.map((amount) => Math.max(0, amount));
  return sameShape(y.shape, shape) ? y : inset(y, shape, corner, value);
}
