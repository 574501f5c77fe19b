/** What the arms showed, and `evaluate`'s report. The answer names the checks that decided it. */

import { type Html, paragraph, type Report, section, table } from "../../run/mod.ts";
import { MIN_SCENES } from "../gates/gate.ts";
import type { Evidence } from "../outcomes/evidence.ts";
import type { Findings } from "../outcomes/findings.ts";
import { type Check, judgeOutcomes, type Status, VERDICTS } from "../outcomes/verdict.ts";
import { ARM_TITLES } from "../words.ts";
import { firstScenes, gainPlot, outcomeSections, topicOf } from "./arms.ts";
import { BLOCK, markedScene } from "./scenes.ts";
import { ARM_WORDS, AUDIT_WORDS, gateTerms } from "./terms.ts";
import { capitalised, listed, RECEIPT, statusBadge } from "./words.ts";

/** Each is a sentence without its capital, so that it can follow another clause. */
const ANSWERS: Record<string, string> = {
  no_better_than_control: "the method is no better than simpler training.",
  quality_lost: "the method costs too much quality.",
  no_long_scene_gain: "the method does not improve long scenes enough.",
  gain_not_localised: "the method does not work for the reason that is claimed.",
  supported: "the method helps, by every measure that the study sets.",
  undecided: "this run cannot say whether the method helps.",
};

export function armsFinding(checks: readonly Check[]) {
  const { verdict, deciding: decided } = judgeOutcomes(checks);
  const topics = listed([...new Set(decided.map(({ figure }) => topicOf(figure)))]);
  let cause = `Against simpler training, it fell short in ${topics}.`;
  if (decided.every(({ share, control_high }) => share > 0 && (control_high ?? 1) <= 0)) {
    cause = `Simpler training left it nothing to improve in ${topics}.`;
  }
  if (verdict === "supported") cause = "It met every requirement.";
  if (verdict === "undecided") {
    cause = decided.every(({ scenes }) => scenes < MIN_SCENES)
      ? `Too few scenes were measured to judge it: that takes ${MIN_SCENES}.`
      : `Nothing rules it out, but it is not shown to be good enough in ${topics}.`;
  }
  const deciding = decided.map(({ result }) => result);
  return { verdict, answer: ANSWERS[verdict], cause, deciding, figure: decided[0].figure };
}

export function armsTrust({ seeds, latent }: Pick<Findings, "seeds" | "latent">): string[] {
  const count = new Set(seeds.map(({ seed }) => seed)).size;
  return [
    count === 1
      ? "Each way of training was tried with one random seed, so luck in training is not measured."
      : `Each way of training was tried with ${count} random seeds, which measure luck in training only roughly.`,
    ...(latent ? ["Quality is measured on the scenes' tokens, and not on rendered pictures."] : []),
  ];
}

const CLAIMS = [
  "Moving the origin alone moves the events, most of all at real origin changes. Gate G2 tests this.",
  "The method removes that better than both control arms, and keeps quality.",
  "With the sampler unchanged, long scenes improve, and the gain lies at origin changes.",
];

export function claimsSection(claims: readonly Status[], findings?: Findings): Html {
  const rows = claims.map((status, i) => [CLAIMS[i], statusBadge(status)]);
  return section(
    "The protocol's three claims",
    paragraph(
      "A claim fails if any of its checks does, and passes only if all that apply do.",
      findings && ` The method in this run is the arm “${ARM_TITLES[findings.method]}”.`,
    ),
    table(["Claim", "Status"], rows, RECEIPT),
  );
}

export function evaluationReport(
  findings: Findings,
  checks: Check[],
  claims: Status[],
  evidence: Evidence,
): Report {
  const { verdict, answer, cause, deciding, figure } = armsFinding(checks);
  const scene = firstScenes(evidence).find(({ arm }) => arm === findings.method);
  return {
    title: "The chart study's evaluation of fine-tuned checkpoints",
    question: "Does training a scene generator to ignore its window's place improve long scenes?",
    answer: capitalised(answer),
    lead: `The model builds a large scene through a window that slides over it. We compared several ways of training it further.\n\nThe method on trial trains it to predict the same wherever the window lies. ${cause}`,
    trust: armsTrust(findings),
    deciding,
    picture: [
      gainPlot(findings, checks, figure),
      scene && markedScene(scene.rollout, "A scene by the method."),
    ],
    wording: VERDICTS[verdict],
    terms: gateTerms(
      { ...AUDIT_WORDS, ...ARM_WORDS },
      checks.map(({ result }) => result),
    ),
    source: [RECEIPT, "comparisons.csv"],
    body: [BLOCK, claimsSection(claims, findings), outcomeSections(findings, evidence)],
  };
}
