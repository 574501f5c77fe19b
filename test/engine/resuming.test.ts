// Saving and loading the state of models, optimisers, schedules and generators.
import { beforeEach, expect, test } from "bun:test";
import * as fc from "fast-check";
import * as e from "../../engine/mod.ts";
import { smallRun } from "../../fixtures/engine-checkpoint.ts";

beforeEach(() => e.useBackend("auto"));

const OPTIONS = {
  AdamW: { lr: 0.05, betas: [0.8, 0.9], amsgrad: true },
  Adam: { lr: 0.03, weightDecay: 0.1 },
  SGD: { lr: 0.1, momentum: 0.7, dampening: 0.1 },
  Muon: { lr: 0.02, nesterov: false },
};

function setUp(seed, kind, options) {
  const random = new e.Generator(seed);
  const linear = (inputs, outputs) => new e.Linear(inputs, outputs, random, { bias: false });
  const norm = new e.BatchNorm(5, { momentum: null, affine: false });
  const model = new e.Sequential(linear(3, 5), norm, new e.Dropout(0.3, random), linear(5, 3));
  const optimizer = new { ...e }[kind](model.parameters(), options);
  const parts = [
    new e.LinearLR(optimizer, { totalIters: 2 }),
    new e.CosineAnnealingLR(optimizer, 4),
  ];
  const schedules = [new e.SequentialLR(optimizer, parts, [2]), new e.StepLR(optimizer, 3)];
  const train = async (steps) => {
    for (let step = 0; step < steps; step++) {
      const x = e.randn([3, 3], random); // An odd count, so that a normal draw is left over.
      await e.trainStep(optimizer, () => model.forward(x).mseLoss(x));
      for (const schedule of schedules) schedule.step();
    }
    return e.encodeSafetensors(model.stateDict());
  };
  return { random, saved: [model, optimizer, ...schedules], train };
}

test("a run that is resumed has the bits of an unbroken one, dropout included", async () => {
  const kinds = fc.constantFrom(...Object.keys(OPTIONS));
  const forms = fc.constantFrom("stateDict", "torchStateDict");
  const property = fc.asyncProperty(kinds, forms, fc.nat(7), async (kind, form, stop) => {
    using _ = e.scope();
    const first = setUp(1, kind, OPTIONS[kind]);
    await first.train(stop);
    const states = first.saved.map((part) => part[form]?.() ?? part.stateDict());
    const file = await e.loadTorch(
      await e.encodeTorch({ states, random: first.random.getState() }),
    );

    const second = setUp(2, kind, {});
    for (const [i, part] of second.saved.entries()) await part.loadStateDict(file.states[i]);
    second.random.setState(file.random);
    expect(await second.train(4)).toEqual(await first.train(4));
    expect(second.random.fork(1).uniform()).toBe(first.random.fork(1).uniform());
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a checkpoint of the released engine goes on to the losses that it had there", async () => {
  const file = Bun.file(new URL("../../fixtures/engine-checkpoint.pt", import.meta.url));
  const { states, losses } = await e.loadTorch(file);
  const { parts, train } = smallRun(e, 2);
  for (const [i, part] of parts.entries()) await part.loadStateDict(states[i]);
  expect(await train()).toEqual(losses.map((loss) => expect.closeTo(loss, 6)));
});

const leaf = () => e.ones([2, 2]).requiresGrad_();

test("a schedule made after its optimiser was loaded knows the first rate", async () => {
  const [first, second] = [new e.SGD([], { lr: 0.5 }), new e.SGD([])];
  new e.StepLR(first, 1).step();
  await second.loadStateDict(first.stateDict());
  new e.StepLR(second, 1).lastEpoch = 2;
  expect(second.options.lr).toBeCloseTo(0.005, 12);
});

test("averages that loading makes outlive its scope", async () => {
  const w = leaf();
  const optimizer = new e.Adam([w]);
  await e.scope(() => optimizer.loadStateDict(new e.Adam([w], { amsgrad: true }).stateDict()));
  await e.trainStep(optimizer, () => w.sum());
  expect(await optimizer.stateDict()["0.maxMeanSquare"].amin().item()).toBeCloseTo(0.001, 6);
});

test("a state that does not fit is refused, and changes nothing", async () => {
  const w = leaf();
  const optimizer = new e.AdamW([w]);
  await e.trainStep(optimizer, () => w.sum());
  const before = await e.encodeSafetensors(optimizer.stateDict());
  const other = (Kind, parameters) => new Kind(parameters, { lr: 0.5 }).stateDict();
  const { state, param_groups } = optimizer.torchStateDict();
  const [group] = param_groups;
  for (const [given, cause] of [
    [other(e.SGD, [w]), "AdamW has no options [momentum,dampening,nesterov]"],
    [other(e.AdamW, [w, leaf()]), "for 2 parameters, not 1"],
    [other(e.AdamW, [e.ones([3])]), "differ for 0.mean"],
    [{ state, param_groups: [group, group] }, "has 2 groups"],
    [{ state, param_groups: [{ ...group, lr: -1 }] }, "lr must be a number at least 0"],
    [{ state, param_groups: [{ ...group, amsgrad: true }] }, "missing [0.maxMeanSquare]"],
    [{ weight: w }, "takes an optimiser's state"],
  ]) {
    await expect(optimizer.loadStateDict(given)).rejects.toThrow(cause);
  }
  expect(await e.encodeSafetensors(optimizer.stateDict())).toEqual(before);
});

class Holder extends e.Module {
  constructor(fields) {
    super();
    Object.assign(this, fields);
  }
}

test("tensors and modules in any collection are trained, saved and switched", () => {
  const norm = new e.RMSNorm(2);
  const net = new Holder({
    byName: new Map([
      ["gain", leaf()],
      [7, norm],
    ]),
    byObject: new Map([
      [{}, leaf()],
      [{}, leaf()],
    ]),
    set: new Set([leaf()]),
    bare: Object.assign(Object.create(null), { w: leaf() }),
  });
  net.byName.set("parent", net);
  const keys = ["byName.gain", "byName.7.weight", "byObject.0", "byObject.1", "set.0", "bare.w"];
  expect(net.namedParameters().map(([name]) => name)).toEqual(keys);
  net.eval();
  expect(norm.training).toBe(false);
  net.byName.set("7.weight", leaf());
  expect(() => net.stateDict()).toThrow('both named "byName.7.weight"');
});

test("BatchNorm takes a count of batches that float32 cannot hold", async () => {
  const counter = { shape: [], values: BigInt64Array.of(20000001n) };
  const state = {
    ...new e.BatchNorm(1).torchStateDict(),
    running_var: e.tensor([3]),
    num_batches_tracked: counter,
  };
  const fromTorch = await e.loadTorch(await e.encodeTorch(state));
  for (const saved of [
    fromTorch,
    (await e.readSafetensors(await e.encodeSafetensors(state))).tensors,
  ]) {
    const norm = new e.BatchNorm(1);
    norm.loadStateDict(saved);
    expect(await norm.runningVar.item()).toBe(3);
  }
});

test("a part of a state loads when asked, and what did not match is named", async () => {
  const net = new Holder({ kept: leaf(), loaded: leaf() });
  const part = { loaded: e.zeros([2, 2]), other: leaf() };
  expect(() => net.loadStateDict(part)).toThrow("pass { strict: false }");
  expect(await net.loaded.sum().item()).toBe(4);
  const unmatched = net.loadStateDict(part, { strict: false });
  expect(unmatched).toEqual({ missingKeys: ["kept"], unexpectedKeys: ["other"] });
  expect(await net.loaded.sum().item()).toBe(0);
});
