/** The requirements and the verdict table of specs/chart-study.md, as code. */
import type { Figure } from "../../run/mod.ts";
import type { Arm } from "../training/arms.ts";
import type { Comparison } from "./compare.ts";
import { type Bounds, holm } from "./estimate.ts";
import { LONG_METRES } from "./figures.ts";

export const LEAST_SCENES = 10;
export const ALPHA = 0.05;
/** A gain that is surely under this share of the control's figure counts as none. */
const NEGLIGIBLE = 0.01;
export const CONTROLS: Arm[] = ["augmentation", "rdrop"];

export type Question = "regularisation" | "quality" | "long_scenes" | "direction";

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

export const REQUIREMENTS: Requirement[] = [
  ...againstControls({ question: "regularisation", figure: "event_js", share: 0 }),
  ...againstControls({ question: "regularisation", figure: "event_nll", share: 0 }),
  ...QUALITY,
  ...atLongSizes("long_scenes", "seam_excess", 0.15, "seam_excess"),
  ...atLongSizes("long_scenes", "kid_slope", 0.1, "kid_slope"),
  ...atLongSizes("direction", "kid_gap", 0.2),
];

/** `missed` means that the interval rules the requirement out; `open`, that it does not. */
export type Status = "met" | "missed" | "open" | "not_applicable";

export interface Check extends Requirement, Omit<Comparison, "against"> {
  required: Figure;
  holm_p: Figure;
  status: Status;
}

export function leastGain({ share, points = 0 }: Requirement, control: Figure): Figure {
  return control === null ? null : share * Math.abs(control) + points;
}

/** `significant` is false for a primary endpoint that Holm's correction rejects. */
export function statusOf(requirement: Requirement, found: Comparison, significant = true): Status {
  const { control, control_low, control_high, gain, gain_low, gain_high } = found;
  const required = leastGain(requirement, control);
  if (found.scenes < LEAST_SCENES || required === null || control === null) return "open";
  if (gain === null || gain_low === null || gain_high === null) return "open";

  if (requirement.question === "regularisation") {
    if (gain_low > 0) return "met";
    return gain_high < NEGLIGIBLE * control ? "missed" : "open";
  }
  if (requirement.share > 0) {
    // A relative gain counts only where the control has something to remove.
    if (control_high !== null && control_high <= 0) return "missed";
    if (control_low === null || control_low <= 0) return "open";
  }
  if (gain >= required) return significant ? "met" : "open";
  return gain_high < required ? "missed" : "open";
}

const excludesZero = ({ low, high }: Bounds) => (low ?? 0) > 0 || (high ?? 0) < 0;

/** `baseGap` gives the interval of the base model's KID_x − KID_y behind a `kid_gap` figure. */
export function checkAll(
  comparisons: readonly Comparison[],
  baseGap: (figure: string) => Bounds,
): Check[] {
  const comparisonFor = ({ figure, against }: Requirement) => {
    const found = comparisons.find((row) => row.figure === figure && row.against === against);
    if (!found) throw new Error(`no comparison of ${figure} against ${against}`);
    return found;
  };
  // An endpoint holds only if all of its comparisons do, so its p is the largest of theirs.
  const endpoints = Map.groupBy(
    REQUIREMENTS.filter(({ endpoint }) => endpoint),
    ({ endpoint }) => endpoint,
  );
  const adjusted = holm(
    [...endpoints.values()].map((parts) =>
      Math.max(...parts.map(comparisonFor).map(({ gain, p }) => ((gain ?? 0) > 0 ? (p ?? 1) : 1))),
    ),
  );

  return REQUIREMENTS.map((requirement) => {
    const found = comparisonFor(requirement);
    const holm_p = adjusted[[...endpoints.keys()].indexOf(requirement.endpoint)] ?? null;
    const applies = requirement.question !== "direction" || excludesZero(baseGap(found.figure));
    const significant = holm_p === null || holm_p < ALPHA;
    const status = applies ? statusOf(requirement, found, significant) : "not_applicable";
    return {
      ...found,
      ...requirement,
      required: leastGain(requirement, found.control),
      holm_p,
      status,
    };
  });
}

/** The status of several requirements together. */
export function jointStatus(statuses: readonly Status[]): Status {
  return (["missed", "open", "met"] as const).find((s) => statuses.includes(s)) ?? "not_applicable";
}

export const statusOfQuestions = (checks: readonly Check[], ...questions: Question[]): Status =>
  jointStatus(checks.filter((c) => questions.includes(c.question)).map(({ status }) => status));

export const VERDICTS = {
  gate_failed: "A gate failed, so the protocol stops before any fine-tuning.",
  no_better_than_control: "On held-out events, the method is no better than a control.",
  quality_lost: "Chunk quality or diversity falls by more than its margin.",
  no_long_scene_gain: "Long scenes do not improve by as much as the protocol requires.",
  supported: "Every gate passes and every requirement is met.",
  undecided: "Nothing is ruled out, but not everything required is shown.",
};

export type Verdict = keyof typeof VERDICTS;

/** The verdict if G0 to G2 are taken as passed. */
export function outcomeVerdict(checks: readonly Check[]): Verdict {
  if (statusOfQuestions(checks, "regularisation") === "missed") return "no_better_than_control";
  if (statusOfQuestions(checks, "quality") === "missed") return "quality_lost";
  if (statusOfQuestions(checks, "long_scenes", "direction") === "missed")
    return "no_long_scene_gain";
  return jointStatus(checks.map(({ status }) => status)) === "met" ? "supported" : "undecided";
}

/** `premise` is the joint status of G0 to G2. There are no checks if the study stopped there. */
export function studyVerdict(premise: Status, checks: readonly Check[] | null): Verdict {
  if (premise === "missed") return "gate_failed";
  return premise === "met" && checks ? outcomeVerdict(checks) : "undecided";
}
