/** Planted scores reach each verdict. `study.slow.test.ts` has the planted suites and the pages. */
import { expect, test } from "bun:test";
import { ARMS, CONTROLS, PRIMARY, RAW, SHARED_GAUGE } from "../../phases/branch-e/arms.ts";
import { judge } from "../../phases/branch-e/judge.ts";
import { reportOf } from "../../phases/branch-e/report/report.ts";
import { keptBy } from "../../phases/branch-e/retention.ts";
import { score } from "../../phases/branch-e/score.ts";
import { settingsOf } from "../../phases/branch-e/settings.ts";
import { REGISTERED, RUNGS, scores } from "./scores.ts";

const receiptOf = (scored, settings = REGISTERED) => judge(scored, settings).receipt;
const reportOn = (scored) =>
  reportOf(judge(scored, REGISTERED), { arms: ARMS, cases: [] }, { kind: "binding", reasons: [] });

test.each([
  ["support", "Yes", /^(signature_retention_low|beats)/, 6, scores({ [PRIMARY]: 97 })],
  [
    "inconclusive",
    "Undecided: the scores",
    /^signature_retention_low/,
    2,
    scores({ [PRIMARY]: 90 }),
  ],
  ["bounded_failure", "Not as well", /^signature_retention_high/, 2, scores({ [PRIMARY]: 80 })],
  [
    "not_discriminating",
    "Undecided: a control",
    /^shared_gauge/,
    2,
    scores({ [SHARED_GAUGE]: 89 }),
  ],
  ["not_discriminating", "Undecided: a control", /^shuffled/, 2, scores({ [CONTROLS[1]]: 51 })],
  ["full_grid_floor", "Undecided: the solver", /^raw_tasks/, 2, scores({ [RAW]: 39 })],
  ["invalid", "Unknown", /^unfaithful_lifts/, 1, scores({}, { faithful: false })],
  ["invalid", "Unknown", /^planted_misses/, 1, [...scores({}), ...scores({}, { set: "flips" })]],
])(
  "planted scores give %s, and the report names what decided it",
  (verdict, answer, name, count, scored) => {
    expect(receiptOf(scored).branch).toBe(`branch_e_${verdict}`);
    const report = reportOn(scored);
    expect(report.answer).toStartWith(answer);
    expect(report.deciding.map((one) => one.name)).toEqual(
      Array(count).fill(expect.stringMatching(name)),
    );
  },
);

test.each([
  ["hides nothing", scores({ [SHARED_GAUGE]: 89 })],
  ["colour counts alone should not", scores({ [CONTROLS[0]]: 51 })],
  ["shuffled grids should not", scores({ [CONTROLS[1]]: 51 })],
  ["guessed grids do not match", scores({}, { faithful: false })],
  ["known verdict got another", [...scores({}), ...scores({}, { set: "flips" })]],
])("a failed check of the study is named, in place of the scores: %s", (fault, scored) => {
  expect(reportOn(scored).lead.split("\n\n").at(-1)).toMatch(
    RegExp(`^[^.]*${fault}[^.]*. So no arm is judged`),
  );
});

test.each([
  ["repair", RUNGS[3], [100, 100, 100, 100], {}],
  ["repair", RUNGS[1], [100, 97, 90, 80], {}],
  // A rung that is enough alone does not pass below one that is not.
  ["repair", RUNGS[0], [100, 90, 100, 100], {}],
  ["no_repair", null, [90, 100, 100, 100], {}],
  ["not_needed", null, [100, 100, 100, 100], { [PRIMARY]: 100 }],
  ["not_judged", null, [100, 100, 100, 100], { [RAW]: 39 }],
  ["not_judged", null, [100, 100, 100, 100], { [SHARED_GAUGE]: 89 }],
])(
  "the ladder's verdict is %s with %s, if the rungs solve %j",
  (verdict, cheapest, solved, others) => {
    const rungs = Object.fromEntries(RUNGS.map((rung, i) => [rung, solved[i]]));
    const { ladder } = receiptOf(scores({ [PRIMARY]: 80, ...rungs, ...others }));
    expect(ladder).toMatchObject({ verdict: `ladder_${verdict}`, cheapest });
    const bits = verdict === "not_judged" ? [] : [29, 28, 27, 26];
    expect(ladder.rungs.map((row) => row.bits_given_back)).toEqual(bits);
  },
);

