/** The planted suites, and the whole command: with our arms, a user's, and the learner. */
import { expect, test } from "bun:test";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gridToRows } from "../../phases/arc/mod.ts";
import { ARMS, PRIMARY, RAW, SHARED_GAUGE } from "../../phases/branch-e/arms.ts";
import { judge } from "../../phases/branch-e/judge.ts";
import { METHODS } from "../../phases/branch-e/methods.ts";
import { slateOf } from "../../phases/branch-e/plan.ts";
import { plantedTasks, SUITES } from "../../phases/branch-e/planted.ts";
import { predict, unitOf } from "../../phases/branch-e/predict.ts";
import { questionsOf } from "../../phases/branch-e/questions.ts";
import { score } from "../../phases/branch-e/score.ts";
import { SCALES } from "../../phases/branch-e/settings.ts";
import { fromCsv, toJsonLines } from "../../phases/run/mod.ts";
import { folderOf } from "../arc/files.ts";
import { unpacked } from "../run/released.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { readJson, runScript, tempFolder } from "../support/mod.ts";
import { auditReport } from "../support/report.ts";
import { resultOf } from "../support/studies.ts";
import { REGISTERED, scores } from "./scores.ts";

const cwd = tempFolder();
const text = (...path) => readFileSync(join(cwd, ...path), "utf8");
const receiptIn = (out) => readJson(cwd, out, "branch_e_receipt.json");

