/** Drawing indices at random, in proportion to weights. */

import { formula, IDENTITY, MAX, SUM } from "../formula.ts";
import { checkGenerator, type Generator } from "../numbers/random.ts";
import { withDefaults } from "../plumbing/options.ts";
import { map, reduce } from "../primitives.ts";
import { axisOf } from "../shape.ts";
import { log } from "../special.ts";
import type { Tensor } from "../tensor.ts";
import { arange, rand } from "./create.ts";
import { cumsum } from "./cumulative.ts";
import { MIN } from "./reductions.ts";
import { topk } from "./sorting.ts";
import { squeeze, unsqueeze } from "./views.ts";

/** Adds up to the number of classes that can be drawn, or to NaN if a weight is no weight. */
const CAN_BE_DRAWN = formula((weight) =>
  weight.ifLess(0, NaN, weight.ifLess(Infinity, weight.ifEqual(0, 0, 1), NaN)),
);
const IF_ENOUGH = formula((index, available, needed) =>
  needed.ifLess(available.add(1), index, NaN),
);

const END_OF_SHARE = formula((weight, runningTotal) => weight.ifEqual(0, 0, runningTotal));
const INDEX_IF_BEYOND = formula((end, total, draw, index) =>
  draw.mul(total).ifLess(end, index, Infinity),
);

/** Lay the weights end to end, pick a point, and find the first share that ends beyond it. */
function withReplacement(weights: Tensor, count: number, generator: Generator): Tensor {
  const last = weights.ndim - 1;
  const ends = unsqueeze(map(END_OF_SHARE, [weights, cumsum(weights, last)]), last);
  const total = reduce(MAX, IDENTITY, [ends], [last + 1]);
  const draws = rand([...weights.shape.with(last, count), 1], generator);
  const operands = [ends, total, draws, arange(weights.shape[last])];
  return squeeze(reduce(MIN, INDEX_IF_BEYOND, operands, [last + 1]), -1);
}

const PACE = formula((weight, draw) => weight.ifEqual(0, -1, weight.div(log(draw).neg())));

/** A race: each class takes an exponential time over its weight, and they finish in turn. */
function withoutReplacement(weights: Tensor, count: number, generator: Generator): Tensor {
  return topk(map(PACE, [weights, rand(weights.shape, generator)]), count).indices;
}

/**
 * Draws `count` indices for each row of weights [..., classes], as [..., count]. A row gives NaNs
 * if it has a negative or infinite weight, as logits may, or too few weights above 0.
 *
 * @example
 * tensor([0, 5, 0]).multinomial(2, new Generator(1), { replacement: true }); // [1, 1]
 */
export function multinomial(
  weights: Tensor,
  count: number,
  generator: Generator,
  options: { replacement?: boolean } = {},
): Tensor {
  checkGenerator("multinomial", generator);
  const { replacement } = withDefaults("multinomial", options, { replacement: false });
  const last = axisOf("multinomial", weights.shape, -1);
  const needed = replacement ? 1 : count;
  if (!(Number.isInteger(count) && count > 0 && needed <= weights.shape[last])) {
    throw new RangeError(`multinomial: cannot draw ${count} from ${weights.shape[last]} classes`);
  }
  const draw = needed === 1 ? withReplacement : withoutReplacement;
  const available = reduce(SUM, CAN_BE_DRAWN, [weights], [last]);
  return map(IF_ENOUGH, [draw(weights.detach(), count, generator), available, needed]);
}
