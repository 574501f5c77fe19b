/** solve.ts, as a user runs it. */
import { expect, test } from "bun:test";
import { gridToRows } from "../../phases/arc/mod.ts";
import { runProgram } from "../../phases/solver/mod.ts";
import { readJson } from "../support/mod.ts";
import { run, taskOf } from "./command.ts";
import { planted } from "./puzzles.ts";

test("Kaggle's challenges alone give a submission, and programs that run again", async () => {
  const challenges = {
    "<b>a": taskOf("tiles", ["unknown", "unknown"]),
    b: taskOf("panels", ["unknown"]),
  };
  const { code, stdout, stderr, out, read } = await run("arc-agi_test_challenges.json", challenges);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("nothing is scored");
  const both = (name) => ({
    attempt_1: gridToRows(planted(name).target),
    attempt_2: expect.any(Array),
  });
  expect(readJson(out, "submission.json")).toEqual({
    "<b>a": [both("tiles"), both("tiles")],
    b: [both("panels")],
  });

  const row = read("programs.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find(({ task_id }) => task_id === "b");
  const { problem, target } = planted("panels");
  expect(runProgram(row.program, problem.queries[0])).toEqual(target);
  expect(read("report.html")).toContain(row.text[0]);
  expect(read("report.html")).not.toContain("<b>a");
});

test("an unknown task or effort is refused by name", async () => {
  const task = taskOf("tiles", ["right"]);
  expect((await run("one.json", task, "--tasks", "one, two")).stderr).toContain("has no two");
  expect((await run("one.json", task, "--effort", "huge")).stderr).toContain(
    "quick, standard, deep",
  );
});
