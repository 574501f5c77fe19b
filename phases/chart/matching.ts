/** Comparing origin changes with stable steps that are like them: coarsened exact matching. */

import { type Origin, type State, WINDOW } from "../gaussiangpt/mod.ts";
import { quantile, total } from "../run/mod.ts";

/** Each covariate is cut into this many bins, which hold equal shares of all the observations. */
const BINS = 4;

/** What states are matched on. `context` counts the rows of the prompt. */
export function covariatesOf({ rows, target }: State, origin: Origin) {
  const columnsBefore = (target[0] - origin[0]) * WINDOW + target[1] - origin[1];
  return {
    context: rows.length,
    // The share of the window's voxels before the target that those rows fill.
    occupancy: rows.length / (Math.max(1, columnsBefore) * WINDOW),
    // From the first window, in columns along x plus columns along y.
    distance: total(target.map((place) => Math.max(0, place - (WINDOW - 1)))),
  };
}

export interface Observation extends ReturnType<typeof covariatesOf> {
  originChange: boolean;
  value: number;
  /** Observations match only if this is equal too. */
  exact?: string;
}

type Stratum = Record<"changes" | "changeSum" | "stables" | "stableSum", number>;

/** One scene's totals by stratum: all that a bootstrap resample needs of it. */
export type Strata = Map<string, Stratum>;

function stratumOf(strata: Strata, key: string): Stratum {
  const stratum = strata.get(key) ?? { changes: 0, changeSum: 0, stables: 0, stableSum: 0 };
  strata.set(key, stratum);
  return stratum;
}

export function stratify(scenes: readonly (readonly Observation[])[]): Strata[] {
  const all = scenes.flat();
  const binners = (["context", "occupancy", "distance"] as const).map((name) => {
    const ascending = Float64Array.from(all, (observation) => observation[name]).sort();
    const cuts = Array.from({ length: BINS - 1 }, (_, i) => quantile(ascending, (i + 1) / BINS));
    return (observation: Observation) => cuts.filter((cut) => observation[name] > cut).length;
  });
  return scenes.map((observations) => {
    const strata: Strata = new Map();
    for (const observation of observations) {
      const bins = binners.map((bin) => bin(observation));
      const stratum = stratumOf(strata, `${bins} ${observation.exact ?? ""}`);
      stratum[observation.originChange ? "changes" : "stables"]++;
      stratum[observation.originChange ? "changeSum" : "stableSum"] += observation.value;
    }
    return strata;
  });
}

/**
 * The mean at origin changes, and that at stable steps, whose strata are weighted by their origin
 * changes. Only the `matched` origin changes count: those whose stratum holds a stable step.
 */
export function matchedMeans(scenes: readonly Strata[]) {
  const pooled: Strata = new Map();
  for (const strata of scenes) {
    for (const [key, stratum] of strata) {
      const sums = stratumOf(pooled, key);
      sums.changes += stratum.changes;
      sums.changeSum += stratum.changeSum;
      sums.stables += stratum.stables;
      sums.stableSum += stratum.stableSum;
    }
  }
  let [matched, originChange, stable] = [0, 0, 0];
  for (const { changes, changeSum, stables, stableSum } of pooled.values()) {
    if (stables === 0) continue;
    matched += changes;
    originChange += changeSum;
    stable += (changes * stableSum) / stables;
  }
  if (matched === 0) return null;
  return { originChange: originChange / matched, stable: stable / matched, matched };
}
