/** G3: the origin moves the features too, and where it does, seams are worse. */

import { interval, median, rankCorrelation } from "../../run/mod.ts";
import type { SeamScale } from "../seam.ts";
import type { Effect } from "./g2-effect.ts";
import {
  byFamily,
  enough,
  type JudgedGate,
  jointGate,
  MIN_SCENES,
  OVER_SCENES,
  type SceneRow,
} from "./gate.ts";
import { seamScores } from "./measure.ts";

export type FeatureRow = SceneRow & Record<"x" | "y" | "feature_js" | "seam_score", number>;

export function featureRows(rows: readonly Effect[], scale?: SeamScale): FeatureRow[] {
  const scores = seamScores(rows, scale);
  return rows.flatMap(({ scene, family, x, y, feature_js }, i) =>
    feature_js === null ? [] : { scene, family, x, y, feature_js, seam_score: scores[i] },
  );
}

export function featureGate(rows: readonly FeatureRow[], noise: number): JudgedGate {
  const pairs = byFamily(rows).map((own) =>
    own.map((row) => [row.feature_js, row.seam_score] as const),
  );
  const js = median(rows.map((row) => row.feature_js));
  return jointGate("G3, the origin's effect on the features", {
    samples: [enough("scenes", pairs.length, MIN_SCENES), enough("states", rows.length, 30)],
    tests: [
      {
        name: "median_feature_js_over_noise",
        subject:
          "The median JS between features under two origins, in units of the noise of a replay,",
        figure: js === null ? null : js / noise,
        threshold: { at_least: 2 },
      },
      {
        name: "rank_correlation_with_seam",
        subject: "The rank correlation of that JS with how badly a column joins its neighbour",
        figure: interval(rankCorrelation(pairs, OVER_SCENES)),
        threshold: { interval_above: 0 },
      },
    ],
    figures: { median_feature_js: js },
  });
}
