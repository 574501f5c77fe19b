/** From the two tables to the verdict. `verify` calls this too, on the tables of a stored result. */
import {
  bootstrap,
  fromCsv,
  gate,
  gateTable,
  interval,
  mean,
  type Outcome,
  reportPage,
  type Standing,
} from "gaugelab/study";

export function judge(predictions: string, labels: string, standing: Standing): Outcome {
  const truth = new Map(fromCsv(labels).map(({ id, label }) => [id, label]));
  const hits = fromCsv(predictions).map(({ id, label }) => Number(label === truth.get(id)));
  const accuracy = gate({
    name: "accuracy",
    subject: "The share of new points that get the right label",
    figure: interval(bootstrap(hits, mean)),
    threshold: { at_least: 0.8, interval_above: 0.5 },
  });
  const branch = accuracy.status === "pass" ? "supported" : "not_supported";
  const report = reportPage({
    title: "my-study",
    verdict: branch,
    lead: "Can the nearest labelled point tell whether a new point lies inside a circle?",
    standing,
    body: gateTable([accuracy]),
  });
  return {
    files: { "labels.csv": labels, "report.html": report },
    receiptFile: "receipt.json",
    receipt: { branch, questions: hits.length },
    gates: [accuracy],
    summary: [`Verdict: ${branch}`],
  };
}
