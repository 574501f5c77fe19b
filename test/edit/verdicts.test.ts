import { describe, expect, test } from "bun:test";
import { COLOR_RULE, MASK_TARGET, STRUCTURED_EDIT } from "../../phases/edit/mod.ts";
import { adjudicate, selectSeed } from "../../phases/edit/score/adjudicate.ts";
import { labelFailure } from "../../phases/edit/score/labels.ts";

/** A failed row that earns no label. */
const NEAR_MISS = {
  seed: 1,
  grid_exact: false,
  nonbaseline_exact: false,
  shape_exact: true,
  low_k: false,
  mask_collapse: false,
  no_conditioning_edits: false,
  baseline_residual_mass: 0.5,
  conditioning_residual: 0.5,
  edit_mask_f1: 0.8,
  edit_mask_precision: 0.5,
  edit_mask_recall: 0.5,
  minority_edit_recall: 0.8,
  mask_nonmodal_edit_recall: 0.8,
  over_edit_rate: 0.5,
  edit_color_accuracy: 0.5,
  edit_color_rule_accuracy: 0.5,
  rare_edit_color_recall: 0.25,
  color_oracle_rule_accuracy: 0.5,
  rule_selection_regret: 0.2,
  mask_oracle_candidate_f1: 0.5,
  mask_selection_regret: 0.2,
  mask_loss: 1,
};
const SOLVED = { grid_exact: true, nonbaseline_exact: true };
const ONE = [SOLVED, {}, {}];
const ALL = [SOLVED, SOLVED, SOLVED];

/** An arm's rows: on each held-out lane, one task for each entry. */
function arm(protocol, name, lodo, pttest = lodo) {
  return Object.entries({ test_lodo: lodo, pttest }).flatMap(([lane, tasks]) =>
    tasks.map((changes, task) => {
      const who = { instance_id: `${lane}:${task}:0`, lane, task_id: `${task}` };
      return { ...NEAR_MISS, ...who, arm: name + protocol.armSuffix, ...changes };
    }),
  );
}

const WORSE = {
  edit_mask_f1: -1,
  minority_edit_recall: -1,
  mask_nonmodal_edit_recall: -1,
  over_edit_rate: 1,
  edit_color_rule_accuracy: -1,
  rare_edit_color_recall: -1,
  rule_selection_regret: 1,
  mask_selection_regret: 1,
  color_oracle_rule_accuracy: -1,
  mask_oracle_candidate_f1: -1,
};

describe.each([
  [
    "branch_d_",
    "full_grid_edit_floor",
    STRUCTURED_EDIT,
    "edit_mask_f1 minority_edit_recall over_edit_rate",
  ],
  [
    "branch_d_color_rule_",
    "full_grid_floor",
    COLOR_RULE,
    "edit_color_rule_accuracy rare_edit_color_recall rule_selection_regret",
  ],
  [
    "branch_d_mask_target_",
    "full_grid_floor",
    MASK_TARGET,
    "edit_mask_f1 mask_nonmodal_edit_recall over_edit_rate edit_color_rule_accuracy mask_selection_regret",
  ],
])("%s", (prefix, floor, protocol, criteria) => {
  const verdict = (control, signature) =>
    adjudicate(protocol, [
      ...arm(protocol, "raw_grid", ...control),
      ...arm(protocol, "signature_palette", ...signature),
    ]).verdict;

  test("the arena needs non-baseline success of the control on both lanes", () => {
    for (const closed of [[{}], [{ grid_exact: true, baseline_exact: true }]]) {
      expect(verdict([ALL, closed], [ALL])).toMatchObject({
        branch: prefix + floor,
        support: null,
      });
      expect(verdict([closed, ALL], [ALL]).branch).toBe(prefix + floor);
    }
  });

  test("the signature arm must open the arena, and may trail by one task", () => {
    expect(verdict([ALL], [[SOLVED, SOLVED, {}]]).branch).toBe(`${prefix}support`);
    expect(verdict([ALL], [ALL, ONE]).branch).toBe(`${prefix}bounded_failure`);
    expect(verdict([ONE], [ONE, [{}]]).branch).toBe(`${prefix}bounded_failure`);
  });

  test("the protocol's criteria, and no other figure, decide at a margin of 0.10", () => {
    const failsBy = (margin) =>
      Object.keys(WORSE).filter((name) => {
        const worse = [{ ...SOLVED, [name]: NEAR_MISS[name] + WORSE[name] * margin }];
        return verdict([[SOLVED]], [[SOLVED], worse]).branch !== `${prefix}support`;
      });
    expect(failsBy(0.1)).toEqual([]);
    expect(failsBy(0.101)).toEqual(criteria.split(" "));
  });

  test("a named quarantine needs 80% of the gap explained, and support on the rest", () => {
    const starved = { low_k: true };
    const subVerdict = (...signature) =>
      verdict([signature.map(() => SOLVED)], [signature]).named_quarantine.sub_verdict;
    expect(subVerdict(SOLVED, ...Array(4).fill(starved), {})).toBe(`${prefix}named_quarantine`);
    expect(subVerdict(SOLVED, ...Array(3).fill(starved), {})).toBeNull();
    expect(subVerdict(starved, starved)).toBeNull();
  });

  test("a run without an arm that the verdict needs has no verdict", () => {
    expect(verdict([[]], [ALL]).branch).toBe("not_adjudicated");
    expect(verdict([ALL], [[]]).branch).toBe("not_adjudicated");
  });
});

