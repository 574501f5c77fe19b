import { afterAll, beforeEach, expect, spyOn, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { heldBytes, watchPeakBytes } from "../../engine/plumbing/held.ts";
import { gridToRows } from "../../phases/arc/mod.ts";
import { Latent } from "../../phases/learner/latent.ts";
import { bytesNeeded, learn } from "../../phases/learner/mod.ts";
import { Model } from "../../phases/learner/model.ts";
import { mapNamed } from "../../phases/learner/state.ts";
import { taskOf } from "../../phases/learner/task.ts";
import { testWithGpu } from "../gpu/helpers.ts";
import { problemWith, toolsInMemory } from "./problems.ts";

beforeEach(() => e.useBackend("auto", { threads: 1 }));
afterAll(() => e.useBackend("auto"));

const PROBLEM = problemWith(
  [
    [
      [2, 3],
      [1, 2],
    ],
    [
      [2, 2],
      [2, 1],
    ],
  ],
  [
    [2, 3],
    [1, 1],
  ],
);

test("a run that is killed and resumed has the bits of an unbroken one, and frees its memory", async () => {
  const held = heldBytes();
  const whole = await learn(PROBLEM, { steps: 4 });
  expect(heldBytes()).toBeLessThanOrEqual(held);
  expect(whole.losses[3].kl).toBeLessThan(whole.losses[0].kl);
  expect(whole.candidates[0].grids).toHaveLength(2);

  const tools = toolsInMemory();
  const progress = (done) => {
    if (done > 0.5) throw new Error("killed");
  };
  const killed = learn(PROBLEM, { steps: 4, tools: { ...tools, progress }, saveEvery: 2 });
  await expect(killed).rejects.toThrow("killed");
  expect(await learn(PROBLEM, { steps: 4, tools })).toEqual(whole);
  expect(tools.done).toEqual([0.75, 1]);
});

test("a puzzle of one black cell has an answer", async () => {
  const { candidates, diverged } = await learn(
    problemWith(
      [
        [
          [1, 1],
          [1, 1],
        ],
      ],
      [[1, 1]],
      1,
    ),
    { steps: 2 },
  );
  expect([diverged, candidates.map(({ grids }) => grids.map(gridToRows))]).toEqual([
    false,
    [[[[0]]]],
  ]);
});

test("a loss that is not finite ends training, and the vote until then stands", async () => {
  const [factor, { drawNoise }] = [e.ones([]), Latent.prototype];
  const tools = { ...toolsInMemory(), progress: () => factor.copy_(Number.NaN) };
  using _ = spyOn(Latent.prototype, "drawNoise").mockImplementation(function (random) {
    return drawNoise.call(this, random).mul(factor);
  });
  const { steps, diverged, candidates } = await learn(PROBLEM, { steps: 5, tools });
  expect([steps, diverged, candidates[0].probability > 0]).toEqual([1, true, true]);
});

async function learnOn(backend, options, steps) {
  await e.useBackend(backend, options);
  return learn(PROBLEM, { steps });
}

test("training has the same bits on machine code and WebAssembly, on one thread and two", async () => {
  expect(await learnOn("wasm", { threads: 1 }, 2)).toEqual(
    await learnOn("native", { threads: 2 }, 2),
  );
});

/** The error on the known grids, and each weight's gradient, of one compiled pass. */
async function passOn(backend) {
  await e.useBackend(backend);
  using _ = e.scope();
  // With this seed no line of `cummax` spans under 0.001. With seed 1, one spans 0.00002, and there
  // even the CPU's two arithmetics give gradients that differ by half.
  const random = new e.Generator(3);
  const model = new Model(taskOf(PROBLEM), random);
  const noise = () => mapNamed(model.latent, (latent) => latent.drawNoise(random));
  const error = e.compile(() => model.forward(noise(), 0.1).error)();
  error.backward();
  const grads = model.parameters().flatMap(({ grad }) => grad?.flatten() ?? []);
  return await Promise.all([error.item(), e.cat(grads).data()]);
}

testWithGpu("the GPU gives the CPU's error and gradients, within its tolerance", async () => {
  const [[error, grads], [gpuError, gpuGrads]] = [await passOn("auto"), await passOn("gpu")];
  const norm = (values) => Math.sqrt(values.reduce((sum, x) => sum + x * x, 0));
  const miss = norm(grads.map((x, i) => x - gpuGrads[i])) / norm(grads);
  expect(Math.abs(gpuError / error - 1)).toBeLessThan(1e-4);
  expect(miss).toBeLessThan(1e-3);
});

const square = (side, examples, colors) => {
  const size = [side, side];
  return problemWith(Array(examples - 1).fill([size, size]), [size], colors);
};

test.each([
  ["square", square(10, 3, 6)],
  ["two-coloured", square(16, 2, 2)],
  [
    "thin",
    problemWith(
      [
        [
          [30, 1],
          [30, 1],
        ],
      ],
      [[30, 1]],
      10,
    ),
  ],
])(
  "the estimate for a %s task holds its tensors, and is under twice as large",
  async (_, problem) => {
    const peak = watchPeakBytes();
    await learn(problem, { steps: 1 });
    const [found, base] = [peak(), bytesNeeded(square(1, 2, 1))];
    const weights = 4 << 20;
    expect(bytesNeeded(problem) - base + weights).toBeWithin(found, 2 * found);
  },
);
