/** Checking gradients against the definition: nudge an input, and see how far the result moves. */

import { noGrad } from "../grad-mode.ts";
import { scope } from "../memory.ts";
import { tensor } from "../ops/create.ts";
import { data } from "../ops/read.ts";
import { withDefaults } from "../plumbing/options.ts";
import { Tensor } from "../tensor.ts";
import { gradientsOf, whileRecording } from "./grad.ts";

/** The defaults are looser than PyTorch's, which checks in float64. */
export interface GradcheckOptions {
  /** The size of a nudge: 1/256. Keep inputs further than this from any kink, such as relu's. */
  eps?: number;
  /** The difference that is always allowed: 0.001. */
  atol?: number;
  /** What is allowed besides, as a share of the slope: 0.01. */
  rtol?: number;
}

/** A few float32 roundings, as a share of the value. */
const ROUNDING = 2.4e-7;

/**
 * Compares every derivative of `f` with a central difference, for the inputs that require a
 * gradient. It resolves to true, or rejects and names the first that differs.
 */
export async function gradcheck(
  f: (...inputs: Tensor[]) => Tensor,
  inputs: Tensor | readonly Tensor[],
  options: GradcheckOptions = {},
): Promise<true> {
  const { eps, atol, rtol } = withDefaults("gradcheck", options, {
    eps: 1 / 256,
    atol: 1e-3,
    rtol: 1e-2,
  });
  const given = [inputs].flat();
  if (!given.some((x) => x.requiresGrad)) {
    throw new Error("gradcheck: no input requires a gradient; call requiresGrad_() on one");
  }
  for (const [position, x] of given.entries()) {
    if (!x.requiresGrad) continue;
    const at = (input: Tensor): Tensor => whileRecording(() => f(...given.with(position, input)));
    const claimed = await jacobian(at, x);
    const values = await data(x);
    for (const [i, value] of values.entries()) {
      using _ = scope();
      const [high, low] = [value + eps, value - eps].map(Math.fround);
      const moved = (to: number): Tensor => at(tensor(values.with(i, to), x.shape));
      const [above, below] = await Promise.all([data(moved(high)), data(moved(low))]);
      for (const [j, row] of claimed.entries()) {
        const slope = above[j] === below[j] ? 0 : (above[j] - below[j]) / (high - low);
        const allowed = atol + rtol * Math.abs(slope) + (ROUNDING * Math.abs(above[j])) / eps;
        if (Math.abs(row[i] - slope) <= allowed) continue;
        throw new Error(
          `gradcheck: d result[${j}] / d input${position}[${i}] is ${row[i].toPrecision(4)} by ` +
            `the gradient rule, but ${slope.toPrecision(4)} by finite differences`,
        );
      }
    }
  }
  return true;
}

/** [result's elements, x's elements], a row for each backward pass. */
async function jacobian(f: (x: Tensor) => Tensor, x: Tensor): Promise<Float32Array[]> {
  using _ = scope();
  const input = x.detach().requiresGrad_();
  const y = f(input);
  if (!(y instanceof Tensor)) {
    throw new TypeError("gradcheck: f must give one tensor; check several one at a time");
  }
  const rows: Float32Array[] = [];
  for (let j = 0; j < y.numel(); j++) {
    using _row = scope();
    const seed = tensor(new Float32Array(y.numel()).with(j, 1), y.shape);
    const [found] = noGrad(() => gradientsOf(y, seed, [input]));
    rows.push(found ? await data(found) : new Float32Array(x.numel()));
  }
  return rows;
}
