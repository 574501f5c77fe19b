// A small transformer that uses much of the engine, and the weights that it must train to.
import { expect } from "bun:test";
import * as e from "../../engine/mod.ts";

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

export function setUp(seed) {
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

export const hashOf = async (model) =>
  Bun.SHA256.hash(await e.encodeSafetensors(model.stateDict()), "hex");
export const PINNED = {
  fused: "91873c27205cccd81710144ab6d2ad1b9bd91ad96ff929defcaf8c252f2670ea",
  separate: "07f05cc15f43014faea775107247d31bd256b64eff9705b704b534faee015ece",
};

export async function trainedHash(select) {
  await select();
  using _ = e.scope();
  const { model, train } = setUp(1);
  const losses = await train(0, 30);
  expect(losses.at(-1)).toBeLessThan(losses[0] / 20);
  return await hashOf(model);
}
