/** Scores one prediction against its target: a row of `per_instance.csv`. */
import { type Context, type Grid, palette, sameGrid, sameShape } from "../../arc/mod.ts";
import { type Figure, fraction, mean } from "../../run/mod.ts";
import { residualMass } from "../baseline.ts";
import { applyEdit, byFrequency, countCells, gridFromKey, type Mask, maskOf } from "../cells.ts";
import { maskFigures } from "../figures.ts";
import { ENOUGH_PAIRS, type Prediction } from "../predict.ts";
import type { ColorRule, MaskCandidate } from "../problem.ts";

/** Measures masks and colours against a target. If the baseline's shape is wrong, none is right. */
export class Judge {
  readonly shapeExact: boolean;
  readonly gold: Mask;
  /** The edited cells whose colour is not the commonest edit colour. */
  readonly rare: Mask;

  constructor(
    readonly baseline: Grid,
    readonly target: Grid,
  ) {
    this.shapeExact = sameShape(baseline, target);
    const edited = (cell: number) =>
      !this.shapeExact || baseline.cells[cell] !== target.cells[cell];
    const [commonest] = byFrequency(target.cells.filter((_, cell) => edited(cell)));
    this.gold = maskOf(target, edited);
    this.rare = maskOf(target, (cell) => edited(cell) && target.cells[cell] !== commonest);
  }

  mask(mask: Mask, gold = this.gold) {
    if (this.shapeExact) return maskFigures([mask], [gold]);
    return { ...maskFigures([maskOf(gold, () => false)], [gold]), massError: null };
  }

  /** The share of the cells in `among` on which `colors` has the target's colour. */
  accuracy(colors: Grid, among: Mask): Figure {
    const right = (cell: number) =>
      this.shapeExact && colors.cells[cell] === this.target.cells[cell];
    const counted = (cell: number) => among.cells[cell] === 1;
    return fraction(
      countCells(among, (cell) => counted(cell) && right(cell)),
      countCells(among, counted),
    );
  }

  /** The gold cells that `mask` also edits. */
  found(mask: Mask): Mask {
    return maskOf(this.gold, (i) => this.shapeExact && (mask.cells[i] & this.gold.cells[i]) === 1);
  }

  nonbaselineExact(mask: Mask, colors: Grid): boolean {
    const { baseline, target } = this;
    return !sameGrid(baseline, target) && sameGrid(applyEdit(baseline, mask, colors), target);
  }
}

function best(figures: Figure[]): Figure {
  const known = figures.filter((figure) => figure !== null);
  return known.length === 0 ? null : Math.max(...known);
}

function regret(oracle: Figure, selected: Figure): Figure {
  return oracle === null || selected === null ? null : oracle - selected;
}

function colorRuleColumns(judge: Judge, rules: ColorRule[], mask: Mask, colors: Grid) {
  const ruleAccuracy = (rule: ColorRule) => judge.accuracy(gridFromKey(rule.query), judge.gold);
  const accuracy = judge.accuracy(colors, judge.gold);
  const oracle = best(rules.map(ruleAccuracy));
  const voters = rules.filter((rule) => rule.selected);
  const unbound = (rule: ColorRule) =>
    (ruleAccuracy(rule) ?? 1) < 1 || judge.found(gridFromKey(rule.unseen)).cells.includes(1);
  return {
    color_rule_family: voters.length > 1 ? "ensemble_top3" : (voters[0]?.family ?? "none"),
    color_rule_candidate_count: rules.length,
    edit_color_rule_accuracy: accuracy,
    rare_edit_color_recall: judge.accuracy(colors, judge.rare),
    mask_conditioned_color_accuracy: judge.accuracy(colors, judge.found(mask)),
    color_oracle_rule_accuracy: oracle,
    rule_selection_regret: regret(oracle, accuracy),
    color_source_unbound: voters.some((rule) => rule.sourceBinding && unbound(rule)),
  };
}

