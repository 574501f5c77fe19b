/** Pooling: one number for each window, channel by channel. */
import { differentiable } from "../autodiff.ts";
import { apply } from "../elementwise.ts";
import { formula } from "../formula.ts";
import { withDefaults } from "../plumbing/options.ts";
import { axisOf } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { arange } from "./create.ts";
import { pad } from "./pad.ts";
import { amax, argmax, mean } from "./reductions.ts";
import { contiguous, flatten, reshape, squeeze, unsqueeze } from "./views.ts";
import { type Pair, pairOf, windows } from "./windows.ts";

/** How the window slides. In two dims, a size is one number or [down, across]. */
export interface PoolOptions<Size = Pair> {
  /** The distance from one window to the next: the window's own size. */
  stride?: Size;
  /** Added on each side, half a window at most: 0. An average counts it as zeros. */
  padding?: Size;
}

/** Gives each window's elements along dim 0: [elements, ..., places, places]. */
function gatherWindows(
  op: string,
  x: Tensor,
  kernelSize: Pair,
  options: PoolOptions,
  value: number,
): Tensor {
  axisOf(op, x.shape, -2);
  const size = pairOf(op, "the size", kernelSize);
  const given = withDefaults(op, options, { stride: kernelSize, padding: 0 });
  const [down, across] = pairOf(op, "padding", given.padding, 0);
  if (2 * down > size[0] || 2 * across > size[1]) {
    throw new RangeError(`${op}: padding may be half of the window at most`);
  }
  const padded = pad(x, [across, across, down, down], { value });
  const stride = pairOf(op, "stride", given.stride);
  return flatten(windows(op, padded, { size, stride, dilation: [1, 1] }), 0, 1);
}

const TO_CHOSEN = formula((g, chosen, index) => chosen.ifEqual(index, g, 0));

/** Unlike `amax`, of tied elements only the first gets the gradient. */
function maxPool(op: string, x: Tensor, kernelSize: Pair, options: PoolOptions): Tensor {
  const all = gatherWindows(op, x, kernelSize, options, -Infinity);
  const backward = (g: Tensor): Tensor[] => {
    const index = reshape(arange(all.shape[0]), [-1, ...g.shape.map(() => 1)]);
    return [apply(TO_CHOSEN, [contiguous(g), argmax(all, 0), index])];
  };
  return differentiable(amax(all.detach(), 0), [all], backward, { name: op });
}

function avgPool(op: string, x: Tensor, kernelSize: Pair, options: PoolOptions): Tensor {
  return mean(gatherWindows(op, x, kernelSize, options, 0), 0);
}

/** A signal is an image with one row. */
function inOneRow(
  pool: typeof maxPool,
  op: string,
  x: Tensor,
  size: number,
  options: PoolOptions<number>,
): Tensor {
  const { stride, padding } = withDefaults(op, options, { stride: size, padding: 0 });
  const sliding: PoolOptions = { stride: [1, stride], padding: [0, padding] };
  return squeeze(pool(op, unsqueeze(x, -2), [1, size], sliding), -2);
}

/** The largest value in each window of images [..., height, width]. */
export function maxPool2d(x: Tensor, kernelSize: Pair, options: PoolOptions = {}): Tensor {
  return maxPool("maxPool2d", x, kernelSize, options);
}

/** The mean of each window of images [..., height, width]. */
export function avgPool2d(x: Tensor, kernelSize: Pair, options: PoolOptions = {}): Tensor {
  return avgPool("avgPool2d", x, kernelSize, options);
}

/** The largest value in each window of signals [..., length]. */
export function maxPool1d(
  x: Tensor,
  kernelSize: number,
  options: PoolOptions<number> = {},
): Tensor {
  return inOneRow(maxPool, "maxPool1d", x, kernelSize, options);
}

/** The mean of each window of signals [..., length]. */
export function avgPool1d(
  x: Tensor,
  kernelSize: number,
  options: PoolOptions<number> = {},
): Tensor {
  return inOneRow(avgPool, "avgPool1d", x, kernelSize, options);
}
