/** G2: moving the origin alone moves the frozen model's events, and most at real origin changes. */

import { matchedMeans, type Strata, stratify } from "../matching.ts";
import { bootstrap, meanInterval, median } from "../statistics.ts";
import { byFamily, check, enough, type Gate, gateOf, MIN_SCENES, type SceneRow } from "./gate.ts";
import type { EffectRow } from "./measure.ts";

/** The model has no dropout, so a replay can be exact, and a multiple of 0 would be no test. */
export const NOISE_FLOOR = 1e-6;
export const MIN_NOISE_RATIO = 5;
export const MIN_EXCESS = 0.25;
export const MIN_DIVERGENCE = 0.01;
export const MIN_MATCHED_STATES = 30;

type Row = SceneRow & EffectRow;
type Figure =
  "js" | "js_default_sampling" | "feature_js" | `${"replay" | "dropout" | "other_state"}_js`;

export const medianOf = (rows: readonly EffectRow[], name: Figure): number | null =>
  median(rows.flatMap((row) => row[name] ?? []));

export const replayNoise = (rows: readonly EffectRow[]): number =>
  Math.max(medianOf(rows, "replay_js") ?? 0, NOISE_FLOOR);

/** A retry can itself move the origin, so retried columns stay out. Shifts must match exactly. */
function strataOf(
  rows: readonly Row[],
  kind: "kind" | "kind_along_x",
  value: "js" | "js_default_sampling",
) {
  const comparable = rows.filter((row) => row[kind] !== null && !row.retried);
  return stratify(
    byFamily(comparable).map((scene) =>
      scene.map((row) => ({
        context: row.context,
        occupancy: row.occupancy,
        distance: row.distance,
        exact: `${row.shift_x} ${row.shift_y}`,
        originChange: row[kind] === "origin_change",
        value: row[value],
      })),
    ),
  );
}

/** By what share origin changes exceed their matched stable steps. */
function excess(scenes: Strata[]): number | null {
  const means = matchedMeans(scenes);
  return means && (means.originChange - means.stable) / Math.max(means.stable, NOISE_FLOOR);
}

export function effectGate(rows: readonly Row[]): Gate {
  const noise = replayNoise(rows);
  const js = medianOf(rows, "js");
  const strata = strataOf(rows, "kind", "js");
  const means = matchedMeans(strata);
  const divergence = meanInterval(
    byFamily(rows).map((scene) => scene.map((row) => row.coupled_divergence)),
  );

  return gateOf(
    {
      scenes: enough(strata.length, MIN_SCENES),
      matched_origin_changes: enough(means?.matched ?? 0, MIN_MATCHED_STATES),
    },
    {
      median_js_over_noise: check(
        js === null ? null : js / noise,
        `at least ${MIN_NOISE_RATIO}`,
        (ratio) => ratio >= MIN_NOISE_RATIO,
      ),
      origin_change_excess: check(
        bootstrap(strata, excess),
        `at least ${MIN_EXCESS}, interval above 0`,
        ({ estimate, low }) => estimate >= MIN_EXCESS && low > 0,
      ),
      coupled_divergence: check(
        divergence,
        `interval above ${MIN_DIVERGENCE}`,
        ({ low }) => low > MIN_DIVERGENCE,
      ),
    },
    {
      median_js: js,
      median_js_default_sampling: medianOf(rows, "js_default_sampling"),
      replay_noise: noise,
      median_replay_js: medianOf(rows, "replay_js"),
      median_dropout_js: medianOf(rows, "dropout_js"),
      median_other_state_js: medianOf(rows, "other_state_js"),
      mean_js_at_origin_changes: means?.originChange ?? null,
      mean_js_at_matched_stable_steps: means?.stable ?? null,
      median_js_of_retried_states: medianOf(
        rows.filter((row) => row.retried),
        "js",
      ),
      excess_default_sampling: bootstrap(strataOf(rows, "kind", "js_default_sampling"), excess),
      excess_along_x: bootstrap(strataOf(rows, "kind_along_x", "js"), excess),
    },
  );
}
