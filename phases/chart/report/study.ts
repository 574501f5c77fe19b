/** The whole study's report, with its sections on the base model and on fine-tuning. */

import { DEFAULT_SAMPLER, type Scene } from "../../gaussiangpt/mod.ts";
import {
  figure,
  type Html,
  linePlot,
  mean,
  paragraph,
  reportPage,
  type Series,
  type Standing,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { fitGate } from "../gates/fit.ts";
import type { conclude } from "../result.ts";
import type { StudyRun } from "../study.ts";
import { openScene } from "../training/corpus.ts";
import { computeOf, type Trained } from "../training/loop.ts";
import type { Terms } from "../training/loss.ts";
import { type Candidate, choose } from "../tuning.ts";
import { auditSections } from "./audit.ts";
import { claimsSection, outcomeSections, statusWords } from "./outcomes.ts";
import { BLOCK, blockPicture } from "./scenes.ts";
import { ARM_TITLES, formatMeasure } from "./words.ts";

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

async function baseSection({ corpus, trained, tables, audit, test }: StudyRun): Promise<Html> {
  const pretrained = trained.find(({ recipe }) => recipe.name === "base");
  const { checks, figures } = fitGate(tables.fit ?? []);
  const baseline = figures.context_free_cross_entropy as number;
  const picture = (caption: string, scene: Scene) =>
    figure(caption, blockPicture(scene, corpus.codebook, caption));
  return section(
    "The base model",
    paragraph(
      `On validation scenes its cross-entropy is ${formatMeasure(checks.cross_entropy.value)} nats a token, `,
      `and a context-free baseline's is ${formatMeasure(baseline)}. Colours show feature ids.`,
    ),
    !test && BLOCK,
    sideBySide(
      pretrained &&
        linePlot({
          title: "Pretraining loss",
          xLabel: "update",
          yLabel: "nats a token",
          series: [curve(ARM_TITLES.base, [pretrained], "full")],
          yMarks: [{ at: baseline, label: "context-free" }],
        }),
      picture("A validation scene", await openScene(corpus.validation[0], corpus.codebook)),
      audit && picture("A sample of the base model", audit.shown.rollout),
    ),
  );
}

function trainingSection(candidates: readonly Candidate[], trained: readonly Trained[]): Html {
  const fineTuned = trained.filter(({ recipe }) => recipe.name !== "base");
  const arms = [...Map.groupBy(fineTuned, ({ recipe }) => recipe.arm)];
  const plot = (title: string, term: keyof Terms) =>
    linePlot({
      title,
      xLabel: "update",
      yLabel: "nats",
      series: arms.map(([arm, runs]) => curve(ARM_TITLES[arm], runs, term)),
    });
  const passes = (runs: Trained[]) => runs.map((one) => computeOf(one).forward_passes).join(", ");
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
          statusWords(candidate.quality),
          candidate === chosen ? "yes" : "",
        ]),
      ),
      table(
        ["Arm", "Updates", "Forward passes, by seed"],
        arms.map(([arm, runs]) => [ARM_TITLES[arm], runs[0].recipe.updates, passes(runs)]),
      ),
    ),
    sideBySide(
      plot("Full-sequence cross-entropy", "full"),
      plot("Event KL from teacher to student, under dropout", "event"),
    ),
  );
}

export async function studyPage(
  made: StudyRun,
  concluded: ReturnType<typeof conclude>,
  standing: Standing,
) {
  const { audit, candidates, findings, test, trained } = made;
  const { receipt, judged, checks, lead } = concluded;
  const body = [
    claimsSection(receipt.claims, checks, findings),
    await baseSection(made),
    candidates && trainingSection(candidates, trained),
    findings && test && outcomeSections(findings, test),
    audit && auditSections(audit, judged, receipt.y_range ?? DEFAULT_SAMPLER.yRange),
  ];
  const title = "Chart-consistent column events for GaussianGPT";
  return reportPage({ title, verdict: receipt.branch, lead, standing, body });
}
