/**
 * Lesson 9: record once, and replay.
 *
 * A small op spends its time in JavaScript, choosing loops and making tensors, and a large one
 * spends it on a pass over memory. But a training step makes the same calls every time.
 */
import assert from "node:assert/strict";
import { AdamW, compile, Generator, ones, randn, type Tensor, trainStep } from "gaugelab/engine";

// 1. Record. `compile` runs the function on a back end that computes nothing, and writes down
// each call. Here t0 and t1 are the arguments, and {0,1} are the strides of a broadcast.
const distances = compile((points: Tensor, centre: Tensor) => {
  const offsets = points.sub(centre);
  offsets.exp(); // Nothing uses this.
  return offsets.square().sum(1).sqrt();
});
const { before, after } = distances.explain(ones([100, 32]), ones([32]));
console.log(`Recorded:\n${before}\n`);

// 2. Improve. One pass drops what nothing uses. The next moves each formula into the step that
// reads it, so the offsets and their squares are never stored. A third gives out the memory.
console.log(`Replayed:\n${after}\n`);
const stepsIn = (text: string): number => text.split(" = ").length - 1;
assert.deepEqual([stepsIn(before), stepsIn(after)], [5, 2]);

// 3. Replay. The gradient rules are recorded too, and `trainStep` compiles the optimiser's step.
async function train(wrap: (f: (x: Tensor) => Tensor) => (x: Tensor) => Tensor) {
  const random = new Generator(1);
  const weights = Array.from({ length: 10 }, () => randn([8, 8], random).div(4).requiresGrad_());
  const optimizer = new AdamW(weights, { lr: 0.01 });
  const layer = (h: Tensor, w: Tensor): Tensor => h.add(h.rmsNorm().matmul(w).silu());
  const loss = wrap((x) => weights.reduce(layer, x.dropout(0.1, random)).square().mean());

  let fastest = Infinity;
  for (let step = 0; step < 100; step++) {
    const x = randn([4, 8], random);
    optimizer.options.lr *= 0.99;
    const start = performance.now();
    await trainStep(optimizer, () => loss(x));
    fastest = Math.min(fastest, performance.now() - start);
  }
  console.log(`${fastest.toFixed(3)} ms a step`);
  return weights[0].data();
}
// No pass changes a rounding or the order of a sum, so the weights agree to the last bit. That
// also shows that each replay saw the new weights, the new rate and a new dropout mask.
assert.deepEqual(await train((f) => f), await train(compile));

// 4. The price: a replay does not run your JavaScript. So it cannot read a value to choose a way…
const reading = compile((x: Tensor) => x.sum().item());
assert.throws(() => reading(ones([2])), /cannot record reading a tensor/);

// … and a variable is recorded as the number that it held. `compile` looks again at calls 2, 4, 8
// … and every 256th, and throws if it has changed. The cure is to pass what changes as a tensor.
let scale = 1;
const scaled = compile((x: Tensor) => x.mul(scale));
scaled(ones([2]));
scale = 2;
assert.throws(() => scaled(ones([2])), /"t1\[2\] = mul\(t0, 1\)" is now "t1\[2\] = mul\(t0, 2\)"/);

// Exercise: print `explain` for x.softmax(), with and without requiresGrad_() on x. Which steps
// stay apart only because the backward pass reads their results? Then read compile/fuse.ts.
