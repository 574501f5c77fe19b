import { expect, test } from "bun:test";
import { join } from "node:path";
import { Generator, Muon, randn, scope, tensor, zeros } from "../../engine/mod.ts";
import { Optimizers } from "../../phases/chart/training/optimizers.ts";
import { OfficialMuon } from "../../phases/gaussiangpt/mod.ts";
import { GAUSSIANGPT_GOLDEN, readJson, testWithGolden } from "../support/mod.ts";
import { expectClose, randomModel } from "./helpers.ts";

testWithGolden(
  "three steps on a tall, a wide and a square matrix are the official ones",
  async () => {
    using _ = scope();
    const { cases, weight_decay, ...options } = readJson(join(GAUSSIANGPT_GOLDEN, "muon.json"));
    expect(cases).toHaveLength(3);
    for (const { start, steps } of cases) {
      const weight = tensor(start);
      const muon = new OfficialMuon([weight], { ...options, weightDecay: weight_decay });
      for (const step of steps) {
        weight.grad = tensor(step.gradient);
        muon.step();
        expectClose(await weight.data(), step.weight.flat(), 1e-5);
      }
    }
  },
);

test("a gradient of 0, as behind a new model's projections, leaves only the decay", async () => {
  using _ = scope();
  const weight = tensor([[2, -4]]);
  weight.grad = zeros([1, 2]);
  new OfficialMuon([weight], { lr: 0.5, weightDecay: 0.5 }).step();
  expect([...(await weight.data())]).toEqual([1.5, -3]);
});

test("the study trains its blocks with it, and not with PyTorch's", async () => {
  using _ = scope();
  async function afterStep(step) {
    const model = randomModel();
    const weight = model.transformer.h[0].mlp.c_fc.weight;
    weight.grad = randn(weight.shape, new Generator("gradient"));
    step(model, weight);
    return await weight.data();
  }
  const first = { lr: 0.02, momentum: 0.85, weightDecay: 0.2 };
  const study = await afterStep((model) => new Optimizers(model, 1, 10).step(0));
  expect(study).toEqual(await afterStep((_, weight) => new OfficialMuon([weight], first).step()));
  expect(study).not.toEqual(await afterStep((_, weight) => new Muon([weight], first).step()));
});

test("it refuses what is not a matrix, and an option that it does not have", () => {
  using _ = scope();
  expect(() => new OfficialMuon([zeros([3])])).toThrow("[3] is not a matrix");
  expect(() => new OfficialMuon([], { weight_decay: 0 })).toThrow("has no option weight_decay");
});
