/** A model whose scenes are mostly empty has hardly learned to build one, so its audit cannot bind. */

import type { Scene } from "../../gaussiangpt/mod.ts";
import { type Figure, fraction, total } from "../../run/mod.ts";

export type ColumnCount = { generated: boolean; columns: number; empty_columns: number };

/** A scene that knows the sampler's steps was generated. */
export const countColumns = (scene: Scene): ColumnCount => ({
  generated: "steps" in scene,
  columns: scene.columns.length,
  empty_columns: scene.columns.filter((rows) => rows.length === 0).length,
});

/** Of the generated scenes' columns. A real scene may well be sparse. */
export function emptyShare(scenes: readonly ColumnCount[]): Figure {
  const sum = (name: "columns" | "empty_columns") =>
    total(scenes.map((scene) => (scene.generated ? scene[name] : 0)));
  return fraction(sum("empty_columns"), sum("columns"));
}

export function emptyReasons(scenes: readonly ColumnCount[] = []): string[] {
  const share = emptyShare(scenes) ?? 0;
  const percent = Math.round(100 * share);
  return share > 0.5 ? [`over half of the generated scenes' columns are empty (${percent}%)`] : [];
}
