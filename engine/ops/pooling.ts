/** Pooling: one number for each window, channel by channel. */
import { differentiable } from "../autodiff.ts";
import { apply } from "../elementwise.ts";
import { formula } from "../formula.ts";
import { checkNumber, withDefaults } from "../plumbing/options.ts";
import { axisOf } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { div } from "./arithmetic.ts";
import { arange, ones } from "./create.ts";
import { pad } from "./pad.ts";
import { amax, argmax, sum } from "./reductions.ts";
import { contiguous, flatten, reshape, squeeze, unsqueeze } from "./views.ts";
import { type Pair, pairOf, windows } from "./windows.ts";

/** How the window slides. In two dims, a size is one number or [down, across]. */
export interface PoolOptions<Size = Pair> {
  /** The distance from one window to the next. The default is the window's own size. */
  stride?: Size;
  /** Added on each side, half a window at most. The default is 0. */
  padding?: Size;
  /** Whether a last window may hang over the edge. The default is false. */
  ceilMode?: boolean;
}

/** For `maxPool1d` and `maxPool2d`. */
export interface MaxPoolOptions<Size = Pair> extends PoolOptions<Size> {
  /** The distance between a window's elements. The default is 1. */
  dilation?: Size;
}

/** For `avgPool1d` and `avgPool2d`. */
export interface AvgPoolOptions<Size = Pair> extends PoolOptions<Size> {
  /** Whether the padding counts in the mean, as zeros. The default is true. */
  countIncludePad?: boolean;
  /** Divides each window's total. The default is the number of its elements. */
  divisorOverride?: number;
}

const SLIDING = { stride: undefined, padding: 0, ceilMode: false };
export const MAX_POOL_DEFAULTS = { ...SLIDING, dilation: 1 };
export const AVG_POOL_DEFAULTS = { ...SLIDING, countIncludePad: true, divisorOverride: undefined };

/**
 * Gives each window's elements along dim 0: [elements, ..., places, places]. The padding is `value`,
 * and what a window finds beyond the padding is `beyond`.
 */
function gatherWindows(
  op: string,
  x: Tensor,
  kernelSize: Pair,
  options: MaxPoolOptions,
  [value, beyond]: [number, number],
): Tensor {
  const image = x.shape.slice(axisOf(op, x.shape, -2));
  const size = pairOf(op, "the size", kernelSize);
  const stride = pairOf(op, "stride", options.stride ?? kernelSize);
  const dilation = pairOf(op, "dilation", options.dilation ?? 1);
  const padding = pairOf(op, "padding", options.padding ?? 0, 0);
  if (padding.some((amount, i) => 2 * amount > size[i])) {
    throw new RangeError(`${op}: padding may be half of the window at most`);
  }
  const [below, right] = image.map((length, i) => {
    const room = length + 2 * padding[i] - (size[i] - 1) * dilation[i] - 1;
    const lastStart = Math.ceil(room / stride[i]) * stride[i];
    // No window starts in the padding after the image.
    return options.ceilMode && lastStart < length + padding[i] ? lastStart - room : 0;
  });
  const [down, across] = padding;
  const padded = pad(x, [across, across, down, down], { value });
  const extended = pad(padded, [0, right, 0, below], { value: beyond });
  return flatten(windows(op, extended, { size, stride, dilation }), 0, 1);
}

const TO_CHOSEN = formula((g, chosen, index) => chosen.ifEqual(index, g, 0));

/** Unlike `amax`, of tied elements only the first gets the gradient. */
function maxPool(op: string, x: Tensor, kernelSize: Pair, options: MaxPoolOptions): Tensor {
  const all = gatherWindows(op, x, kernelSize, options, [-Infinity, -Infinity]);
  const backward = (g: Tensor): Tensor[] => {
    const index = reshape(arange(all.shape[0]), [-1, ...g.shape.map(() => 1)]);
    return [apply(TO_CHOSEN, [contiguous(g), argmax(all, 0), index])];
  };
  return differentiable(amax(all.detach(), 0), [all], backward, { name: op });
}

function avgPool(op: string, x: Tensor, kernelSize: Pair, options: AvgPoolOptions): Tensor {
  const { countIncludePad, divisorOverride } = options;
  const totals = (image: Tensor, padding: number): Tensor =>
    sum(gatherWindows(op, image, kernelSize, options, [padding, 0]), 0);
  if (divisorOverride !== undefined)
    checkNumber(op, "divisorOverride", divisorOverride, { above: 0 });
  // Pooling an image of ones counts each window's elements.
  return div(
    totals(x, 0),
    divisorOverride ?? totals(ones(x.shape.slice(-2)), countIncludePad ? 1 : 0),
  );
}

/** A signal is an image with one row. */
function inOneRow(
  pool: typeof maxPool,
  op: string,
  x: Tensor,
  size: number,
  options: MaxPoolOptions<number>,
): Tensor {
  const { stride = size, padding = 0, dilation = 1 } = options;
  const sliding = { stride: [1, stride], padding: [0, padding], dilation: [1, dilation] } as const;
  return squeeze(pool(op, unsqueeze(x, -2), [1, size], { ...options, ...sliding }), -2);
}

/**
 * The largest value in each window of images [..., height, width].
 *
 * @example
 * tensor([[1, 2], [3, 4]]).maxPool2d(2); // [[4]]
 */
export function maxPool2d(x: Tensor, kernelSize: Pair, options: MaxPoolOptions = {}): Tensor {
  return maxPool("maxPool2d", x, kernelSize, withDefaults("maxPool2d", options, MAX_POOL_DEFAULTS));
}

/**
 * The mean of each window of images [..., height, width].
 *
 * @example
 * tensor([[1, 2], [3, 4]]).avgPool2d(2); // [[2.5]]
 */
export function avgPool2d(x: Tensor, kernelSize: Pair, options: AvgPoolOptions = {}): Tensor {
  return avgPool("avgPool2d", x, kernelSize, withDefaults("avgPool2d", options, AVG_POOL_DEFAULTS));
}

/**
 * The largest value in each window of signals [..., length].
 *
 * @example
 * tensor([1, 3, 2]).maxPool1d(2, { ceilMode: true }); // [3, 2]
 */
export function maxPool1d(
  x: Tensor,
  kernelSize: number,
  options: MaxPoolOptions<number> = {},
): Tensor {
  const settings = withDefaults("maxPool1d", options, MAX_POOL_DEFAULTS);
  return inOneRow(maxPool, "maxPool1d", x, kernelSize, settings);
}

/**
 * The mean of each window of signals [..., length].
 *
 * @example
 * tensor([1, 3, 2]).avgPool1d(2, { stride: 1 }); // [2, 2.5]
 */
export function avgPool1d(
  x: Tensor,
  kernelSize: number,
  options: AvgPoolOptions<number> = {},
): Tensor {
  const settings = withDefaults("avgPool1d", options, AVG_POOL_DEFAULTS);
  return inOneRow(avgPool, "avgPool1d", x, kernelSize, settings);
}
