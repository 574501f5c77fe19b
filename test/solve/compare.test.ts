import { expect, test } from "bun:test";
import { labWith, paintTask } from "./command.ts";

const IDS = [..."abcdefghij"];
const tasks = Object.fromEntries(IDS.map((id) => [id, paintTask(3)]));
const solving = (right, ids = IDS) =>
  Object.fromEntries(
    ids.map((id) => [id, [{ attempt_1: [[0]], attempt_2: [[3, right.includes(id) ? 3 : 4]] }]]),
  );

test("two submissions: wins, losses, their union and a sign test, with the differences drawn", async () => {
  const lab = labWith({
    "tasks.json": tasks,
    "a.json": solving("abcdefg", [...IDS, "extra"]),
    "b.json": solving("gh"),
  });
  expect((await lab.run("compare @a.json @b.json --out @out")).stderr).toContain("as --data");
  const { stdout } = await lab.run("compare @a.json @b.json --data @tasks.json --out @out");
  expect(lab.json("out/compare_receipt.json")).toMatchObject({
    branch: "undecided",
    compared: 10,
    wins: 6,
    losses: 1,
    union: 8,
    p_value: expect.closeTo((2 * (1 + 7)) / 2 ** 7, 9),
  });
  expect(stdout).toMatch(/leaves out 1 puzzle that only A has.*Only B solves h\./s);
  const page = lab.read("out/report.html");
  expect(page.match(/only [AB] solves it/g)).toHaveLength(7);
  expect(page).toContain("B, attempt 2, and a map of its 1 wrong cell");
});

test("a result brings its own tasks and right answers", async () => {
  const lab = labWith({
    "tasks.json": Object.fromEntries(Object.entries(tasks).slice(0, 6)),
    "b.json": solving(""),
    "changed.json": { a: paintTask(4) },
  });
  await lab.paint();
  await lab.run("compare @b.json @out --out @compared");
  expect(lab.json("compared/compare_receipt.json")).toMatchObject({
    branch: "b_better",
    losses: 6,
  });
  expect(lab.read("compared/report.html")).toContain("example 2");
  const { stderr } = await lab.run("compare @b.json @out --data @changed.json --out @other");
  expect(stderr).toContain("the task a has different right answers");
});
