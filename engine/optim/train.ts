/** The parts of a training loop: batches, and one step with its temporaries freed at the end. */

import { backward } from "../autodiff.ts";
import { compile } from "../compile/compile.ts";
import { formula, IDENTITY, SQUARE, SUM } from "../formula.ts";
import { scope } from "../memory.ts";
import { checkGenerator, type Generator } from "../numbers/random.ts";
import { tensor } from "../ops/create.ts";
import { assign } from "../ops/inplace.ts";
import { narrow, reshape } from "../ops/mod.ts";
import { item } from "../ops/read.ts";
import { withDefaults } from "../plumbing/options.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { tidy } from "../plumbing/tidy.ts";
import { map, mapInto, reduce } from "../primitives.ts";
import { empty, Tensor } from "../tensor.ts";
import type { Optimizer } from "./optimizer.ts";
import { replayed } from "./replayed.ts";

const ROOT = formula((x) => x.sqrt());
const SHRINK = formula((g, norm, maxNorm) => g.mul(maxNorm.div(norm.add(1e-6)).min(1)));

const gradsOf = (parameters: readonly Tensor[]): Tensor[] =>
  [...new Set(parameters)].flatMap(({ grad }) => grad ?? []);

function checkMaxNorm(maxNorm: number): void {
  if (!(maxNorm < 0)) return;
  throw new RangeError(`clipGradNorm: a norm of ${maxNorm} would turn the gradients round`);
}

function jointNorm(grads: Tensor[]): Tensor {
  const squares = empty([grads.length]);
  grads.forEach((grad, i) => {
    const total = reduce(SUM, SQUARE, [reshape(grad, [grad.numel()])], [0]);
    mapInto(narrow(squares, 0, i, 1), IDENTITY, [total]);
  });
  return reshape(map(ROOT, [reduce(SUM, IDENTITY, [squares], [0])]), []);
}

/** `clipGradNorm` for a compiled step. Its gradients are new, so they can be changed in place. */
const replayClipping = compile((grads: Tensor[], maxNorm: Tensor) => {
  const norm = jointNorm(grads);
  for (const grad of grads) assign(grad, SHRINK, [grad, norm, maxNorm]);
});

/**
 * Scales the gradients so that their joint norm is at most `maxNorm`. Gives the norm before.
 *
 * @example
 * const w = tensor([3, 4]).requiresGrad_();
 * w.square().sum().backward();
 * clipGradNorm([w], 1); // 10
 * w.grad; // [0.6, 0.8]
 */
export function clipGradNorm(parameters: readonly Tensor[], maxNorm: number, ...extra: []): Tensor {
  refuseExtra("clipGradNorm", extra, "it has only the 2-norm");
  checkMaxNorm(maxNorm);
  return tidy(() => {
    const distinct = [...new Set(parameters)];
    const norm = jointNorm(gradsOf(distinct));
    for (const parameter of distinct) {
      parameter.grad &&= map(SHRINK, [parameter.grad, norm, maxNorm], "clipGradNorm");
    }
    return norm;
  });
}

/**
 * Computes the loss, steps the optimisers down its gradient, and gives the loss. With `maxGradNorm`
 * it clips the gradients first; by default it does not. If the loss is the result of a compiled
 * function, the clipping and the steps of `Adam`, `AdamW` and `SGD` are compiled too.
 *
 * @example
 * const w = tensor(3).requiresGrad_();
 * await trainStep(new SGD([w], { lr: 1 }), () => w.square(), { maxGradNorm: 1 }); // 9
 * w; // 2
 */
export async function trainStep(
  optimizers: Optimizer | readonly Optimizer[],
  computeLoss: () => Tensor,
  options: { maxGradNorm?: number } = {},
): Promise<number> {
  const { maxGradNorm } = withDefaults("trainStep", options, { maxGradNorm: undefined });
  using _ = scope();
  const all = [...new Set([optimizers].flat())];
  for (const optimizer of all) optimizer.zeroGrad();
  const loss = computeLoss();
  if (!(loss instanceof Tensor))
    throw new TypeError("trainStep: the function must return the loss, and not be async");
  backward(loss);
  const isCompiled = loss.origin?.name === "compile";
  if (maxGradNorm !== undefined) {
    const parameters = all.flatMap((optimizer) => optimizer.parameters);
    checkMaxNorm(maxGradNorm);
    if (isCompiled) replayClipping(gradsOf(parameters), tensor(maxGradNorm));
    else clipGradNorm(parameters, maxGradNorm);
  }
  if (isCompiled) for (const optimizer of all) replayed.add(optimizer);
  for (const optimizer of all) optimizer.step();
  return item(loss);
}

/**
 * One epoch: the indices from 0 to `count` - 1 in random order, cut into batches for `indexSelect`.
 * The last batch may be short, unless `dropLast` is set, which by default it is not.
 *
 * @example
 * const batches = shuffledBatches(5, 2, new Generator(1));
 * batches.length; // 3
 * ones([5, 3]).indexSelect(0, batches[0]).shape; // [2, 3]
 */
export function shuffledBatches(
  count: number,
  batchSize: number,
  generator: Generator,
  options: { dropLast?: boolean } = {},
): Int32Array[] {
  const { dropLast } = withDefaults("shuffledBatches", options, { dropLast: false });
  if (!(Number.isInteger(count) && count >= 0 && Number.isInteger(batchSize) && batchSize > 0)) {
    throw new RangeError(
      "shuffledBatches takes the number of examples, and then a batch size above 0",
    );
  }
  const order = checkGenerator("shuffledBatches", generator).permutation(count);
  const length = (dropLast ? Math.floor : Math.ceil)(count / batchSize);
  return Array.from({ length }, (_, i) => order.slice(i * batchSize, (i + 1) * batchSize));
}
