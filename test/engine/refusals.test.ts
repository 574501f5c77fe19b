// Habits from PyTorch that JavaScript itself would let pass in silence.
import { afterEach, beforeEach, expect, mock, spyOn, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { ARITY } from "../../engine/plumbing/arity.ts";

beforeEach(() => e.useBackend("auto"));
afterEach(() => mock.restore());

const random = new e.Generator(1);
const x = () => e.ones([1, 1, 2]);
const leaf = () => e.ones([2]).requiresGrad_();
const model = () => new e.Sequential(new e.Linear(2, 2, random), new e.BatchNorm(2));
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

test.each([e.AdamW, e.Muon, e.SGD])("%p refuses an option set beside its options", (Kind) => {
  const optimizer = new Kind([]);
  for (const name of Object.keys(optimizer.options)) {
    expect(() => Object.assign(optimizer, { [name]: 1 })).toThrow(`write options.${name}`);
  }
  expect(() => optimizer.paramGroups[0]).toThrow("write options.lr");
  class Own extends Kind {}
  expect(Object.assign(new Own([]), { lr: 2 }).lr).toBe(2);
});

test.each([
  [() => e.squeeze(x(), 0, 1), "as in [0, 1]"],
  [() => x().squeeze([0, -3]), "twice"],
  [() => e.transpose(x(), 0, 2, 1), "write permute"],
  [() => e.embedding([0], e.ones([2, 2]), 0), "{ paddingIdx: … }"],
  [() => new e.Embedding(2, 2, random, { paddingIdx: 0 }), "no padding index"],
  [() => new e.GELU({ approximate: "tanh" }), "exact form"],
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
  [() => model().loadStateDict({}, { strict: false }), "...part"],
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
])("habit %# is refused with what to write", async (slip, cure) => {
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

test("modules hidden in a map, and tensors put into JSON, each draw one warning", () => {
  const warn = spyOnWarnings();
  const net = Object.assign(new e.ReLU(), { heads: new Map([["a", model()]]) });
  for (let time = 0; time < 2; time++) JSON.stringify([net.parameters(), x()]);
  expect(warn.mock.calls).toEqual([
    [expect.stringContaining('"heads" are not trained')],
    [expect.stringContaining("none of a tensor's values")],
  ]);
});
