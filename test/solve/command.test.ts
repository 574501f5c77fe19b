/** solve.ts, as a user runs it. */
import { expect, test } from "bun:test";
import { existsSync, writeFileSync } from "node:fs";
import { fromCsv, toJsonLines } from "../../phases/run/mod.ts";
import { runProgram } from "../../phases/solver/mod.ts";
import { planted } from "../solver/puzzles.ts";
import { answerTo, labWith, PAINT, paintTask, taskOf } from "./command.ts";

test("Kaggle's folder gives a submission for its test file, and programs that run again", async () => {
  const lab = labWith({
    "in/arc-agi_test_challenges.json": { "<b>a": taskOf("tiles", ["unknown", "unknown"]) },
    "in/arc-agi_training_challenges.json": { b: taskOf("panels") },
  });
  const { code, stdout, stderr } = await lab.run("--data @in --families tiles --out @out");
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("nothing is scored");
  expect(stdout).toMatch(/Read 1 task from \S+test_challenges.json.\nNot read: \S+training_ch/);
  const both = { attempt_1: answerTo("tiles"), attempt_2: expect.any(Array) };
  expect(lab.json("out/submission.json")).toEqual({ "<b>a": [both, both] });
  expect(stderr).toContain(lab.path("out.submission.json"));
  expect(lab.read("out.submission.json")).toBe(lab.read("out/submission.json"));

  const { problem, target } = planted("tiles");
  for (const file of ["programs.jsonl", "candidates.jsonl"]) {
    const [row] = lab.rows(`out/${file}`);
    expect(runProgram(row.program, problem.queries[0])).toEqual(target);
    expect(row.probability).toBeGreaterThan(0.5);
  }
  expect(lab.read("out/report.html")).toContain("from “arc-agi_test_challenges.json”.");
  expect(lab.read("out/report.html")).not.toContain("<b>a");
});

test("a bad task costs only itself: it is named, the rest are answered, and the exit code is 2", async () => {
  const wide = { ...paintTask(3), test: [{ input: [Array(31).fill(0)] }, { input: [[1]] }] };
  const lab = labWith({ "tasks.json": { good: paintTask(3), wide, thrower: paintTask(8) } });
  const { code, stdout, stderr } = await lab.paint();
  expect(code).toBe(2);
  expect(stdout).toContain("It solved 1 of 2 puzzles. It could not read 1 more.");
  expect(stderr).toMatch(
    /task wide: test\[0\].input row 0 has 31 cells.*\n.*thrower.*no light blue/,
  );
  expect(fromCsv(lab.read("out/unanswered.csv"))).toEqual([
    { task_id: "wide", cause: "task wide: test[0].input row 0 has 31 cells, over the limit of 30" },
    { task_id: "thrower", cause: "the search failed: no light blue" },
  ]);
  const submission = lab.json("out/submission.json");
  expect([submission.good[0].attempt_1, submission.wide.length]).toEqual([[[3, 3]], 2]);
  // A cluster's merge waits for shards that succeed.
  expect((await lab.paint("--shard 0")).code).toBe(0);
  expect((await lab.paint("--merge")).code).toBe(2);
});