async function run(command, script = "branch-e") {
  const args = `${command}${command.startsWith("--") ? " --workers 1" : ""}`.split(" ");
  const { code, stdout, stderr } = await runScript(`phases/${script}.ts`, args, {
    cwd,
  });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

const runs = new Map();
/** A run that several tests look at. */
const once = (start) => () => runs.getOrInsertComputed(start, start);

/** Whether any rung passes depends on the first alone. */
const FIRST_RUNG = { ...REGISTERED, ladder: REGISTERED.ladder.slice(0, 1) };

// The other two are run as commands, below.
test.each(["flips", "marks", "noise"])(
  "the suite %s reaches its verdicts, as a registered run asks it",
  async (suite) => {
    const asked = plantedTasks(suite).flatMap((task) =>
      questionsOf(task, suite, SCALES.suite.work),
    );
    const [solver, predictions] = [METHODS.search.start(), []];
    for (const { question } of asked) {
      // After a floor, no other arm's answer matters.
      for (const name of suite === "noise" ? [RAW] : slateOf([], FIRST_RUNG)(question)) {
        const arm = ARMS.get(name) ?? ARMS.get(RAW);
        predictions.push(
          (await predict(await unitOf(question, name, arm), arm, solver)).prediction,
        );
      }
    }
    const targets = Object.fromEntries(
      asked.map(({ question, targets }) => [question.id, targets.map(gridToRows)]),
    );
    const { receipt } = judge([...scores({}), ...score(predictions, targets)], REGISTERED);
    const { verdict, ladder } = SUITES[suite];
    expect(receipt.planted_suites).toMatchObject([{ found: verdict, ladder_found: ladder }]);
  },
);

test("the suite holes reaches its verdicts", async () => {
  const { branch, ladder, binding } = readJson(await resultOf("branchE"), "branch_e_receipt.json");
  expect([branch, ladder.verdict, binding]).toEqual([
    SUITES.holes.verdict,
    SUITES.holes.ladder,
    false,
  ]);
});

const runShifts = once(() => run("--suite shifts --out shifts"));

test("the suite shifts is lost for want of position, and the rung that keeps it within a pair repairs that", async () => {
  await runShifts();
  const receipt = receiptIn("shifts");
  expect([receipt.branch, receipt.ladder.verdict]).toEqual([
    SUITES.shifts.verdict,
    SUITES.shifts.ladder,
  ]);
  expect(receipt.ladder.cheapest).toMatch(/^rung_none_pair_/);
  const losses = fromCsv(text("shifts/losses.csv"));
  const own = losses.filter(({ arm }) => arm === PRIMARY);
  expect(own.map(({ lost_by }) => lost_by)).toEqual(
    Array(10).fill(expect.stringContaining("position")),
  );
  expect(text("shifts/cases.jsonl").match(/.+/g)).toHaveLength(losses.length);
  expect(JSON.stringify(receipt), "a receipt holds no grid").not.toMatch(/\[\[\d|\dx\d+:/);
  const page = text("shifts/report.html");
  expect(page.match(/<p>It was lost because [^.<]+\.<\/p>/g)).toHaveLength(losses.length);
  expect(page).toMatch(/knowing where each figure lies wins it back.*Map of \d+ wrong cell/s);
});

const runRebuilt = once(async () => {
  await run("grids --suite holes --out same.jsonl");
  const rows = text("same.jsonl")
    .match(/.+/g)
    .map((line) => JSON.parse(line));
  writeFileSync(
    join(cwd, "<b>dots.jsonl"),
    toJsonLines(rows.map(({ id }) => ({ id, grid: [[1]] }))),
  );
  cpSync(`${await resultOf("branchE")}.work`, join(cwd, "own.work"), { recursive: true });
  return run("--suite holes --rebuilt same.jsonl --rebuilt <b>dots.jsonl --out own");
});

test("a round trip that changes nothing keeps exactly all, and only the new arms are computed", async () => {
  await runRebuilt();
  const { lanes, arms, verdicts } = receiptIn("own");
  expect(lanes.pttest.solved).toMatchObject({ [RAW]: 5, same: 5, "<b>dots": 0 });
  expect(arms.filter(({ arm }) => arm === "same")).toMatchObject(
    Array(2).fill({ retention: 1, lost: 0, gained: 0, work_spent: 1 }),
  );
  expect(verdicts).toEqual({ same: "branch_e_support", "<b>dots": "branch_e_bounded_failure" });
  expect(readJson(cwd, "own/manifest.json").stages).toMatchObject([
    { units: 70, computed: 20 },
    { units: 0 },
  ]);
  expect(text("own/report.html")).toContain("lost by &lt;b&gt;dots");
  expect(text("own/report.html")).not.toContain("<b>dots");
  expect(await run("own --inputs", "verify")).toContain("Verified.");
});

const pair = (a, b) => ({ input: [[a, b]], output: [[b, b]] });
const tiny = folderOf({ "a.json": { train: [pair(1, 2), pair(3, 1)], test: [pair(2, 3)] } });

const runLearner = once(() =>
  run(`--data ${tiny} --register all --method learner --steps 2 --out learner`),
);

test("the learner takes the search's place, and a floor compares nothing", async () => {
  await runLearner();
  const rows = text("learner/predictions.jsonl")
    .match(/.+/g)
    .map((line) => JSON.parse(line));
  expect(rows.map(({ arm, spent }) => [arm, spent])).toEqual([
    ["baseline", 0],
    [RAW, 2],
    [PRIMARY, 2],
    [SHARED_GAUGE, 2],
  ]);
  expect(rows[1].attempts[0][0]).toStartWith("1x2:");
  expect(receiptIn("learner")).toMatchObject({ branch: "branch_e_full_grid_floor", arms: [] });
  expect(text("learner/report.html")).not.toMatch(/were lost|Share of its score| grid, colours /);
});

test("the example's arm is blind, and is put on trial", async () => {
  await run("--suite holes --out example", "branch-e-example");
  const { lanes, verdicts } = receiptIn("example");
  expect([lanes.pttest.solved[RAW], Object.keys(verdicts)]).toEqual([5, ["boxes"]]);
  expect(text("example/report.html")).toContain("box and colour");
});

testWithChromium(
  "the pages are sound, with losses, with a user's arms, and after a floor",
  async () => {
    await Promise.all([runShifts(), runRebuilt(), runLearner()]);
    await using browser = await startBrowser();
    for (const out of ["shifts", "own", "learner"])
      expect(await auditReport(browser, join(cwd, out))).toEqual([]);
  },
);

test("a rerun of the first registration's result names where it was made", async () => {
  const folder = await unpacked("fa5a25a");
  const { git_commit, tool_version } = readJson(folder, "results/branch-e/manifest.json");
  const args = ["results/branch-e", "--rerun", "--shard", "0", "--json"];
  const { stdout } = await runScript("phases/verify.ts", args, { cwd: folder });
  const advice = git_commit ? `made at commit ${git_commit}` : `made with gaugelab ${tool_version}`;
  expect(JSON.parse(stdout).notes.join()).toContain(advice);
});
