// The audit's report under every verdict: what it blames, and how it reads in a browser.

import { expect, test } from "bun:test";
import { curveFiles, curvesOf } from "../../phases/chart/gates/curves.ts";
import { decideGates, gateRows, tableFiles } from "../../phases/chart/gates/decide.ts";
import { auditReport } from "../../phases/chart/report/audit.ts";
import { auditOpening } from "../../phases/chart/report/audit-opening.ts";
import { USUAL_RULES } from "../../phases/chart/rules.ts";
import { toTable } from "../../phases/chart/tables.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { auditReport as faultsOf } from "../support/report.ts";
import { CHANGES, fullScene, PASSING, planted, writeReport } from "./planted.ts";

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

testWithChromium("the page of a pass, and of each failed gate, reads on any screen", async () => {
  await using browser = await startBrowser();
  const shown = { id: "0", rollout: await fullScene(24) };
  const about = { standing: { kind: "binding", reasons: [] } };
  for (const verdict of ["premise_holds", "g2_failed", "g1_failed", "scenes_do_not_fit"]) {
    const stopped = /^(g1|scenes)/.test(verdict) && { effects: undefined };
    const tables = { ...PASSING, ...CHANGES[verdict], ...stopped };
    const { files } = auditReport(
      { tables, jumps: [], shown },
      decideGates(tables),
      USUAL_RULES,
      about,
    );
    const folder = writeReport(
      {
        ...tableFiles(tables),
        ...curveFiles(tables.effects),
        "gates.csv": toTable(gateRows(decideGates(tables))),
        ...files,
      },
      decideGates(tables),
    );
    expect(await faultsOf(browser, folder)).toEqual([]);
  }
});
