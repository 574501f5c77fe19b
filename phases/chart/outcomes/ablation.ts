/** The feature loss stays only if it beats the event loss alone. Validation scenes decide that. */

import { compare, estimateAll } from "./compare.ts";
import { type Evidence, type System, unpack } from "./evidence.ts";
import { heldOutStatistics } from "./figures.ts";
import { type Check, checkOf, HELD_OUT } from "./verdict.ts";

export const ABLATED: System["arm"][] = ["chart_event", "chart_event_feature"];

/** Of one arm, from its packed measurements under each seed. */
export const heldOutEstimates = (seeds: readonly Uint8Array[]) =>
  estimateAll(heldOutStatistics(seeds.map((packed) => unpack(packed))));

/** From both arms' measurements under every seed. */
export function ablationChecks({ systems }: Pick<Evidence, "systems">): Check[] {
  const [alone, withFeatures] = ABLATED.map((arm) =>
    heldOutEstimates(systems.flatMap((one) => (one.arm === arm ? [one.packed] : []))),
  );
  const against = "chart_event";
  return HELD_OUT.map((figure) =>
    checkOf(
      { question: "feature_loss", figure, against, share: 0 },
      compare(figure, withFeatures, against, alone),
    ),
  );
}

export const keepsFeatureLoss = (checks: readonly Check[]): boolean =>
  checks.every(({ status }) => status === "met");
