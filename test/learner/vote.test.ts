import { expect, test } from "bun:test";
import { gridFromRows, gridToRows } from "../../phases/arc/mod.ts";
import { taskOf } from "../../phases/learner/task.ts";
import { cast, decide, leaders } from "../../phases/learner/vote.ts";
import { html } from "../../phases/run/mod.ts";
import { learningFigures, solvedBySteps } from "../../phases/solve/learning.ts";
import { problemOf } from "./problems.ts";

const row = (...cells) => [cells];
/** A canvas of one row of four cells, in black and colour 5, whose outputs have these widths. */
const taskWithOutputs = (...widths) =>
  taskOf(
    problemOf({
      train: widths.map((width) => ({ input: row(0, 5, 0, 5), output: [Array(width).fill(5)] })),
      test: [{ input: row(5, 5) }],
    }),
  );
const sketch = (logitsOfFive, columns = [1, 1, -1, -1]) => ({
  logits: Float32Array.of(0, 0, 0, 0, ...logitsOfFive),
  rows: Float32Array.of(1),
  columns: Float32Array.from(columns),
});
const shown = (task, ...args) => gridToRows(decide(task, [sketch(...args)]).grids[0]);

test("an output has its input's size, else the size that all share, else the best window's", () => {
  const drawn = [
    [1, -1, 1, 1],
    [-1, -3, 1, 2],
  ];
  expect(shown(taskWithOutputs(4, 4), ...drawn)).toEqual(row(5, 5));
  expect(shown(taskWithOutputs(3, 3), ...drawn)).toEqual(row(0, 5, 5));
  expect(shown(taskWithOutputs(1, 3), [1, -1, 1, 1], [1, 1, 1, -9])).toEqual(row(5, 0, 5));
});

test("ties go to the shortest window, then the earliest, and to the lowest colour", () => {
  expect(shown(taskWithOutputs(1, 3), [1, 0, 1, 1], [0, 2, -5, 2])).toEqual(row(0));
});

test("a step's weight falls with its doubt, and is less before step 150 and for the average", () => {
  const task = taskWithOutputs(4, 4);
  const weightOf = (logit) => Math.exp(-10 * Math.log(1 + Math.exp(-Math.abs(logit))));
  const vote = { average: [], totals: new Map() };
  cast(task, vote, [sketch([100, 100, 0, 0])], 149);
  cast(task, vote, [sketch([-1, -1, 0, 0])], 150);
  const fives =
    Math.exp(-10) + Math.exp(-14) * weightOf(3) + Math.exp(-4) * weightOf(0.97 * 3 - 0.03);
  const [first, second] = leaders(vote, 10);
  expect([first, second].map(({ grids }) => gridToRows(grids[0]))).toEqual([row(0, 0), row(5, 5)]);
  expect(second.probability).toBeCloseTo(fives / (fives + weightOf(-1)), 6);
  expect(first.probability + second.probability).toBeCloseTo(1, 12);
});

test("of two candidates with equal totals, the later to gain leads", () => {
  const vote = { average: [], totals: new Map() };
  for (const logit of [1e4, -1e6])
    cast(taskWithOutputs(4, 4), vote, [sketch([logit, logit, 0, 0])], 200);
  expect(leaders(vote, 2)).toMatchObject([
    { grids: [gridFromRows(row(0, 0))], probability: 0.5 },
    { grids: [gridFromRows(row(5, 5))], probability: 0.5 },
  ]);
});

const [right, wrong] = [row(1), row(2)].map(gridFromRows);
const learned = {
  losses: Array.from({ length: 60 }, (_, i) => ({ kl: 1000 - i, reconstruction: 60 - i })),
  snapshots: [
    { steps: 25, answers: [[wrong]] },
    { steps: 50, answers: [[wrong], [right]] },
  ],
  candidates: [{ grids: [right], probability: 1 }],
  information: { ec: 0.5, ecx: 12 },
};

test("the curve counts a puzzle as solved at either attempt, among those trained so long", () => {
  const stopped = { snapshots: [{ steps: 25, answers: [[right]] }] };
  expect(
    solvedBySteps([learned, stopped].map((learned) => ({ learned, targets: [right] }))),
  ).toEqual([
    { steps: 25, tasks: 2, solved: 1 },
    { steps: 50, tasks: 1, solved: 1 },
  ]);
});

test("the report shows the loss, each stage of the answer, and the latents that carry information", () => {
  const page = html`${learningFigures(learned)}`.source;
  for (const words of ["The loss", "step 25", "step 50", "step 60", "1 of the 18 latents"]) {
    expect(page).toContain(words);
  }
  expect(page).toContain("example × colour × row");
});
