// The control: its defect, its power curve and its verdicts; and the command, at the smoke profile.

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Generator } from "../../engine/mod.ts";
import { countDefects } from "../../phases/chart/control/audits.ts";
import { CONTROL_SIZES, PLANT, variantsOf } from "../../phases/chart/control/design.ts";
import { withDefect } from "../../phases/chart/control/plant.ts";
import { powerOf } from "../../phases/chart/control/power.ts";
import {
  concludeControl,
  controlEvidenceFiles,
  controlVerdict,
  measuredNames,
} from "../../phases/chart/control/result.ts";
import { pack } from "../../phases/chart/outcomes/evidence.ts";
import { controlReport } from "../../phases/chart/report/control.ts";
import { generateFlat } from "../../phases/chart/training/rooms.ts";
import { replayScene } from "../../phases/gaussiangpt/mod.ts";
import { reportFiles } from "../../phases/run/reporting/files.ts";
import { blind, fullScene, planted, writeReport } from "../chart/planted.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { readJson } from "../support/mod.ts";
import { auditReport } from "../support/report.ts";
import { gaugelab, LAB, resultOf } from "../support/studies.ts";

const flat = generateFlat(0, 64);
const plant = (defect) => withDefect(flat, defect, new Generator(0));
const strays = (scene) => scene.columns.flat().filter(([, , z]) => z === 0);

test("the defect lies under even columns at its y, at its rate, and changes nothing else", () => {
  expect([strays(flat), plant({ rate: 0, y: "every" })]).toEqual([[], flat]);
  const atTen = strays(plant({ rate: 1, y: 10 }));
  expect(new Set(atTen.map(([x, y]) => `${x % 2} ${y}`))).toEqual(new Set(["0 10"]));
  const [some, all] = [0.3, 1].map((rate) => plant({ rate, y: "every" }));
  expect(strays(some).length / strays(all).length).toBeCloseTo(0.3, 1);
  expect(some.columns.map((rows) => rows.filter(([, , z]) => z > 0))).toEqual(flat.columns);
  expect(all.columns.every(([first, next]) => first?.[2] !== 0 || first[3] === next[3])).toBe(true);
});

test("defects are counted at origin changes, and apart from them", async () => {
  const count = async (y) => countDefects(await replayScene(plant({ rate: 1, y }), 64));
  const planted = (y) => strays(plant({ rate: 1, y })).length;
  expect(await count(20)).toMatchObject({
    defects_at_origin_changes: planted(20),
    defects_at_other_states: 0,
  });
  expect(await count(22)).toMatchObject({
    defects_at_origin_changes: 0,
    defects_at_other_states: planted(22),
  });
});

test("power is 1 for a clear defect and 0 for none, and grows with the scenes for a patchy one", () => {
  const power = (rows, sceneCounts, audits) =>
    powerOf(rows, { sceneCounts, audits }).map((row) => row.power);
  expect([power(planted, [9, 10], 2), power(blind, [10], 2)]).toEqual([[0, 1], [0]]);
  // In three scenes of ten, the seams go against the divergence.
  const patchy = planted.map((row) =>
    row.scene < 3 ? { ...row, seam_deficit: 0.3 - row.seam_deficit } : row,
  );
  const [few, many] = power(patchy, [10, 40], 10);
  expect([few > 0, few < many]).toEqual([true, true]);
});

test.each([
  ["controls_as_expected", "pass", "fail"],
  ["plant_missed", "fail", "pass"],
  ["sham_passed", "pass", "pass"],
  ["undecided", "pass", "undecided"],
])("the verdict is %s if the plant's G2 is %s and a sham's %s", (verdict, ofPlant, ofSham) => {
  const shams = ["fail", ofSham].map((g2) => ({ expected: "fail", g2 }));
  expect(controlVerdict([{ expected: "pass", g2: ofPlant }, ...shams])).toBe(verdict);
});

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
    const sums = { slots: 1, js: level, nll: level, entropy: 0, changes: 1, coupled: level };
    return [name, pack({ heldOut: Array(10).fill({ ...sums, states: [] }), generated: [] })];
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
  const { controls, binding } = readJson(out, "receipt.json");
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
