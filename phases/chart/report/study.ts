/** The whole study's report, with its sections on the base model and on fine-tuning. */

import {
  details,
  figure,
  gateTable,
  type Html,
  heldIn,
  linePlot,
  mean,
  NOT_APPLICABLE,
  type Opening,
  paragraph,
  type Report,
  type Series,
  sideBySide,
  table,
  terms,
} from "../../run/mod.ts";
import type { conclude, StudyRun } from "../conclusions/study.ts";
import { resultsOf } from "../gates/decide.ts";
import { fitGate } from "../gates/fit.ts";
import { type Candidate, choose } from "../outcomes/tuning.ts";
import { premiseOf, VERDICTS } from "../outcomes/verdict.ts";
import { toTable } from "../tables.ts";
import { openScene } from "../training/corpus.ts";
import { computeOf, type Trained } from "../training/loop.ts";
import type { Terms } from "../training/loss.ts";
import { ARM_TITLES, formatMeasure } from "../words.ts";
import { gainPlot, outcomeSections } from "./arms.ts";
import { auditOpening } from "./audit.ts";
import { auditEvidence } from "./effects.ts";
import { armsFinding, armsTrust, claimsSection } from "./outcomes.ts";
import { blockPicture } from "./scenes.ts";
import { ARM_WORDS, AUDIT_WORDS, explained, gateTerms } from "./terms.ts";
import { GATES, RECEIPT, statusBadge } from "./words.ts";

type Concluded = ReturnType<typeof conclude>;

const LOSS_CURVES = "loss_curves.csv";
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

/** The base model's run, if it was trained here, and each arm's runs. */
const runsByArm = (trained: readonly Trained[]) => [
  ...Map.groupBy(trained, ({ recipe }) => (recipe.name === "base" ? "base" : recipe.arm)),
];

export function lossCurveFiles(trained: readonly Trained[]): Record<string, string> {
  const rows = runsByArm(trained).flatMap(([arm, runs]) =>
    (["full", "event"] as const).flatMap((term) =>
      curve(arm, runs, term).points.map(({ x, y }) => ({ arm, term, update: x, mean: y })),
    ),
  );
  return rows.length > 0 ? { [LOSS_CURVES]: toTable(rows) } : {};
}

async function baseSection({ corpus, trained, tables }: StudyRun): Promise<Html> {
  const pretrained = trained.find(({ recipe }) => recipe.name === "base");
  const { checks, figures } = fitGate(tables.fit ?? []);
  const baseline = figures.context_free_cross_entropy as number;
  const [source] = corpus.validation;
  const scene = await openScene(source, corpus.codebook);
  const caption =
    "flat" in source
      ? "A validation scene. It is one of the flats, or apartments of nine furnished rooms, that we generate in place of a real data set."
      : "A validation scene.";
  return explained(
    "The base model",
    paragraph(
      `On validation scenes its cross-entropy is ${formatMeasure(checks.cross_entropy.value)} nats a token, `,
      `and that of a plain count of tokens is ${formatMeasure(baseline)}.`,
    ),
    heldIn(GATES),
    sideBySide(
      pretrained &&
        linePlot({
          title: "Pretraining loss",
          xLabel: "update",
          yLabel: "nats a token",
          series: [curve(ARM_TITLES.base, [pretrained], "full")],
          yMarks: [{ at: baseline, label: "count of tokens" }],
          source: LOSS_CURVES,
        }),
      figure(caption, blockPicture(scene, corpus.codebook, "A validation scene")),
    ),
  );
}

