// What a newcomer, or someone used to PyTorch, gets wrong: each must work, or be refused helpfully.
import { beforeEach, describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import * as e from "../../engine/mod.ts";
import { expectClose } from "./check-ops.ts";
import { opaque } from "./opaque.ts";

beforeEach(() => e.useBackend("auto"));

const leaf = (values) => e.tensor(values).requiresGrad_();
const random = new e.Generator(1);

describe("each leaf owns its gradient", () => {
  const viewed = (x) => x.reshape([1, 2]).transpose().clone().reshape([2]);
  test.each([
    ["add", (a, b) => a.add(b)],
    ["views", (a, b) => viewed(a).add(viewed(b))],
    ["scatterAdd", (a, b) => a.scatterAdd(0, [0, 1], b)],
    ["a rule of one's own", (a, b) => e.differentiable(a.detach(), [a, b], (g) => [g, g])],
  ])("through %s", async (_, f) => {
    for (const seed of [e.ones([2]), undefined]) {
      const [a, b] = [leaf([1, 2]), leaf([3, 4])];
      (seed ? f(a, b) : f(a, b).mul(1).sum()).backward(seed);
      a.grad.copy_(a.grad.div(2));
      expect(await b.grad.tolist()).toEqual([1, 1]);
      b.grad.copy_(7);
      expect(await a.grad.tolist()).toEqual([0.5, 0.5]);
      if (seed) expect(await seed.tolist()).toEqual([1, 1]);
    }
  });
});

test.each([0, 1e4, 1e6, 1e8, -1e8, 1e38])("equal logits of %d share equally", async (size) => {
  const logits = leaf([[size, size]]);
  const loss = logits.crossEntropy([0]);
  expect(await loss.item()).toBeCloseTo(Math.LN2, 6);
  loss.backward();
  expectClose(await logits.grad.data(), [-0.5, 0.5], 1e-6);
  expectClose(
    await e
      .grad((x) => x.logsumexp())(logits)
      .data(),
    [0.5, 0.5],
    1e-6,
  );
});

test("what is ignored or wholly masked has gradient 0", async () => {
  const masked = [-Infinity, -Infinity];
  for (const [values, f] of [
    [[1, 2], (x) => x.crossEntropy(-100)],
    [[1, 2], (x) => x.crossEntropy(0, { weight: e.tensor([0, 1]) })],
    [masked, (x) => x.crossEntropy(0)],
    [masked, (x) => x.softmax().square().sum()],
    [masked, (x) => x.logSoftmax().sum()],
  ]) {
    const x = leaf(values);
    f(x).backward();
    expect(await x.grad.tolist()).toEqual([0, 0]);
  }
});

test.each(["sum", "mean", "amax", "amin", "logsumexp", "var", "std"])(
  "%s refuses a dim named twice, and takes keepdim by name",
  (name) => {
    const x = e.ones([2, 3]);
    expect(() => x[name]([1, -1])).toThrow(`${name}: [1,-1] names a dim of [2, 3] twice`);
    expect(x[name](1, { keepdim: false }).shape).toEqual([2]);
    expect(x[name](1, { keepdim: true }).shape).toEqual([2, 1]);
    expect(() => x[name](1, { keepdims: true })).toThrow('write "keepdim"');
  },
);

test.each([e.AdamW, e.Muon, e.SGD])("%p steps a repeated parameter once", async (Kind) => {
  const after = async (list) => {
    const w = leaf([[1, 2]]);
    const optimizer = new Kind(list(w), { lr: 0.1 });
    await e.trainStep(list(optimizer), () => w.square().sum(), { maxGradNorm: 1 });
    return [await w.tolist(), await w.grad.tolist()];
  };
  expect(await after((x) => [x, x])).toEqual(await after((x) => [x]));
  expect(() => new Kind([leaf([[1]]).mul(0.1)])).toThrow("Parameter 0 is the result of mul");
});

test("a faulty rule is refused", () => {
  const x = leaf([1, 2, 3]);
  const withRule = (rule) => () => e.differentiable(x.detach().sum(), [x], rule).backward();
  expect(withRule(() => [e.ones([2])])).toThrow("shapes [3] and [2] differ");
  expect(withRule((g) => [g])).toThrow("shapes [3] and [] differ");
  for (const rule of [(g) => g, () => [], () => [1], () => {}]) {
    expect(withRule(rule)).toThrow("must give a list");
  }
  expect(() => e.differentiable(x, [x], (g) => [g])).toThrow("shapes [3] and [3] belong to one");
});

test("what a PyTorch user writes, and works", async () => {
  expect(await e.arange(2, 5).tolist()).toEqual([2, 3, 4]);
  expect(await e.arange(1, 0, -0.25).tolist()).toEqual([1, 0.75, 0.5, 0.25]);
  expect(e.ones([1, 2, 1]).squeeze().shape).toEqual([2]);
  const w = leaf(1);
  expect(e.noGrad(() => w.mul(2)).requiresGrad).toBe(false);
  const later = await e.noGrad(async () => w.mul(await w.item()));
  expect([later.requiresGrad, e.isGradEnabled()]).toEqual([false, true]);
  expect(() => e.noGrad(() => w.sum(5))).toThrow("no dim 5");
  expect(e.isGradEnabled()).toBe(true);
});

test("a program may put methods of its own on a tensor, under any name", () => {
  const own = Object.assign(e.ones([1]), { pow: () => 1, max: () => 2 });
  expect([own.pow(), own.max()]).toEqual([1, 2]);
});

const x = () => e.ones([2, 3]);
const image = () => e.ones([1, 1, 4, 4]);
test.each([
  [() => e.zeros(2, 3), "as in zeros([2, 3])"],
  [() => e.randn(2, 3), "as in randn([2, 3])"],
  [() => x().reshape(3, 2), "as in reshape([3, 2])"],
  [() => e.reshape(x(), 3, 2), "as in reshape([2, 3])"],
  [() => x().permute(1, 0), "as in permute([1, 0])"],
  [() => x().expand(2, 3), "as in expand([2, 3])"],
  [() => e.cat(x(), x()), "as in cat([a, b])"],
  [() => e.stack(x(), x()), "as in stack([a, b])"],
  [() => e.zeros([2], { requiresGrad: true }), "zeros(…).requiresGrad_()"],
  [() => e.tensor([2], { requires_grad: true }), "tensor(…).requiresGrad_()"],
  [() => e.arange(5, 2), "do not lead from 5 to 2"],
  [() => e.randn([2]), "new Generator(seed)"],
  [() => new e.Linear(2, 3), "new Generator(seed)"],
  [() => new e.Conv2d(1, 2, 3, { padding: 1 }), "new Generator(seed)"],
  [() => x().dropout(0.5), "new Generator(seed)"],
  [() => x().sum(0, 1), "as in [0, 1]"],
  [() => x().sum({ dim: 1 }), "by position"],
  [() => x().softmax({ dim: 1 }), "by position"],
  [() => x().argmax([0, 1]), "by position"],
  [() => x().clamp({ min: 0 }), "by position"],
  [() => x().add([1, 2, 3]), "wrap an array in tensor"],
  [() => x().matmul([[1]]), "wrap an array in tensor"],
  [() => new e.Linear(2, 1, random).forward([1, 2]), "wrap an array in tensor"],
  [() => x().T, "write transpose()"],
  [() => x().max(), "write amax(dim)"],
  [() => Object.assign(x(), { requires_grad: true }), "write requiresGrad"],
  [() => leaf([1, 2]).neg().backward(), "sum() or mean() first"],
  [() => x() * 2, "a.mul(b)"],
  [() => x().var(1, true), "options go in an object"],
  [() => x().layerNorm([3]), "options go in an object"],
  [() => x().crossEntropy([0, 1], e.ones([3])), "as in { weight: … }"],
  [() => x().mseLoss(e.ones([3])), "shapes [2, 3] and [3] differ"],
  [() => x().oneHot(), "number of classes"],
  [() => image().conv2d(image(), { stride: 2 }), "pass undefined for none"],
  [() => image().conv2d(e.ones([1, 2, 3, 3])), "[out, in / groups, size, size]"],
  [() => image().maxPool2d(5), "a 5×5 window does not fit in 4×4"],
  [() => x().scaledDotProductAttention(x(), x(), { attn_mask: x() }), 'write "mask" for 1s'],
  [() => new e.Sequential([new e.ReLU()]), "one by one"],
  [() => new e.AdamW([], 0.1), "as in { lr: … }"],
  [() => new e.AdamW([], { betas: 0.9 }), "betas is a pair"],
  [() => new e.AdamW(new e.ReLU()), "model.parameters()"],
  [() => new e.Muon([], { adjustLrFn: "adamw" }), "match_rms_adamw"],
  [() => e.elementwise("square", (y) => y * y), "x.mul(x)"],
  [() => e.elementwise("exp", (y) => Math.exp(y)), "special.exp(x)"],
  [() => e.elementwise((y) => y.mul(y)), "give a name first"],
  [
    () =>
      e.elementwise(
        "same",
        (y) => y,
        (g) => g,
      ),
    "must be a list",
  ],
  [() => e.elementwise("nothing", (_y) => {}), "must use and return"],
])("refusal %# says what to write", (slip, cure) => expect(slip).toThrow(cure));

test.each([
  [(o) => new e.AdamW([], o), "weight_decay", "weightDecay"],
  [(o) => new e.AdamW([], o), "learningRate", "lr"],
  [(o) => new e.Muon([], o), "momentun", "momentum"],
  [(o) => new e.SGD([], o), "LR", "lr"],
  [(o) => new e.Linear(1, 1, random, o), "Bias", "bias"],
  [(o) => new e.LayerNorm(1, o), "epsilon", "eps"],
  [(o) => x().layerNorm(o), "height", undefined],
  [(o) => new e.Muon([], o), "steps", undefined],
  [(o) => x().layerNorm(o), "weights", "weight"],
  [(o) => x().crossEntropy([0, 1], o), "ignore_index", "ignoreIndex"],
  [(o) => x().crossEntropy([0, 1], o), "sizeAverage", undefined],
  [(o) => x().binaryCrossEntropyWithLogits(x(), o), "pos_weight", "posWeight"],
  [(o) => x().klDiv(x(), o), "log_target", "logTarget"],
  [(o) => image().conv2d(image(), undefined, o), "strides", "stride"],
  [(o) => e.trainStep([], () => leaf(1), o), "max_grad_norm", "maxGradNorm"],
  [(o) => e.useBackend("auto", o), "thread", "threads"],
])("unknown option %# is refused, with the one that was meant", async (call, key, meant) => {
  class Settings {
    [key] = 1;
  }
  const advice = meant ? `write "${meant}"` : "the options are";
  for (const options of [{ [key]: 1 }, new Settings()]) {
    await expect((async () => call(options))()).rejects.toThrow(`no option "${key}"; ${advice}`);
  }
});

test("gradients are back once every noGrad has ended, in any order", async () => {
  const orders = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });
  const property = fc.property(orders, (order) => {
    const modes = order.map(() => e.noGrad());
    for (const i of order) {
      expect(e.isGradEnabled()).toBe(false);
      modes[i][Symbol.dispose]();
    }
    expect(e.isGradEnabled()).toBe(true);
  });
  await fc.assert(property, { seed: 1 });
});

test("tidy keeps the tensors in any object, and nothing else", async () => {
  const device = opaque();
  await e.useBackend(device);
  await e.scope(async () => {
    const kept = e.tidy(() => {
      e.ones([9]);
      const model = new e.Sequential(new e.Linear(2, 1, random));
      const all = { model, optimizer: new e.AdamW(model.parameters()) };
      return Object.assign(all, { all, inputs: new Map([["x", new Set([e.ones([2])])]]) });
    });
    expect(device.liveBuffers).toBe(7);
    const [input] = kept.inputs.get("x");
    await e.trainStep(kept.optimizer, () => kept.model.forward(input));
  });
  expect(device.liveBuffers).toBe(0);
});
