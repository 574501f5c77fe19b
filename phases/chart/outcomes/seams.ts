/** Seam excess: do columns join worse where the sampler's origin changed? */

import { type Column, columnIndex, type Rollout } from "../../gaussiangpt/mod.ts";
import { covariatesOf, matchedMeans, type Observation, stratify } from "../matching.ts";
import { seamBetween, seamScore } from "../seam.ts";
import { type Axis, columnBefore, sceneStates, stepKind } from "../states.ts";
import type { RealScenes } from "./chunks.ts";
import type { SceneStatistic } from "./estimate.ts";

/** The score of the seam between a column and the one before it along `axis`. */
export function seamAt(
  { size, columns }: Rollout,
  column: Column,
  axis: Axis,
  { seamScale, codebook }: RealScenes,
): number {
  const [a, b] = [columnBefore(column, axis), column].map((at) => columns[columnIndex(size, at)]);
  return seamScore(seamBetween(a, b, codebook), seamScale);
}

export function observeSeams(rollout: Rollout, real: RealScenes) {
  // The scores along y of retried columns stand apart, since a retry can move the origin.
  const seams = { x: [] as Observation[], y: [] as Observation[], retried: [] as number[] };
  for (const state of sceneStates(rollout)) {
    const score = (axis: Axis) => seamAt(rollout, state.target, axis, real);
    if (state.retried) {
      seams.retried.push(score("y"));
      continue;
    }
    const covariates = covariatesOf(state, state.origin);
    for (const axis of ["x", "y"] as const) {
      const kind = stepKind(rollout, state.target, axis);
      if (kind === null) continue;
      const originChange = kind === "origin_change";
      seams[axis].push({ ...covariates, originChange, value: score(axis) });
    }
  }
  return seams;
}

/** The mean value at origin changes, less that at matched stable steps. */
export function matchedExcess(scenes: readonly (readonly Observation[])[]): SceneStatistic {
  const strata = stratify(scenes);
  return {
    scenes: scenes.length,
    of(sample) {
      const means = matchedMeans(sample.map((scene) => strata[scene]));
      return means && means.originChange - means.stable;
    },
  };
}
