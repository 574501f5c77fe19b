/** Convolution run backwards: each pixel paints a window with the filter, and overlaps add up. */
import { withDefaults } from "../plumbing/options.ts";
import { shapeError } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { add } from "./arithmetic.ts";
import { checkBias } from "./convolution.ts";
import { matmul } from "./matmul.ts";
import { pad } from "./pad.ts";
import { permute, reshape, squeeze, transpose, unsqueeze } from "./views.ts";
import { overlap, type Pair, pairOf } from "./windows.ts";

/** Those of the convolution that is run backwards. In two dims, a size may be [down, across]. */
export interface ConvTransposeOptions<Size = Pair> {
  /** The distance from one window to the next. The default is 1. */
  stride?: Size;
  /** Cut from each side of the result. The default is 0. */
  padding?: Size;
  /** Added to the end of the result; less than the stride or the dilation. The default is 0. */
  outputPadding?: Size;
  /** The distance between a window's elements. The default is 1. */
  dilation?: Size;
  /** Cuts the channels into this many separate convolutions. The default is 1. */
  groups?: number;
}

export const TRANSPOSED_DEFAULTS = {
  stride: 1,
  padding: 0,
  outputPadding: 0,
  dilation: 1,
  groups: 1,
};

function checkShapes(op: string, dims: number, x: Tensor, weight: Tensor, groups: number): void {
  const [inputs] = weight.shape;
  const ranksFit = weight.ndim === dims + 2 && [dims + 1, dims + 2].includes(x.ndim);
  if (ranksFit && x.shape.at(-dims - 1) === inputs && inputs % groups === 0) return;
  const cause = `are not [batch, in, ...] and [in, out / groups, ...], with groups = ${groups}`;
  throw shapeError(op, x.shape, weight.shape, cause);
}

function paint(
  op: string,
  x: Tensor,
  weight: Tensor,
  bias: Tensor | undefined,
  options: Required<ConvTransposeOptions>,
): Tensor {
  const { groups } = options;
  const [inputs, outputsEach, ...size] = weight.shape;
  const outputs = outputsEach * groups;
  checkBias(op, bias, outputs);
  const stride = pairOf(op, "stride", options.stride);
  const dilation = pairOf(op, "dilation", options.dilation);
  const [down, across] = pairOf(op, "padding", options.padding, 0);
  const extra = pairOf(op, "outputPadding", options.outputPadding, 0);
  if (extra.some((amount, i) => amount >= Math.max(stride[i], dilation[i]))) {
    throw new RangeError(`${op}: outputPadding must be less than the stride or the dilation`);
  }

  const [batch, places] = [x.ndim === 4 ? x.shape[0] : 1, x.shape.slice(-2)];
  const pixels = reshape(x, [batch, groups, inputs / groups, places[0] * places[1]]);
  const filters = reshape(weight, [groups, inputs / groups, outputsEach * size[0] * size[1]]);
  const patches = reshape(matmul(transpose(filters), pixels), [batch, outputs, ...size, ...places]);
  const image = places.map((n, i) => (n - 1) * stride[i] + (size[i] - 1) * dilation[i] + 1);
  const byElement = permute(patches, [2, 3, 0, 1, 4, 5]);
  const painted = overlap(op, byElement, [batch, outputs, ...image], { size, stride, dilation });
  const cut = pad(pad(painted, [0, extra[1], 0, extra[0]]), [-across, -across, -down, -down]);
  if (cut.shape.slice(-2).includes(0)) throw new RangeError(`${op}: the padding leaves no result`);
  const y = x.ndim === 4 ? cut : squeeze(cut, 0);
  return bias ? add(y, reshape(bias, [outputs, 1, 1])) : y;
}

/**
 * Enlarges images [batch, in, height, width] with filters [in, out / groups, height, width].
 *
 * @example
 * const [images, filters] = [ones([1, 4, 8, 8]), ones([4, 2, 2, 2])];
 * images.convTranspose2d(filters, undefined, { stride: 2 }).shape; // [1, 2, 16, 16]
 */
export function convTranspose2d(
  x: Tensor,
  weight: Tensor,
  bias?: Tensor,
  options: ConvTransposeOptions = {},
): Tensor {
  const settings = withDefaults("convTranspose2d", options, TRANSPOSED_DEFAULTS);
  checkShapes("convTranspose2d", 2, x, weight, settings.groups);
  return paint("convTranspose2d", x, weight, bias, settings);
}

/**
 * Lengthens signals [batch, in, length] with filters [in, out / groups, size].
 *
 * @example
 * tensor([[1, 2]]).convTranspose1d(ones([1, 1, 2])); // [[1, 3, 2]]
 */
export function convTranspose1d(
  x: Tensor,
  weight: Tensor,
  bias?: Tensor,
  options: ConvTransposeOptions<number> = {},
): Tensor {
  const op = "convTranspose1d";
  const { stride, padding, outputPadding, dilation, groups } = withDefaults(
    op,
    options,
    TRANSPOSED_DEFAULTS,
  );
  checkShapes(op, 1, x, weight, groups);
  const asImage = paint(op, unsqueeze(x, -2), unsqueeze(weight, -2), bias, {
    stride: [1, stride],
    padding: [0, padding],
    outputPadding: [0, outputPadding],
    dilation: [1, dilation],
    groups,
  });
  return squeeze(asImage, -2);
}
