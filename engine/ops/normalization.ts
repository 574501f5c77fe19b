/** Ops that rescale each row: to a distribution, to unit size, or to zero mean and unit size. */
import { differentiable } from "../autodiff.ts";
import { constant, type Expr, formula, IDENTITY, SQUARE, SUM, TIMES } from "../formula.ts";
import { map, reduce, sumTo } from "../primitives.ts";
import { axisOf, sameShape, shapeError } from "../shape.ts";
import { needsGrad, type Operand, type Tensor } from "../tensor.ts";
import { exp, sub } from "./arithmetic.ts";
import { amax, logsumexp } from "./reductions.ts";

export function logSoftmax(x: Tensor, dim = -1): Tensor {
  // Shifting changes nothing but the rounding: 1e8 + ln 2 is not a float32.
  const shifted = sub(x, amax(x.detach(), dim, true));
  return sub(shifted, logsumexp(shifted, dim, true));
}

export function softmax(x: Tensor, dim = -1): Tensor {
  return exp(logSoftmax(x, dim));
}

const INVERSE_RMS = formula((squares, width, eps) =>
  constant(1).div(squares.div(width).add(eps).sqrt()),
);
const RMS_NORM_GRADIENT = formula((g, y, scale, along, width) =>
  g.sub(y.mul(along.div(width))).mul(scale),
);

/** y = x / √(mean(x²) + eps) over the last dim, and dx = (g - y·mean(g·y)) / √(…). */
export function rmsNorm(x: Tensor, { eps = 1.1920929e-7 }: { eps?: number } = {}): Tensor {
  const last = [axisOf("rmsNorm", x.shape, -1)];
  const width = x.shape[last[0]];
  const scale = map(INVERSE_RMS, [reduce(SUM, SQUARE, [x], last), width, eps]);
  const y = map(TIMES, [x, scale]);
  const backward = (g: Tensor): Tensor[] => [
    map(RMS_NORM_GRADIENT, [g, y, scale, reduce(SUM, TIMES, [g, y], last), width]),
  ];
  return differentiable(y, [x], backward, [scale]);
}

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

export interface LayerNormOptions {
  weight?: Tensor;
  bias?: Tensor;
  eps?: number;
}

/** `rmsNorm` of x less its mean, over the last dim, then times `weight` and plus `bias`. */
export function layerNorm(x: Tensor, { weight, bias, eps = 1e-5 }: LayerNormOptions = {}): Tensor {
  const last = [axisOf("layerNorm", x.shape, -1)];
  const width = x.shape[last[0]];
  for (const given of [weight, bias]) {
    if (given && !sameShape(given.shape, [width])) {
      throw shapeError("layerNorm", x.shape, given.shape, "are not [..., width] and [width]");
    }
  }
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
  return differentiable(map(AFFINE, [x, mean, scale, w, b]), [x, w, b], backward, [mean, scale]);
}
