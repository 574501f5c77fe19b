/** What a reader sees. The library writes it as report.html, and prints its words in the terminal. */
import { dotPlot, type Report } from "gaugelab/study";
import type { Labelled } from "./points.ts";

type Judged = Labelled & { isRight: boolean };

export function report(isSupported: boolean, points: Judged[], seed: number): Report {
  const right = points.filter(({ isRight }) => isRight);
  return {
    title: "my-study",
    question: "Can the nearest labelled point tell whether a new point lies inside a circle?",
    answer: isSupported ? "Yes, for most points." : "Not reliably.",
    lead: `Each new point was given the label of its nearest example. That was right for ${right.length} of ${points.length}.`,
    trust: ["The points are one random draw, around one circle."],
    picture: dotPlot({
      title: "The new points, and which got the wrong label",
      xLabel: "x",
      yLabel: "y",
      series: [
        { name: "inside, correct", points: right.filter(({ label }) => label === "inside") },
        { name: "outside, correct", points: right.filter(({ label }) => label === "outside") },
        { name: "wrong", points: points.filter(({ isRight }) => !isRight) },
      ],
      source: ["labels.csv", "predictions.csv"],
    }),
    rerun: ["bun", "path/to/study.ts", { seed }],
    wording: isSupported ? "The nearest example tells the label of these points." : undefined,
    body: [], // Further evidence goes here: section, table, card and the other plots.
  };
}
