/** The target barrier: targets are looked up only after every prediction's hash is on disk. */
import { type Context, type Grid, type RegisteredTask, targetOf } from "../../arc/mod.ts";
import { type Barrier, type Run, sha256, toCsv } from "../../run/mod.ts";
import type { Prediction } from "../predict.ts";
import { type Instance, scoreInstance } from "./instance.ts";

export type Predicted = { context: Context; prediction: Prediction };
export type Scored = Predicted & { target: Grid; row: Instance };

export function sealPredictions(run: Run, predicted: readonly Predicted[]): Barrier {
  const rows = predicted.map(({ context, prediction }) => ({
    instance_id: context.id,
    arm: prediction.arm,
    seed: prediction.seed,
    prediction_sha256: sha256(JSON.stringify(prediction)),
  }));
  const columns = ["instance_id", "arm", "seed", "prediction_sha256"] as const;
  return run.barrier("prediction_fingerprints.csv", toCsv(columns, rows));
}

/** The only place where a target is looked up. It cannot be called without the barrier. */
export function scoreAll(
  _sealed: Barrier,
  tasks: readonly RegisteredTask[],
  predicted: readonly Predicted[],
): Scored[] {
  const byId = Map.groupBy(tasks, (task) => task.taskId);
  return predicted.map(({ context, prediction }) => {
    const [task] = byId.get(context.taskId) ?? [];
    const target = targetOf(task, context);
    return { context, prediction, target, row: scoreInstance(context, prediction, target) };
  });
}
