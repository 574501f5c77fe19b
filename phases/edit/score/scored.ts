/** Past the target barrier: a target is looked up only once every prediction's hash is on disk. */
import type { Context, Grid } from "../../arc/mod.ts";
import { type Run, type Sealed, sha256, toCsv } from "../../run/mod.ts";
import type { Prediction } from "../predict.ts";
import { type Instance, scoreInstance } from "./instance.ts";

export const BARRIER_FILE = "prediction_fingerprints.csv";

/** With its hundreds of candidates, a prediction is too large to keep, so it is read when needed. */
type Predicted = { context: Context; read(): Prediction };

/** `prediction` has only the candidates that were selected. */
export type Scored = Predicted & { prediction: Prediction; target: Grid; row: Instance };

export function scoreAll(run: Run, targets: Sealed<Grid>, predicted: Predicted[]): Scored[] {
  const hashes = predicted.map(({ read }) => {
    const prediction = read();
    const { contextId: instance_id, arm, seed } = prediction;
    return { instance_id, arm, seed, prediction_sha256: sha256(JSON.stringify(prediction)) };
  });
  const barrier = run.barrier(
    BARRIER_FILE,
    toCsv(["instance_id", "arm", "seed", "prediction_sha256"], hashes),
    hashes.map((row) => row.instance_id),
  );

  return predicted.map(({ context, read }) => {
    const [whole, target] = [read(), targets.open(barrier, context.id)];
    const prediction = {
      ...whole,
      maskCandidates: whole.maskCandidates?.slice(0, 1),
      colorRules: whole.colorRules?.filter(({ selected }) => selected),
    };
    return { context, read, prediction, target, row: scoreInstance(context, whole, target) };
  });
}