test("a planted suite that misses only the ladder's verdict makes the run invalid", () => {
  const withFlips = (counts) =>
    receiptOf([...scores({}), ...scores(counts, { set: "flips" })]).branch;
  expect(withFlips({ [PRIMARY]: 0 })).toBe("branch_e_support");
  expect(withFlips({ [PRIMARY]: 0, [RUNGS[0]]: 0 })).toBe("branch_e_invalid");
});

test("each arm of a user's has its verdict, and the run has the worst", () => {
  const settings = settingsOf("development", "search", ["good", "constructor"]);
  const { branch, verdicts, lanes, ladder } = receiptOf(
    scores({ good: 100, constructor: 80 }),
    settings,
  );
  expect(verdicts).toEqual({ good: "branch_e_support", constructor: "branch_e_bounded_failure" });
  expect([branch, lanes.pttest.solved.good, ladder]).toEqual([
    "branch_e_bounded_failure",
    100,
    undefined,
  ]);
});

test("a control is set against the raw arm on its own sample alone", () => {
  const withoutControls = (row) =>
    new Map([...row.predictions].filter(([arm]) => !CONTROLS.includes(arm)));
  const scored = scores({ [CONTROLS[0]]: 11 }).map((row) =>
    row.task < 20 ? row : { ...row, predictions: withoutControls(row) },
  );
  const { branch, arms } = receiptOf(scored.toReversed());
  expect(arms.find(({ arm }) => arm === CONTROLS[0])).toMatchObject({
    asked: 20,
    retention: 0.55,
    lost: 9,
  });
  expect(branch).toBe("branch_e_not_discriminating");
});

test("a few wins without a loss give no narrow interval, even beside a gain", () => {
  const kept = (raw, own) => keptBy(scores({ [RAW]: raw, [PRIMARY]: own }).slice(0, 110), PRIMARY);
  expect(kept(10, 10).estimate).toBe(1);
  expect(kept(10, 10).low).toBeWithin(0.7, 0.8);
  expect(kept(15, 16).low).toBeWithin(0.85, 0.9);
  expect(kept(10, 0)).toMatchObject({ estimate: 0, low: 0, high: expect.closeTo(0.25, 1) });
  expect([kept(0, 5), kept(1, 1)]).toEqual([null, null]);
});

test("the receipt sets each arm beside the raw arm, and says what the losses are due to", () => {
  const probes = {
    orientation_restored: 0,
    position_restored: 95,
    only_position_erased: 85,
    only_colour_erased: 100,
  };
  const { arms, lanes } = receiptOf(
    scores({ [PRIMARY]: 80, signature_outputs_search: 104, ...probes }),
  );
  const row = (name) => arms.find(({ lane, arm }) => lane === "pttest" && arm === name);
  expect(row(PRIMARY)).toMatchObject({ solved: 80, lost: 20, gained: 0, retention: 0.8 });
  expect(row("signature_outputs_search")).toMatchObject({ lost: 0, gained: 4 });
  expect(row("position_restored")).toBeUndefined();
  expect(lanes.pttest.losses).toEqual({
    total: 20,
    fibre_ambiguity: 20,
    lift_or_search_failure: 0,
    lost_by_erasing_only: { orientation: 20, position: 15, colour: 0, none: 0 },
    won_back_by_restoring_only: { orientation: 0, position: 15, colour: 0, none: 5 },
  });
});

test("the six-task gate is reported, and decides nothing", () => {
  const receipts = [1, 0].map((solved) =>
    receiptOf([...scores({}), ...scores({ [RAW]: solved }, { set: "six" })]),
  );
  expect(receipts.map(({ branch, six_task_gate }) => [branch, six_task_gate])).toEqual([
    ["branch_e_support", "pass"],
    ["branch_e_support", "fail"],
  ]);
});

test("a task needs all of its outputs, and counts for no arm if the baseline solves it", () => {
  const row = (id, arm, ...attempts) => ({ id, arm, attempts });
  const rows = [
    row("a", RAW, ["1x1:0", "1x1:1"], ["1x1:2"]),
    row("a", PRIMARY, ["1x1:1"], ["1x1:0"]),
    row("b", RAW, ["1x1:3"]),
    row("b", "baseline", ["1x1:3"]),
  ];
  const scored = score(rows, { a: [[[1]], [[2]]], b: [[[3]]] });
  expect(scored.map(({ solvedBy }) => solvedBy)).toEqual([[RAW], ["baseline"]]);
});
