/** The arena gate and the support criteria. Rows are one arm's, under its selected seed. */
import { settle } from "../figures.ts";
import type { Instance } from "./instance.ts";
import { type MetricName, metric } from "./summary.ts";

/** How much worse than the control the signature arm may be on a metric. */
export type Criterion = { metric: MetricName; worse: "lower" | "higher"; margin: number };

export function trails(metric: MetricName, margin: number): Criterion {
  return { metric, worse: "lower", margin };
}

export function exceeds(metric: MetricName, margin: number): Criterion {
  return { metric, worse: "higher", margin };
}

function onLane(rows: readonly Instance[], lane: string): Instance[] {
  return rows.filter((row) => row.lane === lane);
}

/** Open when each lane has a task that is solved exactly, and not by the baseline alone. */
export function arenaGate(rows: readonly Instance[], lanes: readonly string[]) {
  const tasks = lanes.map(
    (lane) => metric("nonbaseline_exact_task_count", onLane(rows, lane)) ?? 0,
  );
  return {
    open: tasks.every((count) => count >= 1),
    nonbaseline_exact_tasks: Object.fromEntries(lanes.map((lane, i) => [lane, tasks[i]])),
  };
}

export function supportGate(
  criteria: readonly Criterion[],
  arms: { control: readonly Instance[]; signature: readonly Instance[] },
  lanes: readonly string[],
) {
  const checks = criteria.flatMap(({ metric: name, worse, margin }) =>
    lanes.map((lane) => {
      const control = metric(name, onLane(arms.control, lane));
      const signature = metric(name, onLane(arms.signature, lane));
      const deficit =
        control === null || signature === null
          ? null
          : settle(worse === "lower" ? control - signature : signature - control);
      const passed = deficit === null ? null : deficit <= margin;
      return { metric: name, lane, control, signature, deficit, margin, passed };
    }),
  );
  const arena = arenaGate(arms.signature, lanes);
  const met = arena.open && checks.every(({ passed }) => passed !== false);
  return { met, signature_arena: arena, checks };
}
