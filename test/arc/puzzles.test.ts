/** Tasks to be solved: each is read, or named. */
import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { demoTasks, openPuzzles } from "../../phases/arc/mod.ts";
import { toJsonLines } from "../../phases/run/mod.ts";
import { folderOf, kaggleFiles, taskFiles, taskJson } from "./files.ts";

const IDS = ["00576224", "0e671a1a", "12345678", "137e0012"];
const tasks = IDS.map((taskId, i) => ({ ...demoTasks()[i], taskId }));
const [a, b, c] = tasks.map(taskJson);

/** Each id's task, or why it cannot be read; and what was passed over. */
function open(files, inside = "") {
  const root = folderOf(files);
  const source = openPuzzles(join(root, inside));
  const short = (text) => text.replaceAll(`${root}/`, "");
  const read = (id) => {
    try {
      return taskJson(source.read(id));
    } catch (error) {
      return short(error.message);
    }
  };
  const found = Object.fromEntries(source.ids.map((id) => [id, read(id)]));
  return { found, unread: source.unread.map(short), source };
}

test("puzzles may be one file, lack test outputs, or be an evaluation split", () => {
  const [{ train, test }] = tasks;
  const [challenges] = Object.entries(kaggleFiles(tasks, "test"));
  const root = folderOf({
    ...taskFiles(tasks, "evaluation/"),
    ...kaggleFiles(tasks, "evaluation"),
    [`alone/${challenges[0]}`]: challenges[1],
    "mine/00576224.json": challenges[1]["00576224"],
    "mine/package.json": {},
  });
  const unsolved = test.map(({ input }) => ({ input }));
  for (const [path, count, heldOut, expected] of [
    ["evaluation", 4, true, test],
    ["evaluation/00576224.json", 1, true, test],
    ["arc-agi_evaluation_challenges.json", 4, true, test],
    ["alone", 4, true, unsolved],
    ["mine", 1, false, unsolved],
    ["mine/00576224.json", 1, false, unsolved],
  ]) {
    const source = openPuzzles(join(root, path));
    expect([source.ids.length, source.heldOut], path).toEqual([count, heldOut]);
    expect(source.read("00576224")).toEqual({ train, test: expected });
  }
  expect(() => openPuzzles(join(root, "arc-agi_evaluation_solutions.json"))).toThrow(
    "expected a task",
  );
});

test("of Kaggle's folder, at any depth, it reads the test file and names the others", () => {
  const [[name, content]] = Object.entries(kaggleFiles(tasks.slice(2), "test"));
  const files = {
    ...kaggleFiles(tasks.slice(0, 1)),
    ...kaggleFiles(tasks.slice(1, 2), "evaluation"),
    "sample_submission.json": {},
    [name]: content,
  };
  const root = folderOf(
    Object.fromEntries(Object.entries(files).map(([file, json]) => [`prize/${file}`, json])),
  );
  for (const given of [root, join(root, "prize")]) {
    const { ids, path, unread } = openPuzzles(given);
    expect([ids, relative(root, path)]).toEqual([IDS.slice(2), `prize/${name}`]);
    expect(unread.join()).toMatch(/evaluation_challenges.*training_challenges/);
  }
});

test("of a checkout it reads the training tasks, and names the evaluation split", () => {
  const { found, unread } = open({ "data/training/a.json": a, "data/evaluation/b.json": b });
  expect([found, unread]).toEqual([
    { a },
    ["data/evaluation (beside training; give it as --data)"],
  ]);
});

test("no task in a folder is dropped in silence", () => {
  const capitals = JSON.stringify(b).replace(/"[a-z]/g, (start) => start.toUpperCase());
  const { found, unread } = open({
    "a.json": a,
    "capitals.json": capitals,
    "deep/er/c.json": c,
    "my_eval_challenges_1.json": a,
    "many_eval_challenges.json": { x: b, version: 2, "0123abcd": null },
    "backup/a.json": a,
    "other/a.json": b,
    "cut.json": '{"train": [',
    "half.json": { test: a.test },
    "package.json": { scripts: { test: "bun test" } },
    "out/hashes.json": {},
    "out/puzzles.json": { y: a },
  });
  expect(found).toEqual({
    a,
    capitals: b,
    c,
    my_eval_challenges_1: a,
    x: b,
    "0123abcd": expect.stringContaining("task 0123abcd is null"),
    "other/a.json": "other/a.json: another task has the id a",
    cut: expect.stringContaining("cut.json: line 1, column 12: broken JSON"),
    half: "half.json: train is missing, expected a list of pairs",
  });
  expect(unread.toSorted()).toEqual([
    "backup/a.json (a copy of a.json)",
    "many_eval_challenges.json: version (it is no task)",
    "out (a run's own files)",
    "package.json (it holds no task)",
  ]);
});

test("links are followed once, and one that leads nowhere is named", () => {
  const root = folderOf({ "in/a.json": a });
  symlinkSync(root, join(root, "in/loop"));
  symlinkSync(join(root, "nothing"), join(root, "gone.json"));
  const source = openPuzzles(root);
  expect(source.ids).toEqual(["a", "gone"]);
  expect(() => source.read("gone")).toThrow("no such file");
});

test.each(["t.jsonl", "t.json"])("JSON Lines in %s, with or without ids", (file) => {
  const lines = [a, { id: "one", ...b }, { task_id: 7, ...c }, { keyed: a }, { id: "in", task: b }];
  const text = `${toJsonLines(lines)}\n{"train": [,\n${toJsonLines([{ id: "one", ...c }, 5])}`;
  expect(open({ [file]: text.replaceAll("\n", "\r\n") }, file).found).toEqual({
    "t-1": a,
    one: b,
    7: c,
    keyed: a,
    in: b,
    "t-6": expect.stringContaining("line 7, column 12: broken JSON"),
    [`${file}: line 8`]: `${file}: line 8: another task has the id one`,
    "t-8": expect.stringContaining("line 9 is 5"),
  });
});

test("a list of tasks is read like their lines", () => {
  expect(open({ "t.json": [a, { id: "x", ...b }] }).found).toEqual({ "t-1": a, x: b });
});

test("a damaged task still tells how many answers it wants", () => {
  const wide = { ...a, test: [{ input: [Array(31).fill(0)] }, ...a.test] };
  const { found, source } = open({ "t_challenges.json": { wide, b } });
  expect(found).toEqual({ b, wide: expect.stringContaining("31 cells, over the limit of 30") });
  expect(source.testCount("wide")).toBe(a.test.length + 1);
});

test("damaged solutions cost only the score", () => {
  const { source, unread } = open({ "t_challenges.json": { a }, "t_solutions.json": "{" });
  expect(source.read("a").train).toEqual(tasks[0].train);
  expect(unread).toEqual([expect.stringMatching(/^t_solutions.json.*not scored/)]);
});
