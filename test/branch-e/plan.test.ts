/** What a command line settles before any work: the tasks, the arms, and the files of `--rebuilt`. */
import { expect, spyOn, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  demoTasks,
  gridFromRows,
  gridId,
  PROTOCOL_REGISTER,
  repairedSignature,
} from "../../phases/arc/mod.ts";
import { ARMS, CONTROLS, PRIMARY, RAW, SHARED_GAUGE } from "../../phases/branch-e/arms.ts";
import { prepare, slateOf } from "../../phases/branch-e/plan.ts";
import { plantedTasks } from "../../phases/branch-e/planted.ts";
import { listGrids } from "../../phases/branch-e/rebuilt.ts";
import { DEVELOPMENT, SEALED } from "../../phases/branch-e/register.ts";
import { sha256, toJsonLines } from "../../phases/run/mod.ts";
import { folderOf } from "../arc/files.ts";
import { ROOT, readJson, tempFolder } from "../support/mod.ts";

const planned = (options) => prepare({ method: "search", ...options }, ARMS);

async function listed(options, out = join(tempFolder(), "grids.jsonl")) {
  using _ = spyOn(console, "log").mockImplementation(() => {});
  await listGrids.action({ ...options, out });
  return readFileSync(out, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const ROWS = await listed({ suite: "holes" });
const fileOf = (content, name = "mine.jsonl") =>
  join(folderOf({ [name]: typeof content === "string" ? content : toJsonLines(content) }), name);
const withFiles = (...rebuilt) => planned({ suite: "holes", rebuilt });

/** Made-up tasks under the development tasks' ids. */
const made = (i) => ({ input: [[i % 10, Math.floor(i / 10)]], output: [[1]] });
const data = folderOf(
  Object.fromEntries(
    DEVELOPMENT.map((id, i) => [`${id}.json`, { train: [made(i), made(0)], test: [made(1)] }]),
  ),
);

test("`grids` lists each demonstration's grids once, and no test's", async () => {
  const grids = plantedTasks("noise").flatMap(({ train }) => train.flatMap(Object.values));
  const rows = await listed({ suite: "noise" });
  expect(rows.map(({ id }) => id)).toEqual([...new Set(grids.map(gridId))].sort());
  for (const { id, grid } of rows) expect(gridId(gridFromRows(grid))).toBe(id);
});

test("`grids` replaces its own file, but not a user's round trip of one", async () => {
  const changed = ROWS.with(3, { ...ROWS[3], grid: [[1]] });
  const mine = fileOf(changed);
  await expect(listed({}, mine)).rejects.toThrow("is no grids file");
  expect(readFileSync(mine, "utf8")).toBe(toJsonLines(changed));
  expect((await listed({}, fileOf(ROWS))).length).toBeGreaterThan(ROWS.length);
});

test("a file is an arm of its name, which sees the file's grids, and only what it needs is run", async () => {
  const blank = ROWS.map(({ id }) => ({ id, grid: [[0]] }));
  const { arms, questions, settings } = await withFiles(fileOf(ROWS), fileOf(blank, "a b.v2.json"));
  const [{ demonstrations }] = questions;
  expect(arms.get("mine").view(demonstrations)).toEqual(demonstrations);
  expect(arms.get("a b.v2").view(demonstrations)[0].output).toEqual(gridFromRows([[0]]));
  const slate = ["baseline", RAW, "mine", "a b.v2", ...CONTROLS, SHARED_GAUGE];
  expect(slateOf(questions, settings)(questions[0])).toEqual(slate);
});

test("a file's digest is of the grids that are needed, however they are written", async () => {
  const more = [
    { id: "other", grid: [[1]] },
    ...ROWS.toReversed().map((row) => ({ note: 1, ...row })),
  ];
  const forms = [
    ROWS,
    more,
    JSON.stringify(ROWS),
    JSON.stringify(ROWS, null, 2),
    ROWS.with(0, { ...ROWS[0], grid: [[1]] }),
  ];
  const plans = await Promise.all(forms.map((form) => withFiles(fileOf(form))));
  const [first, ...others] = plans.map(({ inputs }) => inputs["rebuilt mine"]);
  expect(others.map((digest) => digest === first)).toEqual([true, true, true, false]);
});

const { id } = ROWS[1];

test.each(
  [
    [ROWS.toSpliced(1, 1), `there is no row for grid ${id}, of the task holes-`],
    ["", `(${ROWS.length} of ${ROWS.length} are missing)`],
    [[...ROWS, ROWS[1]], `line ${ROWS.length + 1}: grid ${id} is also in line 2`],
    [ROWS.with(1, { id, grid: [[1], [1, 2]] }), `line 2: grid ${id} row 1 has 2 cells, expected 1`],
    [
      ROWS.with(1, { id, grid: [[0.5]] }),
      `line 2: grid ${id} row 0 cell 0 is 0.5, expected a colour`,
    ],
    [ROWS.with(1, { id, vector: [1] }), `line 2: grid ${id} is missing`],
    [ROWS.with(1, [[1]]), 'line 2: expected {"id"'],
    [ROWS.with(1, null), 'line 2: expected {"id"'],
    [
      `${toJsonLines(ROWS.slice(0, 1))}{"id": "a", "grid": [[NaN]]}\n`,
      "line 2, column 23: broken JSON",
    ],
  ].map(([content, message]) => [message, content]),
)("a bad row is named: %s", async (message, content) => {
  await expect(withFiles(fileOf(content))).rejects.toThrow(message);
});

test.each([["baseline"], [RAW], ["position_restored"], ["mine", "mine"]].map((names) => [names]))(
  "an arm's name must be new: %j",
  async (names) => {
    const files = names.map((name) => fileOf(ROWS, `${name}.jsonl`));
    await expect(withFiles(...files)).rejects.toThrow(`another arm is already called ${names[0]}`);
  },
);

test("arms of one's own, and their grids, are of the development tasks unless others are asked for", async () => {
  const file = join(tempFolder(), "mine.jsonl");
  await listed({ data }, file);
  const { questions, settings } = await planned({ data, rebuilt: [file] });
  expect([settings.register, settings.registered, questions.length]).toEqual([
    "development",
    false,
    200,
  ]);
  const hasControls = (question) => slateOf(questions, settings)(question).includes(CONTROLS[0]);
  expect(questions.filter(hasControls)).toHaveLength(2 * settings.sample);
  writeFileSync(file, "");
  await expect(planned({ data, rebuilt: [file], register: "sealed" })).rejects.toThrow(
    "not the 1,000",
  );
});

test("the learner has one lane and three arms", async () => {
  const { questions, settings } = await planned({ method: "learner", steps: 7 });
  expect([settings.steps, ...new Set(questions.map(({ lane }) => lane))]).toEqual([7, "pttest"]);
  expect(slateOf(questions, settings)(questions[0])).toEqual([
    "baseline",
    RAW,
    PRIMARY,
    SHARED_GAUGE,
  ]);
});

test.each([
  ["not the 1,000 training tasks", { data }],
  ["--register sealed needs --download or --data", { register: "sealed" }],
  ["--suite runs generated tasks", { data, suite: "holes" }],
  ["--steps needs --method learner", { steps: 5 }],
])("a command is refused: %s", async (message, options) => {
  await expect(planned(options)).rejects.toThrow(message);
});

test("the repaired signature is the view of the rung that the published receipt names", () => {
  const { cheapest } = readJson(ROOT, "specs/results/receipts/branch-e/receipt.json").ladder;
  for (const { train } of demoTasks())
    expect(repairedSignature(train)).toEqual(ARMS.get(cheapest).view(train));
});

test("the registers share no task with each other, the protocols' test tasks or the solver's held-back ones", () => {
  const six = PROTOCOL_REGISTER.filter(({ split }) => split === "test").map(({ taskId }) => taskId);
  expect(new Set([...SEALED, ...DEVELOPMENT, ...six]).size).toBe(388 + 100 + 6);
  expect(
    DEVELOPMENT.filter((task) => Number.parseInt(sha256(task).slice(0, 8), 16) % 3 === 0),
  ).toEqual([]);
});
