/** Ops that rescale each row: to a distribution, to unit size, or to zero mean and unit size. */
import { differentiable } from "../autodiff.ts";
import { apply } from "../elementwise.ts";
import { constant, type Expr, formula, IDENTITY, SQUARE, SUM, TIMES } from "../formula.ts";
import { withDefaults } from "../plumbing/options.ts";
import { map, reduce, sumTo } from "../primitives.ts";
import { axisOf, sameShape, shapeError, sizeOf } from "../shape.ts";
import * as special from "../special.ts";
import { needsGrad, type Operand, type Tensor } from "../tensor.ts";
import { add, exp, mul, rsqrt, square, sub } from "./arithmetic.ts";
import { amax, logTotalOf, mean, sum } from "./reductions.ts";
import { contiguous, reshape } from "./views.ts";

/** In a row that is all -∞, y is NaN, and the gradient is 0 all the same. */
const LOG_SOFTMAX_GRADIENT = formula((g, total, x, y) => {
  const share = y.ifEqual(-Infinity, 0, constant(0).sub(total).mul(special.exp(y)));
  return y.ifEqual(y, g.add(share), x.ifEqual(-Infinity, 0, NaN));
});

/**
 * y = x - ln Σ eˣ along `dim`, and dx = g - eʸ·Σ g.
 *
 * @example
 * tensor([3, 3]).logSoftmax(); // [-0.693, -0.693]
 */
export function logSoftmax(x: Tensor, dim = -1): Tensor {
  const axis = axisOf("softmax", x.shape, dim);
  // Shifting changes nothing but the rounding: 1e8 + ln 2 is not a float32.
  const shifted = sub(x.detach(), amax(x.detach(), axis, true));
  const y = sub(shifted, logTotalOf(shifted, [axis]).logTotal);
  const backward = (g: Tensor): Tensor[] => [
    apply(LOG_SOFTMAX_GRADIENT, [g, sum(contiguous(g), axis, true), x, y]),
  ];
  return differentiable(y, [x], backward, { name: "logSoftmax" });
}

/**
 * eˣ / Σ eˣ along `dim`: shares that add up to 1.
 *
 * @example
 * tensor([0, 0, -Infinity]).softmax(); // [0.5, 0.5, 0]
 */
export function softmax(x: Tensor, dim = -1): Tensor {
  return exp(logSoftmax(x, dim));
}

/** What the two fused ops below come to. Their second derivatives go through this. */
const toUnitSize = (x: Tensor, eps: number): Tensor =>
  mul(x, rsqrt(add(mean(square(x), -1, true), eps)));

const INVERSE_RMS = formula((squares, width, eps) =>
  constant(1).div(squares.div(width).add(eps).sqrt()),
);
const RMS_NORM_GRADIENT = formula((g, y, scale, along, width) =>
  g.sub(y.mul(along.div(width))).mul(scale),
);

/** Checks that there is one weight, and one bias, for each entry along `axis`. */
function checkWeights(op: string, x: Tensor, axis: number, all: (Tensor | undefined)[]): void {
  for (const given of all) {
    if (!given || sameShape(given.shape, [x.shape[axis]])) continue;
    throw shapeError(
      op,
      x.shape,
      given.shape,
      `do not fit: a weight or bias is [${x.shape[axis]}]`,
    );
  }
}

/** For `rmsNorm`. */
export interface RmsNormOptions {
  /** [width], which multiplies the result. */
  weight?: Tensor;
  /** Added to the mean square. The default is float32's precision, 2⁻²³. */
  eps?: number;
}

/**
 * y = x / √(mean(x²) + eps) over the last dim, and dx = (g - y·mean(g·y)) / √(…).
 *
 * @example
 * tensor([1, 7]).rmsNorm(); // [0.2, 1.4]
 */
export function rmsNorm(x: Tensor, options: RmsNormOptions = {}): Tensor {
  const { weight, eps } = withDefaults("rmsNorm", options, {
    weight: undefined,
    eps: 1.1920929e-7,
  });
  const last = [axisOf("rmsNorm", x.shape, -1)];
  const width = x.shape[last[0]];
  checkWeights("rmsNorm", x, last[0], [weight]);
  const scale = map(INVERSE_RMS, [reduce(SUM, SQUARE, [x], last), width, eps]);
  const y = map(TIMES, [x, scale]);
  const backward = (g: Tensor): Tensor[] => [
    map(RMS_NORM_GRADIENT, [g, y, scale, reduce(SUM, TIMES, [g, y], last), width]),
  ];
  const plain = (x: Tensor): Tensor => toUnitSize(x, eps);
  const unit = differentiable(y, [x], backward, { name: "rmsNorm", saved: [scale], plain });
  return weight ? mul(unit, weight) : unit;
}

