import { afterAll, expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { watchPeakBytes } from "../../engine/plumbing/held.ts";
import { bytesNeeded, learn } from "../../phases/learner/mod.ts";
import { testWithGpu } from "../gpu/helpers.ts";
import { problemWith } from "./problems.ts";

afterAll(() => e.useBackend("auto"));

async function learnOn(backend, options, steps) {
  await e.useBackend(backend, options);
  return learn(
    problemWith(
      [
        [
          [3, 4],
          [2, 2],
        ],
        [
          [2, 2],
          [1, 3],
        ],
      ],
      [[3, 3]],
    ),
    { steps },
  );
}

test("training has the same bits on machine code and WebAssembly, on one thread and two", async () => {
  expect(await learnOn("wasm", { threads: 1 }, 3)).toEqual(
    await learnOn("native", { threads: 2 }, 3),
  );
});

testWithGpu(
  "the GPU gives the CPU's losses within its tolerance, before and after an update",
  async () => {
    const [cpu, gpu] = [await learnOn("auto", {}, 2), await learnOn("gpu", {}, 2)];
    for (const [step, tolerance] of [1e-4, 1e-2].entries()) {
      for (const part of ["kl", "reconstruction"]) {
        expect(Math.abs(gpu.losses[step][part] / cpu.losses[step][part] - 1)).toBeLessThan(
          tolerance,
        );
      }
    }
  },
);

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
])("the estimate for a %s task holds its tensors, with under half to spare", async (_, problem) => {
  await e.useBackend("auto", { threads: 1 });
  const peak = watchPeakBytes();
  await learn(problem, { steps: 2 });
  const [found, base] = [peak(), bytesNeeded(square(1, 2, 1))];
  const weights = 4 << 20;
  expect(bytesNeeded(problem) - base + weights).toBeWithin(found, 1.5 * found);
});
