/**
 * Convolution as a matrix product: copy every window into a column, and multiply by the filters.
 * It is composed of other ops, so it needs no gradient rule.
 */
import { checkChoice, withDefaults } from "../plumbing/options.ts";
import { sameShape, shapeError } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { add } from "./arithmetic.ts";
import { depthwise, suitsDepthwise } from "./depthwise.ts";
import { matmul } from "./matmul.ts";
import { pad } from "./pad.ts";
import { reshape, squeeze, unsqueeze } from "./views.ts";
import { columnsOf, type Pair, pairOf, windows } from "./windows.ts";

/** How the filters slide. For `conv2d`, a size is one number or [down, across]. */
export interface ConvOptions<Size = Pair> {
  /** The distance from one window to the next. The default is 1. */
  stride?: Size;
  /** Added on each side. "same" keeps the size, and "valid" is 0, which is the default. */
  padding?: Size | "same" | "valid";
  /** What the padding holds; the other modes are those of `pad`. The default is "zeros". */
  paddingMode?: "zeros" | "reflect" | "replicate" | "circular";
  /** The distance between a window's elements. The default is 1. */
  dilation?: Size;
  /** Cuts the channels into this many separate convolutions. The default is 1. */
  groups?: number;
}

export const CONV_DEFAULTS = {
  stride: 1,
  padding: 0,
  paddingMode: "zeros",
  dilation: 1,
  groups: 1,
} as const;

export function checkPaddingMode(op: string, mode: string): void {
  checkChoice(op, "paddingMode", mode, ["zeros", "reflect", "replicate", "circular"]);
}

export function checkBias(op: string, bias: Tensor | undefined, outputs: number): void {
  if (bias && !bias.shape) {
    throw new TypeError(`${op}: the bias comes before the options; pass undefined for none`);
  }
  if (bias && !sameShape(bias.shape, [outputs])) {
    throw shapeError(op, bias.shape, [outputs], "differ: the bias and the output channels");
  }
}

function checkShapes(
  op: string,
  dims: number,
  x: Tensor,
  weight: Tensor,
  bias: Tensor | undefined,
  groups: number,
): void {
  const [outputs, inputs] = weight.shape;
  const ranksFit = weight.ndim === dims + 2 && [dims + 1, dims + 2].includes(x.ndim);
  if (!ranksFit || x.shape.at(-dims - 1) !== inputs * groups || outputs % groups !== 0) {
    const [image, filter] = dims === 1 ? ["length", "size"] : ["height, width", "size, size"];
    const cause = `are not [batch, in, ${image}] and [out, in / groups, ${filter}]`;
    throw shapeError(op, x.shape, weight.shape, `${cause}, with groups = ${groups}`);
  }
  checkBias(op, bias, outputs);
}

function convolve(
  op: string,
  x: Tensor,
  weight: Tensor,
  bias: Tensor | undefined,
  options: Required<ConvOptions>,
): Tensor {
  const { groups, padding, paddingMode } = options;
  checkPaddingMode(op, paddingMode);
  const [outputs, inputs, ...size] = weight.shape;
  const stride = pairOf(op, "stride", options.stride);
  const dilation = pairOf(op, "dilation", options.dilation);
  if (padding === "same" && stride.some((step) => step > 1)) {
    throw new RangeError(`${op}: padding "same" needs a stride of 1`);
  }
  const [down, across] =
    padding === "same"
      ? size.map((length, i) => ((length - 1) * dilation[i]) / 2)
      : pairOf(op, "padding", padding === "valid" ? 0 : padding, 0);
  const amounts = [across, down].flatMap((n) => [Math.floor(n), Math.ceil(n)]);
  const padded = pad(x, amounts, { mode: paddingMode === "zeros" ? "constant" : paddingMode });

  const images = x.ndim === 3 ? unsqueeze(padded, 0) : padded;
  const sliding = { size, stride, dilation };
  const byProduct = (filters: Tensor, images: Tensor): Tensor => {
    const all = windows(op, images, sliding); // [size, size, batch, in, places, places]
    return reshape(matmul(filters, columnsOf(all, groups)), all.shape.slice(2).with(1, outputs));
  };
  const filters = reshape(weight, [groups, outputs / groups, inputs * size[0] * size[1]]);
  const batch = suitsDepthwise(images, filters, sliding)
    ? depthwise(op, filters, images, sliding, byProduct)
    : byProduct(filters, images);
  const y = x.ndim === 3 ? reshape(batch, batch.shape.slice(1)) : batch;
  return bias ? add(y, reshape(bias, [outputs, 1, 1])) : y;
}

/**
 * Slides filters [out, in / groups, height, width] over images [batch, in, height, width]. The
 * batch dim may be left out.
 *
 * @example
 * ones([1, 2, 3]).conv2d(ones([1, 1, 3, 3]), undefined, { padding: 1 }); // [[[4, 6, 4], [4, 6, 4]]]
 */
export function conv2d(
  x: Tensor,
  weight: Tensor,
  bias?: Tensor,
  options: ConvOptions = {},
): Tensor {
  const settings = withDefaults("conv2d", options, CONV_DEFAULTS);
  checkShapes("conv2d", 2, x, weight, bias, settings.groups);
  return convolve("conv2d", x, weight, bias, settings);
}

/**
 * Slides filters [out, in / groups, size] along signals [batch, in, length].
 *
 * @example
 * tensor([[1, 2, 4]]).conv1d(tensor([[[-1, 1]]])); // [[1, 2]]
 */
export function conv1d(
  x: Tensor,
  weight: Tensor,
  bias?: Tensor,
  options: ConvOptions<number> = {},
): Tensor {
  const settings = withDefaults("conv1d", options, CONV_DEFAULTS);
  const { stride, padding, dilation, groups } = settings;
  checkShapes("conv1d", 1, x, weight, bias, groups);
  const asImage = convolve("conv1d", unsqueeze(x, -2), unsqueeze(weight, -2), bias, {
    ...settings,
    stride: [1, stride],
    padding: typeof padding === "string" ? padding : [0, padding],
    dilation: [1, dilation],
  });
  return squeeze(asImage, -2);
}
