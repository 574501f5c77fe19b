/** From the two tables to the verdict. `verify` calls this too, on the tables of a stored result. */
import {
  bootstrap,
  equivalenceTest,
  fromCsv,
  gate,
  interval,
  mean,
  type Outcome,
} from "gaugelab/study";
import { report } from "./report.ts";

/** `hits` has a 1 for each question that was answered correctly, and a 0 for each other. */
export const accuracyGate = (hits: number[]) =>
  gate({
    name: "accuracy",
    subject: "The share of new points that get the right label",
    figure: interval(bootstrap(hits, mean)),
    threshold: { at_least: 0.8, interval_above: 0.5 },
  });

/** `errors` has a 1 for each false "inside", a −1 for each false "outside", and else a 0. */
export const noBiasGate = (errors: number[]) =>
  gate({
    name: "no_bias",
    subject: "The p-value against a lean of 0.1 or more towards either label",
    figure: equivalenceTest(bootstrap(errors, mean), 0.1),
    threshold: { below: 0.05 },
  });

export function judge(predictions: string, labels: string, seed: number): Outcome {
  const predicted = new Map(fromCsv(predictions).map(({ id, label }) => [id, label]));
  const points = fromCsv(labels).map(({ id, x, y, label }) => {
    return { id, x: Number(x), y: Number(y), label, isRight: predicted.get(id) === label };
  });
  const accuracy = accuracyGate(points.map(({ isRight }) => Number(isRight)));
  const noBias = noBiasGate(
    points.map(({ isRight, label }) => (isRight ? 0 : label === "outside" ? 1 : -1)),
  );
  const branch = accuracy.status === "pass" ? "supported" : "not_supported";
  return {
    files: { "labels.csv": labels },
    receiptFile: "receipt.json",
    receipt: { branch, questions: points.length },
    gates: [accuracy, noBias],
    report: report(branch === "supported", points, seed),
  };
}