test("seeds are ranked by each validation figure in turn, and never by a held-out one", () => {
  const edges = [
    SOLVED,
    { edit_mask_f1: 0.9 },
    { minority_edit_recall: 0.9 },
    { over_edit_rate: 0.4 },
    { mask_loss: 0.5 },
  ];
  const row = (seed, changes, lane = "validation_lodo") => ({
    ...NEAR_MISS,
    lane,
    seed,
    ...changes,
  });
  const select = (...rows) => selectSeed(rows, ["validation_lodo"]);
  edges.forEach((edge, i) => {
    const allLaterEdges = Object.assign({}, ...edges.slice(i + 1));
    expect(select(row(1, allLaterEdges), row(2, edge))).toBe(2);
  });
  expect(select(row(2), row(2, SOLVED, "pttest"), row(1))).toBe(1);
});

const wrongColor = { edit_mask_f1: 0.5, edit_color_accuracy: 0.49 };
const beaten = { arm: "signature_palette", control: { ...NEAR_MISS, ...SOLVED } };

/** What turns the near miss into each label: changes to the row, and to its peers. */
const CAUSES = {
  baseline_shape_failure: [{ shape_exact: false }],
  baseline_canvas_failure: [{ baseline_residual_mass: 0.51 }],
  edit_mask_underdetection: [{ edit_mask_recall: 0.24 }],
  edit_mask_overedit: [{ over_edit_rate: 0.51 }],
  edit_color_failure: [wrongColor],
  edit_mask_failure: [{ edit_mask_f1: 0.49 }],
  mask_candidate_coverage_failure: [{ mask_oracle_candidate_f1: 0.49 }],
  mask_selection_failure: [{ edit_mask_f1: 0.49 }],
  mask_overedit_failure: [{ edit_mask_precision: 0.49 }],
  mask_underdetection_failure: [{ edit_mask_recall: 0.49 }],
  edit_color_rule_failure: [wrongColor],
  color_rule_bank_coverage_failure: [{ color_oracle_rule_accuracy: 0.49 }],
  color_rule_selection_failure: [{ edit_color_rule_accuracy: 0.49 }],
  source_binding_failure: [{ color_source_unbound: true }],
  rare_color_failure: [{ rare_edit_color_recall: 0.24 }],
  no_conditioning_edits: [{ no_conditioning_edits: true }],
  conditioning_starvation: [{ low_k: true }],
  copy_prior_absent: [{ conditioning_residual: 0.51 }],
  palette_lift_failure: [wrongColor, { arm: "signature_only" }],
  signature_edit_information_gap: [{}, beaten],
  signature_mask_information_gap: [{}, beaten],
  signature_edit_color_gap: [{ edit_color_rule_accuracy: 0.49 }, beaten],
  stochastic_instability: [{}, { seeds: [NEAR_MISS, SOLVED] }],
};

test.each([
  [10, STRUCTURED_EDIT],
  [11, COLOR_RULE],
  [17, MASK_TARGET],
])("each of %d labels is earned past its threshold, and not at it", (count, { labels }) => {
  const earned = (changes = {}, peers = {}) => {
    const row = { ...NEAR_MISS, ...changes };
    return labelFailure(labels, row, { arm: "raw_grid", seeds: [row], ...peers });
  };
  expect(Object.keys(labels)).toHaveLength(count);
  expect(earned()).toEqual(["unclassified"]);
  for (const label of Object.keys(labels)) expect(earned(...CAUSES[label])).toContain(label);
  expect(earned({ shape_exact: false, edit_mask_f1: 0, edit_mask_recall: 0 })).toEqual([
    "baseline_shape_failure",
  ]);
});
