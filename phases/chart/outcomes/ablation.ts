/** The feature loss stays only if it beats the event loss alone. Validation scenes decide that. */

import { estimateAll } from "./compare.ts";
import { type Evidence, type System, unpack } from "./evidence.ts";
import { heldOutStatistics } from "./figures.ts";
import { type Check, checkBetween, HELD_OUT } from "./verdict.ts";

export const ABLATED: System["arm"][] = ["chart_event", "chart_event_feature"];

/** Of one arm, from its packed measurements under each seed. */
export const heldOutEstimates = (seeds: readonly Uint8Array[]) =>
  estimateAll(heldOutStatistics(seeds.map((packed) => unpack(packed))));

/** From both arms' measurements under every seed. */
export function ablationChecks({ systems }: Pick<Evidence, "systems">): Check[] {
  const [alone, withFeatures] = ABLATED.map((arm) =>
    heldOutEstimates(systems.flatMap((one) => (one.arm === arm ? [one.packed] : []))),
  );
  const need = { question: "feature_loss", against: "chart_event", share: 0 } as const;
  return HELD_OUT.map((figure) => checkBetween({ ...need, figure }, withFeatures, alone));
}

export const keepsFeatureLoss = (checks: readonly Check[]): boolean =>
  checks.every(({ status }) => status === "met");
