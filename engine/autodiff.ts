/** Reverse-mode autodiff: ops record how they were made, and `backward` walks the record. */

import { IDENTITY, PLUS } from "./formula.ts";
import { isGradEnabled, noGrad } from "./grad-mode.ts";
import { scope } from "./memory.ts";
import { checkList } from "./plumbing/options.ts";
import { checkFlows, checkOp, checkSeed } from "./plumbing/rule-checks.ts";
import { fill, map, sumTo } from "./primitives.ts";
import { broadcastStrides, type Shape, sameShape } from "./shape.ts";
import { Slot } from "./slot.ts";
import { type Backward, needsGrad, type Operand, type OpNotes, type Tensor } from "./tensor.ts";

/**
 * Declares that `result` was computed from `inputs`, and how its gradient flows back to them.
 * The rule gives a list with a gradient for each input, in the input's shape or in one to which
 * it was broadcast. It may read the result, the inputs and what `notes` saves.
 */
export function differentiable(
  result: Tensor,
  inputs: readonly Operand[],
  backward: Backward,
  notes: OpNotes = {},
): Tensor {
  if (!isGradEnabled() || !checkList("differentiable", inputs, "y, [x], rule").some(needsGrad))
    return result;
  checkOp(result, inputs, notes);
  const { name = "op", saved = [], plain } = notes;
  result.link({ name, inputs, backward, saved, plain, version: versionOf(result, inputs) });
  return result;
}

/** Adds d(root)/d(leaf) to the `grad` of every leaf that requires one. `seed` is root's own. */
export function backward(root: Tensor, seed?: Tensor): void {
  if (!root.requiresGrad) {
    const cure = isGradEnabled() ? "call requiresGrad_() on its inputs" : "a noGrad() is open";
    throw new Error(`backward: this tensor does not require a gradient; ${cure}`);
  }
  checkSeed(root, seed);
  using _mode = noGrad();
  using _walk = scope();
  walkBack(root, seed?.detach() ?? fill(root.shape, 1), (tensor, grad) => {
    if (!tensor.origin) addToLeaf(tensor, grad);
    return applyRule(tensor, grad);
  });
}

/** Visits each tensor behind `root` with its whole gradient. `step` gives those of its inputs. */
export function walkBack(
  root: Tensor,
  seed: Tensor,
  step: (tensor: Tensor, grad: Tensor) => ReturnType<Backward>,
): void {
  const waiting = countUses(root);
  const ready = [{ tensor: root, grad: new Slot(seed) }];

  for (let next = ready.pop(); next; next = ready.pop()) {
    using _step = scope();
    const { tensor, grad } = next;
    const flows = grad.value ? step(tensor, grad.value) : [];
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

/** One step of the chain rule. A leaf has no inputs, so there the walk ends. */
export function applyRule(tensor: Tensor, grad: Tensor): ReturnType<Backward> {
  if (!tensor.origin) return [];
  const { name, inputs, backward, version } = tensor.origin;
  if (version !== versionOf(tensor, inputs)) {
    throw new Error(`backward: a tensor that the gradient of ${name} needs was changed in place`);
  }
  const flows = backward(grad);
  checkFlows(tensor.origin, flows);
  return flows;
}

function versionOf(result: Tensor, inputs: readonly Operand[]): number {
  let version = result.storage.version;
  for (const input of inputs) if (typeof input !== "number") version += input.storage.version;
  return version;
}

function addToLeaf(leaf: Tensor, grad: Tensor): void {
  // A rule may hand one tensor to several inputs, and each leaf must own its gradient.
  const isFree = grad.isContiguous() && !grad.shared && !grad.storage.shared;
  if (leaf.grad) leaf.grad = map(PLUS, [leaf.grad, grad]);
  else leaf.grad = isFree ? grad.detach() : map(IDENTITY, [grad]);
}

/** Broadcasting is undone here and nowhere else: a value used many times gets the sum. */
function accumulate({ tensor, grad }: Pending, flow: Tensor): Tensor {
  const own = sameShape(flow.shape, tensor.shape) ? flow : unbroadcast(flow, tensor.shape);
  if (!grad.value) return own;
  const terms = [grad.value, own];
  return differentiable(map(PLUS, terms), terms, (g) => [g, g], { name: "add" });
}

// These are ops like any other, so that a gradient can have a gradient of its own.
function unbroadcast(x: Tensor, shape: Shape): Tensor {
  const total = sumTo(shape, IDENTITY, [x]);
  return differentiable(total, [x], (g) => [broadcast(g, x.shape)], { name: "sum" });
}

export function broadcast(x: Tensor, shape: Shape): Tensor {
  const stretched = x.asStrided(shape, broadcastStrides(x.shape, x.stride, shape));
  return differentiable(stretched, [x], (g) => [g], { name: "expand" });
}
