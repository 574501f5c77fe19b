/** The audit's curves. They are summaries of effects.csv, and are written to a table of their own. */

import { mean, quantile } from "../../run/mod.ts";
import type { StepKind } from "../states.ts";
import { toTable } from "../tables.ts";
import { type EffectRow, seamScores } from "./measure.ts";

const PERCENTILES = Array.from({ length: 19 }, (_, i) => 5 * (i + 1));

function percentiles(rows: readonly EffectRow[], kind: StepKind) {
  const own = rows.filter((row) => row.kind === kind && !row.retried);
  const js = Float64Array.from(own, (row) => row.js).sort();
  return js.length > 0 ? PERCENTILES.map((x) => ({ x, y: quantile(js, x / 100) })) : [];
}

/** The mean y at each x. */
function meansOf(points: readonly { x: number; y: number }[]) {
  const byX = [...Map.groupBy(points, ({ x }) => x)].sort(([a], [b]) => a - b);
  return byX.map(([x, own]) => ({ x, y: mean(own.map(({ y }) => y)) ?? 0 }));
}

function seamByTenth(rows: readonly EffectRow[]) {
  const scores = seamScores(rows);
  const order = [...rows.keys()].sort(
    (a, b) => rows[a].coupled_divergence - rows[b].coupled_divergence,
  );
  return meansOf(
    order.map((row, rank) => ({ x: 1 + Math.floor((10 * rank) / rows.length), y: scores[row] })),
  );
}

export const curvesOf = (rows: readonly EffectRow[]) => ({
  mean_js_by_y: meansOf(rows.map(({ y, js }) => ({ x: y, y: js }))),
  js_by_percentile_at_origin_changes: percentiles(rows, "origin_change"),
  js_by_percentile_at_stable_steps: percentiles(rows, "stable"),
  mean_seam_score_by_tenth_of_coupled_divergence: seamByTenth(rows),
});

export function curveFiles(rows: readonly EffectRow[] = []): Record<string, string> {
  const points = Object.entries(curvesOf(rows)).flatMap(([curve, own]) =>
    own.map((point) => ({ curve, ...point })),
  );
  return points.length > 0 ? { "curves.csv": toTable(points) } : {};
}
