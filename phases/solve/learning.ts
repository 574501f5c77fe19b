/** What a report shows of the learner's training. */
import { portable } from "../../engine/mod.ts";
import { type Grid, gridFigure, sameGrid } from "../arc/mod.ts";
import type { Learned } from "../learner/mod.ts";
import { barChart, type Content, linePlot, paragraph, sideBySide, toCsv } from "../run/mod.ts";

const AXIS_NAMES = { e: "example", c: "colour", d: "direction", x: "row", y: "column" };

/** A latent that says nothing still costs half a nat. */
const LEAST_NATS = 1;

/** For one puzzle: the loss, the answer as it forms, and the latents that carry information. */
export function learningFigures({ losses, snapshots, candidates, information }: Learned): Content {
  const every = Math.ceil(losses.length / 100);
  const curve = (name: string, nats: (loss: Learned["losses"][0]) => number) => ({
    name,
    points: losses
      .map((loss, i) => ({ x: i + 1, y: portable.log(1 + Math.max(0, nats(loss))) / Math.LN10 }))
      .filter(({ x }) => x % every === 0),
  });
  const stages = [
    ...snapshots.filter(({ steps }) => steps < losses.length),
    { steps: losses.length, answers: [candidates[0].grids] },
  ];
  const bars = Object.entries(information)
    .filter(([, nats]) => nats >= LEAST_NATS)
    .map(([name, value]) => {
      const axes = Object.entries(AXIS_NAMES).filter(([axis]) => name.includes(axis));
      return { label: axes.map(([, word]) => word).join(" × "), value };
    });
  return [
    linePlot({
      title: "The loss",
      source: "losses.csv",
      xLabel: "step",
      yLabel: "log₁₀(1 + nats)",
      series: [
        curve("information in the latents", ({ kl }) => kl),
        curve("10 × error on the known grids", ({ reconstruction }) => 10 * reconstruction),
      ],
      caption: "The loss is the sum of the two. The network learns to draw the grids from less.",
    }),
    candidates[0].grids.map((_, query) => [
      paragraph(`The leading answer to test input ${query + 1}, as it forms:`),
      sideBySide(
        stages.map(({ steps, answers }) => gridFigure(`step ${steps}`, answers[0][query], 120)),
      ),
    ]),
    barChart({
      title: `${bars.length} of the 18 latents carry information at the end`,
      source: "information.csv",
      xLabel: "nats",
      places: 1,
      bars: bars.sort((a, b) => b.value - a.value),
      caption:
        "A latent holds a message for each combination of its axes. The rest have under 1 nat.",
    }),
  ];
}

/** How many puzzles the vote had solved at each snapshot, of those that were trained so long. */
export function solvedBySteps(
  puzzles: readonly { learned: Learned; targets: readonly Grid[] }[],
): { steps: number; tasks: number; solved: number }[] {
  const outcomes = puzzles.flatMap(({ learned, targets }) =>
    learned.snapshots.map(({ steps, answers }) => ({
      steps,
      solved: targets.every((target, i) => answers.some((grids) => sameGrid(grids[i], target))),
    })),
  );
  return [...Map.groupBy(outcomes, ({ steps }) => steps)].map(([steps, all]) => ({
    steps,
    tasks: all.length,
    solved: all.filter(({ solved }) => solved).length,
  }));
}

/** The figures behind those plots, and the curve of the puzzles whose outputs are known. */
export function learningTables(
  puzzles: readonly { id: string; detail: Learned; targets?: readonly Grid[] }[],
): Record<string, string> {
  const losses = puzzles.flatMap(({ id, detail }) =>
    detail.losses.map((loss, i) => ({ task_id: id, step: i + 1, ...loss })),
  );
  const information = puzzles.flatMap(({ id, detail }) =>
    Object.entries(detail.information).map(([latent, nats]) => ({ task_id: id, latent, nats })),
  );
  const known = puzzles.flatMap(({ detail, targets }) =>
    targets ? [{ learned: detail, targets }] : [],
  );
  return {
    "losses.csv": toCsv(["task_id", "step", "kl", "reconstruction"], losses),
    "information.csv": toCsv(["task_id", "latent", "nats"], information),
    "learning_curve.csv": toCsv(["steps", "tasks", "solved"], solvedBySteps(known)),
  };
}
