/** The mistakes in a rule, or in a call of `backward`, that would give a wrong gradient, or none. */
import { sameShape, shapeError, stretchesTo } from "../shape.ts";
import {
  type Backward,
  needsGrad,
  type Operand,
  type OpNotes,
  type Origin,
  Tensor,
} from "../tensor.ts";

export function checkSeed(root: Tensor, seed: Tensor | undefined): void {
  if (seed && !(seed instanceof Tensor)) {
    throw new TypeError("backward takes a tensor or nothing, and always keeps the graph");
  }
  if (seed ? sameShape(root.shape, seed.shape) : root.numel() === 1) return;
  const cause = seed ? "differ: result and gradient" : "differ; take the sum() or mean() first";
  throw shapeError("backward", root.shape, seed?.shape ?? [], cause);
}

export function checkOp(result: Tensor, inputs: readonly Operand[], notes: OpNotes): void {
  if (Array.isArray(notes)) {
    throw new TypeError("differentiable: give the tensors that the rule reads as { saved: [y] }");
  }
  // A tensor that is its own input would be a loop in the graph.
  if (!inputs.includes(result)) return;
  const cause = "belong to one tensor, both result and input; give x.detach() as the result";
  throw shapeError("differentiable", result.shape, result.shape, cause);
}

export function checkFlows({ name, inputs }: Origin, flows: ReturnType<Backward>): void {
  for (let position = 0; position < inputs.length; position++) {
    const input = inputs[position];
    if (!needsGrad(input)) continue;
    const flow = flows?.[position];
    if (!(position < flows?.length) || (flow && !(flow instanceof Tensor))) {
      throw new TypeError(`${name}: its rule must give a list, with a tensor or false per input`);
    }
    if (flow && !stretchesTo(input.shape, flow.shape)) {
      throw shapeError(name, input.shape, flow.shape, `differ: input ${position} and its gradient`);
    }
  }
}
