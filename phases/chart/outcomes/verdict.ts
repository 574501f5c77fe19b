/** The requirements and the verdict table of specs/chart-study.md, as code. */

import {
  type Figure,
  type Gate,
  gate,
  holm,
  type Interval,
  NOT_APPLICABLE,
  type Threshold,
} from "../../run/mod.ts";
import type { Gates } from "../gates/decide.ts";
import { type JudgedGate, MIN_SCENES } from "../gates/gate.ts";
import { type Rules, USUAL_RULES, whyNoStableSteps } from "../rules.ts";
import type { Arm } from "../training/arms.ts";
import { figureTitle, formatMeasure } from "../words.ts";
import { type Bounds, type Comparison, compare, type Estimates } from "./estimate.ts";
import { LONG_METRES } from "./figures.ts";

const ALPHA = 0.05;
/** A gain that is surely under this share of the control's figure counts as none. */
const NEGLIGIBLE = 0.01;
export const CONTROLS: Arm[] = ["augmentation", "rdrop"];

type Question = keyof typeof GROUPS;

export interface Requirement {
  question: Question;
  figure: string;
  against: Arm;
  /** The least gain, as a share of the control's figure. A negative one is a margin. */
  share: number;
  /** Added to that, in the figure's own unit. */
  points?: number;
  /** The primary endpoint that it is part of. */
  endpoint?: string;
}

const againstControls = (requirement: Omit<Requirement, "against">): Requirement[] =>
  CONTROLS.map((against) => ({ ...requirement, against }));

const atLongSizes = (question: Question, name: string, share: number, endpoint?: string) =>
  LONG_METRES.flatMap((metres) =>
    againstControls({ question, figure: `${name}_${metres}m`, share, endpoint }),
  );

export const QUALITY: Requirement[] = [
  { question: "quality", figure: "fid", against: "standard", share: -0.03 },
  { question: "quality", figure: "kid", against: "standard", share: -0.03 },
  { question: "quality", figure: "coverage", against: "standard", share: 0, points: -0.02 },
  { question: "quality", figure: "diversity", against: "standard", share: -0.05 },
];

/** One arm beats another if it is better on all of these. */
export const HELD_OUT = ["event_js", "event_nll", "coupled_divergence"];

export const REQUIREMENTS: Requirement[] = [
  ...HELD_OUT.flatMap((figure) =>
    againstControls({ question: "regularisation", figure, share: 0 }),
  ),
  ...QUALITY,
  ...atLongSizes("long_scenes", "seam_excess", 0.15, "seam_excess"),
  ...atLongSizes("long_scenes", "kid_slope", 0.1, "kid_slope"),
  ...atLongSizes("direction", "kid_gap", 0.2),
  ...againstControls({ question: "localisation", figure: "event_js_excess", share: 0 }),
];

const nameOf = ({ figure, against }: Requirement) => `${figure}_against_${against}`;
const needsStableSteps = ({ figure }: Requirement) => figure.includes("_excess");

/** The names of the checks, G2's among them, that this sampler leaves open whatever is found. */
export const undecidable = (rules: Rules): string[] =>
  whyNoStableSteps(rules)
    ? ["origin_change_excess", ...REQUIREMENTS.filter(needsStableSteps).map(nameOf)]
    : [];

/** `missed` means that the interval rules the requirement out; `open`, that it does not. */
export type Status = "met" | "missed" | "open" | "not_applicable";

export interface Check extends Requirement, Omit<Comparison, "against"> {
  required: Figure;
  holm_p: Figure;
  status: Status;
  result: Gate;
}

const GROUPS = {
  regularisation: "Does the method predict held-out events better than the controls?",
  quality: "Does it keep quality and diversity?",
  long_scenes: "Does it improve long scenes?",
  direction: "Does it narrow the gap in quality between x and y?",
  localisation: "Is its gain largest where the window really moves?",
  feature_loss: "Does the feature loss beat the event loss alone, on validation scenes?",
};

const CONTROL_NAMES: Record<string, string> = {
  standard: "the standard fine-tune",
  augmentation: "origin augmentation",
  rdrop: "R-Drop",
  chart_event: "the event loss alone",
};

