import { expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { collectGarbage } from "../../engine/plumbing/collector.ts";
import { heldBytes } from "../../engine/plumbing/held.ts";

/** Three noisy layers that share a weight, each run through `apply`. */
async function train(apply) {
  using _ = e.scope();
  const random = new e.Generator(0);
  const [x, weight] = [e.randn([50, 8], random), e.randn([8, 8], random)];
  const layer = ([y], draws) => e.dropout(y.linear(weight).tanh(), 0.3, draws).add(y);
  let y = x.requiresGrad_();
  weight.requiresGrad_();
  collectGarbage();
  const before = heldBytes();
  for (let i = 0; i < 3; i++) y = apply(layer, [y], random);
  const kept = (heldBytes() - before) / (4 * x.numel());
  // The second pass must meet the same masks as the first.
  for (let pass = 0; pass < 2; pass++) y.square().sum().backward();
  const values = await Promise.all([y, x.grad, weight.grad].map((each) => each.data()));
  return { kept, values, nextDraw: random.uniform() };
}

test("recompute gives the same values, gradients and draws, and keeps only its results", async () => {
  const plain = await train((layer, inputs, random) => layer(inputs, random));
  expect(plain.kept).toBe(15);
  expect(await train(e.recompute)).toEqual({ ...plain, kept: 3 });
});

test("a tensor from outside gets its gradient even if no input needs one, but no second derivative", async () => {
  using _ = e.scope();
  const cubed = (w) => e.recompute(([x]) => x.mul(w.pow(3)), [e.tensor(1)]);
  expect(await e.grad(cubed)(e.tensor(2)).item()).toBe(12);
  expect(await e.grad(cubed)(e.tensor(1).requiresGrad_().mul(2)).item()).toBe(12);
  expect(() => e.grad(e.grad(cubed))(e.tensor(2))).toThrow("no second derivative");
});

test("a weight that has changed since the forward pass is noticed", () => {
  using _ = e.scope();
  const weight = e.tensor(2).requiresGrad_();
  const y = e.recompute(([x]) => x.mul(weight), [e.tensor(1)]);
  e.noGrad(() => weight.copy_(3));
  expect(() => y.backward()).toThrow("changed in place");
});

test("a clone draws what its generator would have", () => {
  const random = new e.Generator(0);
  random.normal();
  const next = (from) => [from.normal(), from.uniform(), from.fork("a").uniform()];
  expect(next(random.clone())).toEqual(next(random));
});

test("a bare list of saved tensors is refused, since nothing would keep them", () => {
  using _ = e.scope();
  const [x, slope] = [e.tensor(1).requiresGrad_(), e.tensor(2)];
  const rule = (g) => [g.mul(slope)];
  expect(() => e.differentiable(x.detach(), [x], rule, [slope])).toThrow("{ saved: [y] }");
});