function trainingSection(candidates: readonly Candidate[], trained: readonly Trained[]): Html {
  const arms = runsByArm(trained).filter(([arm]) => arm !== "base");
  const plot = (title: string, term: keyof Terms) =>
    linePlot({
      title,
      xLabel: "update",
      yLabel: "nats",
      series: arms.map(([arm, runs]) => curve(ARM_TITLES[arm], runs, term)),
      source: LOSS_CURVES,
    });
  const passes = (runs: Trained[]) => runs.map((one) => computeOf(one).forward_passes).join(", ");
  const chosen = choose(candidates);
  return explained(
    "Fine-tuning",
    paragraph(
      "β and λe are chosen on validation scenes: the lowest event JS among the settings whose quality stands best. ",
      "All arms then share them, with the same updates, data order and seeds. Curves are means over seeds.",
    ),
    table(
      ["β", "λe", "Event JS", "Quality margins", "Chosen"],
      candidates.map((candidate) => [
        String(candidate.beta),
        String(candidate.lambda),
        formatMeasure(candidate.event_js),
        statusBadge(candidate.quality),
        candidate === chosen ? "yes" : "no",
      ]),
      RECEIPT,
    ),
    table(
      ["Arm", "Updates", "Forward passes, by seed"],
      arms.map(([arm, runs]) => [ARM_TITLES[arm], runs[0].recipe.updates, passes(runs)]),
      RECEIPT,
    ),
    sideBySide(
      plot("Cross-entropy on whole windows", "full"),
      plot("The Kullback–Leibler divergence that the pull reduces, under dropout", "event"),
    ),
  );
}

const QUESTION =
  "Do a scene generator's predictions jump where its window moves, and does training that away improve long scenes?";

/** The gates decide the verdict unless they all passed, and the opening follows whichever did. */
export function studyOpening(
  { receipt, judged, checks, rules }: Concluded,
  { findings, trained = [] }: Partial<StudyRun> = {},
): Opening {
  const audit = auditOpening(judged, rules);
  const arms = checks && armsFinding(checks);
  const isStandIn = trained.some(({ recipe }) => recipe.name === "base");
  const trust = [
    isStandIn &&
      "The model is a small stand-in, and says nothing about the released GaussianGPT or its data set, 3D-FRONT.",
    receipt.profile !== "full" && "A run large enough to decide takes --profile=full.",
    ...audit.trust,
    ...(findings ? armsTrust(findings) : []),
  ];
  const method = "tried the study's method, which trains the model to give one answer.";
  if (arms && premiseOf(judged) === "met") {
    const lead = `${audit.lead}\n\nSo we ${method} ${arms.cause}`;
    const answer = `They do jump, ${receipt.branch === "supported" ? "and" : "but"} ${arms.answer}`;
    return { question: QUESTION, answer, lead, trust, deciding: arms.deciding };
  }
  const stop = `${audit.lead} By its rules, the study ends there.`;
  const lead = arms ? `${stop}\n\nTo explore, we still ${method} ${arms.cause}` : stop;
  const answer =
    receipt.audit_branch === "g2_failed"
      ? "The jump is not shown, so the second question does not arise."
      : audit.answer;
  return { question: QUESTION, answer, lead, trust, deciding: audit.deciding };
}

export async function studyReport(made: StudyRun, concluded: Concluded): Promise<Report> {
  const { audit, candidates, findings, test, trained } = made;
  const { receipt, judged, checks, ofArms, wording } = concluded;
  const opening = studyOpening(concluded, made);
  const open = ofArms.filter(({ status }) => status === NOT_APPLICABLE);
  const armsDecide = findings && checks && premiseOf(judged) === "met";
  const exploration = receipt.branch_past_gates && [
    paragraph(
      `This part is exploratory. Had the gates passed, the verdict would be “${receipt.branch_past_gates}”. `,
      VERDICTS[receipt.branch_past_gates],
    ),
    terms(ARM_WORDS),
    gateTable(ofArms.filter((one) => !open.includes(one))),
    open.length > 0 && details("The checks that could not be judged", gateTable(open)),
    heldIn([RECEIPT, "comparisons.csv"]),
  ];
  const gain = armsDecide ? gainPlot(findings, checks, armsFinding(checks).figure) : undefined;
  const { picture, body: ofAudit } = auditEvidence(judged, opening.deciding ?? [], audit, gain);
  const ofTraining = [
    explained("Past the gates", exploration),
    claimsSection(receipt.claims, findings),
    findings && test && outcomeSections(findings, test),
    candidates && trainingSection(candidates, trained),
  ];
  const gates = [...resultsOf(judged), ...(armsDecide ? ofArms : [])];
  return {
    title: "The chart study of GaussianGPT",
    ...opening,
    picture,
    wording,
    terms: gateTerms({ ...AUDIT_WORDS, ...(armsDecide && ARM_WORDS) }, gates),
    gates,
    source: [GATES, RECEIPT],
    body: [armsDecide ? [ofTraining, ofAudit] : [ofAudit, ofTraining], await baseSection(made)],
  };
}
