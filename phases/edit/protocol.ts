/** What tells the three studies apart, and what they have in common. */
import type { Arm } from "../arc/mod.ts";
import type { Criterion } from "./score/gates.ts";
import type { Labels } from "./score/labels.ts";
import type { ColorStage, MaskStage } from "./stages.ts";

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
  criteria: readonly Criterion[];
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
