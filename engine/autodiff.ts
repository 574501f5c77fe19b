/** Reverse-mode autodiff: ops record how they were made, and `backward` walks the record. */
import { IDENTITY, PLUS } from "./formula.ts";
import { Slot, scope } from "./memory.ts";
import { fill, map, sumTo } from "./primitives.ts";
import { sameShape, shapeError } from "./shape.ts";
import { type Backward, needsGrad, type Operand, type Tensor } from "./tensor.ts";

let recording = true;

export function isGradEnabled(): boolean {
  return recording;
}

/** After `using _ = noGrad()`, the ops in a block leave no record. */
export function noGrad(): Disposable {
  const before = recording;
  recording = false;
  return {
    [Symbol.dispose]: () => {
      recording = before;
    },
  };
}

/**
 * Declares that `result` was computed from `inputs`, and how its gradient flows back to them.
 * The rule may read the result, the inputs and `saved`. It may return a gradient in the shape
 * to which an input was broadcast.
 */
export function differentiable(
  result: Tensor,
  inputs: readonly Operand[],
  backward: Backward,
  saved: readonly Tensor[] = [],
): Tensor {
  if (recording && inputs.some(needsGrad)) {
    result.link({ inputs, backward, version: versionOf(result, inputs) }, saved);
  }
  return result;
}

function versionOf(result: Tensor, inputs: readonly Operand[]): number {
  let version = result.storage.version;
  for (const input of inputs) if (typeof input !== "number") version += input.storage.version;
  return version;
}

/** Adds d(root)/d(leaf) to the `grad` of every leaf that requires one. */
export function backward(root: Tensor, seed?: Tensor): void {
  if (!root.requiresGrad) throw new Error("backward: this tensor does not require a gradient");
  if (seed ? !sameShape(root.shape, seed.shape) : root.numel() !== 1) {
    throw shapeError("backward", root.shape, seed?.shape ?? [], "differ: result and gradient");
  }
  using _mode = noGrad();
  using _walk = scope();
  const waiting = countUses(root);
  const ready = [{ tensor: root, grad: new Slot(seed?.detach() ?? fill(root.shape, 1)) }];

  for (let next = ready.pop(); next; next = ready.pop()) {
    using _step = scope();
    const { tensor, grad } = next;
    const flows = grad.value ? flowBack(tensor, grad.value) : [];
    tensor.origin?.inputs.forEach((input, position) => {
      const entry = waiting.get(input);
      if (!entry) return;
      if (flows[position]) entry.grad.value = accumulate(entry, flows[position]);
      // A tensor's gradient is complete once every op that used it has been heard from.
      if (--entry.uses === 0) ready.push(entry);
    });
    grad.value = undefined;
  }
}

interface Pending {
  readonly tensor: Tensor;
  readonly grad: Slot<Tensor>;
  uses: number;
}

function countUses(root: Tensor): Map<Operand, Pending> {
  const waiting = new Map<Operand, Pending>();
  const unvisited = [root];
  for (let tensor = unvisited.pop(); tensor; tensor = unvisited.pop()) {
    for (const input of tensor.origin?.inputs ?? []) {
      if (!needsGrad(input)) continue;
      const entry = waiting.get(input) ?? { tensor: input, grad: new Slot<Tensor>(), uses: 0 };
      if (entry.uses++ > 0) continue;
      waiting.set(input, entry);
      unvisited.push(input);
    }
  }
  return waiting;
}

/** One step of the chain rule. At a leaf there is nowhere further to go, and the gradient stays. */
function flowBack(tensor: Tensor, grad: Tensor): readonly (Tensor | false)[] {
  const { origin } = tensor;
  if (!origin) {
    if (tensor.grad) tensor.grad = map(PLUS, [tensor.grad, grad]);
    else tensor.grad = grad.isContiguous() ? grad.detach() : map(IDENTITY, [grad]);
    return [];
  }
  if (origin.version !== versionOf(tensor, origin.inputs)) {
    throw new Error("backward: a tensor that the gradient needs was changed in place");
  }
  return origin.backward(grad);
}

/** Broadcasting is undone here and nowhere else: a value used many times gets the sum. */
function accumulate({ tensor, grad }: Pending, flow: Tensor): Tensor {
  const own = sameShape(flow.shape, tensor.shape) ? flow : sumTo(tensor.shape, IDENTITY, [flow]);
  return grad.value ? map(PLUS, [grad.value, own]) : own;
}
