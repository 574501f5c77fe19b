/** Planted scores reach each verdict. `study.slow.test.ts` has the planted suites and the reports. */
import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PINNED, PROTOCOL_REGISTER } from "../../phases/arc/mod.ts";
import { judge } from "../../phases/branch-e/judge.ts";
import { plantedTasks } from "../../phases/branch-e/planted.ts";
import { questionsOf } from "../../phases/branch-e/questions.ts";
import { SEALED } from "../../phases/branch-e/register.ts";
import { CONTROLS, PRIMARY, RAW, score } from "../../phases/branch-e/score.ts";
import { runScript, tempFolder } from "../support/mod.ts";
import { scores } from "./scores.ts";

test.each([
  ["support", scores({ [PRIMARY]: 97 })],
  ["inconclusive", scores({ [PRIMARY]: 90 })],
  ["bounded_failure", scores({ [PRIMARY]: 80 })],
  ["not_discriminating", scores({ shared_gauge_search: 89 })],
  ["not_discriminating", scores({ [CONTROLS[1]]: 51 })],
  ["full_grid_floor", scores({ [RAW]: 39 })],
  ["invalid", scores({}, { faithful: false })],
  ["invalid", [...scores({}), ...scores({}, { set: "flips" })]],
])("planted scores give %s", (verdict, scored) => {
  expect(judge(scored, 40).branch).toBe(`branch_e_${verdict}`);
});

test("a task needs all of its outputs, and counts for no arm if the baseline solves it", () => {
  const row = (id, arm, ...attempts) => ({ id, arm, attempts });
  const rows = [
    row("a", RAW, ["1x1:0", "1x1:1"], ["1x1:2"]),
    row("a", PRIMARY, ["1x1:1"], ["1x1:0"]),
    row("b", RAW, ["1x1:3"]),
    row("b", "baseline", ["1x1:3"]),
  ];
  expect(score(rows, { a: [[[1]], [[2]]], b: [[[3]]] }).map(({ solvedBy }) => solvedBy)).toEqual([
    [RAW],
    ["baseline"],
  ]);
});

test("a question holds nothing of its target", () => {
  const [task] = plantedTasks("noise");
  for (const { question, targets } of [
    ...questionsOf(task, "main", 1),
    ...questionsOf(task, "six", 1, true),
  ]) {
    expect(JSON.stringify(question)).not.toContain(JSON.stringify(targets[0]));
  }
});

test("the register is 388 tasks of the pinned data, none of them a test task of the protocols", () => {
  expect([new Set(SEALED).size, PINNED.trainingDigest]).toEqual([388, PINNED.trainingDigest]);
  expect(
    PROTOCOL_REGISTER.filter(({ taskId, split }) => split === "test" && SEALED.includes(taskId)),
  ).toEqual([]);
});

test("other data is refused for a registered run", async () => {
  const cwd = tempFolder();
  mkdirSync(join(cwd, "tasks"));
  const pair = { input: [[1]], output: [[2]] };
  writeFileSync(join(cwd, "tasks/a.json"), JSON.stringify({ train: [pair, pair], test: [pair] }));
  const { code, stderr } = await runScript("phases/branch-e.ts", ["--data", "tasks"], { cwd });
  expect(code).not.toBe(0);
  expect(stderr).toContain("not the 1,000 training tasks");
});
