import { expect, test } from "bun:test";
import { ones, rotary, scope, tensor, zeros } from "../../engine/mod.ts";

test("an infinity stays within its pair, in the value and in the gradient", async () => {
  using _ = scope();
  const x = tensor([Infinity, 1, 2, 3]).requiresGrad_();
  const y = rotary(x, tensor([0.5, 0]), tensor([0.5, 1]), { pairing: "adjacent" });
  expect(await y.tolist()).toEqual([Infinity, Infinity, -3, 2]);
  y.backward(tensor([Infinity, 1, 2, 3]));
  expect(await x.grad.tolist()).toEqual([Infinity, -Infinity, 3, -2]);
});

test("a width of a million needs no matrix of that side", async () => {
  using _ = scope();
  const y = rotary(ones([1e6]), zeros([5e5]), ones([5e5]), { pairing: "adjacent" });
  expect(await y.narrow(0, -4, 4).tolist()).toEqual([-1, 1, -1, 1]);
});

test.each([
  ["adjacent", [-2, 1, 3, 4], [20, -10, 30, 40]],
  ["halves", [-3, 2, 1, 4], [30, 20, -10, 40]],
])("a quarter turn of the first pair, with %s channels", async (pairing, value, gradient) => {
  using _ = scope();
  const x = tensor([1, 2, 3, 4]).requiresGrad_();
  const y = x.rotary(tensor([0, 1]), tensor([1, 0]), { pairing });
  y.backward(tensor([10, 20, 30, 40]));
  expect([await y.tolist(), await x.grad.tolist()]).toEqual([value, gradient]);
});

test("a call that could mean either pairing is refused", () => {
  using _ = scope();
  const [x, perPair, perChannel] = [ones([4]), ones([2]), ones([4])];
  for (const options of [undefined, {}, { pairing: "interleaved" }]) {
    expect(() => x.rotary(perPair, perPair, options)).toThrow('{ pairing: "halves" }');
  }
  expect(() => x.rotary(perChannel, perChannel, { pairing: "halves" })).toThrow("only once");
});
