/** The choice of β and λe, on validation scenes alone. */

import type { Figure } from "../../run/mod.ts";
import { type Profile, TUNING_SEED } from "../profiles.ts";
import { type Arm, fineTuning, type Recipe } from "../training/arms.ts";
import { estimateAll } from "./compare.ts";
import type { Evidence } from "./evidence.ts";
import { armStatistics, observe, Reference } from "./figures.ts";
import { checkBetween, QUALITY, type Status, together } from "./verdict.ts";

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
  const reference = new Reference(real);
  const [standard, ...tried] = systems.map((system) =>
    estimateAll(armStatistics([observe(system, real)], reference)),
  );
  return tried.map((estimates, i) => ({
    ...grid[i],
    event_js: estimates.event_js.value,
    quality: together(QUALITY.map((need) => checkBetween(need, estimates, standard).status)),
  }));
}
