import { beforeAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
import { ARMS, contextsOf, gridFromRows, targetOf } from "../../phases/arc/mod.ts";
import { plantedTask } from "../../phases/edit/demo-tasks.ts";
import {
  COLOR_FAMILIES,
  colorBank,
  MASK_FAMILIES,
  MASK_TARGET,
  maskBank,
} from "../../phases/edit/mod.ts";
import { predict } from "../../phases/edit/predict.ts";
import { PROTOCOLS } from "../../phases/edit/protocol.ts";
import { scoreInstance } from "../../phases/edit/score/instance.ts";

beforeAll(() => useBackend("auto", { threads: 1 }));

const side = fc.integer({ min: 1, max: 3 });
const exactly = (length, item) => fc.array(item, { minLength: length, maxLength: length });
const grids = fc
  .tuple(side, side)
  .chain(([height, width]) => exactly(height, exactly(width, fc.constantFrom(0, 0, 1, 9))))
  .map(gridFromRows);
const pairs = fc.oneof(
  fc.record({ input: grids, output: grids }),
  grids.map((input) => ({ input, output: input })),
);
const tasks = fc.record({
  train: fc.array(pairs, { minLength: 2, maxLength: 4 }),
  test: exactly(1, pairs),
});

// Such tasks have wrong shapes, single cells, blank grids and folds with nothing to learn.
test.each(PROTOCOLS)("$name gives any task a repeatable prediction and sound figures", (protocol) =>
  fc.assert(
    fc.asyncProperty(tasks, fc.constantFrom(...Object.keys(ARMS)), async (pairs, armName) => {
      const task = { ...pairs, taskId: "random", prior: null, split: "test" };
      const context = contextsOf(task).at(-1);
      const trial = { context, armName, arm: ARMS[armName], seed: 1, maxSteps: 2 };
      const prediction = await predict(protocol, trial);
      expect(await predict(protocol, trial)).toEqual(prediction);
      if (prediction.noConditioningEdits) expect(prediction.mask).toMatch(/:0+$/);

      const row = scoreInstance(context, prediction, targetOf(task, context));
      expect(row.grid_exact).toBe(row.pixel_accuracy === 1);
      for (const [column, value] of Object.entries(row)) {
        const isShare = /f1|recall|precision|rate|accuracy|mass|iou/.test(column);
        if (isShare && value !== null) expect(value >= 0 && value <= 1, column).toBe(true);
      }
    }),
    { seed: 3, numRuns: 25 },
  ),
);

test("candidates that are kept for other arms and seeds are the ones that they would compute", async () => {
  // A copy of a family counts as a user's, whose candidates are never kept.
  const copies = (families) => families.map((family) => ({ ...family }));
  const unshared = {
    mask: maskBank(copies(MASK_FAMILIES)),
    color: colorBank(copies(COLOR_FAMILIES)),
  };
  const task = plantedTask("copy-the-corner", "test");
  const [first, ...rest] = task.train;
  const recolored = (grid) => ({ ...grid, cells: grid.cells.with(5, 9) });
  const lookalikes = [
    task,
    { ...task, train: [{ ...first, output: recolored(first.output) }, ...rest] },
    { ...task, train: [{ ...first, input: recolored(first.input) }, ...rest] },
    { ...task, train: [...rest, first] },
  ];
  for (const [seed, lookalike] of [...lookalikes, task].entries()) {
    const armName = Object.keys(ARMS).at(seed - 1);
    const trial = {
      context: contextsOf(lookalike).at(-1),
      armName,
      arm: ARMS[armName],
      seed,
      maxSteps: 1,
    };
    expect(await predict(MASK_TARGET, trial)).toEqual(await predict(unshared, trial));
  }
});
