/** G3: the origin moves the features too, and where it does, seams are worse. */

import { type SeamScale, seamScale, seamScore } from "../seam.ts";
import { median, rankCorrelation } from "../statistics.ts";
import { byFamily, check, enough, type Gate, gateOf, MIN_SCENES, type SceneRow } from "./gate.ts";
import type { EffectRow } from "./measure.ts";

export const MIN_FEATURE_NOISE_RATIO = 2;
export const MIN_FEATURE_STATES = 30;

export type FeatureRow = SceneRow & {
  x: number;
  y: number;
  feature_js: number;
  seam_score: number;
};

/** Without the `scale` of real scenes, seams are standardised among themselves. */
export function featureRows(
  rows: readonly (SceneRow & EffectRow)[],
  scale?: SeamScale,
): FeatureRow[] {
  const seams = rows.map((row) => ({ deficit: row.seam_deficit, jump: row.seam_jump }));
  const standard = scale ?? seamScale(seams);
  return rows.flatMap(({ scene, family, x, y, feature_js }, i) =>
    feature_js === null
      ? []
      : { scene, family, x, y, feature_js, seam_score: seamScore(seams[i], standard) },
  );
}

export function featureGate(rows: readonly FeatureRow[], noise: number): Gate {
  const scenes = byFamily(rows);
  const js = median(rows.map((row) => row.feature_js));
  return gateOf(
    { scenes: enough(scenes.length, MIN_SCENES), states: enough(rows.length, MIN_FEATURE_STATES) },
    {
      median_feature_js_over_noise: check(
        js === null ? null : js / noise,
        `at least ${MIN_FEATURE_NOISE_RATIO}`,
        (ratio) => ratio >= MIN_FEATURE_NOISE_RATIO,
      ),
      rank_correlation_with_seam: check(
        rankCorrelation(
          scenes.map((scene) => scene.map((row) => [row.feature_js, row.seam_score] as const)),
        ),
        "interval above 0",
        ({ low }) => low > 0,
      ),
    },
    { median_feature_js: js },
  );
}
