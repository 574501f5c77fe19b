/** The rules that a result is judged by. conclusions/earlier.ts has those of earlier results. */

import { DEFAULT_SAMPLER } from "../gaussiangpt/mod.ts";

/** Every new result has this in its settings: the date of the amendment that changed its tables. */
export const AMENDED = { amendment: "2026-12-29" };

const MORE_TESTS =
  "After G2 had failed, it gained two tests that the protocol's authors require, which make a pass harder.";
const MORE_REQUIREMENTS =
  "After a first verdict, training took the official optimiser, intervals took in the training seeds, and the method had to meet two more requirements.";
const ARITHMETIC = "The engine's rounding changed, with no change to a setting, seed or threshold.";
const INTERVALS =
  "Intervals and p-values use Student's t in place of percentiles, which are too narrow for few scenes or seeds.";
const DROPOUT =
  "Dropout noise is no longer measured in a scene that has no origin change to measure it at.";

/** Oldest first. The specs give each in full. */
export const AMENDMENTS = {
  audit: [ARITHMETIC, MORE_TESTS, INTERVALS, DROPOUT],
  study: [ARITHMETIC, MORE_TESTS, MORE_REQUIREMENTS, INTERVALS, DROPOUT],
  evaluation: [ARITHMETIC, MORE_REQUIREMENTS, INTERVALS],
  control: [
    "The planted defect was adjusted in pilots until G2 could find it.",
    INTERVALS,
    DROPOUT,
  ],
};

export interface Rules {
  /** The columns that the sampler draws in one call. */
  yRange: number;
  /** The figures that are not required. */
  omitted: readonly string[];
}

export const USUAL_RULES: Rules = { yRange: DEFAULT_SAMPLER.yRange, omitted: [] };

/** Why origin changes cannot be compared with stable steps, if they cannot. */
export const whyNoStableSteps = ({ yRange }: Rules): string | false =>
  yRange === 1 && "the single-column sampler has stable steps only at a scene's edge";

export const samplerReasons = (yRange = USUAL_RULES.yRange): string[] =>
  yRange === USUAL_RULES.yRange
    ? []
    : [`y_range is ${yRange}, not the shipped ${USUAL_RULES.yRange}`];
