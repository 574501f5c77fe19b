/** The three registered studies: one pipeline, with its two stages exchanged one after the other. */
import { ARMS, type Arm } from "../arc/mod.ts";
import { colorBank } from "./color/bank.ts";
import { learnedColor } from "./color/learned.ts";
import { maskBank } from "./mask/bank.ts";
import { learnedMask } from "./mask/learned.ts";
import type { ColorStage, MaskStage } from "./problem.ts";
import type { Criteria } from "./score/gates.ts";
import {
  COLOR_RULE_LABELS,
  type Labels,
  MASK_TARGET_LABELS,
  STRUCTURED_EDIT_LABELS,
} from "./score/labels.ts";

export const SEEDS = [20260528, 20260529, 20260530, 20260531, 20260601];
export const FRAMING_VERSION = "structured_edit_residual_v1";

/** One variant of Phase 3D. To try an idea, spread a registered one and replace some parts. */
export interface Protocol {
  /** The script's name. */
  name: string;
  title: string;
  /** The variant's and the learner's registered names. */
  version: string;
  learner: string;

  mask: MaskStage;
  color: ColorStage;
  /** By short name. `raw_grid` is the control, and `signature_palette` is on trial. */
  arms: Record<string, Arm>;
  /** Makes an arm's registered name from its short one. */
  armSuffix: string;

  /** What support demands, on each held-out lane, beyond opening the arena. */
  criteria: Criteria;
  labels: Labels;
  verdictPrefix: string;
  /** Follows the prefix in the verdict for a closed arena. */
  floorName: string;

  bindingPath: string;
  receiptFile: string;
  /** Manifest field to frozen page. */
  specs: Record<string, string>;
}

export function shortArmName({ armSuffix }: Protocol, registered: string): string {
  return registered.slice(0, registered.length - armSuffix.length);
}

/** One MLP learns where to edit, and another the colours. */
export const STRUCTURED_EDIT: Protocol = {
  name: "phase3d",
  title: "Phase 3D: structured edit",
  version: "structured_edit_residual_v1",
  learner: "structured_edit_mlp_v1",
  mask: learnedMask,
  color: learnedColor,
  arms: ARMS,
  armSuffix: "_edit",
  criteria: {
    nonbaseline_exact_task_count: 1,
    edit_mask_f1: 0.1,
    minority_edit_recall: 0.1,
    over_edit_rate: 0.1,
  },
  labels: STRUCTURED_EDIT_LABELS,
  verdictPrefix: "branch_d_",
  floorName: "full_grid_edit_floor",
  bindingPath: "results/arc/phase3d-structured-edit-residual-v1",
  receiptFile: "phase3d_receipt.json",
  specs: { spec_hash: "specs/phase3d.md", parent_spec_hash: "specs/arc.md" },
};

/** An MLP learns where to edit, and the colours come from a bank of rules. */
export const COLOR_RULE: Protocol = {
  ...STRUCTURED_EDIT,
  name: "phase3d-color-rule",
  title: "Phase 3D: colour-rule bank",
  version: "structured_edit_color_rule_v2",
  learner: "edit_color_rule_bank_v1",
  color: colorBank(),
  armSuffix: "_edit_color_v2",
  criteria: {
    nonbaseline_exact_task_count: 1,
    edit_color_rule_accuracy: 0.1,
    rare_edit_color_recall: 0.1,
    rule_selection_regret: 0.1,
  },
  labels: COLOR_RULE_LABELS,
  verdictPrefix: "branch_d_color_rule_",
  floorName: "full_grid_floor",
  bindingPath: "results/arc/phase3d-edit-color-rule-v2",
  receiptFile: "phase3d_color_rule_receipt.json",
  specs: {
    spec_hash: "specs/phase3d-color-rule.md",
    parent_spec_hash: "specs/arc.md",
    base_branch_d_spec_hash: "specs/phase3d.md",
  },
};

/** Both the mask and the colours come from banks. */
export const MASK_TARGET: Protocol = {
  ...COLOR_RULE,
  name: "phase3d-mask-target",
  title: "Phase 3D: mask-candidate bank",
  version: "structured_edit_mask_target_v3",
  learner: "edit_mask_candidate_bank_v1",
  mask: maskBank(),
  armSuffix: "_edit_mask_v3",
  criteria: {
    nonbaseline_exact_task_count: 1,
    edit_mask_f1: 0.1,
    mask_nonmodal_edit_recall: 0.1,
    over_edit_rate: 0.1,
    mask_selection_regret: 0.1,
    edit_color_rule_accuracy: 0.1,
  },
  labels: MASK_TARGET_LABELS,
  verdictPrefix: "branch_d_mask_target_",
  bindingPath: "results/arc/phase3d-mask-target-v3",
  receiptFile: "phase3d_mask_target_receipt.json",
  specs: {
    ...COLOR_RULE.specs,
    spec_hash: "specs/phase3d-mask-target.md",
    color_rule_spec_hash: "specs/phase3d-color-rule.md",
  },
};

export const PROTOCOLS = [STRUCTURED_EDIT, COLOR_RULE, MASK_TARGET];

export const AMENDMENTS = [
  "After the first verdicts, the engine began to fuse multiplications with additions, which changes rounding; no setting, seed or threshold changed.",
];
