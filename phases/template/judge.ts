/** From the two tables to the verdict. `verify` calls this too, on the tables of a stored result. */
import { bootstrap, fromCsv, gate, interval, mean, type Outcome } from "gaugelab/study";
import { report } from "./report.ts";

export function judge(predictions: string, labels: string, seed: number): Outcome {
  const predicted = new Map(fromCsv(predictions).map(({ id, label }) => [id, label]));
  const points = fromCsv(labels).map(({ id, x, y, label }) => {
    return { id, x: Number(x), y: Number(y), label, isRight: predicted.get(id) === label };
  });
  const hits = points.map(({ isRight }) => Number(isRight));
  const accuracy = gate({
    name: "accuracy",
    subject: "The share of new points that get the right label",
    figure: interval(bootstrap(hits, mean)),
    threshold: { at_least: 0.8, interval_above: 0.5 },
  });
  const branch = accuracy.status === "pass" ? "supported" : "not_supported";
  return {
    files: { "labels.csv": labels },
    receiptFile: "receipt.json",
    receipt: { branch, questions: points.length },
    gates: [accuracy],
    report: report(branch === "supported", points, seed),
  };
}
