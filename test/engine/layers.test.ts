// Layers, schedules and printing, against what PyTorch gave for the same.
import { beforeEach, expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import stored from "../../fixtures/pytorch-layers.json";
import { expectClose } from "./check-ops.ts";
import { seedOf } from "./op-cases.ts";
import { opaque } from "./opaque.ts";

beforeEach(() => e.useBackend("auto"));

const random = new e.Generator(1);
const toTensor = ({ values, shape }) => e.tensor(values.map(Number), shape);

const LAYERS = {
  Conv2d: () => new e.Conv2d(4, 2, [2, 3], random, { stride: 2, padding: 1, groups: 2 }),
  BatchNorm: () => new e.BatchNorm(3, { momentum: 0.3 }),
  RMSNorm: () => new e.RMSNorm(4, { eps: 0.1 }),
  MultiheadAttention: () => new e.MultiheadAttention(4, 2, random),
  Sequential: () =>
    new e.Sequential(
      new e.ReLU(),
      new e.MaxPool2d(2, { stride: 1 }),
      new e.AvgPool2d(2),
      new e.Flatten(),
      new e.Tanh(),
      new e.Linear(4, 2, random),
    ),
};

test.each(Object.entries(stored.layers))("%s follows PyTorch", async (name, expected) => {
  using _ = e.scope();
  const layer = LAYERS[name]();
  const start = Object.entries(expected.start).map(([key, x]) => [key, toTensor(x)]);
  layer.loadStateDict(Object.fromEntries(start));
  const x = toTensor(expected.x);
  const run = () => layer.forward(x, x.neg(), x.square(), { isCausal: true });

  const y = run();
  expect(y.shape).toEqual(expected.y.shape);
  expectClose(await y.data(), expected.y.values, 1e-5);
  y.backward(e.tensor(seedOf(y.numel()), y.shape));
  expect(Object.keys(expected.grads)).toEqual(layer.namedParameters().map(([key]) => key));
  for (const [key, { grad }] of layer.namedParameters()) {
    expectClose(await grad.data(), expected.grads[key].values, 1e-5, key);
  }
  layer.eval();
  expectClose(await run().data(), expected.later.values, 1e-5);
});

test("a layer can be made around tensors that exist", async () => {
  const [weight, bias] = [e.ones([2, 3]), e.arange(2).requiresGrad_()];
  const layer = e.Linear.from(weight, bias);
  expect(layer.weight).toBe(weight);
  expect(layer.parameters()).toEqual([bias]);
  expect(await layer.forward(e.Embedding.from(weight).forward(1)).tolist()).toEqual([3, 4]);
  expect(() => e.Linear.from(weight, e.ones([3]))).toThrow("shapes [2, 3] and [3]");
});

const SCHEDULES = {
  LambdaLR: (o) => new e.LambdaLR(o, (step) => 1 / (1 + step)),
  StepLR: (o) => new e.StepLR(o, 4, { gamma: 0.5 }),
  LinearLR: (o) => new e.LinearLR(o),
  CosineAnnealingLR: (o) => new e.CosineAnnealingLR(o, 9, { etaMin: 0.1 }),
  SequentialLR: (o) => {
    const warmUp = new e.LinearLR(o, { startFactor: 0.1, totalIters: 3 });
    return new e.SequentialLR(o, [warmUp, new e.CosineAnnealingLR(o, 8)], [3]);
  },
};

test.each(Object.entries(stored.rates))("%s gives PyTorch's rates, and resumes", (name, rates) => {
  const optimizer = new e.SGD([], { lr: 0.5 });
  const schedule = SCHEDULES[name](optimizer);
  for (const rate of rates) {
    expect(optimizer.options.lr).toBeCloseTo(rate, 12);
    schedule.step();
  }
  schedule.lastEpoch = 4;
  expect(optimizer.options.lr).toBeCloseTo(rates[4], 12);
});

test.each(stored.printed)("a tensor of shape $shape prints as PyTorch's does", (expected) => {
  const x = toTensor(expected);
  const text = `${expected.text.slice(0, -1)}, shape=[${expected.shape.join(", ")}])`;
  expect([`${x}`, Bun.inspect(x)]).toEqual([text, text]);
});

test("a tensor prints its layout's values, its place in the graph, or why it cannot", async () => {
  const w = e.arange(4).reshape([2, 2]).transpose().narrow(0, 1, 1).requiresGrad_();
  expect(`${w}`).toBe("tensor([[1., 3.]], shape=[1, 2], requiresGrad=true)");
  expect(`${w.mul(2)}`).toBe("tensor([[2., 6.]], shape=[1, 2], origin=mul)");
  expect(`${e.scope(() => e.ones([2]))}`).toContain("released");
  await e.useBackend(opaque());
  expect(`${e.ones([2])}`).toEndWith("read it with await x.tolist()>, shape=[2])");
});
