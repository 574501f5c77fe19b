// The control's report on planted evidence, and its command at the smoke profile.

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Generator } from "../../engine/mod.ts";
import { CONTROL_SIZES, PLANT, variantsOf } from "../../phases/chart/control/design.ts";
import {
  concludeControl,
  controlEvidenceFiles,
  measuredNames,
} from "../../phases/chart/control/result.ts";
import { pack } from "../../phases/chart/outcomes/evidence.ts";
import { controlReport } from "../../phases/chart/report/control.ts";
import { reportFiles } from "../../phases/run/reporting/files.ts";
import { blind, fullScene, planted, writeReport } from "../chart/planted.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { readJson } from "../support/mod.ts";
import { auditReport } from "../support/report.ts";
import { gaugelab, LAB, resultOf } from "../support/studies.ts";

/** The misplaced sham looks like the plant, and R-Drop alone leaves the defect in. */
async function fooled(ofPlant = planted) {
  const size = { ...CONTROL_SIZES.smoke, lowerRates: [0.3] };
  const shown = await fullScene(24);
  const audits = variantsOf(size).map(({ name }) => {
    const effects = { [PLANT.name]: ofPlant, sham_other_y: planted }[name] ?? blind;
    return [name, { tables: { effects }, defects: [], shown }];
  });
  const measured = measuredNames(size).map((name) => {
    const level = /plant|rdrop/.test(name) ? 0.6 : 0.1;
    const random = new Generator(name);
    const heldOut = Array.from({ length: 10 }, () => {
      const js = level + 0.01 * random.uniform();
      return { slots: 1, js, nll: js, entropy: 0, changes: 1, coupled: js, states: [] };
    });
    return [name, pack({ heldOut, generated: [] })];
  });
  const evidence = { audits: Object.fromEntries(audits), measured: Object.fromEntries(measured) };
  return { evidence, concluded: concludeControl(evidence, size) };
}

testWithChromium(
  "a sham that passes, and an arm that fails, are reported as they came",
  async () => {
    const { evidence, concluded } = await fooled();
    const failed = concluded.gates
      .filter(({ status }) => status === "fail")
      .map(({ name }) => name);
    expect(failed.slice(0, 2)).toEqual(["sham_other_y", "rdrop_removes_defect"]);
    const standing = { kind: "demo", reasons: ["it is a test"] };
    const report = controlReport(concluded, evidence.audits);
    expect(report.lead).toContain("wrongly said yes to the sham with a misplaced defect.");
    await using browser = await startBrowser();
    const files = {
      ...concluded.files,
      ...controlEvidenceFiles(evidence),
      ...reportFiles({ ...concluded, report, receiptFile: "receipt.json" }, standing),
    };
    expect(
      await auditReport(browser, writeReport(files, [concluded.receipt, concluded.gates])),
    ).toEqual([]);
  },
);

test.each([
  ["missed", blind, "No. It missed the planted defect."],
  ["undecided", [], "A sham fooled it, and it could not judge the planted defect."],
])("the opening names a sham that passes when the plant is %s", async (_, ofPlant, answer) => {
  const { evidence, concluded } = await fooled(ofPlant);
  const opening = controlReport(concluded, evidence.audits);
  expect(opening.answer).toBe(answer);
  expect(opening.lead).toContain("wrongly said yes to the sham with a misplaced defect.");
});

test("the command lists its controls, never binds, and verifies", async () => {
  const out = await resultOf("control");
  const { controls, binding, power } = readJson(out, "receipt.json");
  expect(power).toEqual([]);
  expect([binding, ...controls.map((one) => Object.values(one).join(" "))]).toEqual([
    false,
    "plant pass undecided",
    "sham_no_defect fail undecided",
    "sham_other_y fail undecided",
    "sham_every_y fail undecided",
  ]);
  expect((await gaugelab(["verify", out])).code).toBe(0);
});

test("it measures just what audit measures on the same checkpoint", async () => {
  const out = await resultOf("control");
  const audit =
    "chart audit --checkpoint control/checkpoints/plant.safetensors --size 4.2 --count 1";
  await gaugelab([...audit.split(" "), "--out", "plant"]);
  for (const file of ["effects.csv", "states.csv", "parser_checks.csv"]) {
    const [ours, theirs] = [join(out, "audits/plant"), join(LAB, "plant")];
    expect(readFileSync(join(ours, file), "utf8")).toBe(readFileSync(join(theirs, file), "utf8"));
  }
});
