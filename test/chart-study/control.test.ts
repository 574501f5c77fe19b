// The control: its defect, its power curve and its verdicts.

import { expect, test } from "bun:test";
import { Generator } from "../../engine/mod.ts";
import { countDefects } from "../../phases/chart/control/audits.ts";
import { withDefect } from "../../phases/chart/control/plant.ts";
import { powerOf } from "../../phases/chart/control/power.ts";
import { controlVerdict } from "../../phases/chart/control/result.ts";
import { generateFlat } from "../../phases/chart/training/rooms.ts";
import { replayScene } from "../../phases/gaussiangpt/mod.ts";
import { blind, planted } from "../chart/planted.ts";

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
