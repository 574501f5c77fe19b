/**
 * Lesson 4: an op of your own.
 *
 * There are three ways to make one. Whichever you take, `gradcheck` tells if it is right.
 */
import assert from "node:assert/strict";
import {
  differentiable,
  elementwise,
  Generator,
  grad,
  gradcheck,
  noGrad,
  randn,
  special,
  type Tensor,
  tensor,
} from "gaugelab/engine";

const x = randn([2, 3], new Generator(1)).requiresGrad_();

// 1. Compose it from other ops. The gradient comes for free, so try this first.
const naiveSoftplus = (z: Tensor): Tensor => z.exp().add(1).log();
assert(await gradcheck(naiveSoftplus, [x]));
assert.equal(await naiveSoftplus(tensor(200)).item(), Infinity); // But e²⁰⁰ overflows.

// 2. If it treats each element alone, write it as a formula on one number. The function runs
// once, on a stand-in that notes each step, and the steps are compiled into a single pass. So
// write z.mul(z) and not z * z, and z.ifLess(0, a, b) and not z < 0 ? a : b.
const softplus = elementwise(
  "softplus",
  (z) => z.max(0).add(special.log(special.exp(z.abs().neg()).add(1))),
  (g, z) => [g.mul(special.sigmoid(z))], // g is the result's gradient. One entry for each input.
);
assert(await gradcheck(softplus, [x]));
assert.equal(await softplus(tensor(200)).item(), 200);
assert.equal(await grad(grad(softplus))(tensor(0)).item(), 0.25); // It has a second derivative.

// This is what a wrong rule looks like.
const wrongCube = elementwise(
  "wrongCube",
  (z) => z.square().mul(z),
  (g, z) => [g.mul(z.square())],
);
const complaint = await gradcheck(wrongCube, [x]).catch(String);
console.log(complaint);
assert.match(String(complaint), /by finite differences/);

// 3. For anything else, compute the result with no record, and give `differentiable` the rule.
// For y = z / |z| along each row, it is dz = (g - y·Σ g·y) / |z|.
const lengthOf = (z: Tensor): Tensor => z.square().sum(-1, true).sqrt();

function toUnitLength(z: Tensor): Tensor {
  const length = noGrad(() => lengthOf(z));
  const y = noGrad(() => z.div(length));
  const rule = (g: Tensor): Tensor[] => [g.sub(y.mul(g.mul(y).sum(-1, true))).div(length)];
  // The rule may read the result and the inputs. Any other tensor must be listed as saved.
  return differentiable(y, [z], rule, { name: "toUnitLength", saved: [length] });
}
console.log(toUnitLength(x));
assert(await gradcheck(toUnitLength, [x]));

// A rule need not be true. A step has slope 0, which would stop all learning, so networks with
// binary weights pass the gradient straight through.
const step = (z: Tensor): Tensor => differentiable(z.gt(0), [z], (g) => [g]);
assert.equal(await grad(step)(tensor(0.5)).item(), 1);

// Exercise: write the Huber loss with `elementwise`, for a prediction and a target: half the
// squared difference within 1, and the absolute difference less a half beyond. Check both inputs.
