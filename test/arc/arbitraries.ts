/** Random grids and tasks for property tests. */
import * as fc from "fast-check";

export const SEEDED = { seed: 20260529, numRuns: 100 };

export function gridsUpTo(side, topColor) {
  const length = fc.integer({ min: 1, max: side });
  const color = fc.oneof(fc.constant(0), fc.integer({ min: 0, max: topColor }));
  return fc.tuple(length, length).chain(([height, width]) => {
    const size = { minLength: height * width, maxLength: height * width };
    return fc.array(color, size).map((cells) => ({ height, width, cells: new Uint8Array(cells) }));
  });
}

/** Tiny grids of few colours often tie or coincide, which is where searches go wrong. */
export const tinyGrid = gridsUpTo(2, 2);
export const anyGrid = fc.oneof(tinyGrid, gridsUpTo(12, 9));
export const anyPair = fc.record({ input: anyGrid, output: anyGrid });

export function testTasks(grids, most = 7, least = 1) {
  const pair = fc.record({ input: grids, output: grids });
  const task = fc.record({
    train: fc.array(pair, { minLength: 1, maxLength: 4 }),
    test: fc.array(pair, { minLength: 1, maxLength: 2 }),
  });
  return fc
    .array(task, { minLength: least, maxLength: most })
    .map((tasks) =>
      tasks.map((one, i) => ({ ...one, taskId: `t${i}`, prior: null, split: "test" })),
    );
}