function maskBankColumns(judge: Judge, candidates: MaskCandidate[], colors: Grid) {
  const masks = candidates.map((candidate) => gridFromKey(candidate.query));
  const [selected] = candidates;
  const figures = judge.mask(masks[0]);
  const plain = masks[candidates.findIndex(({ id }) => id === selected.plainId)];
  // With nothing to edit, F1 would rank a wrong mask (0) above the right one (not applicable).
  const oracle = figures.recall === null ? null : best(masks.map((mask) => judge.mask(mask).f1));
  return {
    mask_candidate_family: selected.family,
    mask_candidate_count: candidates.length,
    mask_candidate_f1: figures.f1,
    mask_candidate_precision: figures.precision,
    mask_candidate_recall: figures.recall,
    mask_nonmodal_edit_recall: judge.mask(masks[0], judge.rare).recall,
    mask_iou: figures.iou,
    mask_mass_error: figures.massError,
    mask_oracle_candidate_f1: oracle,
    mask_selection_regret: regret(oracle, figures.f1),
    mask_oracle_exact_nonbaseline: masks.some((mask) => judge.nonbaselineExact(mask, colors)),
    mask_source_unbound: selected.sourceBinding && (judge.mask(plain).recall ?? 1) < 1,
  };
}

/** What the grids cannot show. */
type Training = ReturnType<typeof trainingOf>;

function trainingOf({ baselineChoice, noConditioningEdits, curves }: Prediction) {
  const maskFit = curves.find((fit) => fit.model === "mask" && fit.leftOut === null);
  return {
    conditioning_residual: baselineChoice.meanResidual,
    no_conditioning_edits: noConditioningEdits,
    mask_loss: maskFit?.points.at(-1)?.loss ?? null,
  };
}

export function commonColumns(judge: Judge, training: Training, mask: Mask, colors: Grid) {
  const { baseline, target } = judge;
  const predicted = applyEdit(baseline, mask, colors);
  const figures = judge.mask(mask);
  return {
    grid_exact: sameGrid(predicted, target),
    baseline_exact: sameGrid(baseline, target),
    nonbaseline_exact: judge.nonbaselineExact(mask, colors),
    copy_advantage_suppressed: sameGrid(predicted, target) && sameGrid(baseline, target),
    shape_exact: judge.shapeExact,
    palette_exact: palette(predicted).join() === palette(target).join(),
    pixel_accuracy: 1 - residualMass(predicted, target),
    conditioning_residual: training.conditioning_residual,
    baseline_residual_mass: residualMass(baseline, target),
    edit_mask_precision: figures.precision,
    edit_mask_recall: figures.recall,
    edit_mask_f1: figures.f1,
    minority_edit_recall: judge.mask(mask, judge.rare).recall,
    over_edit_rate: figures.overEdit,
    under_edit_rate: figures.underEdit,
    edit_color_accuracy: judge.accuracy(colors, judge.gold),
    predicted_edit_mass: mean(mask.cells),
    target_edit_mass: mean(judge.gold.cells),
    mask_collapse: new Set(mask.cells).size === 1,
    no_conditioning_edits: training.no_conditioning_edits,
    mask_loss: training.mask_loss,
  };
}

export type Instance = ReturnType<typeof scoreInstance>;

export function scoreInstance(context: Context, prediction: Prediction, target: Grid) {
  const judge = new Judge(gridFromKey(prediction.baseline), target);
  const [mask, colors] = [prediction.mask, prediction.colors].map(gridFromKey);
  const { colorRules, maskCandidates } = prediction;
  return {
    instance_id: context.id,
    lane: context.lane as string,
    task_id: context.taskId,
    prior: context.prior,
    arm: prediction.arm,
    seed: prediction.seed,
    conditioning_pairs: context.conditioning.length,
    low_k: context.conditioning.length < ENOUGH_PAIRS,
    ...commonColumns(judge, trainingOf(prediction), mask, colors),
    ...(colorRules && colorRuleColumns(judge, colorRules, mask, colors)),
    ...(maskCandidates && maskBankColumns(judge, maskCandidates, colors)),
  };
}
