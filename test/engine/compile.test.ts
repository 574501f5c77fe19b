// A compiled function has the bits of the function, and nothing goes stale in silence.
import { afterAll, beforeEach, expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { fastBackends } from "./backends.ts";
import { opaque } from "./opaque.ts";
import { checkRandomFunctions } from "./random-function.ts";

beforeEach(() => e.useBackend("auto", { threads: 1 }));
afterAll(() => e.useBackend("auto"));

const devices = [
  { label: "reference", select: () => e.useBackend("reference") },
  ...fastBackends([1]),
  { label: "a device like a GPU", select: () => e.useBackend(opaque({ fusesAttention: false })) },
];

test.each(devices.map(({ label, select }, i) => [label, select, i]))(
  "a random function keeps its bits, in values and gradients, on %s",
  async (_, select, seed) => {
    await select();
    await checkRandomFunctions([1, 5, 20], { seed, numRuns: 6 });
  },
);

/** What `run` gives with and without compiling must be the same, and is returned. */
async function expectSame(run) {
  const results = [];
  for (const wrap of [(f) => f, e.compile]) {
    using _ = e.scope();
    const tensors = await run(wrap, new e.Generator(1));
    results.push(await Promise.all(tensors.map((x) => x?.tolist())));
  }
  expect(results[1]).toEqual(results[0]);
  return results[0];
}

test("a cell that is called in a chain adds up its weight's gradient in the eager order", () =>
  expectSame((wrap, random) => {
    const w = e.randn([8, 8], random).requiresGrad_();
    // The walk turns to the graph of h before it has been back through w's transposition.
    const cell = wrap((h) => w.transpose().matmul(h).tanh().matmul(w));
    let h = e.randn([8, 8], random);
    for (let i = 0; i < 5; i++) h = cell(h);
    h.square().sum().backward();
    return [w.grad];
  }));

test("a fold keeps its order, though fusing would bring in terms that lie apart", () =>
  expectSame((wrap, random) => {
    const x = e.randn([40, 2], random);
    return [wrap((x) => x.transpose().square().sum(1))(x)];
  }));

const OPTIMIZERS = {
  AdamW: (p) => new e.AdamW(p, { lr: 0.01, amsgrad: true }),
  Adam: (p) => new e.Adam(p, { weightDecay: 0.1, maximize: true }),
  SGD: (p) => new e.SGD(p, { lr: 0.1, momentum: 0.9, dampening: 0.2, weightDecay: 0.01 }),
  "a subclass": (p) =>
    new (class extends e.SGD {
      update(parameter, grad, averages, step) {
        super.update(parameter, grad.div(step), averages, step);
      }
    })(p, { lr: 0.1 }),
};

test.each(Object.keys(OPTIMIZERS))(
  "whole steps with %s follow the rate, the mode, the draws and frozen weights",
  (name) =>
    expectSame(async (wrap, random) => {
      const layers = [new e.Linear(3, 8, random), new e.BatchNorm(8), new e.Dropout(0.3, random)];
      const model = new e.Sequential(...layers, new e.Linear(8, 2, random));
      const optimizer = OPTIMIZERS[name](model.parameters());
      const schedule = new e.CosineAnnealingLR(optimizer, 8);
      const loss = wrap((x, y) => model.forward(x).crossEntropy(y));
      for (let step = 0; step < 8; step++) {
        model.train(step !== 4);
        layers[0].weight.requiresGrad_(step > 1);
        const x = e.randn([step === 6 ? 4 : 5, 3], random);
        await e.trainStep(optimizer, () => loss(x, x.select(1, 0).gt(0)), { maxGradNorm: 0.5 });
        schedule.step();
      }
      return [model, optimizer].flatMap((each) => Object.values(each.stateDict()));
    }),
);

test("it runs the function only to record it, and to check it: at calls 2, 4 … 256, and every 256th", async () => {
  let runs = 0;
  const f = e.compile((x, scale) => {
    runs++;
    return x.mul(scale);
  });
  for (let i = 0; i < 15; i++) expect(await f(e.tensor(i), 2).item()).toBe(2 * i);
  expect(runs).toBe(4);
  for (let i = 15; i < 1024; i++) f(e.tensor(i), 2);
  expect(runs).toBe(12);
  expect(await f(e.tensor(1), 3).item()).toBe(3);
});

test("a value that it closes over and that changes is caught, and named", () => {
  const settings = (n) => ({
    scale: n,
    list: [n],
    other: e.ones([1]),
    rate: n / 10,
    random: new e.Generator(1),
    dims: Array(n).fill(1),
  });
  let now = settings(2);
  const fixed = new e.Generator(1);
  const cases = [
    [(x) => x.mul(now.scale), /mul\(t0, 2\)" is now .*mul\(t0, 3\)/],
    [(x) => x.add(e.tensor(now.list)), /constants 2" is now .*constants 3/],
    [(x) => x.add(now.other), /another tensor/],
    [(x) => x.dropout(now.rate, fixed), /drops 0.2" is now .*drops 0.3/],
    [() => e.rand([1], now.random), /uniform" has changed/],
    [(x) => x.reshape(now.dims), /other results/],
  ].map(([f, reason]) => [e.compile(f), reason]);
  for (const [f] of cases) f(e.ones([1]));
  now = settings(3);
  for (const [f, reason] of [...cases, ...cases]) {
    expect(() => f(e.ones([1]))).toThrow(reason);
  }
});

test("it follows a slot, a generator's state, and one that the function makes", () =>
  expectSame((wrap, random) => {
    const slot = new e.Slot(e.ones([2]));
    const draws = () => [random, random.fork(1), new e.Generator(2)].map((g) => e.rand([2], g));
    const f = wrap(() => e.stack([slot.value, ...draws()]));
    const results = [f(), f(), f()];
    slot.value = e.zeros([2]);
    results.push(f());
    random.setState(new e.Generator(9).getState());
    return [...results, f()];
  }));

test("it may write into its arguments, even when they share memory", () =>
  expectSame((wrap) => {
    const f = wrap((a, b) => {
      const before = b.square();
      return before.add(a.copy_(7));
    });
    const [x, y] = [e.arange(3), e.arange(3)];
    return [f(x, e.ones([3])), f(y, y), x, y];
  }));

test("what it cannot record throws and says why, and leaves the engine as it was", async () => {
  const w = e.ones([1]).requiresGrad_();
  const [random, slot, layer] = [new e.Generator(1), new e.Slot(), new e.ReLU()];
  for (const [f, reason] of [
    [(x) => x.item(), /reading a tensor/],
    [() => w.tolist(), /reading a tensor/],
    [(x) => x.mul(w).backward(), /Return the loss/],
    [(x) => x.mul(random.uniform()), /generator's numbers/],
    [
      (x) => e.recompute(([y], g) => y.dropout(0.5, g), [x], random),
      /generator's numbers or state/,
    ],
    [(x) => (slot.value = x), /a Slot/],
    [(x) => layer.eval().forward(x), /eval\(\)/],
    [async (x) => x, /not be async/],
    [(x) => [x.mul(w), x.add(w)], /only one result/],
  ]) {
    expect(() => e.compile(f)(e.ones([1]))).toThrow(reason);
  }
  expect(() => e.compile(e.tensor)(new Float32Array(1))).toThrow(/Float32Array/);
  expect(await w.mul(3).item()).toBe(3);
});

test("a gradient throws if what it needs has changed, and a second derivative throws", () => {
  const [w, x] = [e.ones([1]).requiresGrad_(), e.ones([1])];
  const y = e.compile((x) => x.mul(w).sum())(x);
  x.copy_(2);
  expect(() => y.backward()).toThrow(/changed in place/);
  const cube = e.compile((x) => x.pow(3));
  expect(() => e.grad(e.grad(cube))(e.tensor(2))).toThrow(/no second derivative/);
});

test("a result outlives tidy with what its gradient needs, and nothing else is left", async () => {
  const device = opaque();
  await e.useBackend(device);
  await e.scope(async () => {
    const x = e.tensor([1, 2]).requiresGrad_();
    const f = e.compile((x) => x.exp().cumsum(0).log().sum());
    const y = e.tidy(() => f(x.mul(1)));
    y.backward();
    y.backward();
    expect((await x.grad.tolist())[1]).toBeCloseTo(2 / (1 + Math.exp(-1)), 5);
  });
  expect(device.liveBuffers).toBe(0);
});

test("it shows its steps before and after the passes", () => {
  const f = e.compile((a, b) => [a.sub(b).square().sum(1), a.exp()][0]);
  const { before, after } = f.explain(e.ones([2, 32]), e.ones([32]));
  expect(before.split("\n")).toHaveLength(5);
  expect(after).toBe(
    "t4[2,1] = sum of 32 along dim 1 of mul(sub(t0, t1{0,1}), sub(t0, t1{0,1}))\nresults: t4[2]",
  );
});
