/** The simulation that says whether a run with the learner could decide. */
import { expect, spyOn, test } from "bun:test";
import { chooseRun, powerTool, simulate } from "../../phases/branch-e/power.ts";
import { folderOf } from "../arc/files.ts";

/** 40 tasks, of which the first so many are solved: half of them by step 100. */
const pilot = (solved, cpuSeconds, sizeOf = () => 500) => ({
  tasks: Array.from({ length: 40 }, (_, i) => ({ size: sizeOf(i), solved: i < solved })),
  curve: [
    { steps: 100, solved: solved / 2 },
    { steps: 200, solved },
  ],
  cpuSeconds,
});
const SIZES = Array(150).fill(500);

test("a run takes as many tasks as three arms can do in 8 CPU hours", () => {
  // A task takes 120 s in 200 steps, so 360 s for three arms.
  const runs = simulate(pilot(4, 40 * 120), [...SIZES, ...SIZES, 1e6], 1);
  expect(runs.map(({ tasks }) => tasks)).toEqual([160, 80]);
  expect(simulate(pilot(4, 1e9), SIZES, 1).map(({ tasks, failure }) => tasks + failure)).toEqual([
    0, 0,
  ]);
});

test("a task's chance follows the pilot's tasks of its size, and the steps", () => {
  const bySize = pilot(20, 1, (i) => (i < 20 ? 100 : 3000));
  const wins = (size) => simulate(bySize, Array(11).fill(size), 1).map((run) => run.wins);
  expect([wins(150), wins(2000)]).toEqual([
    [expect.closeTo(3), expect.closeTo(6)],
    [0, 0],
  ]);
});

test("a strong learner can decide and a weak one cannot, the same on every run", () => {
  const [strong, weak] = [40, 2].map((solved) => simulate(pilot(solved, 1), SIZES, 8));
  expect(chooseRun(strong)).toMatchObject({ tasks: 150, decides: true });
  expect(chooseRun(weak).decides).toBe(false);
  expect(simulate(pilot(2, 1), SIZES, 8)).toEqual(weak);
});

test("the command reads the tables of a result, whose curve must reach its last step", async () => {
  const resultOf = (steps) =>
    folderOf({
      "puzzles.json": { a: { train: [{ input: [[1]], output: [[2]] }], test: [{ input: [[1]] }] } },
      "tasks.csv": "task_id,solved\na,true\n",
      "work.csv": `task_id,allowed,work\na,${steps},${steps}\n`,
      "learning_curve.csv": "steps,tasks,solved\n25,1,1\n",
    });
  using log = spyOn(console, "log").mockImplementation(() => {});
  const options = { suite: "holes", cpuMinutes: 1 };
  await powerTool.action(options, [resultOf(25)]);
  expect(log.mock.calls.join()).toMatch(/\| 25 \| 5 \| 2.7 \| 5 \|.*No affordable run can decide/s);
  await expect(powerTool.action(options, [resultOf(30)])).rejects.toThrow("its last step, 30");
});
