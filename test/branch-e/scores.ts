/** Planted scores. */
import { LANES } from "../../phases/branch-e/questions.ts";
import { PRIMARY, RAW } from "../../phases/branch-e/score.ts";

/** On each lane, 110 tasks, of which each arm solves the first so many. */
export function scores(counts, { set = "main", faithful = true } = {}) {
  const all = { [RAW]: 100, shared_gauge_search: 100, [PRIMARY]: 100, ...counts };
  const predictions = Object.fromEntries(
    [RAW, PRIMARY].map((arm) => [arm, { faithful, fits: true, cost: 1 }]),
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
