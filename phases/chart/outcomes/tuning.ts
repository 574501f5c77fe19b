/** The choices that are made on validation scenes alone: β and λe, and whether the feature loss stays. */

import type { Figure } from "../../run/mod.ts";
import type { Gates } from "../gates/decide.ts";
import { type Profile, TUNING_SEED } from "../profiles.ts";
import { type Arm, fineTuning, type Recipe } from "../training/arms.ts";
import { estimateAll } from "./estimate.ts";
import { type Evidence, type System, unpack } from "./evidence.ts";
import { armStatistics, heldOutStatistics, observe, referenceOf } from "./figures.ts";
import { type Check, checkBetween, HELD_OUT, QUALITY, type Status, together } from "./verdict.ts";

export type Candidate = { beta: number; lambda: number; event_js: Figure; quality: Status };

/** The lowest event JS among the candidates whose quality stands best. Ties go to the first. */
export function choose(candidates: readonly Candidate[]): Candidate {
  const rank = ({ quality }: Candidate) => ["met", "open", "missed"].indexOf(quality);
  const byJs = (a: Candidate, b: Candidate) => (a.event_js ?? 0) - (b.event_js ?? 0);
  return candidates.toSorted((a, b) => rank(a) - rank(b) || byJs(a, b))[0];
}

/** A standard fine-tune to hold quality against, and then the method under each setting. */
export const tuningRecipes = ({ grid, updates }: Profile, method: Arm): Recipe[] => [
  fineTuning("standard", TUNING_SEED, { beta: 0, lambda: 0, updates }),
  ...grid.map(({ beta, lambda }) =>
    fineTuning(method, TUNING_SEED, { name: `beta${beta}_lambda${lambda}`, beta, lambda, updates }),
  ),
];

/** From what was measured on the models of `tuningRecipes`. */
export function candidatesOf({ grid }: Profile, { real, systems }: Evidence): Candidate[] {
  const reference = referenceOf(real);
  const [standard, ...tried] = systems.map((system) =>
    estimateAll(armStatistics([observe(system, real)], reference)),
  );
  return tried.map((estimates, i) => ({
    ...grid[i],
    event_js: estimates.event_js.value,
    quality: together(QUALITY.map((need) => checkBetween(need, estimates, standard).status)),
  }));
}

export const ABLATED: System["arm"][] = ["chart_event", "chart_event_feature"];

/** Of one arm, from its packed measurements under each seed. */
export const heldOutEstimates = (seeds: readonly Uint8Array[]) =>
  estimateAll(heldOutStatistics(seeds.map((packed) => unpack(packed))));

/** The feature loss stays only if it beats the event loss alone, over both arms' seeds. */
export function ablationChecks({ systems }: Pick<Evidence, "systems">): Check[] {
  const [alone, withFeatures] = ABLATED.map((arm) =>
    heldOutEstimates(systems.flatMap((one) => (one.arm === arm ? [one.packed] : []))),
  );
  const need = { question: "feature_loss", against: "chart_event", share: 0 } as const;
  return HELD_OUT.map((figure) => checkBetween({ ...need, figure }, withFeatures, alone));
}

export const keepsFeatureLoss = (checks: readonly Check[]): boolean =>
  checks.every(({ status }) => status === "met");

/** Until there is an `ablation`, this is the arm that is tuned. */
export const methodOf = ({ G3 }: Gates, ablation: readonly Check[] = []): Arm =>
  G3?.status === "pass" && keepsFeatureLoss(ablation) ? "chart_event_feature" : "chart_event";
