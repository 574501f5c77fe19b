import { expect, test } from "bun:test";
import { gridKey } from "../../phases/arc/mod.ts";
import { scoreInstance } from "../../phases/edit/score/instance.ts";
import { summarize } from "../../phases/edit/score/summary.ts";
import { grid } from "./support.ts";

const key = (rows) => gridKey(grid(rows));

function score({ baseline, mask, colors, target, ...banks }, taskId = "t") {
  const context = { id: "pttest:t:0", lane: "pttest", taskId, prior: null, conditioning: [1, 2] };
  const grids = { baseline: key(baseline), mask: key(mask), colors: key(colors) };
  const rest = { baselineChoice: { meanResidual: 0 }, noConditioningEdits: false, curves: [] };
  return scoreInstance(context, { ...grids, ...rest, ...banks }, grid(target));
}

const MIXED = { baseline: "00000000", mask: "11001000", colors: "12723333", target: "11120000" };

test("the metrics of a partly right prediction", () => {
  expect(score(MIXED)).toMatchObject({
    grid_exact: false,
    shape_exact: true,
    palette_exact: false,
    pixel_accuracy: 4 / 8,
    baseline_residual_mass: 4 / 8,
    edit_mask_precision: 2 / 3,
    edit_mask_recall: 2 / 4,
    edit_mask_f1: 4 / 7,
    minority_edit_recall: 0,
    over_edit_rate: 1 / 4,
    under_edit_rate: 2 / 4,
    edit_color_accuracy: 2 / 4,
    predicted_edit_mass: 3 / 8,
    target_edit_mass: 4 / 8,
    mask_collapse: false,
    low_k: true,
  });
});

test("a wrong shape scores nothing", () => {
  expect(score({ baseline: "00", mask: "11", colors: "12", target: "1 2" })).toMatchObject({
    shape_exact: false,
    pixel_accuracy: 0,
    baseline_residual_mass: 1,
    edit_mask_f1: 0,
    edit_color_accuracy: 0,
  });
});

test("exactness that the baseline already had is no success, and a share of nothing is null", () => {
  const copied = score({ baseline: "12", mask: "00", colors: "55", target: "12" });
  const learned = score({ baseline: "12", mask: "01", colors: "55", target: "15" }, "other");
  expect(copied).toMatchObject({ grid_exact: true, nonbaseline_exact: false, edit_mask_f1: null });
  expect(summarize([copied]).copy_advantage_suppressed).toBe(true);
  expect(summarize([copied, learned, learned])).toMatchObject({
    exact_task_count: 2,
    nonbaseline_exact_task_count: 1,
    baseline_exact_any_rate: 1 / 3,
    edit_mask_f1: 1,
    minority_edit_recall: null,
    copy_advantage_suppressed: false,
  });
});

test("the colour oracle, its regret, and a source key that is missing or mismatched", () => {
  const rule = (query, more) => ({ query: key(query), unseen: key("00000000"), ...more });
  const selected = { family: "map", selected: true, sourceBinding: true };
  const colorRules = [rule(MIXED.colors, selected), rule("11111111")];
  expect(score({ ...MIXED, colorRules })).toMatchObject({
    color_rule_family: "map",
    edit_color_rule_accuracy: 2 / 4,
    rare_edit_color_recall: 1,
    mask_conditioned_color_accuracy: 1 / 2,
    color_oracle_rule_accuracy: 3 / 4,
    rule_selection_regret: 1 / 4,
    color_source_unbound: true,
  });
  const unbound = (unseen) =>
    score({ ...MIXED, colorRules: [rule(MIXED.target, { ...selected, unseen: key(unseen) })] })
      .color_source_unbound;
  expect([unbound("10000000"), unbound("00000001")]).toEqual([true, false]);
});

test("the mask oracle and its regret", () => {
  const maskCandidates = [
    { id: "a", plainId: "a", family: "first", sourceBinding: true, query: key(MIXED.mask) },
    { id: "b", query: key("11110000") },
  ];
  expect(score({ ...MIXED, colors: MIXED.target, maskCandidates })).toMatchObject({
    mask_candidate_family: "first",
    mask_iou: 2 / 5,
    mask_mass_error: 1 / 8,
    mask_oracle_candidate_f1: 1,
    mask_selection_regret: 1 - 4 / 7,
    mask_oracle_exact_nonbaseline: true,
    mask_source_unbound: true,
  });
  expect(score({ ...MIXED, maskCandidates }).mask_oracle_exact_nonbaseline).toBe(false);
});
