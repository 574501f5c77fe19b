/** Quarantine labels: why a held-out instance was not solved. Each list is in its protocol's order. */
import type { Figure } from "../../run/mod.ts";
import { mapValues } from "../keys.ts";
import type { Instance } from "./instance.ts";

/** What a label may know beyond the row itself. */
type Peers = {
  /** The row's arm, by its short name. */
  arm: string;
  /** The same instance and arm under every seed, the row included. */
  seeds: readonly Instance[];
  /** The same instance under the raw-grid arm's selected seed. */
  control?: Instance;
};

type Test = (row: Instance, peers: Peers) => boolean;
export type Labels = Record<string, Test>;

/** For a failed row that earns no label. */
export const UNCLASSIFIED = "unclassified";

/** These say that the arms differ on an instance, not why. */
export const GAP_LABELS = ["signature_edit_information_gap", "signature_mask_information_gap"];

// A figure that is not applicable passes no threshold.
type Value = Figure | undefined;
const below = (value: Value, limit: number) => typeof value === "number" && value < limit;
const above = (value: Value, limit: number) => typeof value === "number" && value > limit;
const atLeast = (value: Value, limit: number) => typeof value === "number" && value >= limit;

/** Masks and colours cannot be blamed on a canvas of the wrong shape. */
function givenShape(labels: Labels): Labels {
  return mapValues(labels, (test) => (row, peers) => row.shape_exact && test(row, peers));
}

export function disagree(rows: readonly Instance[], column: keyof Instance): boolean {
  return new Set(rows.map((row) => row[column])).size > 1;
}

const BASELINE: Labels = {
  baseline_shape_failure: (row) => !row.shape_exact,
  baseline_canvas_failure: (row) => row.shape_exact && row.baseline_residual_mass > 0.5,
};

const wrongColors = (row: Instance) =>
  atLeast(row.edit_mask_f1, 0.5) && below(row.edit_color_accuracy, 0.5);

const starvation: Test = (row) => row.low_k;

const paletteLift: Test = (row, { arm }) => arm === "signature_only" && wrongColors(row);

const informationGap: Test = (_, { arm, control }) =>
  arm === "signature_palette" && control?.nonbaseline_exact === true;

const unstableExactness: Test = (_, { seeds }) => disagree(seeds, "nonbaseline_exact");

export const STRUCTURED_EDIT_LABELS: Labels = {
  ...BASELINE,
  ...givenShape({
    edit_mask_underdetection: (row) => below(row.edit_mask_recall, 0.25),
    edit_mask_overedit: (row) => above(row.over_edit_rate, 0.5),
    edit_color_failure: wrongColors,
  }),
  conditioning_starvation: starvation,
  copy_prior_absent: (row) => row.conditioning_residual > 0.5,
  signature_edit_information_gap: informationGap,
  palette_lift_failure: paletteLift,
  stochastic_instability: (_, { seeds }) =>
    disagree(seeds, "grid_exact") || disagree(seeds, "mask_collapse"),
};

const COLOR_BANK = givenShape({
  edit_color_rule_failure: wrongColors,
  color_rule_bank_coverage_failure: (row) => below(row.color_oracle_rule_accuracy, 0.5),
  color_rule_selection_failure: (row) =>
    atLeast(row.color_oracle_rule_accuracy, 0.5) && below(row.edit_color_rule_accuracy, 0.5),
  source_binding_failure: (row) => Boolean(row.color_source_unbound || row.mask_source_unbound),
  rare_color_failure: (row) => below(row.rare_edit_color_recall, 0.25),
});

export const COLOR_RULE_LABELS: Labels = {
  ...BASELINE,
  ...givenShape({ edit_mask_failure: (row) => below(row.edit_mask_f1, 0.5) }),
  ...COLOR_BANK,
  conditioning_starvation: starvation,
  palette_lift_failure: paletteLift,
  stochastic_instability: unstableExactness,
};

export const MASK_TARGET_LABELS: Labels = {
  ...BASELINE,
  ...givenShape({
    mask_candidate_coverage_failure: (row) => below(row.mask_oracle_candidate_f1, 0.5),
    mask_selection_failure: (row) =>
      atLeast(row.mask_oracle_candidate_f1, 0.5) && below(row.edit_mask_f1, 0.5),
    mask_overedit_failure: (row) =>
      below(row.edit_mask_precision, 0.5) || above(row.over_edit_rate, 0.5),
    mask_underdetection_failure: (row) => below(row.edit_mask_recall, 0.5),
  }),
  ...COLOR_BANK,
  no_conditioning_edits: (row) => row.no_conditioning_edits,
  conditioning_starvation: starvation,
  palette_lift_failure: paletteLift,
  signature_mask_information_gap: informationGap,
  ...givenShape({
    signature_edit_color_gap: (row, { arm, control }) =>
      arm === "signature_palette" &&
      atLeast(control?.edit_color_rule_accuracy, 0.5) &&
      below(row.edit_color_rule_accuracy, 0.5),
  }),
  stochastic_instability: unstableExactness,
};

/** Every label that a failed row earns. The first is its primary label. */
export function labelFailure(labels: Labels, row: Instance, peers: Peers): string[] {
  const earned = Object.keys(labels).filter((name) => labels[name](row, peers));
  return earned.length > 0 ? earned : [UNCLASSIFIED];
}
