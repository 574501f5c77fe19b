/** The tables of scores. */
import { type Cell, toCsv } from "../../run/mod.ts";
import { type Result, SEED_CRITERIA } from "../score/adjudicate.ts";
import type { Instance } from "../score/instance.ts";
import { disagree } from "../score/labels.ts";
import { metric, summarize } from "../score/summary.ts";

export type Row = Partial<Record<string, Cell>>;

/** A table with the columns of its rows, or just `columns` if it has no rows. */
export function csv(rows: readonly Row[], columns: string[] = []): string {
  const names = rows.length > 0 ? Object.keys(rows[0]) : columns;
  return toCsv(names, rows as Record<string, Cell>[]);
}

export function pick(row: Instance, ...columns: (keyof Instance)[]): Record<string, Cell> {
  return Object.fromEntries(columns.map((column) => [column, row[column] ?? null]));
}

/** The columns that say which prediction a row is about. */
export const WHO = ["instance_id", "arm", "seed"] as const;

/** Groups, in order of first appearance, of the rows that agree in the given columns. */
function groupRows(rows: readonly Instance[], ...columns: (keyof Instance)[]): Instance[][] {
  const key = (row: Instance) => JSON.stringify(columns.map((column) => row[column]));
  return [...Map.groupBy(rows, key).values()];
}

function summaries({ rows, isSelected }: Result, ...by: (keyof Instance)[]): string {
  const groups = groupRows(rows, "arm", "seed", "lane", ...by);
  return csv(
    groups.map((group) => ({
      ...pick(group[0], "arm", "seed", "lane", ...by),
      selected_seed: isSelected(group[0]),
      ...summarize(group),
    })),
  );
}

function editMetrics(row: Instance) {
  return {
    ...pick(row, ...WHO, "edit_mask_precision", "edit_mask_recall", "edit_mask_f1"),
    ...pick(row, "minority_edit_recall", "over_edit_rate", "under_edit_rate"),
    ...pick(row, "edit_color_accuracy", "predicted_edit_mass", "target_edit_mass"),
  };
}

function seedSelection({ rows, lanes, isSelected }: Result) {
  return groupRows(rows, "arm", "seed").map((group) => {
    const validation = group.filter((row) => lanes.validation.includes(row.lane));
    const figures = SEED_CRITERIA.map((name) => [name, metric(name, validation)]);
    return {
      ...pick(group[0], "arm", "seed"),
      selected_seed: isSelected(group[0]),
      ...Object.fromEntries(figures),
    };
  });
}

function seedStability({ rows }: Result) {
  return groupRows(rows, "arm", "instance_id").map((seeds) => {
    const f1s = seeds.map((row) => row.edit_mask_f1).filter((f1) => f1 !== null);
    return {
      ...pick(seeds[0], "instance_id", "arm"),
      seeds: seeds.length,
      exact_seeds: seeds.filter((row) => row.grid_exact).length,
      nonbaseline_exact_seeds: seeds.filter((row) => row.nonbaseline_exact).length,
      collapsed_seeds: seeds.filter((row) => row.mask_collapse).length,
      exactness_disagrees: disagree(seeds, "grid_exact"),
      collapse_disagrees: disagree(seeds, "mask_collapse"),
      edit_mask_f1_min: f1s.length > 0 ? Math.min(...f1s) : null,
      edit_mask_f1_max: f1s.length > 0 ? Math.max(...f1s) : null,
    };
  });
}

function quarantineLog({ failures, isSelected }: Result): string {
  const rows = failures.map(({ row, labels }) => ({
    ...pick(row, ...WHO),
    selected_seed: isSelected(row),
    primary_label: labels[0],
    labels: labels.join(";"),
  }));
  return csv(rows, [...WHO, "selected_seed", "primary_label", "labels"]);
}

export function scoreTables(result: Result): Record<string, string> {
  return {
    "scores.csv": summaries(result),
    "per_task.csv": summaries(result, "task_id"),
    "per_prior.csv": summaries(result, "prior"),
    "per_instance.csv": csv(result.rows),
    "edit_metrics.csv": csv(result.rows.map(editMetrics)),
    "seed_selection.csv": csv(seedSelection(result)),
    "seed_stability.csv": csv(seedStability(result)),
    "quarantine_log.csv": quarantineLog(result),
  };
}
