/** What the arms showed, in common words. It names the checks that decided it, and no others. */

import type { Gate } from "../../run/mod.ts";
import { MIN_SCENES } from "../gates/gate.ts";
import type { Findings } from "../outcomes/findings.ts";
import { type Check, judgeOutcomes } from "../outcomes/verdict.ts";
import { listed } from "./words.ts";

/** What a figure is about, by the start of its name. Each follows "in". */
const TOPICS = Object.entries({
  event_js_excess: "removing the difference where the window really moves",
  event_js: "predicting the same under two windows",
  event_nll: "predicting scenes that it has not seen",
  coupled_divergence: "drawing the same under two windows",
  seam_excess: "the joins of long scenes",
  kid_slope: "keeping quality far from the start",
  kid_gap: "evening out quality between the two directions",
  diversity: "the variety of what it generates",
  "": "the quality of what it generates",
});

export const topicOf = (figure: string): string =>
  TOPICS.find(([start]) => figure.startsWith(start))?.[1] ?? figure;

/** Each is a sentence without its capital, so that it can follow another clause. */
const ANSWERS: Record<string, string> = {
  no_better_than_control: "the method is no better than simpler training.",
  quality_lost: "the method costs too much quality.",
  no_long_scene_gain: "the method does not improve long scenes enough.",
  gain_not_localised: "the method does not work for the reason that is claimed.",
  supported: "the method helps, by every measure that was fixed beforehand.",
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
  const deciding: Gate[] = decided.map(({ result }) => result);
  return { answer: ANSWERS[verdict], cause, deciding, figure: decided[0].figure };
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
