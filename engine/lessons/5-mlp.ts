/**
 * Lesson 5: a multilayer perceptron.
 *
 * No straight line parts two spirals. Linear layers with a bend between them can.
 */
import assert from "node:assert/strict";
import {
  AdamW,
  cat,
  Generator,
  Linear,
  Module,
  noGrad,
  rand,
  scope,
  type Tensor,
  tensor,
  trainStep,
} from "gaugelab/engine";

// Nothing draws from a hidden source. With this seed, every run prints the same numbers.
const random = new Generator(1);

/** Points [count, 2], and which of two arms each lies on, [count]. */
function spirals(count: number): [Tensor, Tensor] {
  const arm = rand([count, 1], random).lt(0.5);
  const radius = rand([count, 1], random).mul(0.9).add(0.1);
  const angle = radius.mul(8).add(arm.mul(Math.PI));
  return [cat([angle.cos(), angle.sin()], 1).mul(radius), arm.squeeze(1)];
}

// A module finds the parameters in its fields, and in the modules in its fields.
class Mlp extends Module {
  first = new Linear(2, 32, random);
  second = new Linear(32, 32, random);
  last = new Linear(32, 2, random);

  /** Points [count, 2] to logits [count, 2]: a score for each arm. */
  forward(points: Tensor): Tensor {
    const hidden = this.first.forward(points).relu();
    return this.last.forward(this.second.forward(hidden).relu());
  }
}

const model = new Mlp();
assert.deepEqual(Object.keys(model.stateDict()).slice(0, 2), ["first.weight", "first.bias"]);
const optimizer = new AdamW(model.parameters(), { lr: 0.01 });

for (let step = 0; step < 400; step++) {
  // This frees the step's tensors at its end, which is sooner than the garbage collector would.
  using _ = scope();
  const [points, arms] = spirals(128);
  const loss = model.forward(points).crossEntropy(arms);
  optimizer.zeroGrad();
  loss.backward();
  optimizer.step();
  if (step % 100 === 0) console.log(`step ${step}: loss ${(await loss.item()).toFixed(3)}`);
}

// Judge a model on points that it has not seen.
const [unseen, answers] = spirals(1000);
async function accuracyOf(judged: Mlp | Linear): Promise<number> {
  return await noGrad(() => judged.forward(unseen).argmax(1).eq(answers).mean()).item();
}
assert((await accuracyOf(model)) > 0.98);

// A single linear layer does far worse, even if it trains on those very points. `trainStep` is
// the body of the loop above, scope and all.
const line = new Linear(2, 2, random);
const lineOptimizer = new AdamW(line.parameters(), { lr: 0.05 });
for (let step = 0; step < 200; step++) {
  await trainStep(lineOptimizer, () => line.forward(unseen).crossEntropy(answers));
}
assert((await accuracyOf(line)) < 0.75);

// The network's answer all over the plane.
for (let y = 1; y >= -1; y -= 1 / 8) {
  const points = tensor(Array.from({ length: 49 }, (_, i) => [i / 24 - 1, y]));
  const arms = await noGrad(() => model.forward(points).argmax(1)).data();
  console.log(Array.from(arms, (arm) => (arm ? "#" : "·")).join(""));
}

// Exercise: take out the two calls of `relu`. Why are three layers now no better than one? Then
// find the narrowest network that still passes. playground/index.html lets you watch one learn.
