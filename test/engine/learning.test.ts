// The tools around the graph, and the ops whose promises a row in the op table cannot check.
import { beforeEach, expect, test } from "bun:test";
import * as fc from "fast-check";
import ndarray from "ndarray";
import * as e from "../../engine/mod.ts";
import { expectClose } from "./check-ops.ts";
import { opaque } from "./opaque.ts";

beforeEach(() => e.useBackend("auto"));

const leaf = (values) => e.tensor(values).requiresGrad_();

test("grad nests to any depth, and leaves nothing behind", async () => {
  const device = opaque();
  await e.useBackend(device);
  using _ = e.scope();
  const at = e.tensor(2);
  const found = [];
  for (let f = (x) => x.pow(4); found.length < 6; f = e.grad(f)) {
    const y = e.tidy(() => f(at));
    expect(y.requiresGrad).toBe(false);
    found.push(await y.item());
  }
  expect(found).toEqual([16, 32, 48, 48, 24, 0]);
  expect(device.liveBuffers).toBe(7);
  expect([at.requiresGrad, at.grad]).toEqual([false, undefined]);
  expect(await e.noGrad(() => e.grad(e.grad(e.sin))(at)).item()).toBeCloseTo(-Math.sin(2), 5);
});

test("an inner grad is not confused by an outer one's variable", async () => {
  const f = (x) => x.mul(e.grad((y) => x.add(y))(x));
  expect(await e.grad(f)(e.tensor(1)).item()).toBe(1);
});

test("a second derivative holds where a rule has a special case", async () => {
  const second = (f, at) => e.grad(e.grad(f))(e.tensor(at)).item();
  expect(await second((x) => x.log().square(), 1)).toBeCloseTo(2, 5);
  expect(await second((x) => x.silu(), -200)).toBeCloseTo(0, 9);
});

test("a rule that reads saved values has a first derivative, and refuses a second", async () => {
  const exp = (x) => {
    const y = x.detach().exp();
    return e.differentiable(y.clone(), [x], (g) => [g.mul(y)], { saved: [y] });
  };
  expect(await e.grad(exp)(leaf(0)).item()).toBe(1);
  expect(() => e.grad(e.grad(exp))(e.tensor(0))).toThrow("has no second derivative");
});

test("gradcheck passes right rules, and names a wrong entry", async () => {
  const random = new e.Generator(1);
  const inputs = [
    [2, 3],
    [3, 2],
  ].map((shape) => e.randn(shape, random).requiresGrad_());
  expect(await e.gradcheck((a, b) => a.matmul(b).softmax(), inputs)).toBe(true);
  expect(
    await e.gradcheck(
      e.grad((a) => a.tanh().sum()),
      inputs[0],
    ),
  ).toBe(true);
  expect(inputs[0].grad).toBeUndefined();

  const wrong = e.elementwise(
    "wrong",
    (x) => x.square(),
    (g, x) => [g.mul(x)],
  );
  await expect(e.gradcheck(wrong, [leaf([0, 3])])).rejects.toThrow(
    "d result[1] / d input0[1] is 3.000 by the gradient rule, but 6.000 by finite differences",
  );
  await expect(e.gradcheck((x) => x.detach(), [leaf(1)])).rejects.toThrow("is 0.000 by");
  await expect(e.gradcheck(wrong, [e.ones([1])])).rejects.toThrow("requiresGrad_()");
});

test("the graph is drawn with each tensor once, and names stay text", () => {
  const w = leaf([1, 2]);
  const loss = w.mul(w).add(e.tensor(1));
  expect(e.toMermaid(loss, { 'w"<b>': w }).split("\n  ")).toEqual([
    "flowchart TD",
    'n0["w#34;#60;b#62; [2]"]',
    'n1["constant []"]',
    'n2("mul [2]")',
    "n0 --> n2",
    "n0 --> n2",
    'n3("add [2]")',
    "n2 --> n3",
    "n1 --> n3\n",
  ]);
  expect(e.toDot(loss, { 'lo"ss': loss })).toEndWith(
    'n3 [label="lo\\"ss = add [2]"];\n  n2 -> n3;\n  n1 -> n3;\n}\n',
  );
});

