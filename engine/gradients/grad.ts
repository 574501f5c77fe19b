/**
 * Gradients as values. `backward` applies the rules with recording off; here it may stay on, and
 * since rules are made of ops, the gradient then has a graph of its own.
 */

import { applyRule, differentiable, walkBack } from "../autodiff.ts";
import { GradMode, isGradEnabled, noGrad } from "../grad-mode.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { tidy } from "../plumbing/tidy.ts";
import { fill } from "../primitives.ts";
import { Slot } from "../slot.ts";
import { needsGrad, type Operand, Tensor } from "../tensor.ts";
import { tensorsBehind } from "./graph.ts";

/**
 * The derivative of `f`, whose result is one number, with respect to its first argument. It
 * changes no tensor's `grad`, and what it gives can be differentiated again.
 *
 * @example
 * const cube = (x: Tensor) => x.pow(3);
 * grad(grad(cube))(tensor(2)); // 12
 */
export function grad<Rest extends unknown[]>(
  f: (x: Tensor, ...rest: Rest) => Tensor,
  ...extra: []
): (x: Tensor, ...rest: Rest) => Tensor {
  if (typeof f !== "function") throw new TypeError("grad takes a function, as in grad(f)(x)");
  refuseExtra("grad", extra, "it always takes the derivative by the first argument of f");
  return (x, ...rest) =>
    tidy(() => {
      if (!(x instanceof Tensor)) throw new TypeError("grad: the first argument must be a tensor");
      const input = standIn(x).requiresGrad_();
      const y = whileRecording(() => f(input, ...rest));
      if (y.numel?.() !== 1) throw new RangeError("grad: f must give a tensor of one element");
      // The gradient needs a graph only if someone further out can ask for its derivative.
      const isWanted = (each: Tensor): boolean =>
        each !== input && each.requiresGrad && !each.origin;
      using _ = tensorsBehind(y).some(isWanted) ? undefined : noGrad();
      return gradientsOf(y, fill(y.shape, 1), [input])[0] || fill(x.shape, 0);
    });
}

export function whileRecording<T>(compute: () => T): T {
  using _ = new GradMode(true);
  return compute();
}

/** The same values under a new name, to tell this use of `x` from any other. */
function standIn(x: Tensor): Tensor {
  return differentiable(x.detach(), [x], (g) => [g], { name: "alias" });
}

/** The gradients that flow from `root` as far as `ends`; false where none arrives. */
export function gradientsOf(root: Tensor, seed: Tensor, ends: Operand[]): (Tensor | false)[] {
  const found = ends.map(() => new Slot());
  walkBack(root, seed, (tensor, grad) => {
    if (!ends.includes(tensor)) return flowBack(tensor, grad);
    found[ends.indexOf(tensor)].value = grad;
    return [];
  });
  return found.map(({ value }) => value ?? false);
}

/** A rule that reads saved values hides how they depend on the inputs, so its graph would lie. */
function flowBack(tensor: Tensor, grad: Tensor): readonly (Tensor | false)[] {
  const { origin } = tensor;
  if (!isGradEnabled() || !origin?.saved.length) return applyRule(tensor, grad);
  const { name, inputs, plain } = origin;
  if (plain) {
    const ends = inputs.map((input) => (needsGrad(input) ? standIn(input) : input));
    return gradientsOf(plain(...(ends as never[])), grad, ends);
  }
  const refuse = (): never => {
    throw new Error(`${name} has no second derivative: it saves values, and has no plain form`);
  };
  return noGrad(() => applyRule(tensor, grad)).map(
    (flow) => flow && differentiable(flow.detach(), [grad, ...inputs], refuse, { name }),
  );
}
