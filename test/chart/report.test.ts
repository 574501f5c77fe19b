// What the chart's reports say: what they blame, what they draw, and what they explain.

import { expect, test } from "bun:test";
import { curvesOf } from "../../phases/chart/gates/curves.ts";
import { decideGates } from "../../phases/chart/gates/decide.ts";
import { auditOpening } from "../../phases/chart/report/audit.ts";
import { controlOpening } from "../../phases/chart/report/control.ts";
import { explained } from "../../phases/chart/report/terms.ts";
import { USUAL_RULES } from "../../phases/chart/rules.ts";
import { auditPage } from "./audit-page.ts";
import { CHANGES, PASSING, planted } from "./planted.ts";

const noisy = planted.map((row) => ({ ...row, dropout_js: row.dropout_js === null ? null : 1 }));

test.each([
  ["G2 passes", {}, "by more than noise, most where", 7],
  ["too few scenes", CHANGES.undecided, "takes 10 scenes, and this run has 1.", 3],
  [
    "too few states",
    { states: PASSING.states.slice(0, 8000) },
    "10000 pieces, and this run has 8000",
    2,
  ],
  [
    "dropout alone",
    { effects: noisy },
    "that the difference is not clearly larger than random noise in the network.",
    1,
  ],
  ["G1, before G2", CHANGES.g1_failed, "too few of the window's real moves", 1],
  ["G0", CHANGES.g0_failed, "disagrees with the scene builder's own", 1],
  ["the fit", CHANGES.scenes_do_not_fit, "no better than a count", 1],
])("the lead blames the right cause: %s", (_, change, cause, checks) => {
  const { lead, deciding } = auditOpening(decideGates({ ...PASSING, ...change }), USUAL_RULES);
  expect([lead, deciding.length]).toEqual([expect.stringContaining(cause), checks]);
});

test("with the single-column sampler, the lead blames that and not the sample", () => {
  const rules = { ...USUAL_RULES, yRange: 1 };
  const { lead, deciding } = auditOpening(decideGates(PASSING, rules), rules);
  expect(lead).toContain("one column drawn at a time");
  expect(deciding.map(({ name }) => name)).toEqual(["origin_change_excess"]);
});

test("the curves show a jump where it was planted, and its link to the seams", () => {
  const curves = curvesOf(planted);
  const peaks = curves.mean_js_by_y.filter(({ y }) => y > 0.01).map(({ x }) => x);
  expect(peaks).toEqual([20, 25]);
  const seams = curves.mean_seam_score_by_tenth_of_coupled_divergence;
  expect([seams.length, seams[9].y - seams[0].y > 1]).toEqual([10, true]);
});

test("the page opens with a scene, and explains JS in each part that uses it", async () => {
  const page = await auditPage(PASSING);
  expect(page.split("</header>")[0]).toContain('<use href="#marked"');
  const parts = page
    .split("<section")
    .slice(1)
    .filter((part) => /\bJS\b/.test(part));
  expect(parts.length).toBeGreaterThan(2);
  for (const part of parts) expect(part).toContain("<dfn>JS</dfn>");
});

test("a section explains the symbols that it uses, and no others", () => {
  const { source } = explained("Arms", "Same-chart R-Drop has the lower NLL at β = 1 (see JSON).");
  expect([...source.matchAll(/<dfn>(.*?)</g)].map(([, term]) => term)).toEqual([
    "NLL",
    "R-Drop",
    "β",
  ]);
  expect(explained("Nothing", null).source).toBe("");
});

test("what was not measured is not plotted", async () => {
  const plots = ["on a few of the window", "At similar steps where it stays", "JS by kind of step"];
  const drawn = async (effects) => {
    const page = await auditPage({ ...PASSING, effects });
    return plots.filter((words) => page.includes(words));
  };
  expect(await drawn(planted)).toEqual(plots);
  const stable = planted.filter(({ kind }) => kind === "stable");
  expect(await drawn(stable.map((row) => ({ ...row, dropout_js: null })))).toEqual([]);
});

test("the control says that its plant was tuned, and names a weaker defect that it missed", () => {
  const opening = (ofWeakest) => {
    const variants = [
      {
        name: "plant",
        defect: { rate: 0.75 },
        expected: "pass",
        g2: { status: "pass", results: [] },
      },
      { name: "rate_0.2", defect: { rate: 0.2 }, g2: { status: ofWeakest } },
    ];
    const found = { variants, removal: [], expectations: [] };
    const { answer, trust } = controlOpening({
      receipt: { branch: "controls_as_expected" },
      found,
    });
    return [answer, ...trust].join(" ");
  };
  expect(opening("fail")).toMatch(/missed a weaker defect.*was tuned.*at a rate of 0.2,/);
  expect(opening("pass")).toMatch(/^Yes\.(?!.*missed).*was tuned/);
});
