import { afterAll, expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import trajectories from "../../fixtures/pytorch-optimizers.json";
import { expectClose } from "./check-ops.ts";
import { hashOf, PINNED, setUp, trainedHash } from "./small-gpt.ts";

afterAll(() => e.useBackend("auto"));

test.each(["fused", "separate"])(
  "%s arithmetic trains to its pinned weights",
  async (arithmetic) => {
    expect(await trainedHash(() => e.useBackend("auto", { arithmetic, threads: 1 }))).toBe(
      PINNED[arithmetic],
    );
  },
);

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
