/**
 * Lesson 1: a gradient by hand.
 *
 * A gradient says how fast a loss changes as each weight does. We find one in three ways, and
 * then use it. Run a lesson with `bun engine/lessons/1-gradient-by-hand.ts`.
 */
import assert from "node:assert/strict";
import { grad, type Tensor, tensor } from "gaugelab/engine";

// loss = Σ (x·w)², with x = [1, 2] and a single weight w = 3.
const x = tensor([1, 2]);
const lossAt = (w: Tensor): Tensor => x.mul(w).square().sum();

// Reading a value is asynchronous, because on a GPU it may not be ready yet.
assert.equal(await lossAt(tensor(3)).item(), 45);

// First way: nudge w, and see how far the loss moves. That is two runs for every weight.
const nudge = 1 / 64;
const above = await lossAt(tensor(3 + nudge)).item();
const below = await lossAt(tensor(3 - nudge)).item();
assert.equal((above - below) / (2 * nudge), 30);

// Second way: the chain rule, from the loss back to w, one op at a time.
const y = x.mul(3); // [3, 6]
const ofSquares = tensor([1, 1]); // A sum grows as fast as any one of its terms.
const ofY = ofSquares.mul(y.mul(2)); // y² grows 2y times as fast as y: [6, 12].
const ofEachUse = ofY.mul(x); // x·w grows x times as fast as w: [6, 24].
const ofW = ofEachUse.sum(); // w was used twice, so its two effects add up.
assert.equal(await ofW.item(), 30);

// Third way: let the engine do the second. Ops on w now remember how they were made.
const w = tensor(3).requiresGrad_();
const loss = lossAt(w);
console.log("loss:", loss);
loss.backward();
console.log("w.grad:", w.grad);
assert.equal(await w.grad?.item(), 30);

// `grad` turns a function into its derivative, which is a function like any other.
const slopeAt = grad(lossAt);
const curvatureAt = grad(slopeAt);
assert.equal(await curvatureAt(tensor(3)).item(), 10); // The loss is 5w².

// To learn is to step against the gradient, again and again.
let guess = tensor(3);
for (let step = 0; step < 20; step++) guess = guess.sub(slopeAt(guess).mul(0.05));
console.log("after 20 steps:", guess);
assert(Math.abs(await guess.item()) < 1e-5);

// Exercise: raise the rate from 0.05 until the steps make things worse. Can you tell that rate
// beforehand from `curvatureAt`? Which rate reaches the minimum in a single step?
