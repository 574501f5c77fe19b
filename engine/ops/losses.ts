/** Losses. In all of them an outcome of probability 0 costs nothing: 0 · ∞ counts as 0. */
import { differentiable } from "../autodiff.ts";
import { elementwise } from "../elementwise.ts";
import { constant, type Expr, formula } from "../formula.ts";
import { checkNumber, withDefaults } from "../plumbing/options.ts";
import { map, take } from "../primitives.ts";
import { sameShape, shapeError } from "../shape.ts";
import { exp, log, sigmoid, softplus } from "../special.ts";
import { type Operand, Tensor } from "../tensor.ts";
import { add, div, lerp, mul, neg, square, sub } from "./arithmetic.ts";
import { arange, tensor } from "./create.ts";
import { embedding, gather, type Indices } from "./indexing.ts";
import { logSoftmax } from "./normalization.ts";
import { fromOffset, logTotalOf, mean, sum } from "./reductions.ts";
import { where } from "./selection.ts";
import { squeeze, unsqueeze } from "./views.ts";

/** Whether a loss is averaged, added up, or left as one number for each element. */
export type Reduction = "mean" | "sum" | "none";

function reduced(losses: Tensor, reduction: Reduction): Tensor {
  if (reduction === "none") return losses;
  if (reduction === "sum") return sum(losses);
  if (reduction === "mean") return mean(losses);
  throw new RangeError(`"${reduction}" is not a reduction: choose mean, sum or none`);
}

/**
 * The squared difference. Shapes must be equal, as [n] against [n, 1] would compare all pairs.
 *
 * @example
 * tensor([1, 3]).mseLoss(zeros([2])); // 5
 */
export function mseLoss(
  input: Tensor,
  target: Tensor,
  options: { reduction?: Reduction } = {},
): Tensor {
  const { reduction } = withDefaults("mseLoss", options, { reduction: "mean" as const });
  if (!sameShape(input.shape, target.shape))
    throw shapeError("mseLoss", input.shape, target.shape, "differ");
  return reduced(square(sub(input, target)), reduction);
}

const weigh = (weight: Expr, cost: Expr): Expr => weight.ifEqual(0, 0, weight.mul(cost));

const CLASS = formula((target, ignored) => target.ifEqual(ignored, 0, target));
const COUNTS = formula((target, ignored) => target.ifEqual(ignored, 0, 1));
const SURPRISE = formula((weight, logTotal, chosen, top) =>
  weigh(weight, logTotal.sub(fromOffset(chosen, top))),
);
const SOFTMAX_LESS_ONE_HOT = formula((g, weight, logit, top, logTotal, column, target) => {
  // An ignored row passes nothing back, and nor does one that is all -∞.
  const share = logTotal.ifEqual(-Infinity, 0, weigh(weight, g));
  return weigh(share, exp(fromOffset(logit, top).sub(logTotal)).sub(column.ifEqual(target, 1, 0)));
});

/** For `crossEntropy`. */
export interface CrossEntropyOptions {
  /** One weight per class. The mean is then weighted too. */
  weight?: Tensor;
  /** A target that counts for nothing. The default is -100. */
  ignoreIndex?: number;
  /** The share of each target that is spread evenly over all classes. The default is 0. */
  labelSmoothing?: number;
  /** The default is "mean". */
  reduction?: Reduction;
}

const weighted = elementwise("mul", weigh, (g, weight, cost) => [weigh(g, cost), weigh(weight, g)]);

/** -Σ share·ln softmax(logits) over the classes, whose dim stays. */
function expectedSurprise(logits: Tensor, shares: Operand): Tensor {
  return sum(weighted(shares, neg(logSoftmax(logits))), -1, true);
}

/**
 * -ln softmax(logits)[target], for logits [..., classes]. The targets are classes [...], or
 * probabilities [..., classes].
 *
 * @example
 * const logits = tensor([[2, 0]]);
 * logits.crossEntropy([0]); // 0.127
 * logits.crossEntropy([0], { labelSmoothing: 0.2 }); // 0.327
 */
export function crossEntropy(
  logits: Tensor,
  targets: Indices,
  options: CrossEntropyOptions = {},
): Tensor {
  const op = "crossEntropy";
  const { weight, ignoreIndex, labelSmoothing, reduction } = withDefaults(op, options, {
    weight: undefined,
    ignoreIndex: -100,
    labelSmoothing: 0,
    reduction: "mean" as const,
  });
  checkNumber(op, "labelSmoothing", labelSmoothing, { least: 0, most: 1 });
  const given = targets instanceof Tensor ? targets : tensor(targets);
  const classes = logits.shape[logits.ndim - 1];
  if (weight && !sameShape(weight.shape, [classes])) {
    throw shapeError(op, logits.shape, weight.shape, "differ in their classes");
  }
  const classWeights = weight?.detach() ?? 1;

  if (sameShape(logits.shape, given.shape)) {
    if (ignoreIndex >= 0) throw new RangeError(`${op}: probabilities have no index to ignore`);
    const shares = mul(lerp(given, 1 / classes, labelSmoothing), classWeights);
    return reduced(squeeze(expectedSurprise(logits, shares), -1), reduction);
  }
  if (!sameShape(logits.shape, [...given.shape, classes])) {
    throw shapeError(op, logits.shape, given.shape, "are not [..., classes] and [...]");
  }
  const marked = unsqueeze(given.detach(), -1);
  const target = map(CLASS, [marked, ignoreIndex]);
  const counted = map(COUNTS, [marked, ignoreIndex]);
  const weights = weight ? mul(counted, embedding(target, weight.detach())) : counted;
  let losses = surprise(logits, target, weights);
  if (labelSmoothing > 0) {
    const spread = expectedSurprise(
      logits,
      mul(counted, mul(classWeights, labelSmoothing / classes)),
    );
    losses = add(weighted(1 - labelSmoothing, losses), spread);
  }
  if (reduction === "mean") return div(sum(losses), sum(weights));
  return reduced(squeeze(losses, -1), reduction);
}

