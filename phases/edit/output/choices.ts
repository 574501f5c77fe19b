/** The tables of what the pipeline chose and did on each instance. */
import { gridToRows, sameShape } from "../../arc/mod.ts";
import { type Figure, type FileContent, toJsonLines } from "../../run/mod.ts";
import { applyEdit, difference, gridFromKey } from "../cells.ts";
import type { ColorRule, MaskCandidate } from "../problem.ts";
import type { Scored } from "../score/scored.ts";
import { csv, pick, type Row, WHO } from "./tables.ts";

/** The candidate tables have hundreds of rows per prediction, so their figures are kept short. */
function short(figure: Figure): Figure {
  return figure === null ? null : Number(figure.toFixed(6));
}

/** A table that is written one prediction at a time. Without rows, it has just `columns`. */
function longCsv(scored: Scored[], rowsOf: (one: Scored) => Row[], columns: string[] = []) {
  return function* () {
    let hasHeader = false;
    for (const rows of scored.values().map(rowsOf)) {
      if (rows.length === 0) continue;
      const text = csv(rows);
      yield hasHeader ? text.slice(text.indexOf("\n") + 1) : text;
      hasHeader = true;
    }
    if (!hasHeader) yield csv([], columns);
  };
}

/** The rows of a prediction's candidates, which come best first. */
function ranked({ row }: Scored, candidates: Row[] = []): Row[] {
  return candidates.map((scores, i) => ({ ...pick(row, ...WHO), rank: i + 1, ...scores }));
}

function baselineSelection({ row, prediction: { baselineChoice: choice, threshold } }: Scored) {
  return {
    ...pick(row, ...WHO),
    shape_rule: choice.shapeRule,
    canvas_rule: choice.canvasRule,
    background_color: choice.background,
    mean_conditioning_residual: choice.meanResidual,
    max_conditioning_residual: choice.maxResidual,
    ...pick(row, "baseline_residual_mass"),
    mask_threshold: threshold ?? null,
  };
}

function learningCurves({ row, prediction }: Scored) {
  return prediction.curves.flatMap(({ model, leftOut, points }) =>
    points.map((point) => ({ ...pick(row, ...WHO), model, left_out_pair: leftOut, ...point })),
  );
}

function maskScores({ id, family, scores }: MaskCandidate) {
  return {
    candidate_id: id,
    family,
    f1: short(scores.f1),
    nonmodal_recall: short(scores.nonmodalRecall),
    precision: short(scores.precision),
    mass_error: short(scores.massError),
    over_edit_rate: short(scores.overEdit),
  };
}

function maskTables(scored: Scored[]) {
  const selections = scored.map(({ row, prediction: { maskCandidates = [] } }) => ({
    ...pick(row, ...WHO, "mask_candidate_count"),
    low_k_mask_selection: row.low_k,
    ...maskScores(maskCandidates[0]),
    ...pick(row, "mask_candidate_f1", "mask_oracle_candidate_f1", "mask_selection_regret"),
  }));
  const candidates = (one: Scored) => ranked(one, one.read().maskCandidates?.map(maskScores));
  return {
    "mask_candidate_selection.csv": csv(selections),
    "mask_candidates.csv": longCsv(scored, candidates),
  };
}

function ruleScores({ id, family, selected, scores }: ColorRule) {
  return {
    rule_id: id,
    family,
    selected,
    accuracy: short(scores.accuracy),
    nonmodal_recall: short(scores.nonmodalRecall),
    stray_cells: scores.strayCells,
  };
}

function colorTables(scored: Scored[]) {
  const selections = scored.map(({ row, prediction: { colorRules = [] } }) => ({
    ...pick(row, ...WHO, "color_rule_family", "color_rule_candidate_count"),
    low_k_rule_selection: row.low_k,
    rule_ids: colorRules.map(({ id }) => id).join(";"),
    best_conditioning_accuracy: colorRules[0]?.scores.accuracy ?? null,
    ...pick(row, "edit_color_rule_accuracy", "color_oracle_rule_accuracy", "rule_selection_regret"),
  }));
  const candidates = (one: Scored) => ranked(one, one.read().colorRules?.map(ruleScores));
  return {
    "color_rule_selection.csv": csv(selections),
    "color_rule_candidates.csv": longCsv(scored, candidates, [...WHO, "rank", "rule_id"]),
  };
}

export function predictedGrids({ prediction }: Scored) {
  const [baseline, mask] = [gridFromKey(prediction.baseline), gridFromKey(prediction.mask)];
  return { baseline, mask, predicted: applyEdit(baseline, mask, gridFromKey(prediction.colors)) };
}

function residual(scored: Scored) {
  const { row, target } = scored;
  const { baseline, mask, predicted } = predictedGrids(scored);
  return {
    ...pick(row, ...WHO),
    baseline: gridToRows(baseline),
    predicted_mask: gridToRows(mask),
    predicted_grid: gridToRows(predicted),
    target_mask: sameShape(baseline, target) ? gridToRows(difference(baseline, target)) : null,
    target_grid: gridToRows(target),
  };
}

export function choiceTables(scored: Scored[]): Record<string, FileContent> {
  const { maskCandidates, colorRules } = scored[0].prediction;
  const curveColumns = [...WHO, "model", "left_out_pair", "step", "loss"];
  return {
    "baseline_selection.csv": csv(scored.map(baselineSelection)),
    "learning_curves.csv": longCsv(scored, learningCurves, curveColumns),
    "residuals.jsonl": () => scored.values().map((one) => toJsonLines([residual(one)])),
    ...(maskCandidates && maskTables(scored)),
    ...(colorRules && colorTables(scored)),
  };
}
