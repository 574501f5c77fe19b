/** The head: logits that a tanh keeps within ±15, and their cross-entropy as one op. */

import {
  arange,
  assign,
  constant,
  crossEntropy,
  differentiable,
  type Expr,
  elementwise,
  formula,
  isGradEnabled,
  linear,
  noGrad,
  special,
  sumTo,
  type Tensor,
  tensor,
  tidy,
} from "../../engine/mod.ts";

const LOGIT_CAP = 15;
const capped = (x: Expr): Expr => special.tanh(x.mul(1 / LOGIT_CAP)).mul(LOGIT_CAP);
/** The derivative of `capped`, from its value. */
const slopeAt = (y: Expr): Expr => constant(1).sub(y.mul(1 / LOGIT_CAP).square());

const softCap = elementwise("softCap", capped, (grad, _x, y) => [grad.mul(slopeAt(y))]);

/** `[..., tokens]`, for the head's rows of those tokens, `[tokens, width]`. */
export const cappedLogits = (hidden: Tensor, rows: Tensor): Tensor => softCap(linear(hidden, rows));

/** What `summedLoss` comes to, in plain ops. */
export const plainLoss = (hidden: Tensor, rows: Tensor, labels: number[]): Tensor =>
  crossEntropy(cappedLogits(hidden, rows), labels, { reduction: "sum" });

const CAP = formula(capped);
const EXP = formula(special.exp);
const GRADIENT = formula((y, logTotal, token, label) =>
  special
    .exp(y.sub(logTotal))
    .sub(token.ifEqual(label, 1, 0))
    .mul(slopeAt(y)),
);

/**
 * The cross-entropy of `hidden`, `[slots, width]`, summed over its slots. A small model spends most
 * of its training on these logits, so there is only ever one table of them. It turns into its own
 * gradient in place, and is gone when this returns. Capped logits need no shift by their maximum.
 */
export function summedLoss(hidden: Tensor, rows: Tensor, labels: number[]): Tensor {
  const needed = isGradEnabled() && (hidden.requiresGrad || rows.requiresGrad);
  const [loss, ...gradients] = tidy(() => {
    using _ = noGrad();
    const table = linear(hidden, rows);
    assign(table, CAP, [table]);
    const label = tensor(labels).unsqueeze(1);
    const logTotal = sumTo(label.shape, EXP, [table]).log();
    const sum = logTotal.sub(table.gather(1, label)).sum();
    if (!needed) return [sum];
    assign(table, GRADIENT, [table, logTotal, arange(rows.shape[0]), label]);
    return [sum, table.matmul(rows), table.transpose().matmul(hidden)];
  });
  return differentiable(loss, [hidden, rows], (g) => gradients.map((each) => each.mul(g)), {
    name: "summedLoss",
    saved: gradients,
    plain: (x: Tensor, weight: Tensor) => plainLoss(x, weight, labels),
  });
}