test("outputs are scored as Kaggle does and by task, and the misses are listed by closeness", async () => {
  const withTests = (...outputs) => ({
    ...paintTask(3),
    test: outputs.map((output) => ({ input: [[0, 1]], output })),
  });
  const tasks = {
    a_unknown: withTests(undefined),
    b_size: withTests([[3]]),
    c_two: withTests([[4, 4]]),
    d_one: withTests([[3, 3]], [[3, 3]], [[3, 4]]),
    e_solved: withTests([[3, 3]]),
  };
  const lab = labWith({ "tasks.json": tasks });
  const { stdout } = await lab.paint();
  expect(stdout).toMatch(/Kaggle's score\) +50.0% +3 of 6/);
  expect(lab.json("out/solve_receipt.json")).toMatchObject({
    kaggle_score: 3 / 6,
    kaggle_score_averaged_by_task: (2 / 3 + 1) / 4,
    task_score: 1 / 4,
    binding: false,
  });
  const page = lab.read("out/report.html");
  const cards = [...page.matchAll(/<span id="task-\d+">(\w+)/g)].map(([, id]) => id);
  expect(cards).toEqual(["e_solved", "d_one", "c_two", "b_size", "a_unknown"]);
  expect(page).toContain(
    "has 2 wrong cells. Its program fits every example. No candidate was right.",
  );
  // The known outputs change no answer.
  const answers = Object.values(lab.json("out/submission.json")).flat();
  expect(new Set(answers.map((entry) => JSON.stringify(entry))).size).toBe(1);
});

test("other systems' candidates are ranked with ours, and a bad one costs only itself", async () => {
  const row = (grid, probability, more) => ({
    task_id: "a",
    test_index: 0,
    grid,
    probability,
    ...more,
  });
  const lab = labWith({
    "tasks.json": { a: paintTask(3, [[5, 5]]) },
    "rows.jsonl": toJsonLines([
      row([[5, 5]], 1),
      row([[5], []]),
      row([[5]], 70),
      row([[5]], 0.5, { test_index: 1 }),
      row([[5]], 0.5, { task_id: "other" }),
    ]),
    "theirs.json": { a: [{ attempt_1: [[3, 3]], attempt_2: [[6]] }] },
  });
  const { code, stdout, stderr } = await lab.paint(
    "--candidates @rows.jsonl --candidates @theirs.json",
  );
  expect(code).toBe(2);
  expect(stderr).toMatch(
    /line 2: grid row 1 is empty.*line 3: probability is 70.*line 4: test_index is 1/s,
  );
  expect(stdout).toMatch(/It solved 1 of 1.*not in this set: other/s);
  const rows = lab.rows("out/candidates.jsonl");
  expect(rows.slice(0, 2).map(({ grid, sources, text }) => [grid, sources, text])).toEqual([
    [[[5, 5]], ["file 1"], null],
    [[[3, 3]], ["search", "file 2"], ["paint every cell 3"]],
  ]);
  expect(rows.find(({ grid }) => grid[0][0] === 6).sources).toEqual(["file 2"]);
  // Our own candidates can be given again.
  writeFileSync(lab.path("ours.jsonl"), lab.read("out/candidates.jsonl"));
  expect((await lab.paint("--candidates @ours.jsonl --force")).code).toBe(0);
});

test("a change in what a family imports is a change of input", async () => {
  const lab = labWith({
    "tasks.json": { a: paintTask(3) },
    "paint.ts": `import "./helper.ts";\n${PAINT}`,
    "helper.ts": "",
  });
  expect((await lab.paint()).code).toBe(0);
  writeFileSync(lab.path("helper.ts"), "export const changed = true;");
  expect((await lab.paint()).stderr).toContain("holds a result made with other data");
});

test("a shard leaves the submission alone", async () => {
  const lab = labWith({ "tasks.json": { a: paintTask(3) } });
  expect((await lab.paint("--submission @new/s.json --shard 0")).code).toBe(0);
  expect(existsSync(lab.path("new"))).toBe(false);
  await lab.paint("--submission @new/s.json --merge");
  expect(lab.read("new/s.json")).toBe(lab.read("out/submission.json"));
});

test.each([
  ["--tasks a,two", "has no two"],
  ["--steps 5", "--steps needs --method learner"],
  ["--method learner", "--families needs --method search"],
  ["--families tile", "tile is neither a file nor one of tiles"],
  ["--families @empty.ts", "exports no family"],
  ["--families @twin.ts", "two families are called paint"],
  ["--candidates @tasks.json", "task_id is missing, expected a row"],
  ["--candidates @nothing.json", "no such file"],
  ["--submission @tasks.json", "would replace the input"],
  ["--submission @", "is a folder or a device"],
  ["--submission @out/s.json", "is in the result's folder"],
  ["--submission @tasks.json/s.json", "cannot keep the submission"],
])("refused: %s", async (line, message) => {
  const lab = labWith({ "tasks.json": { a: paintTask(3) }, "empty.ts": "", "twin.ts": PAINT });
  const { code, stderr } = await lab.paint(line);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(lab.json("tasks.json")).toEqual({ a: paintTask(3) });
});
