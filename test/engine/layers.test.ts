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
  "Conv2d, circular": () =>
    new e.Conv2d(1, 2, 3, random, { padding: [1, 2], paddingMode: "circular" }),
  ConvTranspose2d: () =>
    new e.ConvTranspose2d(2, 4, 2, random, { stride: 2, padding: 1, outputPadding: 1, groups: 2 }),
  BatchNorm1d: () => new e.BatchNorm(3, { momentum: null, bias: false }),
  BatchNorm2d: () => new e.BatchNorm(3, { momentum: 0.3 }),
  BatchNorm3d: () => new e.BatchNorm(2, { trackRunningStats: false }),
  GroupNorm: () => new e.GroupNorm(2, 4),
  LayerNorm: () => new e.LayerNorm(4, { bias: false }),
  ReLU: () => new e.ReLU(),
  GELU: () => new e.GELU({ approximate: "tanh" }),
  Tanh: () => new e.Tanh(),
  Flatten: () => new e.Flatten(),
  MaxPool2d: () => new e.MaxPool2d(2, { ceilMode: true }),
  AvgPool2d: () => new e.AvgPool2d(2, { padding: 1, countIncludePad: false }),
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
      new e.LayerNorm(2, { eps: 1, elementwiseAffine: false }),
    ),
};

test.each(Object.entries(stored.layers))("%s follows PyTorch", async (name, expected) => {
  using _ = e.scope();
  const layer = LAYERS[name]();
  const start = Object.entries(expected.start).map(([key, x]) => [key, toTensor(x)]);
  layer.loadStateDict(Object.fromEntries(start));
  const x = toTensor(expected.x).requiresGrad_();
  const run = () => layer.forward(x, x.neg(), x.square(), { isCausal: true });

  const y = run();
  expect(y.shape).toEqual(expected.y.shape);
  expectClose(await y.data(), expected.y.values, 1e-5);
  y.backward(e.tensor(seedOf(y.numel()), y.shape));
  const parameters = Object.entries(layer.torchStateDict()).filter(([, w]) => w.requiresGrad);
  expect(Object.keys(layer.torchStateDict())).toEqual(Object.keys(expected.start));
  expect(parameters.map(([key]) => key)).toEqual(Object.keys(expected.grads));
  for (const [key, { grad }] of parameters) {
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
    return new e.SequentialLR(o, [warmUp, new e.CosineAnnealingLR(o, 8)], [5]);
  },
  ChainedScheduler: (o) => {
    const fall = new e.LinearLR(o, { startFactor: 0.5, endFactor: 0, totalIters: 9 });
    const all = [fall, new e.StepLR(o, 2), new e.CosineAnnealingLR(o, 20)];
    return { step: () => all.map((schedule) => schedule.step()) };
  },
  "a cosine after a decay": (o) => {
    new e.StepLR(o, 1, { gamma: 0.5 }).step();
    return new e.CosineAnnealingLR(o, 5, { etaMin: 0.01 });
  },
};

test.each(Object.entries(stored.rates))("%s gives PyTorch's rates", (name, { alone, byHand }) => {
  for (const rates of [alone, byHand]) {
    const optimizer = new e.SGD([], { lr: 0.5 });
    const schedule = SCHEDULES[name](optimizer);
    for (const [epoch, rate] of rates.entries()) {
      if (rates === byHand && epoch === 3) optimizer.options.lr = 0.01;
      expect(optimizer.options.lr).toBeCloseTo(rate, 12);
      schedule.step();
    }
  }
});

const single = Object.keys(SCHEDULES).filter((name) => name.endsWith("LR"));
test.each(single)("%s jumps to the step that lastEpoch is set to", (name) => {
  const schedule = SCHEDULES[name](new e.SGD([], { lr: 0.5 }));
  schedule.lastEpoch = 6;
  schedule.step();
  expect(schedule.optimizer.options.lr).toBeCloseTo(stored.rates[name].alone[7], 12);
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
