import { afterAll, expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import trajectories from "../../fixtures/pytorch-optimizers.json";
import { fastBackends } from "./backends.ts";
import { expectClose } from "./check-ops.ts";
import { opaque } from "./opaque.ts";

afterAll(() => e.useBackend("auto"));

const [TOKENS, WIDTH, VOCABULARY] = [150, 96, 23];

class SmallGpt extends e.Module {
  constructor(random) {
    super();
    this.embed = new e.Embedding(VOCABULARY, WIDTH, random);
    this.qkv = new e.Linear(WIDTH, 2 * WIDTH, random, { bias: false });
    this.mlp = new e.Sequential(
      new e.LayerNorm(WIDTH),
      new e.Linear(WIDTH, 130, random),
      new e.GELU(),
      new e.Linear(130, WIDTH, random),
    );
    this.head = new e.Linear(WIDTH, VOCABULARY, random);
    const angles = Array.from({ length: TOKENS * 12 }, (_, i) => i / (1 + (i % 12)));
    this.cos = e.tensor(angles.map(e.portable.cos), [TOKENS, 12]);
    this.sin = e.tensor(angles.map(e.portable.sin), [TOKENS, 12]);
  }

  loss(step) {
    const random = new e.Generator(step);
    const text = Array.from({ length: TOKENS + 1 }, (_, i) => (7 * i + step) % VOCABULARY);
    const x = this.embed.forward(text.slice(0, -1));
    const heads = this.qkv.forward(x.rmsNorm()).reshape([TOKENS, 8, 24]).transpose(0, 1);
    const [q, k] = [heads.narrow(0, 0, 4), heads.narrow(0, 4, 2)].map((h) =>
      h.rotary(this.cos, this.sin, { pairing: "adjacent" }),
    );
    const mixed = e.causalAttention(q, k, heads.narrow(0, 6, 2)).transpose(0, 1);
    const h = x.add(mixed.reshape([TOKENS, WIDTH]).dropout(0.1, random));
    return this.head
      .forward(h.add(this.mlp.forward(h)))
      .tanh()
      .mul(9)
      .crossEntropy(text.slice(1));
  }
}

function setUp(seed) {
  const model = new SmallGpt(new e.Generator(seed));
  const matrices = [model.qkv.weight, model.mlp[1].weight, model.mlp[3].weight];
  const rest = model.parameters().filter((parameter) => !matrices.includes(parameter));
  const optimizers = [new e.Muon(matrices, { lr: 0.02 }), new e.AdamW(rest, { lr: 0.01 })];
  const train = async (from, to) => {
    const losses = [];
    for (let step = from; step < to; step++) {
      losses.push(await e.trainStep(optimizers, () => model.loss(step), { maxGradNorm: 1 }));
    }
    return losses;
  };
  return { model, optimizers, train };
}

const hashOf = async (model) =>
  Bun.SHA256.hash(await e.encodeSafetensors(model.stateDict()), "hex");
const PINNED = {
  fused: "91873c27205cccd81710144ab6d2ad1b9bd91ad96ff929defcaf8c252f2670ea",
  separate: "07f05cc15f43014faea775107247d31bd256b64eff9705b704b534faee015ece",
};

async function trainedHash(select) {
  await select();
  using _ = e.scope();
  const { model, train } = setUp(1);
  const losses = await train(0, 30);
  expect(losses.at(-1)).toBeLessThan(losses[0] / 20);
  return await hashOf(model);
}

// Wasm that cannot fuse is slow to give fused bits, so it does that on one count of threads only.
const fused = [
  ...fastBackends([1, 2, 3]).filter(({ label }) => !/wasm on [13]/.test(label)),
  { label: "opaque", select: () => e.useBackend(opaque()) },
];
test.each(fused)("$label trains to the pinned weights", async ({ select }) => {
  expect(await trainedHash(select)).toBe(PINNED.fused);
});

const separate = fastBackends([1, 3], "separate");
test.each(separate)("$label has its own pin when it rounds each product", async ({ select }) => {
  expect(await trainedHash(select)).toBe(PINNED.separate);
});

test("training resumes from saved state to the same bits", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  const [first, second] = [setUp(1), setUp(2)];
  await first.train(0, 12);
  for (const [i, saved] of [first.model, ...first.optimizers].entries()) {
    const { tensors } = await e.readSafetensors(await e.encodeSafetensors(saved.stateDict()));
    await [second.model, ...second.optimizers][i].loadStateDict(tensors);
  }
  await second.train(12, 30);
  expect(await hashOf(second.model)).toBe(PINNED.fused);
});

test.each(trajectories)("$name with $options follows PyTorch", async (stored) => {
  for (const backend of ["reference", "auto"]) {
    await e.useBackend(backend);
    using _ = e.scope();
    const w = e.tensor(stored.start, stored.shape).requiresGrad_();
    const target = e.tensor(stored.target, stored.shape);
    const optimizer = new { ...e }[stored.name]([w], stored.options);
    for (let step = 0; step < 12; step++) {
      await e.trainStep(optimizer, () => w.square().sub(target).square().sum(), {
        maxGradNorm: 20,
      });
    }
    expectClose(await w.data(), stored.end, 1e-5);
  }
});

test("modules name, share, switch and load their tensors", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  const random = new e.Generator(1);
  const shared = new e.Linear(4, 4, random);
  const model = new e.Sequential(shared, new e.Dropout(0.5, random), shared);
  expect(Object.keys(model.stateDict())).toEqual(["0.weight", "0.bias", "2.weight", "2.bias"]);
  expect(model.parameters()).toHaveLength(2);

  const run = () => model.forward(e.ones([9, 4])).tolist();
  expect(await run()).not.toEqual(await run());
  model.eval();
  expect(await run()).toEqual(await run());

  expect(() => shared.loadStateDict({ weight: e.ones([4, 4]), gain: e.ones([4]) })).toThrow(
    "missing [bias], unexpected [gain]",
  );
  expect(() => shared.loadStateDict({ weight: e.ones([4, 4]), bias: e.ones([1]) })).toThrow(
    "shapes [4] and [1] differ for bias",
  );
  expect(await shared.weight.amax().item()).toBeLessThan(1);
});