const centre = (x: Tensor): Tensor => sub(x, mean(x, -1, true));
const standard = (x: Expr, mean: Expr, scale: Expr): Expr => x.sub(mean).mul(scale);
const MEAN = formula((total, width) => total.div(width));
const DEVIATION_SQUARED = formula((x, mean) => x.sub(mean).square());
const AFFINE = formula((x, mean, scale, w, bias) => standard(x, mean, scale).mul(w).add(bias));
const ALONG = formula((g, w, x, mean, scale) => g.mul(w).mul(standard(x, mean, scale)));
const WEIGHT_GRADIENT = formula((g, x, mean, scale) => g.mul(standard(x, mean, scale)));
const LAYER_NORM_GRADIENT = formula((g, w, x, mean, scale, total, along, width) => {
  const centred = g.mul(w).sub(total.div(width));
  return centred.sub(standard(x, mean, scale).mul(along.div(width))).mul(scale);
});

/** For `layerNorm` and `groupNorm`. */
export interface LayerNormOptions {
  /** One factor for each feature or channel. */
  weight?: Tensor;
  /** One term for each feature or channel. */
  bias?: Tensor;
  /** Added to the variance. The default is 1e-5. */
  eps?: number;
}

const NORM_DEFAULTS = { weight: undefined, bias: undefined, eps: 1e-5 };

/**
 * `rmsNorm` of x less its mean, over the last dim, then times `weight` and plus `bias`.
 *
 * @example
 * tensor([1, 7]).layerNorm(); // [-1, 1]
 */
export function layerNorm(x: Tensor, options: LayerNormOptions = {}): Tensor {
  const { weight, bias, eps } = withDefaults("layerNorm", options, NORM_DEFAULTS);
  const last = [axisOf("layerNorm", x.shape, -1)];
  const width = x.shape[last[0]];
  checkWeights("layerNorm", x, last[0], [weight, bias]);
  const [w, b]: Operand[] = [weight ?? 1, bias ?? 0];
  const mean = map(MEAN, [reduce(SUM, IDENTITY, [x], last), width]);
  const scale = map(INVERSE_RMS, [reduce(SUM, DEVIATION_SQUARED, [x, mean], last), width, eps]);

  const inputGradient = (g: Tensor): Tensor => {
    const total = reduce(SUM, TIMES, [g, w], last);
    const along = reduce(SUM, ALONG, [g, w, x, mean, scale], last);
    return map(LAYER_NORM_GRADIENT, [g, w, x, mean, scale, total, along, width]);
  };
  const backward = (g: Tensor): (Tensor | false)[] => [
    x.requiresGrad && inputGradient(g),
    needsGrad(w) && sumTo(w.shape, WEIGHT_GRADIENT, [g, x, mean, scale]),
    g,
  ];
  const plain = (x: Tensor, w: Operand, b: Operand): Tensor =>
    add(mul(toUnitSize(centre(x), eps), w), b);
  const y = map(AFFINE, [x, mean, scale, w, b]);
  return differentiable(y, [x, w, b], backward, { name: "layerNorm", saved: [mean, scale], plain });
}

/**
 * `layerNorm` of [batch, channels, ...] over each of `groups` runs of channels, with all their
 * pixels.
 *
 * @example
 * tensor([[1, 7, 20, 10]]).groupNorm(2); // [[-1, 1, 1, -1]]
 */
export function groupNorm(x: Tensor, groups: number, options: LayerNormOptions = {}): Tensor {
  const { weight, bias, eps } = withDefaults("groupNorm", options, NORM_DEFAULTS);
  const [batch, channels, ...pixels] = x.shape;
  if (!(Number.isInteger(groups) && groups > 0 && channels % groups === 0)) {
    throw new RangeError(`groupNorm: the channels of [${x.shape}] do not make ${groups} groups`);
  }
  checkWeights("groupNorm", x, 1, [weight, bias]);
  const rows = reshape(x, [batch, groups, (channels / groups) * sizeOf(pixels)]);
  const perChannel = [channels, ...pixels.map(() => 1)];
  const y = reshape(layerNorm(rows, { eps }), x.shape);
  const scaled = weight ? mul(y, reshape(weight, perChannel)) : y;
  return bias ? add(scaled, reshape(bias, perChannel)) : scaled;
}
