/** The metrics of a group of instances, such as one arm on one lane. */
import { type Figure, mean } from "../../run/mod.ts";
import type { Instance } from "./instance.ts";

/** The columns of an instance that hold a figure or a flag. */
type Column = {
  [Name in keyof Instance]-?: NonNullable<Instance[Name]> extends number | boolean ? Name : never;
}[keyof Instance];

type Metric = (rows: readonly Instance[]) => Figure;

/** The mean of the figures that apply; a flag counts as 0 or 1. */
const meanOf =
  (column: Column): Metric =>
  (rows) =>
    mean(rows.flatMap((row) => row[column] ?? []).map(Number));

/** A task counts on a lane when any of its instances there does. */
const tasksWith =
  (column: Column): Metric =>
  (rows) =>
    new Set(rows.filter((row) => row[column]).map((row) => `${row.lane}:${row.task_id}`)).size;

/** Means that keep the name of their column. */
function means<Name extends Column>(...columns: Name[]): Record<Name, Metric> {
  return Object.fromEntries(columns.map((name) => [name, meanOf(name)])) as Record<Name, Metric>;
}

const COMMON = {
  instance_count: (rows) => rows.length,
  task_count: (rows) => new Set(rows.map((row) => row.task_id)).size,
  exact_task_count: tasksWith("grid_exact"),
  baseline_exact_task_count: tasksWith("baseline_exact"),
  nonbaseline_exact_task_count: tasksWith("nonbaseline_exact"),
  grid_exact_any_rate: meanOf("grid_exact"),
  baseline_exact_any_rate: meanOf("baseline_exact"),
  nonbaseline_exact_any_rate: meanOf("nonbaseline_exact"),
  shape_exact_rate: meanOf("shape_exact"),
  palette_exact_rate: meanOf("palette_exact"),
  baseline_residual_mass_mean: meanOf("baseline_residual_mass"),
  predicted_edit_mass_mean: meanOf("predicted_edit_mass"),
  target_edit_mass_mean: meanOf("target_edit_mass"),
  no_conditioning_edits_rate: meanOf("no_conditioning_edits"),
  ...means("pixel_accuracy", "edit_mask_precision", "edit_mask_recall", "edit_mask_f1"),
  ...means("minority_edit_recall", "over_edit_rate", "under_edit_rate", "edit_color_accuracy"),
  ...means("mask_loss"),
} satisfies Record<string, Metric>;

const COLOR_BANK = {
  low_k_rule_selection_rate: meanOf("low_k"),
  ...means("color_rule_candidate_count", "edit_color_rule_accuracy", "rare_edit_color_recall"),
  ...means("mask_conditioned_color_accuracy"),
  ...means("color_oracle_rule_accuracy", "rule_selection_regret"),
};

const MASK_BANK = {
  low_k_mask_selection_rate: meanOf("low_k"),
  ...means("mask_candidate_count", "mask_candidate_f1", "mask_candidate_precision"),
  ...means("mask_candidate_recall", "mask_nonmodal_edit_recall", "mask_iou", "mask_mass_error"),
  ...means("mask_oracle_candidate_f1", "mask_selection_regret", "mask_oracle_exact_nonbaseline"),
};

const METRICS = { ...COMMON, ...COLOR_BANK, ...MASK_BANK };
export type MetricName = keyof typeof METRICS;

export function metric(name: MetricName, rows: readonly Instance[]): Figure {
  return METRICS[name](rows);
}

const LOWER_IS_BETTER = /^(over_edit_rate|mask_loss|\w+_regret)$/;

/** A metric's figure, signed so that lower is better. */
export function cost(name: MetricName, figure: number): number {
  return LOWER_IS_BETTER.test(name) ? figure : -figure;
}

/** Every metric of the stages that made these rows. */
export function summarize(rows: readonly Instance[]) {
  const measure = (metrics: Record<string, Metric>) =>
    Object.fromEntries(Object.entries(metrics).map(([name, of]) => [name, of(rows)]));
  const exact = rows.filter((row) => row.grid_exact);
  return {
    ...measure(COMMON),
    copy_advantage_suppressed: exact.length > 0 && exact.every((row) => row.baseline_exact),
    ...(rows.some((row) => row.color_rule_family) && measure(COLOR_BANK)),
    ...(rows.some((row) => row.mask_candidate_family) && measure(MASK_BANK)),
  };
}
