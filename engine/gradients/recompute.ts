/** Time for memory: forget the tensors inside a function, and make them again for its gradient. */

import { differentiable } from "../autodiff.ts";
import { isGradEnabled } from "../grad-mode.ts";
import type { Generator } from "../numbers/random.ts";
import { checkList } from "../plumbing/options.ts";
import { tidy } from "../plumbing/tidy.ts";
import type { Tensor } from "../tensor.ts";
import { gradientsOf, whileRecording } from "./grad.ts";
import { tensorsBehind } from "./graph.ts";

/**
 * `compute(inputs, generator)` as one op, which keeps only its inputs and runs again in the backward
 * pass, as `torch.utils.checkpoint` does. It may use weights from outside. It must give the same
 * result again, so it draws only from the generator that it is handed. It has no second derivative.
 *
 * @example
 * const x = tensor([1, 2]).requiresGrad_();
 * recompute(([y]) => y.square().mul(3), [x]).sum().backward();
 * x.grad; // [6, 12]
 */
export function recompute(
  compute: (inputs: Tensor[], generator: Generator) => Tensor,
  inputs: readonly Tensor[],
  generator?: Generator,
): Tensor {
  checkList("recompute", inputs, "f, [x]");
  if (!isGradEnabled()) return compute([...inputs], generator as Generator);
  const beforeDrawing = generator?.clone();

  /** The inputs go in as leaves, so that the graph made here ends at them. */
  function record(draws?: Generator) {
    const leaves = inputs.map((x) => x.detach().requiresGrad_(x.requiresGrad));
    return { leaves, y: whileRecording(() => compute(leaves, draws as Generator)) };
  }

  let graph: Tensor[] = [];
  const result = tidy(() => {
    const { y } = record(generator);
    graph = tensorsBehind(y);
    return y.detach();
  });
  const outside = survivorsRead(graph);
  const backward = (g: Tensor): (Tensor | false)[] => {
    const { leaves, y } = record(beforeDrawing?.clone());
    return gradientsOf(y, g, [...leaves, ...outside]);
  };
  const all = [...inputs, ...outside];
  return differentiable(result, all, backward, { name: "recompute", saved: all });
}

/** What the function made has gone with its scope. What those ops read and is still here, it did not. */
function survivorsRead(graph: readonly Tensor[]): Tensor[] {
  const read = graph.flatMap((x) => (x.released ? (x.origin?.inputs ?? []) : []));
  return [...new Set([graph[0], ...read])].filter(
    (x): x is Tensor => typeof x !== "number" && !x.released,
  );
}
