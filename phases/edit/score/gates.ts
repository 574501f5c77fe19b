/** The arena gate and the support criteria. Rows are one arm's, under its selected seed. */
import { gate, jointStatus, NOT_APPLICABLE } from "../../run/mod.ts";
import { settle } from "../figures.ts";
import type { Instance } from "./instance.ts";
import { cost, type MetricName, metric } from "./summary.ts";

/** How much worse than the control the signature arm may be, by metric. */
export type Criteria = Partial<Record<MetricName, number>>;

const ARM_WORDS = { control: "the raw-grid control", signature: "the signature + palette arm" };
const QUESTIONS = {
  control: "Does a learner that sees the raw grids solve any task?",
  signature: "Does one that sees only the signature and palette keep up with it?",
};
const METRIC_WORDS: Partial<Record<MetricName, string>> = {
  nonbaseline_exact_task_count: "tasks solved",
  edit_mask_f1: "finding the cells to edit (F1)",
  minority_edit_recall: "finding the cells that get a rarer colour",
  mask_nonmodal_edit_recall: "finding the cells that get a rarer colour",
  over_edit_rate: "leaving the other cells alone",
  edit_color_rule_accuracy: "colouring the edited cells",
  rare_edit_color_recall: "getting the rarer colours right",
  rule_selection_regret: "choosing the best colour rule on offer",
  mask_selection_regret: "choosing the best mask on offer",
};

const laneWords = (lane: string) =>
  lane.endsWith("lodo") ? "On left-out worked examples" : "On the tasks' own test inputs";

function laneMetric(name: MetricName, rows: readonly Instance[], lane: string) {
  const ofLane = rows.filter((row) => row.lane === lane);
  return metric(name, ofLane);
}

/** Open when each lane has a task that is solved exactly, and not by the baseline alone. */
export function arenaGate(
  arm: keyof typeof ARM_WORDS,
  rows: readonly Instance[],
  lanes: readonly string[],
) {
  const gates = lanes.map((lane) =>
    gate({
      name: `${arm}_nonbaseline_exact_tasks_${lane}`,
      group: QUESTIONS[arm],
      subject: `${laneWords(lane)}, the number of tasks that ${ARM_WORDS[arm]} solves by its edits`,
      figure: laneMetric("nonbaseline_exact_task_count", rows, lane),
      threshold: { at_least: 1 },
    }),
  );
  const tasks = Object.fromEntries(lanes.map((lane, i) => [lane, gates[i].figure]));
  return { gates, record: { open: jointStatus(gates) === "pass", nonbaseline_exact_tasks: tasks } };
}

export function supportGate(
  criteria: Criteria,
  arms: Record<keyof typeof ARM_WORDS, readonly Instance[]>,
  lanes: readonly string[],
) {
  const margins = Object.entries(criteria) as [MetricName, number][];
  const compared = margins.flatMap(([name, margin]) =>
    lanes.map((lane) => {
      const control = laneMetric(name, arms.control, lane);
      const signature = laneMetric(name, arms.signature, lane);
      const deficit =
        control === null || signature === null
          ? null
          : settle(cost(name, signature) - cost(name, control));
      const judged = gate({
        name: `${name}_deficit_${lane}`,
        group: QUESTIONS.signature,
        subject: `${laneWords(lane)}, the control's lead in ${METRIC_WORDS[name] ?? name}`,
        figure: deficit,
        threshold: { at_most: margin },
      });
      const passed = judged.status === NOT_APPLICABLE ? null : judged.status === "pass";
      return { judged, check: { metric: name, lane, control, signature, deficit, margin, passed } };
    }),
  );
  const arena = arenaGate("signature", arms.signature, lanes);
  const gates = [...arena.gates, ...compared.map(({ judged }) => judged)];
  const checks = compared.map(({ check }) => check);
  return {
    gates,
    record: { met: jointStatus(gates) === "pass", signature_arena: arena.record, checks },
  };
}
