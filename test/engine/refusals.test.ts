// Slips of a PyTorch user that JavaScript itself would let pass in silence.
import { afterEach, beforeEach, expect, mock, spyOn, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { ARITY } from "../../engine/plumbing/arity.ts";

beforeEach(() => e.useBackend("auto"));
afterEach(() => mock.restore());

const random = new e.Generator(1);
const x = () => e.ones([1, 1, 2]);
const leaf = () => e.ones([2]).requiresGrad_();
const model = () => new e.Sequential(new e.Linear(2, 2, random), new e.BatchNorm(2));
const sgd = () => new e.SGD([]);
const spyOnWarnings = () => spyOn(console, "warn").mockImplementation(() => {});

test("every method refuses one argument too many", () => {
  for (const [name, most] of Object.entries(ARITY)) {
    const args = Array(most + 1).fill(0);
    expect(() => x()[name](...args)).toThrow(`${name} was given too many arguments`);
  }
});

test("a function or a bound method still serves as a callback", () => {
  const [t, eye] = [x(), e.arange(2).oneHot(2)];
  expect([t].map(e.clone).map(e.squeeze)[0].shape).toEqual([1, 2]);
  expect([eye, eye].reduce(e.matmul).shape).toEqual([2, 2]);
  expect([0, 1].map(t.select.bind(t, 2))).toHaveLength(2);
  const [ours, plain] = [new e.Generator(2), new e.Generator(2)];
  expect(Array.from({ length: 1 }, ours.uniform.bind(ours))).toEqual([plain.uniform()]);
  expect(new Float64Array(1).map(ours.normal.bind(ours))[0]).toBe(plain.normal());
});

test("arguments that mean what they do in PyTorch", async () => {
  expect(x().squeeze([0, -2]).shape).toEqual([2]);
  expect(await leaf().dropout(1, random, false).tolist()).toEqual([1, 1]);
  expect(await e.tensor([-5, 5]).clamp(null, 2).tolist()).toEqual([-5, 2]);
});

test.each([e.Adam, e.AdamW, e.Muon, e.SGD])(
  "%p refuses an option set beside its options",
  (Kind) => {
    const optimizer = new Kind([]);
    for (const name of Object.keys(optimizer.options)) {
      expect(() => Object.assign(optimizer, { [name]: 1 })).toThrow(`write options.${name}`);
    }
    expect(() => optimizer.paramGroups[0]).toThrow("write options.lr");
    class Own extends Kind {}
    expect(Object.assign(new Own([]), { lr: 2 }).lr).toBe(2);
  },
);

test.each([
  [() => e.squeeze(x(), 0, 1), "as in [0, 1]"],
  [() => x().squeeze([0, -3]), "twice"],
  [() => e.transpose(x(), 0, 2, 1), "write permute"],
  [() => e.embedding([0], e.ones([2, 2]), 0), "{ paddingIdx: … }"],
  [() => new e.Embedding(2, 2, random, { paddingIdx: 2 }), "names none of 2 rows"],
  [() => e.Embedding.from(x(), { freeze: true }), "weight.detach()"],
  [() => new e.GELU("tanh"), "{ approximate: … }"],
  [() => x().gelu({ approximate: "sigmoid" }), 'one of "none", "tanh"'],
  [() => new e.ReLU({ inplace: true }), "no options"],
  [() => new e.MaxPool2d(2, { returnIndices: true }), 'no option "returnIndices"'],
  [() => new e.Conv2d(1, 1, 1, random, { paddingMode: "wrap" }), 'one of "zeros"'],
  [() => new e.Dropout(1.5, random), "at most 1, not 1.5"],
  [() => new e.GroupNorm(2, 3), "do not make 2 groups"],
  [() => new e.AdamW([], { lr: -1 }), "AdamW: lr must be a number at least 0, not -1"],
  [() => new e.AdamW([], { lr: "0.1" }), 'not "0.1"'],
  [() => new e.AdamW([], { betas: [0.9, 1.5] }), "below 1, not 1.5"],
  [() => new e.Adam([], { eps: NaN }), "eps must be"],
  [() => new e.SGD([], { nesterov: true }), "needs a momentum"],
  [() => new e.Muon([], { weightDecay: -1 }), "weightDecay must be"],
  [() => new e.SGD([{ params: [leaf()] }]), "make an optimiser for each"],
  [() => new e.LinearLR(sgd(), { startFactor: 0 }), "above 0"],
  [() => new e.StepLR(sgd(), 2, { lastEpoch: 4 }), 'no option "lastEpoch"'],
  [() => new e.LambdaLR(sgd(), () => 1, 4), "schedule.loadStateDict"],
  [() => new e.SequentialLR(sgd(), [], [], { lastEpoch: 4 }), "schedule.loadStateDict"],
  [() => new e.SequentialLR(sgd(), [new e.LinearLR(sgd())], []), "its own optimiser"],
  [() => new e.LinearLR(sgd()).step(3), "set schedule.lastEpoch"],
  [() => new e.LinearLR([sgd()]), "one optimiser"],
  [() => new e.LinearLR(sgd()).loadStateDict({ last_epoch: 3 }), "lastEpoch must be"],
  [() => x().dropout(0.5, random, { training: false }), "true or false"],
  [() => model().parameters({ recurse: false }), "no options"],
  [() => x().convTranspose1d(e.ones([1, 1, 1]), undefined, { padding: 1 }), "leaves no result"],
  [() => random.setState({}), "getState()"],
  [() => [model()].map((net) => new e.AveragedModel(net).updateParameters(net)), "a second model"],
  [() => e.shuffledBatches(x(), 2, random), "the number of examples"],
  [() => x().crossEntropy([[0]], { labelSmoothing: 2 }), "at most 1"],
  ...["constant", "reflect", "replicate", "circular"].map((mode) => [
    () => e.ones([1, 1, 4]).pad([-3, -3], { mode }),
    "a dim of 4 is too short for [-3, -3]",
  ]),
  [() => x().pad([3, 0], { mode: "circular" }), "too short"],
  [() => x().pad([1, 0], { mode: "reflect", value: 1 }), "takes no value"],
  [() => x().repeat(2, 1, 1), "as in repeat([2, 1, 1])"],
  [() => x().repeat([2]), "lacks a count"],
  [() => e.flip(x(), 0, 1), "as in [0, 1]"],
  [() => x().roll([1, 1], 0), "one whole shift for each"],
  [() => x().rot90(1, [0]), "two dims"],
  [() => x().chunk(0), "not a number of pieces"],
  [() => x().norm({ dim: 1 }), "as in norm(2, -1)"],
  [() => e.scatter(x(), 0, [[[0]]], 1, { reduce: "add" }), "write scatterAdd"],
  [() => x().interpolate({ size: 3, mode: "bicubic" }), '"linear", not "bicubic"'],
  [() => x().interpolate({ size: 3, scaleFactor: 2 }), "a size or a scaleFactor"],
  [() => x().interpolate({ size: 3, alignCorners: true }), "for the linear modes"],
  [() => x().convTranspose1d(x(), undefined, { outputPadding: 1 }), "less than the stride"],
  [() => e.einsum("ij->i", x()), "does not name each dim of [1, 1, 2]"],
  [() => e.einsum("i,i", leaf(), e.ones([3])), '"i" stands for dims of lengths 2 and 3'],
  [() => e.einsum("i->j", leaf()), "in no operand"],
  [() => e.einsum("i,j", leaf()), "is for 2 tensors, not 1"],
  [() => e.einsum("i1", leaf()), "must be letters"],
  [() => e.grad(e.mul, 1), "first argument"],
  [() => e.clipGradNorm([], 1, Infinity), "2-norm"],
  [() => random.uniform(-1, 1), "(high - low)"],
  [() => random.integer(2, 5), "integer(high - low)"],
  [() => random.normal(0, 0.02), "std * normal()"],
  [() => new e.SGD([]).step(() => 0), "trainStep"],
  [() => Object.assign(x(), { data: x() }), "x.copy_(values)"],
  [() => x().size(0), "write shape"],
  [() => leaf().sum().backward({ retainGraph: true }), "always keeps the graph"],
  [() => e.differentiable(x(), leaf(), (g) => [g]), "differentiable(y, [x], rule)"],
  [() => e.elementwise("exp", (y) => y.exp()), "write special.exp(x)"],
  [() => e.elementwise("stop", e.special.exp, () => [null]), "a term, or 0"],
  [() => e.gradcheck((y) => [y, y], [leaf()]), "one tensor"],
  [() => model().loadStateDict({}, false), "{ strict: … }"],
  [() => model().loadStateDict(Promise.resolve({})), "await loadTorch"],
  [() => model().loadStateDict(new Map()), "await loadTorch"],
  [() => model().loadStateDict({ tensors: {}, metadata: {} }), ").tensors"],
  [() => e.encodeSafetensors(model()), "model.stateDict()"],
  [() => e.encodeSafetensors(new Map([["x", x()]])), "model.stateDict()"],
  [() => e.encodeTorch(model()), "stateDict()"],
  [() => e.readSafetensors("model.safetensors"), "the file's bytes"],
  [() => e.encodeSafetensors({}, { epoch: 3 }), "metadata.epoch must be a string"],
  [() => e.readSafetensors(new Uint8Array(), { Only: () => true }), 'write "only"'],
  [() => e.full([2]), "needs a value"],
  [() => e.tensor(x()), "x.detach().clone()"],
  [() => new e.LayerNorm([2]), "as a number"],
  [() => new e.LambdaLR(new e.SGD([]), [() => 1]), "one function"],
  [() => e.loadTorch("model.pt"), "the file's bytes"],
])("slip %# is refused with what to write", async (slip, cure) => {
  await expect((async () => slip())()).rejects.toThrow(cure);
});

test("training resumes from a torch file to the same bits, once it has loaded", async () => {
  const inputs = e.randn([4, 2], random);
  const [first, second] = [model(), model()].map((net) => {
    const optimizer = new e.AdamW(net.parameters(), { lr: 0.1 });
    const step = () => e.trainStep(optimizer, () => net.forward(inputs).mseLoss(inputs));
    return { net, optimizer, step };
  });
  await first.step();
  const states = [first.net.stateDict(), first.optimizer.stateDict()];
  const saved = await e.loadTorch(await e.encodeTorch({ states, epoch: 3 }));
  expect(saved.epoch).toBe(3);
  second.net.loadStateDict(saved.states[0]);
  const loading = second.optimizer.loadStateDict(saved.states[1]);
  expect(() => second.optimizer.step()).toThrow("write await");
  await loading;
  for (let step = 0; step < 2; step++) expect(await second.step()).toBe(await first.step());
});

test("the keys of a compiled module load", async () => {
  const net = new e.Sequential(new e.Linear(1, 1, random, { bias: false }));
  net.loadStateDict({ "_orig_mod.0._orig_mod.weight": e.tensor([[7]]) });
  expect(await net[0].weight.item()).toBe(7);
});

test("tensors put into JSON draw one warning", () => {
  const warn = spyOnWarnings();
  for (let time = 0; time < 2; time++) JSON.stringify([x()]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("none of a tensor's values")]]);
});
