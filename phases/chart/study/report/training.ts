/** The report's sections on the base model and on fine-tuning. */
import {
  figure,
  type Html,
  linePlot,
  paragraph,
  type Series,
  section,
  sideBySide,
  table,
} from "../../../run/mod.ts";
import { fitGate } from "../../gates/fit.ts";
import { formatMeasure } from "../../report/gates.ts";
import { mean, total } from "../../statistics.ts";
import { openScene } from "../../training/corpus.ts";
import type { Trained } from "../../training/loop.ts";
import type { Terms } from "../../training/loss.ts";
import type { StudyResult } from "../result.ts";
import { type Candidate, choose } from "../tuning.ts";
import { BLOCK, blockPicture } from "./pictures.ts";
import { ARM_TITLES, STATUS_WORDS } from "./words.ts";

const CURVE_POINTS = 30;

/** Means over blocks of updates and over the runs. A term that they do not log has no points. */
function curve(name: string, runs: readonly Trained[], term: keyof Terms): Series {
  const { updates } = runs[0].recipe;
  const block = Math.ceil(updates / CURVE_POINTS);
  const points = [];
  for (let start = 0; start < updates; start += block) {
    const rows = runs.flatMap(({ log }) => log.slice(start, start + block));
    const y = mean(rows.flatMap((row) => row[term] ?? []));
    if (y !== null) points.push({ x: Math.min(updates, start + block), y });
  }
  return { name, points };
}

export function baseSection({ corpus, pretrained, fit, audit }: StudyResult): Html {
  const { checks, figures } = fitGate(fit);
  const baseline = figures.context_free_cross_entropy as number;
  const picture = (caption: string, scene: Parameters<typeof blockPicture>[0]) =>
    figure(caption, blockPicture(scene, corpus.codebook, caption));
  return section(
    "The base model",
    paragraph(
      `On validation scenes its cross-entropy is ${formatMeasure(checks.cross_entropy.value)} nats a token, `,
      `and a context-free baseline's is ${formatMeasure(baseline)}. Colours show feature ids.`,
    ),
    BLOCK,
    sideBySide(
      pretrained &&
        linePlot({
          title: "Pretraining loss",
          xLabel: "update",
          yLabel: "nats a token",
          series: [curve(ARM_TITLES.base, [pretrained], "full")],
          yMarks: [{ at: baseline, label: "context-free" }],
        }),
      picture("A validation scene", openScene(corpus.validation[0], corpus)),
      audit && picture("A sample of the base model", audit.shown.rollout),
    ),
  );
}

export function trainingSection(
  candidates: readonly Candidate[],
  trained: readonly Trained[],
): Html {
  const arms = [...Map.groupBy(trained, ({ recipe }) => recipe.arm)];
  const plot = (title: string, term: keyof Terms) =>
    linePlot({
      title,
      xLabel: "update",
      yLabel: "nats",
      series: arms.map(([arm, runs]) => curve(ARM_TITLES[arm], runs, term)),
    });
  const passes = ({ log }: Trained) => total(log.map((row) => row.forward_passes));
  const chosen = choose(candidates);
  return section(
    "Fine-tuning",
    paragraph(
      "β and λe are chosen on validation scenes: the lowest event JS among the settings whose quality stands best. ",
      "All arms then share them, with the same updates, data order and seeds. Curves are means over seeds.",
    ),
    sideBySide(
      table(
        ["β", "λe", "Event JS", "Quality margins", "Chosen"],
        candidates.map((candidate) => [
          String(candidate.beta),
          String(candidate.lambda),
          formatMeasure(candidate.event_js),
          STATUS_WORDS[candidate.quality],
          candidate === chosen ? "yes" : "",
        ]),
      ),
      table(
        ["Arm", "Updates", "Forward passes, by seed"],
        arms.map(([arm, runs]) => [
          ARM_TITLES[arm],
          runs[0].recipe.updates,
          runs.map(passes).join(", "),
        ]),
      ),
    ),
    sideBySide(
      plot("Full-sequence cross-entropy", "full"),
      plot("Event KL from teacher to student, under dropout", "event"),
    ),
  );
}
