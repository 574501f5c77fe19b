/** How the networks trained: their mean losses, as a table and as plots. */
import { linePlot, section, sideBySide, toCsv, total } from "../../run/mod.ts";
import type { Curve } from "../problem.ts";
import type { Protocol } from "../protocol.ts";
import type { Scored } from "../score/scored.ts";
import { armWords } from "./words.ts";

const MEAN_CURVES_FILE = "report-data/mean_learning_curves.csv";

/** A fit that stopped early keeps its last loss, so that the mean is always over the same fits. */
function meanCurve(curves: Curve[]) {
  const longest = curves.reduce((a, b) => (b.points.length > a.points.length ? b : a));
  return longest.points.map(({ step }, i) => {
    const losses = curves.map(({ points }) => points[Math.min(i, points.length - 1)].loss);
    return { step, loss: total(losses) / losses.length };
  });
}

/** A row for each arm, network and step. */
function meanCurves(shown: Scored[]) {
  return [...Map.groupBy(shown, ({ row }) => row.arm)].flatMap(([arm, ofArm]) => {
    const curves = ofArm.flatMap(({ prediction }) => prediction.curves);
    const whole = curves.filter(({ leftOut }) => leftOut === null);
    return [...Map.groupBy(whole, ({ model }) => model)].flatMap(([model, fits]) =>
      meanCurve(fits).map((point) => ({ arm, model, ...point })),
    );
  });
}

export function training(protocol: Protocol, shown: Scored[]) {
  const means = meanCurves(shown);
  const titles = { mask: "The network that picks cells", color: "The network that colours them" };
  const plots = Object.entries(titles).map(([model, title]) => {
    const byArm = Map.groupBy(
      means.filter((point) => point.model === model),
      ({ arm }) => armWords(protocol, arm),
    );
    return linePlot({
      title,
      xLabel: "Step",
      yLabel: "Loss",
      series: [...byArm].map(([name, points]) => ({
        name,
        points: points.map(({ step, loss }) => ({ x: step, y: loss })),
      })),
      caption:
        "A network is trained afresh for each question. This is its mean loss on the examples.",
      source: [MEAN_CURVES_FILE, "learning_curves.csv"],
    });
  });
  return {
    section: section("How the networks trained", sideBySide(plots)),
    files: { [MEAN_CURVES_FILE]: toCsv(["arm", "model", "step", "loss"], means) },
  };
}
