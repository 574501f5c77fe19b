/** Planted scores, and the settings of a registered run. */
import { CONTROLS, LADDER, PRIMARY, RAW, SHARED_GAUGE } from "../../phases/branch-e/arms.ts";
import { LANES } from "../../phases/branch-e/questions.ts";
import { settingsOf } from "../../phases/branch-e/settings.ts";

export const REGISTERED = settingsOf("sealed", "search", [PRIMARY]);
export const RUNGS = [...LADDER.keys()];

/** On each lane, 110 tasks, of which each arm solves the first so many. */
export function scores(counts, { set = "main", faithful = true } = {}) {
  const usual = [RAW, PRIMARY, ...RUNGS, SHARED_GAUGE].map((arm) => [arm, 100]);
  const all = { ...Object.fromEntries([...usual, ...CONTROLS.map((arm) => [arm, 0])]), ...counts };
  const bitsOf = (arm) => (arm === PRIMARY ? 30 : 1 + RUNGS.indexOf(arm));
  const predictions = new Map(
    Object.keys(all).map((arm) => [arm, { faithful, fits: true, cost: 1, bits: bitsOf(arm) }]),
  );
  return LANES.flatMap((lane) =>
    Array.from({ length: 110 }, (_, i) => ({
      id: `${lane}${i}`,
      set,
      task: `${i}`,
      lane,
      predictions,
      solvedBy: Object.keys(all).filter((arm) => i < all[arm]),
    })),
  );
}