test("ndarrays of any layout come and go", async () => {
  const array = ndarray(Uint8Array.of(0, 1, 2, 3, 4, 5), [2, 3])
    .transpose(1, 0)
    .step(-1, 1);
  const x = e.fromNdarray(array);
  expect((await x.tolist()).join(" ")).toBe("2,5 1,4 0,3");
  const back = await e.toNdarray(x.transpose());
  expect([back.shape, back.get(1, 0)]).toEqual([[2, 3], 5]);
  expect(await e.fromNdarray(await e.toNdarray(e.tensor(7))).tolist()).toBe(7);
  expect(e.fromNdarray(ndarray([], [0, 2])).shape).toEqual([0, 2]);
  expect(() => e.fromNdarray(ndarray(Int32Array.of(16777217)))).toThrow("cannot hold");
});

test("sort is stable at every length, with NaNs last", async () => {
  const values = fc.array(fc.constantFrom(-Infinity, -1, 0, 1, 2.5, Infinity, NaN), {
    maxLength: 70,
    size: "max",
  });
  const property = fc.asyncProperty(values, async (list) => {
    using _ = e.scope();
    const rank = (i) => (Number.isNaN(list[i]) ? 9 : Math.atan(list[i]));
    const expected = [...list.keys()].sort((i, j) => rank(i) - rank(j));
    expect(await e.tensor(list).sort().indices.tolist()).toEqual(expected);
  });
  await fc.assert(property, { seed: 1 });
});

test("multinomial draws in proportion, never a weight of 0, and NaN from logits", async () => {
  using _ = e.scope();
  const random = new e.Generator(1);
  const weights = e.tensor([1, 0, 3, 4, 0]);
  const shares = (draws) => draws.oneHot(5).mean(0).data();
  const many = weights.multinomial(20000, random, { replacement: true });
  expectClose(await shares(many), [1 / 8, 0, 3 / 8, 1 / 2, 0], 0.01);

  const rows = weights.expand([20000, 5]).multinomial(3, random);
  expectClose(await shares(rows.select(1, 0)), [1 / 8, 0, 3 / 8, 1 / 2, 0], 0.01);
  expect((await shares(rows.select(1, 1)))[0]).toBeCloseTo(3 / 40 + 1 / 8, 1.7);
  expect(await rows.oneHot(5).sum(1).amin(0).tolist()).toEqual([1, 0, 1, 1, 0]);

  expect(await e.tensor([2, -1]).multinomial(1, random).item()).toBeNaN();
  expect(await weights.multinomial(4, random).sum().item()).toBeNaN();
  expect(() => weights.multinomial(6, random)).toThrow("cannot draw 6 from 5");
});

test("pow agrees with Math at zeros, negative bases and infinities", async () => {
  const bases = [-Infinity, -2, -1, -0.5, 0, 0.5, 1, 2, Infinity, NaN];
  for (const exponent of [-33, -3, -2, -0.5, 0, 0.5, 1, 2, 3, 31, 32, 33]) {
    const found = await e.tensor(bases).pow(exponent).data();
    for (const [i, base] of bases.entries()) {
      if (base === -Infinity && exponent % 1 !== 0) continue; // NaN here, as for any negative base.
      expectClose([found[i]], [base ** exponent], 4e-6, `${base} ** ${exponent}`);
    }
  }
  const [base, exponent] = [leaf([0, 0]), leaf([0, 2])];
  base.pow(exponent).sum().backward();
  expectClose([...(await base.grad.data()), ...(await exponent.grad.data())], [0, 0, 0, 0], 0);
});

test.each(["sin", "cos"])("%s is right up to 2²⁰, and NaN beyond", async (name) => {
  const x = Float32Array.from({ length: 4000 }, (_, i) => (-1) ** i * 2 ** (i / 200));
  expectClose(await e.tensor(x)[name]().data(), x.map(Math[name]), 3e-7);
  expect(
    await e
      .tensor([2 ** 20, Infinity])
      [name]()
      .tolist(),
  ).toEqual([NaN, NaN]);
});

test("attention does not take a bias for a mask", async () => {
  const x = e.ones([2, 3]);
  const mask = e.tensor([0, -Infinity]);
  expect(await x.scaledDotProductAttention(x, x, { mask }).sum().item()).toBeNaN();
});