/**
 * The loss for one class a row, fused: it never stores the softmax. `target` and `weights` are
 * [..., 1].
 */
function surprise(logits: Tensor, target: Tensor, weights: Tensor): Tensor {
  const classes = logits.shape[logits.ndim - 1];
  const last = logits.ndim - 1;
  const { top, logTotal } = logTotalOf(logits.detach(), [last]);
  return differentiable(
    map(SURPRISE, [weights, logTotal, take(logits, last, target), top]),
    [logits],
    (g) => [
      map(SOFTMAX_LESS_ONE_HOT, [g, weights, logits, top, logTotal, arange(classes), target]),
    ],
    {
      name: "crossEntropy",
      saved: [weights, top, logTotal, target],
      plain: (x: Tensor) =>
        where(weights, mul(neg(gather(logSoftmax(x), last, target)), weights), 0),
    },
  );
}

/** -ln σ(x) is softplus(-x), and -ln(1 - σ(x)) is softplus(x). */
const binarySurprise = elementwise(
  "binaryCrossEntropyWithLogits",
  (x, y, posWeight) =>
    weigh(y.mul(posWeight), softplus(x.neg())).add(weigh(constant(1).sub(y), softplus(x))),
  (g, x, y, posWeight) => [
    g.mul(
      constant(1)
        .sub(y)
        .mul(sigmoid(x))
        .sub(y.mul(posWeight).mul(sigmoid(x.neg()))),
    ),
    g.mul(posWeight.mul(softplus(x.neg())).sub(softplus(x))),
    g.mul(weigh(y, softplus(x.neg()))),
  ],
);

/** For `binaryCrossEntropyWithLogits`. */
export interface BinaryCrossEntropyOptions {
  /** Scales each element's loss. The default is 1. */
  weight?: Operand;
  /** Scales the loss of positive targets. The default is 1. */
  posWeight?: Operand;
  /** The default is "mean". */
  reduction?: Reduction;
}

/**
 * The loss for yes-or-no targets from 0 to 1, in the shape of the logits.
 *
 * @example
 * tensor([0]).binaryCrossEntropyWithLogits(tensor([1])); // 0.693
 */
export function binaryCrossEntropyWithLogits(
  logits: Tensor,
  targets: Tensor,
  options: BinaryCrossEntropyOptions = {},
): Tensor {
  const op = "binaryCrossEntropyWithLogits";
  const defaults = { weight: undefined, posWeight: 1, reduction: "mean" as const };
  const { weight, posWeight, reduction } = withDefaults(op, options, defaults);
  if (!sameShape(logits.shape, targets.shape)) {
    throw shapeError(op, logits.shape, targets.shape, "differ");
  }
  const losses = binarySurprise(logits, targets, posWeight);
  return reduced(weight === undefined ? losses : mul(losses, weight), reduction);
}

const divergence = elementwise(
  "klDiv",
  (logQ, p) => weigh(p, log(p).sub(logQ)),
  (g, logQ, p) => [g.mul(p).neg(), p.ifEqual(0, 0, g.mul(log(p).sub(logQ).add(1)))],
);

const divergenceOfLogs = elementwise(
  "klDiv",
  (logQ, logP) => weigh(exp(logP), logP.sub(logQ)),
  (g, logQ, logP) => [g.mul(exp(logP)).neg(), g.mul(weigh(exp(logP), logP.sub(logQ).add(1)))],
);

/** For `klDiv`. */
export interface KlDivOptions {
  /** Whether `target` holds log-probabilities too. The default is false. */
  logTarget?: boolean;
  /** "batchmean" is the divergence per row; "mean", the default, divides by the classes as well. */
  reduction?: Reduction | "batchmean";
}

/**
 * KL(target ‖ input), where `input` holds log-probabilities.
 *
 * @example
 * tensor([0.5, 0.5]).log().klDiv(tensor([1, 0]), { reduction: "sum" }); // 0.693
 */
export function klDiv(input: Tensor, target: Tensor, options: KlDivOptions = {}): Tensor {
  const defaults = { logTarget: false, reduction: "mean" as const };
  const { logTarget, reduction } = withDefaults("klDiv", options, defaults);
  const terms = (logTarget ? divergenceOfLogs : divergence)(input, target);
  if (reduction === "batchmean") return div(sum(terms), input.shape[0] ?? 1);
  return reduced(terms, reduction);
}
