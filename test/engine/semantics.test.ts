import { beforeEach, describe, expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { fastBackends } from "./backends.ts";

const leaf = (values) => e.tensor(values).requiresGrad_();
const backends = [
  { label: "reference", select: () => e.useBackend("reference") },
  ...fastBackends([1]),
];

describe.each(backends)("$label", ({ select }) => {
  beforeEach(select);

  test("-Infinity is an ordinary value", async () => {
    const nothing = leaf([-Infinity, -Infinity]);
    expect(await nothing.logsumexp().item()).toBe(-Infinity);
    nothing.logsumexp().backward();
    expect(await nothing.grad.tolist()).toEqual([0, 0]);

    const logits = leaf([[1, -Infinity, 1]]);
    expect(await logits.softmax().tolist()).toEqual([[0.5, 0, 0.5]]);
    logits.crossEntropy([0]).backward();
    expect(await logits.grad.tolist()).toEqual([[-0.5, 0, 0.5]]);

    const p = leaf([1, 0]);
    const divergence = e.klDiv(p.log(), p, { reduction: "sum" });
    expect(await divergence.item()).toBe(0);
    divergence.backward();
    expect(await p.grad.tolist()).toEqual([0, 0]);
    expect(await e.klDiv(p.log(), p.log(), { logTarget: true }).item()).toBe(0);
    const certain = e.tensor([Infinity, -Infinity]);
    expect(await certain.binaryCrossEntropyWithLogits(p).item()).toBe(0);
  });

  test("a NaN is never swallowed", async () => {
    const x = e.tensor([1, NaN, 2]);
    const unary = [
      "relu",
      "abs",
      "exp",
      "log",
      "tanh",
      "sigmoid",
      "gelu",
      "amax",
      "logsumexp",
      "softmax",
    ];
    const results = unary.map((name) => x[name]());
    results.push(
      x.clamp(0, 1),
      e.maximum(0, x),
      e.maximum(x, 0),
      e.minimum(0, x),
      x.crossEntropy(0),
    );
    for (const result of results) expect(await result.sum().item()).toBeNaN();
    expect(await x.argmax().item()).toBe(1);
  });

  test("exp, log and their kin are good to float32 over their whole range", async () => {
    const worst = async (name, exact, points) => {
      const x = Float32Array.from(points);
      const y = await e.tensor(x)[name]().data();
      return Math.max(...x.map((value, i) => Math.abs(y[i] / exact(value) - 1)));
    };
    const spread = (from, to) =>
      Array.from({ length: 4000 }, (_, i) => from + ((to - from) * (i + 0.5)) / 4000);
    expect(await worst("exp", Math.exp, spread(-86.9, 88.7))).toBeLessThan(4e-7);
    expect(
      await worst("log", Math.log, [...spread(-102, 88.7).map(Math.exp), ...spread(0.5, 2)]),
    ).toBeLessThan(4e-7);
    expect(
      await worst("tanh", Math.tanh, [...spread(-12, 12), ...spread(-1e-3, 1e-3)]),
    ).toBeLessThan(1e-6);
    expect(await e.tensor([-Infinity, 0, 89, Infinity]).exp().tolist()).toEqual([
      0,
      1,
      Infinity,
      Infinity,
    ]);
    expect(await e.tensor([-1, 0, 1, Infinity]).log().tolist()).toEqual([
      NaN,
      -Infinity,
      0,
      Infinity,
    ]);
    expect(await e.tensor([1e8, 1e8]).softmax().tolist()).toEqual([0.5, 0.5]);
  });

  test("a formula with more live values than there are registers", async () => {
    const terms = (x, step) => Array.from({ length: 50 }, (_, i) => step(x, i));
    const crowded = e.elementwise("crowded", (x, y) => {
      const all = terms(x, (each, i) => each.mul(i).max(y).ifLess(9, each, i));
      return [...all, ...all.toReversed()].reduce((sum, term) => sum.add(term));
    });
    const xs = Array.from({ length: 83 }, (_, i) => i % 4);
    const expected = xs.map(
      (x) => 2 * Math.sumPrecise(terms(x, (each, i) => (each * i < 9 ? each : i))),
    );
    expect(await crowded(e.tensor(xs), 1).tolist()).toEqual(expected);
  });

  test("a bad index is an error", () => {
    for (const index of [3, -1, 0.5, NaN]) {
      expect(() => e.embedding([index], e.ones([3, 2]))).toThrow(`Index ${index} is not`);
    }
  });
});

describe("the core", () => {
  beforeEach(() => e.useBackend("auto"));

  test("a shape error names the op and both shapes", () => {
    const [a, b] = [e.ones([2, 3]), e.ones([4, 5])];
    for (const op of ["add", "matmul", "linear", "klDiv", "causalAttention", "crossEntropy"]) {
      const rest = op === "causalAttention" ? [b] : [];
      expect(() => a[op](b, ...rest)).toThrow(`${op}: shapes [2, 3] and [4, 5]`);
    }
    expect(() => a.reshape([4, -1])).toThrow("reshape: shapes [2, 3] and [4, -1]");
    expect(() => e.cat([a, b])).toThrow("cat: shapes [2, 3] and [4, 5]");
    expect(() => a.sum(2)).toThrow("sum: shape [2, 3] has no dim 2");
    expect(() => e.tensor([[1, 2], [3]])).toThrow("not a full [2, 2] array");
    expect(() => e.formula((x) => x, 25)).toThrow("24 inputs at most");
    expect(() => e.tensor(Int32Array.of(16777217))).toThrow("cannot hold");
  });

  test("gradients add up over uses and calls, and stop at detach and noGrad", async () => {
    const x = leaf(3);
    x.mul(x).add(x.detach().mul(x)).backward();
    x.backward();
    expect(await x.grad.item()).toBe(10);
    using _ = e.noGrad();
    expect(() => x.mul(x).backward()).toThrow("does not require a gradient");
  });

  test("a graph 50,000 deep is walked and freed", async () => {
    using _ = e.scope();
    const x = leaf(0);
    e.tidy(() => Array.from({ length: 50000 }).reduce((y) => y.add(x), x)).backward();
    expect(await x.grad.item()).toBe(50001);
  });

  test("writes in place are safe or refused", async () => {
    const x = e.arange(40);
    x.narrow(0, 1, 39).copy_(x.narrow(0, 0, 39));
    expect(await x.tolist()).toEqual([0, ...Array(39).keys()]);
    expect(() => e.ones([1]).expand([3]).copy_(0)).toThrow("share memory");
    expect(() => leaf([1]).copy_(0)).toThrow("noGrad");
    const y = leaf(2).mul(x).sum();
    x.copy_(0);
    expect(() => y.backward()).toThrow("changed in place");
  });

  test("a tensor stays on its back end, and an unknown one is refused", async () => {
    await e.useBackend("wasm");
    const x = e.tensor([
      [1, 2],
      [3, 4],
    ]);
    await e.useBackend("reference");
    expect(() => x.add(1)).toThrow("on the wasm back end, but reference is now in use");
    expect(await x.select(0, 1).tolist()).toEqual([3, 4]);
    await expect(e.useBackend("cuda")).rejects.toThrow("not a back end");
    await expect(e.useBackend("native", { lanes: 32 })).rejects.toThrow(
      "The native back end needs",
    );
  });

  test("dropout drops its share, evenly and independently", async () => {
    const kept = e.ones([1000, 200]).dropout(0.2, new e.Generator(1)).gt(0);
    expect(await kept.mean().item()).toBeCloseTo(0.8, 2);
    expect(await kept.mean(0).sub(0.8).abs().amax().item()).toBeLessThan(0.05);
    expect(
      await kept
        .narrow(1, 0, 199)
        .mul(kept.narrow(1, 1, 199))
        .mean()
        .item(),
    ).toBeCloseTo(0.64, 2);
    expect(await e.ones([3]).dropout(1, new e.Generator(1)).tolist()).toEqual([0, 0, 0]);
  });
});
