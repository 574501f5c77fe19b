/** What a reader sees: the plain answer, for the terminal and the page, and the picture that shows it. */
import { dotPlot, type Gate, type Opening, reportPage, type Standing } from "gaugelab/study";
import type { Labelled } from "./points.ts";

interface Found {
  branch: string;
  accuracy: Gate;
  points: (Labelled & { isRight: boolean })[];
  seed: number;
  standing: Standing;
}

export function report({ branch, accuracy, points, seed, standing }: Found) {
  const right = points.filter(({ isRight }) => isRight);
  const isSupported = accuracy.status === "pass";
  const opening: Opening = {
    question: "Can the nearest labelled point tell whether a new point lies inside a circle?",
    answer: isSupported ? "Yes, for most points." : "Not reliably.",
    lead: `Each new point was given the label of its nearest example. That was right for ${right.length} of ${points.length}.`,
    trust: ["The points are one random draw, around one circle."],
  };
  const picture = dotPlot({
    title: "The new points, and which got the wrong label",
    xLabel: "x",
    yLabel: "y",
    series: [
      { name: "inside, correct", points: right.filter(({ label }) => label === "inside") },
      { name: "outside, correct", points: right.filter(({ label }) => label === "outside") },
      { name: "wrong", points: points.filter(({ isRight }) => !isRight) },
    ],
    source: ["labels.csv", "predictions.csv"],
  });
  const page = reportPage({
    title: "my-study",
    ...opening,
    standing,
    picture,
    verdict: branch,
    wording: isSupported ? "The nearest example tells the label of these points." : undefined,
    gates: [accuracy],
    source: "receipt.json",
    body: [], // Further evidence goes here: section, table, card and the other plots.
    rerun: ["bun", "path/to/study.ts", "--seed", `${seed}`],
  });
  return { opening, page };
}
