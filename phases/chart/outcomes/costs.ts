/** Each arm's time and memory. They differ from run to run, so only the manifest holds them. */

import { mean, type Run } from "../../run/mod.ts";
import type { System } from "./evidence.ts";

/** `stages` names the stage that did each kind of work, as in `{ training: "arms" }`. */
export function armCosts(run: Run, systems: readonly System[], stages: Record<string, string>) {
  const costOf = (own: System[], stage: string) => {
    const costs = own.flatMap(({ name }) => run.costOf(stage, name) ?? []);
    if (costs.length === 0) return null;
    return {
      seconds_per_seed: Number(mean(costs.map(({ seconds }) => seconds))?.toFixed(3)),
      peak_tensor_mib: Math.ceil(Math.max(...costs.map(({ peakBytes }) => peakBytes)) / (1 << 20)),
    };
  };
  const rows = [...Map.groupBy(systems, ({ arm }) => arm)].map(([arm, own]) => {
    const works = Object.entries(stages).map(([work, stage]) => [work, costOf(own, stage)]);
    return { arm, ...Object.fromEntries(works) };
  });
  return { arm_costs: rows };
}
