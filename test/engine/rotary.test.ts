import { expect, test } from "bun:test";
import { ones, rotary, scope, tensor, zeros } from "../../engine/mod.ts";

test("an infinity stays within its pair, in the value and in the gradient", async () => {
  using _ = scope();
  const x = tensor([Infinity, 1, 2, 3]).requiresGrad_();
  const y = rotary(x, tensor([0.5, 0]), tensor([0.5, 1]));
  expect(await y.tolist()).toEqual([Infinity, Infinity, -3, 2]);
  y.backward(tensor([Infinity, 1, 2, 3]));
  expect(await x.grad.tolist()).toEqual([Infinity, -Infinity, 3, -2]);
});

test("a width of a million needs no matrix of that side", async () => {
  using _ = scope();
  const y = rotary(ones([1e6]), zeros([5e5]), ones([5e5]));
  expect(await y.narrow(0, -4, 4).tolist()).toEqual([-1, 1, -1, 1]);
});
