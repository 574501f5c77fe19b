/**
 * Lesson 3: reverse mode.
 *
 * Each op leaves a record, its `origin`: the inputs, and a rule that turns the gradient of the
 * result into theirs. `backward` only walks those records. Here we write it again.
 */
import assert from "node:assert/strict";
import { noGrad, ones, type Tensor, tensor, toMermaid } from "gaugelab/engine";

const a = tensor(2).requiresGrad_();
const b = tensor(3).requiresGrad_();
const product = a.mul(b);
const loss = product.square().add(product); // `product` is used twice.

assert.equal(product.origin?.name, "mul");
assert.deepEqual(product.origin?.inputs, [a, b]);
assert.equal(a.origin, undefined); // No op made it: it is a leaf.

// Paste this into any Mermaid viewer, such as a Markdown file on GitHub.
console.log(toMermaid(loss, { a, b, product, loss }));

/** Every tensor behind `x`, each after all that it was made from. */
function inOrder(x: Tensor, order = new Set<Tensor>()): Set<Tensor> {
  for (const input of x.origin?.inputs ?? []) {
    if (typeof input !== "number" && !order.has(input)) inOrder(input, order);
  }
  return order.add(x);
}

function gradientsOf(root: Tensor): Map<Tensor, Tensor> {
  using _ = noGrad(); // Rules are made of ops too, and we need no record of those.
  const gradients = new Map([[root, ones(root.shape)]]);
  // In reverse order, a tensor's turn comes after all of its uses, so its gradient is complete.
  for (const x of [...inOrder(root)].reverse()) {
    const gradient = gradients.get(x);
    if (!x.origin || !gradient) continue;
    const flows = x.origin.backward(gradient);
    for (const [i, input] of x.origin.inputs.entries()) {
      const flow = flows[i];
      if (typeof input === "number" || !flow) continue;
      gradients.set(input, gradients.get(input)?.add(flow) ?? flow);
    }
  }
  return gradients;
}

const ours = gradientsOf(loss);
assert.equal(await ours.get(product)?.item(), 13); // 2·6 through the square, and 1 through the sum.
assert.equal(await ours.get(a)?.item(), 39);

// One walk gives every leaf its gradient, at about the cost of computing the loss. That is why
// networks train in reverse mode, and not by nudging each of a million weights.
loss.backward();
for (const leaf of [a, b]) assert.equal(await leaf.grad?.item(), await ours.get(leaf)?.item());

// `backward` adds to what is there, which is why a training loop first calls `zeroGrad`.
loss.backward();
assert.equal(await a.grad?.item(), 78);

// `detach` gives the same values with no record, so no gradient flows through it.
const stopped = gradientsOf(a.mul(b.detach()));
assert.deepEqual([stopped.has(a), stopped.has(b)], [true, false]);

// Exercise: make `b` a vector, and the loss a sum. Our gradient for `a` now has the wrong shape.
// Mend that with lesson 2, and then compare with `accumulate` in engine/autodiff.ts.
