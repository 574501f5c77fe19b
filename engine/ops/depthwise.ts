/**
 * A convolution with one filter for each channel. A copy of the windows would be most of the work,
 * so the filter's taps are added where the windows lie. The sums are a matrix product's, to the bit.
 */
import { differentiable } from "../autodiff.ts";
import { backend } from "../backend.ts";
import { type Formula, formula } from "../formula.ts";
import { fill, mapInto, product } from "../primitives.ts";
import { type Backward, empty, type Operand, type Tensor } from "../tensor.ts";
import { reshape, transpose } from "./views.ts";
import { columnsOf, element, type Sliding, windows } from "./windows.ts";

const TAPS_IN_A_PASS = 9;

/** A product adds up a longer sum in several runs, and so to other bits. */
const MOST_TAPS = 256;

/** For each count of taps: total + w₁·x₁ + w₂·x₂ + …, in that order. Adding 0 turns -0 into 0. */
const ADD_TAPS: Formula[] = Array.from({ length: TAPS_IN_A_PASS + 1 }, (_, count) =>
  formula(
    (total, ...pairs) => {
      for (let i = 0; i < count; i++) total = pairs[2 * i].mulAdd(pairs[2 * i + 1], total);
      return total.add(0);
    },
    1 + 2 * count,
  ),
);
const PLUS_PRODUCT = formula((total, w, g) => total.add(w.mul(g)));

/** Only a CPU takes so many inputs in one formula, and it is quick only along adjacent pixels. */
export function suitsDepthwise(images: Tensor, filters: Tensor, sliding: Sliding): boolean {
  const [, outputs, depth] = filters.shape;
  const isDepthwise = outputs === 1 && depth === sliding.size[0] * sliding.size[1];
  const isAdjacent = sliding.stride[1] * images.stride[3] === 1;
  return isDepthwise && isAdjacent && depth <= MOST_TAPS && backend().arithmetic !== undefined;
}

/** Filters [channels, 1, taps] on images [batch, channels, H, W]. `plain` is the same as a product. */
export function depthwise(
  op: string,
  filters: Tensor,
  images: Tensor,
  sliding: Sliding,
  plain: (filters: Tensor, images: Tensor) => Tensor,
): Tensor {
  const [channels, , depth] = filters.shape;
  const [, across] = sliding.size;
  /** For each tap: its weights [channels, 1, 1], and the pixels of `x` that it meets. */
  const tapsOver = (x: Tensor): Tensor[][] => {
    const all = windows(op, x.detach(), sliding);
    return Array.from({ length: depth }, (_, tap) => [
      filters.asStrided([channels, 1, 1], [depth, 0, 0], filters.offset + tap),
      element(all, Math.floor(tap / across), tap % across),
    ]);
  };

  const taps = tapsOver(images);
  const y = empty(taps[0][1].shape);
  for (let first = 0; first < depth; first += TAPS_IN_A_PASS) {
    const some = taps.slice(first, first + TAPS_IN_A_PASS);
    const total: Operand = first === 0 ? 0 : y;
    mapInto(y, ADD_TAPS[some.length], [total, ...some.flat()]);
  }

  const toImages = (g: Tensor): Tensor => {
    const total = fill(images.shape, 0);
    for (const [weights, pixels] of tapsOver(total))
      mapInto(pixels, PLUS_PRODUCT, [pixels, weights, g]);
    return total;
  };
  const toFilters = (g: Tensor): Tensor => {
    const columns = columnsOf(windows(op, images, sliding), channels);
    return product(reshape(g, columns.shape.with(2, 1)), transpose(columns));
  };
  const backward: Backward = (g) => [
    filters.requiresGrad && toFilters(g),
    images.requiresGrad && toImages(g),
  ];
  return differentiable(y, [filters, images], backward, { name: op, saved: [filters], plain });
}
