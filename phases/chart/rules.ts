/** The rules that a result is judged by. conclusions/earlier.ts has those of earlier results. */

import { DEFAULT_SAMPLER } from "../gaussiangpt/mod.ts";

/** Every new result has this in its settings: the date of the specs' last amendment. */
export const AMENDED = { amendment: "2026-12-29" };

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