const intervalOf = (estimate: Figure, low: Figure, high: Figure): Interval | null =>
  estimate === null || low === null || high === null ? null : { estimate, low, high };

/** The figure that settles a requirement, and why it does not, if it does not. */
function decidingFigure(
  { question, share }: Requirement,
  found: Comparison,
  required: number,
  holmP: Figure,
) {
  const gain = intervalOf(found.gain, found.gain_low, found.gain_high);
  const isStrict = share === 0 && question !== "quality";
  const threshold: Threshold = isStrict ? { interval_above: 0 } : { at_least: required };
  const onGain = (unless: string | false) => ({ figure: gain, threshold, unless });
  if (found.scenes < MIN_SCENES) return onGain(`it rests on fewer than ${MIN_SCENES} scenes`);
  if (!gain || found.control === null) return onGain("it has no interval");

  if (share > 0 && !((found.control_low ?? 0) > 0)) {
    // A relative gain counts only where the control has something to remove.
    const control = intervalOf(found.control, found.control_low, found.control_high);
    if (!control || control.high > 0) return onGain("the control may have nothing to remove");
    return { figure: control, threshold: { interval_above: 0 }, ofControl: true };
  }
  if (isStrict ? gain.low > 0 : gain.estimate >= required) {
    return onGain(holmP !== null && holmP >= ALPHA && `Holm's p is ${formatMeasure(holmP)}`);
  }
  const bar = isStrict ? NEGLIGIBLE * Math.abs(found.control) : required;
  return onGain(
    gain.high >= bar && `a gain of ${formatMeasure(bar)} is neither shown nor ruled out`,
  );
}

/**
 * `holm_p` is given for a primary endpoint. `whyNotApplicable` says why a requirement does not apply, and
 * `whyOpen` why one that does apply has to stay open.
 */
export function checkOf(
  requirement: Requirement,
  found: Comparison,
  { holm_p = null as Figure, whyNotApplicable = "", whyOpen = "", latent = true } = {},
): Check {
  const { question, figure, against, share, points = 0 } = requirement;
  const required = found.control === null ? null : share * Math.abs(found.control) + points;
  const asked = decidingFigure(requirement, found, required ?? 0, holm_p);
  const [what, whose] = [figureTitle(figure, latent), CONTROL_NAMES[against]];
  const result = gate({
    name: nameOf(requirement),
    group: GROUPS[question],
    subject:
      "ofControl" in asked
        ? `The ${what} left to remove from ${whose}`
        : `The gain in ${what} over ${whose}`,
    ...asked,
    ...((whyNotApplicable || whyOpen) && { unless: whyNotApplicable || whyOpen }),
  });
  const decided =
    result.status === NOT_APPLICABLE ? "open" : result.status === "pass" ? "met" : "missed";
  const status = whyNotApplicable ? "not_applicable" : decided;
  return { ...found, ...requirement, required, holm_p, status, result };
}

/** One requirement, on the figures of the method and of its control. */
export const checkBetween = (need: Requirement, method: Estimates, control: Estimates): Check =>
  checkOf(need, compare(need.figure, method, need.against, control));

const excludesZero = ({ low, high }: Bounds) => (low ?? 0) > 0 || (high ?? 0) < 0;

