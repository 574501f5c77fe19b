/** The planted suites through the whole study, and what the receipt and the report say. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { judge } from "../../phases/branch-e/judge.ts";
import { SUITES } from "../../phases/branch-e/planted.ts";
import { LANES } from "../../phases/branch-e/questions.ts";
import { reportOf } from "../../phases/branch-e/report/report.ts";
import { CONTROLS, PRIMARY, RAW } from "../../phases/branch-e/score.ts";
import { fromCsv } from "../../phases/run/mod.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { readJson, runScript } from "../support/mod.ts";
import { auditReport } from "../support/report.ts";
import { resultOf } from "../support/studies.ts";
import { scores } from "./scores.ts";

const folders = new Map();
const suiteFolder = (suite) => folders.getOrInsertComputed(suite, runSuite);

async function runSuite(suite) {
  if (suite === "holes") return resultOf("branchE");
  const { code, stderr, cwd } = await runScript("phases/branch-e.ts", [
    "--suite",
    suite,
    "--out",
    "out",
  ]);
  expect(code, stderr).toBe(0);
  return join(cwd, "out");
}

test.each(Object.keys(SUITES))("the planted suite %s reaches its verdict", async (suite) => {
  const out = await suiteFolder(suite);
  const receipt = readJson(out, "branch_e_receipt.json");
  expect([receipt.branch, receipt.binding]).toEqual([SUITES[suite].verdict, false]);
  const losses = fromCsv(readFileSync(join(out, "losses.csv"), "utf8"));
  const blamed = { flips: "orientation", shifts: "position" }[suite];
  expect(losses.map(({ lost_by }) => lost_by)).toEqual(new Array(blamed ? 10 : 0).fill(blamed));
  const counted = LANES.map((lane) => receipt.lanes[lane].losses?.total ?? 0);
  const cases = readFileSync(join(out, "cases.jsonl"), "utf8").split("\n").filter(Boolean);
  expect([counted[0] + counted[1], cases.length]).toEqual([losses.length, losses.length]);
  expect(JSON.stringify(receipt), "a receipt holds no grid").not.toMatch(/\[\[\d|\dx\d+:/);
  expect(readFileSync(join(out, "report.html"), "utf8").includes(PRIMARY)).toBe(suite !== "noise");
});

testWithChromium(
  "the report draws a loss under what is to blame, and nothing after a floor",
  async () => {
    await using browser = await startBrowser();
    const pages = {};
    for (const suite of ["shifts", "noise"]) {
      const out = await suiteFolder(suite);
      expect(await auditReport(browser, out)).toEqual([]);
      pages[suite] = readFileSync(join(out, "report.html"), "utf8");
    }
    expect(pages.shifts).toMatch(/<h2>Lost for want of position<.*Map of \d+ wrong cell/s);
    expect(pages.shifts).not.toContain("want of colour");
    expect(pages.noise).not.toMatch(/What was lost|Share of its score| grid, colours /);
  },
);

test("the receipt sets each arm beside the raw arm, and says what the losses are due to", () => {
  const probed = { position_restored: 95, only_position_erased: 85, only_colour_erased: 100 };
  const { arms, lanes } = judge(
    scores({ [PRIMARY]: 80, signature_outputs_search: 104, ...probed }),
    40,
  ).receipt;
  const row = (name) => arms.find(({ lane, arm }) => lane === "pttest" && arm === name);
  expect(row(PRIMARY)).toMatchObject({ solved: 80, lost: 20, gained: 0, retention: 0.8 });
  expect(row("signature_outputs_search")).toMatchObject({ lost: 0, gained: 4 });
  expect(lanes.pttest.losses).toEqual({
    total: 20,
    fibre_ambiguity: 20,
    lift_or_search_failure: 0,
    lost_by_erasing_only: { orientation: 20, position: 15, colour: 0, none: 0 },
    won_back_by_restoring_only: { orientation: 0, position: 15, colour: 0, none: 5 },
  });
});

const reportOn = (scored) =>
  reportOf(judge(scored, 40), { scored, caseOf() {} }, { kind: "binding", reasons: [] });

test.each(
  [
    ["Yes", { [PRIMARY]: 97 }, /^(signature_retention_low|beats)/, 6],
    ["Undecided: the scores", { [PRIMARY]: 90 }, /^signature_retention_low/, 2],
    ["Not as well", { [PRIMARY]: 80 }, /^signature_retention_high/, 2],
    ["Undecided: a control", { [PRIMARY]: 80, shared_gauge_search: 89 }, /^shared_gauge/, 2],
    ["Undecided: the solver", { [RAW]: 39 }, /^raw_tasks/, 2],
    ["Unknown", { [RAW]: 39 }, /^unfaithful_lifts/, 1, { faithful: false }],
  ].map(([answer, counts, name, count, options]) => ({ answer, counts, name, count, options })),
)(
  "the answer $answer names the gates that decided it",
  ({ answer, counts, name, count, options }) => {
    const opening = reportOn(scores(counts, options));
    expect(opening.answer).toStartWith(answer);
    expect(opening.deciding.map((one) => one.name)).toEqual(
      Array(count).fill(expect.stringMatching(name)),
    );
  },
);

test.each([
  ["hides nothing", scores({ shared_gauge_search: 89 })],
  ["colour counts alone should not", scores({ [CONTROLS[0]]: 51 })],
  ["shuffled grids should not", scores({ [CONTROLS[1]]: 51 })],
  ["guessed grids do not match", scores({}, { faithful: false })],
  ["known verdict got another", [...scores({}), ...scores({}, { set: "flips" })]],
])("a failed check of the study is named, in place of the scores: %s", (fault, scored) => {
  const { lead } = reportOn(scored);
  expect(lead.split("\n\n").at(-1)).toMatch(
    RegExp(`^[^.]*${fault}[^.]*. So the signatures are not`),
  );
});

test("the six-task gate is reported, and decides nothing", () => {
  const gateWith = (solved) =>
    judge([...scores({}), ...scores({ [RAW]: solved }, { set: "six" })], 40).receipt;
  expect(
    [gateWith(1), gateWith(0)].map(({ branch, six_task_gate }) => [branch, six_task_gate]),
  ).toEqual([
    ["branch_e_support", "pass"],
    ["branch_e_support", "fail"],
  ]);
});
