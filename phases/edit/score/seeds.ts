/** Seed selection, which looks at the validation lanes alone. */
import { settle } from "../figures.ts";
import { rankBy } from "../ranking.ts";
import type { Instance } from "./instance.ts";
import { type MetricName, metric } from "./summary.ts";

/** In order of importance. The lowest seed settles what is left. */
export const SEED_CRITERIA: readonly { metric: MetricName; best: "highest" | "lowest" }[] = [
  { metric: "nonbaseline_exact_task_count", best: "highest" },
  { metric: "edit_mask_f1", best: "highest" },
  { metric: "minority_edit_recall", best: "highest" },
  { metric: "over_edit_rate", best: "lowest" },
  { metric: "mask_loss", best: "lowest" },
];

/** Picks the seed for one arm's rows. */
export function selectSeed(rows: readonly Instance[], validationLanes: readonly string[]): number {
  const bySeed = [...Map.groupBy(rows, (row) => row.seed)];
  const [[best]] = rankBy(bySeed, ([seed, all]) => {
    const validation = all.filter((row) => validationLanes.includes(row.lane));
    const figures = SEED_CRITERIA.map((criterion) => {
      const figure = metric(criterion.metric, validation);
      if (figure === null) return Infinity;
      return settle(criterion.best === "highest" ? -figure : figure);
    });
    return [...figures, seed];
  });
  return best;
}