/** `baseGap` gives the interval of the base model's KID_x − KID_y behind a `kid_gap` figure. */
export function checkAll(
  comparisons: readonly Comparison[],
  baseGap: (figure: string) => Bounds,
  latent = true,
  rules: Rules = USUAL_RULES,
): Check[] {
  const required = REQUIREMENTS.filter((need) => !rules.omitted.includes(nameOf(need)));
  const comparisonFor = ({ figure, against }: Requirement) => {
    const found = comparisons.find((row) => row.figure === figure && row.against === against);
    if (!found) throw new Error(`no comparison of ${figure} against ${against}`);
    return found;
  };
  // An endpoint holds only if all of its comparisons do, so its p is the largest of theirs.
  const endpoints = Map.groupBy(
    required.filter(({ endpoint }) => endpoint),
    ({ endpoint }) => endpoint,
  );
  const adjusted = holm(
    [...endpoints.values()].map((parts) =>
      Math.max(...parts.map(comparisonFor).map(({ gain, p }) => ((gain ?? 0) > 0 ? (p ?? 1) : 1))),
    ),
  );

  return required.map((requirement) => {
    const found = comparisonFor(requirement);
    const holm_p = adjusted[[...endpoints.keys()].indexOf(requirement.endpoint)] ?? null;
    const applies = requirement.question !== "direction" || excludesZero(baseGap(found.figure));
    const whyNotApplicable = applies ? "" : "the base model is not shown to have such a gap";
    const whyOpen = (needsStableSteps(requirement) && whyNoStableSteps(rules)) || "";
    return checkOf(requirement, found, { holm_p, whyNotApplicable, whyOpen, latent });
  });
}

/** The status of several requirements together. */
export function together(statuses: readonly Status[]): Status {
  return (["missed", "open", "met"] as const).find((s) => statuses.includes(s)) ?? "not_applicable";
}

const statusOfQuestions = (checks: readonly Check[], ...questions: Question[]): Status =>
  together(checks.filter((c) => questions.includes(c.question)).map(({ status }) => status));

const GATE_STATUS = { pass: "met", fail: "missed", undecided: "open" } as const;
const statusOfGate = (gate?: JudgedGate | null): Status => GATE_STATUS[gate?.status ?? "undecided"];

/** The joint status of what must hold before any fine-tuning. */
export function premiseOf({ fit, G0, G1, G2 }: Gates): Status {
  return together([...(fit ? [fit] : []), G0, G1, G2].map(statusOfGate));
}

export function claimsOf(gates: Gates | null, checks: readonly Check[] | null): Status[] {
  return [
    statusOfGate(gates?.G2),
    checks ? statusOfQuestions(checks, "regularisation", "quality") : "open",
    checks ? statusOfQuestions(checks, "long_scenes", "direction", "localisation") : "open",
  ];
}

export const VERDICTS = {
  gate_failed: "A gate failed, so the protocol stops before any fine-tuning.",
  no_better_than_control: "On held-out events, the method is no better than a control.",
  quality_lost: "Chunk quality or diversity falls by more than its margin.",
  no_long_scene_gain: "Long scenes do not improve by as much as the protocol requires.",
  gain_not_localised:
    "The method gains no more where the window really moves than elsewhere, so the causal claim is rejected.",
  supported: "Every gate passes and every requirement is met.",
  undecided: "Nothing is ruled out, but not everything required is shown.",
};

export type Verdict = keyof typeof VERDICTS;

/** In order. The first with a missed requirement names the verdict. */
const FAILURES: [Verdict, Question[]][] = [
  ["no_better_than_control", ["regularisation"]],
  ["quality_lost", ["quality"]],
  ["no_long_scene_gain", ["long_scenes", "direction"]],
  ["gain_not_localised", ["localisation"]],
];

/** The verdict if G0 to G2 are taken as passed, and the checks that make it so. */
export function judgeOutcomes(checks: readonly Check[]): { verdict: Verdict; deciding: Check[] } {
  const having = (status: Status) => checks.filter((check) => check.status === status);
  for (const [verdict, questions] of FAILURES) {
    const deciding = having("missed").filter(({ question }) => questions.includes(question));
    if (deciding.length > 0) return { verdict, deciding };
  }
  return together(checks.map(({ status }) => status)) === "met"
    ? { verdict: "supported", deciding: having("met") }
    : { verdict: "undecided", deciding: having("open") };
}

export const outcomeVerdict = (checks: readonly Check[]): Verdict => judgeOutcomes(checks).verdict;

/** `premise` is the joint status of G0 to G2. There are no checks if the study stopped there. */
export function studyVerdict(premise: Status, checks: readonly Check[] | null): Verdict {
  if (premise === "missed") return "gate_failed";
  return premise === "met" && checks ? outcomeVerdict(checks) : "undecided";
}
