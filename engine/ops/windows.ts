/** Sliding a window over an image: what convolution and pooling share. */
import { differentiable } from "../autodiff.ts";
import { PLUS } from "../formula.ts";
import { fill, mapInto } from "../primitives.ts";
import type { Shape } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { permute, reshape } from "./views.ts";

/** One number for both directions, or [down, across]. */
export type Pair = number | readonly [number, number];

export function pairOf(op: string, name: string, given: Pair, least = 1): readonly number[] {
  const pair = typeof given === "number" ? [given, given] : given;
  if (pair?.length === 2 && pair.every((n) => Number.isInteger(n) && n >= least)) return pair;
  const found = JSON.stringify(given);
  throw new RangeError(`${op}: ${name} takes whole numbers from ${least} up, not ${found}`);
}

/** Each is [down, across]. */
export interface Sliding {
  size: readonly number[];
  stride: readonly number[];
  dilation: readonly number[];
}

/** [..., H, W] seen as [size, size, ..., places, places]. Windows overlap, so nothing is copied. */
function view(op: string, x: Tensor, { size, stride, dilation }: Sliding): Tensor {
  const [image, steps] = [x.shape.slice(-2), x.stride.slice(-2)];
  const spans = size.map((length, i) => (length - 1) * dilation[i] + 1);
  const places = spans.map((span, i) => Math.floor((image[i] - span) / stride[i]) + 1);
  if (!places.every((count) => count > 0)) {
    throw new RangeError(`${op}: a ${spans.join("×")} window does not fit in ${image.join("×")}`);
  }
  const apart = (gaps: readonly number[]): number[] => gaps.map((gap, i) => gap * steps[i]);
  return x.asStrided(
    [...size, ...x.shape.slice(0, -2), ...places],
    [...apart(dilation), ...x.stride.slice(0, -2), ...apart(stride)],
  );
}

/** result[i, j, ..., row, column] is element (i, j) of the window at place (row, column). */
export function windows(op: string, x: Tensor, sliding: Sliding): Tensor {
  const backward = (g: Tensor): Tensor[] => [overlap(op, g, x.shape, sliding)];
  return differentiable(view(op, x, sliding), [x], backward, { name: "windows" });
}

/** A copy of each of those windows as a column: [batch, groups, a group's part of a window, places]. */
export function columnsOf(all: Tensor, groups: number): Tensor {
  const [down, across, batch, channels, height, width] = all.shape;
  const depth = (channels / groups) * down * across;
  return reshape(permute(all, [2, 3, 0, 1, 4, 5]), [batch, groups, depth, height * width]);
}

/** The mirror image: each pixel gets the sum over the windows that it lies in. */
export function overlap(op: string, parts: Tensor, shape: Shape, sliding: Sliding): Tensor {
  const total = fill(shape, 0);
  const targets = view(op, total, sliding);
  // No two places share a pixel for one (i, j), so each of these is a plain pass.
  for (let i = 0; i < sliding.size[0]; i++) {
    for (let j = 0; j < sliding.size[1]; j++) {
      const target = element(targets, i, j);
      mapInto(target, PLUS, [target, element(parts, i, j)]);
    }
  }
  return differentiable(total, [parts], (g) => [windows(op, g, sliding)], { name: "overlap" });
}

/** x[i, j] */
export function element(x: Tensor, i: number, j: number): Tensor {
  const offset = x.offset + i * x.stride[0] + j * x.stride[1];
  return x.asStrided(x.shape.slice(2), x.stride.slice(2), offset);
}
