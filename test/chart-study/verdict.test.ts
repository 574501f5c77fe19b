import { expect, test } from "bun:test";
import { rulesOf } from "../../phases/chart/conclusions/earlier.ts";
import { choose } from "../../phases/chart/outcomes/tuning.ts";
import {
  checkAll,
  REQUIREMENTS,
  studyVerdict,
  undecidable,
  VERDICTS,
} from "../../phases/chart/outcomes/verdict.ts";
import { armsFinding } from "../../phases/chart/report/outcomes.ts";
import { studyOpening } from "../../phases/chart/report/study.ts";
import { USUAL_RULES } from "../../phases/chart/rules.ts";

/** Every control is 1, and the method gains 0.5 on it, but for the `changes` by figure. */
function checks(changes = {}, baseGap = { low: 0.1, high: 0.2 }, rules = USUAL_RULES) {
  const clear = {
    scenes: 30,
    method: 0.5,
    control: 1,
    control_low: 0.9,
    control_high: 1.1,
    ...gain(0.5, 0.1),
    p: 0.001,
  };
  const rows = REQUIREMENTS.map(({ figure, against }) => ({
    figure,
    against,
    ...clear,
    ...changes[figure],
    ...changes[`${figure} ${against}`],
  }));
  return checkAll(rows, () => baseGap, true, rules);
}

const gain = (gain, spread) => ({ gain, gain_low: gain - spread, gain_high: gain + spread });

const CASES = [
  ["supported", "every gain is clear", {}],
  [
    "supported",
    "quality is just inside its margins",
    {
      fid: gain(-0.029, 1),
      kid: gain(-0.029, 1),
      coverage: gain(-0.019, 1),
      diversity: gain(-0.049, 1),
    },
  ],
  [
    "supported",
    "the gains are just enough",
    {
      seam_excess_8m: gain(0.151, 0.1),
      kid_slope_12m: gain(0.101, 0.05),
      kid_gap_8m: gain(0.201, 0.1),
    },
  ],
  [
    "supported",
    "Holm's correction just passes",
    { seam_excess_8m: { p: 0.024 }, kid_slope_8m: { p: 0.049 } },
  ],
  [
    "no_better_than_control",
    "R-Drop alone has the lower NLL",
    { "event_nll rdrop": gain(-0.1, 0.05) },
  ],
  ["no_better_than_control", "event JS is surely about equal", { event_js: gain(0, 0.005) }],
  [
    "no_better_than_control",
    "it comes before the others",
    { event_js: gain(-1, 0.1), fid: gain(-1, 0.1) },
  ],
  ["quality_lost", "FID is past its margin", { fid: gain(-0.04, 0.005) }],
  ["quality_lost", "a negative KID gets worse", { kid: { control: -1, ...gain(-0.04, 0.005) } }],
  [
    "quality_lost",
    "coverage falls by points, not by a share",
    { coverage: { control: 2, ...gain(-0.03, 0.005) } },
  ],
  [
    "quality_lost",
    "diversity falls",
    { diversity: gain(-0.06, 0.005), seam_excess_8m: gain(0, 0.01) },
  ],
  [
    "no_long_scene_gain",
    "seams improve too little at one size",
    { seam_excess_12m: gain(0.14, 0.005) },
  ],
  ["no_long_scene_gain", "the slope improves too little", { kid_slope_8m: gain(0.09, 0.005) }],
  ["no_long_scene_gain", "the gap narrows too little", { kid_gap_8m: gain(0.19, 0.005) }],
  [
    "no_long_scene_gain",
    "a control surely has no seam",
    { seam_excess_8m: { control_low: -1, control_high: -0.1 } },
  ],
  [
    "no_better_than_control",
    "samples diverge as often as under augmentation",
    { "coupled_divergence augmentation": gain(0, 0.005) },
  ],
  ["gain_not_localised", "stable steps gain as much", { "event_js_excess rdrop": gain(0, 0.005) }],
  ["undecided", "the gain may not be localised", { event_js_excess: gain(0.1, 0.2) }],
  ["undecided", "a control may have no seam", { seam_excess_8m: { control_low: -0.1 } }],
  ["undecided", "an interval holds 0", { event_js: gain(0.1, 0.2) }],
  ["undecided", "quality may or may not be lost", { kid: gain(-0.1, 0.2) }],
  [
    "undecided",
    "Holm's correction fails",
    { seam_excess_8m: { p: 0.03 }, kid_slope_12m: { p: 0.03 } },
  ],
  ["undecided", "there are nine scenes", { fid: { scenes: 9, ...gain(-1, 0.1) } }],
  ["undecided", "a figure does not exist", { kid_slope_8m: { control: null, gain: null } }],
];

test.each(CASES)("%s when %s", (verdict, _why, changes) => {
  expect(studyVerdict("met", checks(changes))).toBe(verdict);
});

test("the gates come first, whatever the arms show", () => {
  expect(studyVerdict("missed", null)).toBe("gate_failed");
  expect(studyVerdict("missed", checks())).toBe("gate_failed");
  expect(studyVerdict("open", checks())).toBe("undecided");
});

test("no verdict is left without a case", () => {
  const reached = new Set(["gate_failed", ...CASES.map(([verdict]) => verdict)]);
  expect(reached).toEqual(new Set(Object.keys(VERDICTS)));
});

test("the direction gap counts only if the base model has one", () => {
  const worse = { kid_gap_8m: gain(-1, 0.1) };
  expect(studyVerdict("met", checks(worse, { low: -0.1, high: 0.2 }))).toBe("supported");
  expect(studyVerdict("met", checks(worse, { low: -0.3, high: -0.2 }))).toBe("no_long_scene_gain");
});

test("a result from before the amendment is held to the requirements of its day", () => {
  const changes = { coupled_divergence: gain(-1, 0.1), event_js_excess: gain(-1, 0.1) };
  expect(studyVerdict("met", checks(changes, undefined, rulesOf({})))).toBe("supported");
});

test("the single-column sampler leaves open just the checks that it names", () => {
  const rules = { ...USUAL_RULES, yRange: 1 };
  const all = checks({}, undefined, rules);
  const open = all.filter(({ status }) => status === "open").map(({ result }) => result.name);
  expect(["origin_change_excess", ...open]).toEqual(undecidable(rules));
  expect([open.length, studyVerdict("met", all)]).toEqual([6, "undecided"]);
  expect(undecidable(USUAL_RULES)).toEqual([]);
});

test("the opening blames the gates if they did not pass, and else the checks that decide", () => {
  const judgedAs = (status) => {
    const results = [{ name: "origin_change_excess", status }];
    return { status, results, checks: {} };
  };
  const missed = checks({ "event_nll rdrop": gain(-1, 0.1), kid_slope_8m: gain(-1, 0.1) });
  const opening = (G2) => {
    const judged = { G0: judgedAs("pass"), G1: judgedAs("pass"), G2: judgedAs(G2) };
    const { lead, deciding } = studyOpening({
      receipt: { profile: "full" },
      judged,
      checks: missed,
      rules: USUAL_RULES,
    });
    expect(lead).toEndWith("it fell short in predicting scenes that it has not seen.");
    return [lead.includes("the study ends there"), ...deciding.map(({ name }) => name)];
  };
  expect(opening("fail")).toEqual([true, "origin_change_excess"]);
  expect(opening("pass")).toEqual([false, "event_nll_against_rdrop"]);
});

test("a control with nothing to remove is named as the cause, and the method is not", () => {
  const { cause } = armsFinding(
    checks({ seam_excess_8m: { control_low: -1, control_high: -0.1 } }),
  );
  expect(cause).toBe("Simpler training left it nothing to improve in the joins of long scenes.");
});

test("tuning takes the lowest JS among the candidates whose quality stands best", () => {
  const candidates = [
    [1, "missed"],
    [2, "open"],
    [4, "met"],
    [3, "met"],
  ].map(([event_js, quality]) => ({ event_js, quality }));
  expect(choose(candidates).event_js).toBe(3);
  expect(choose(candidates.slice(0, 2)).event_js).toBe(2);
});
