/** Which rules a result is judged by. A stored result keeps those that it was made under. */

import { DEFAULT_SAMPLER } from "../gaussiangpt/mod.ts";

/** Every new result has this in its settings. */
export const AMENDED = { amendment: "2026-12-29" };

export interface Rules {
  /** The date of the specs' amendment. Results from before it have none. */
  amendment?: string;
  /** The columns that the sampler draws in one call. */
  yRange: number;
}

export const USUAL_RULES: Rules = { ...AMENDED, yRange: DEFAULT_SAMPLER.yRange };

/** Why origin changes cannot be compared with stable steps, if they cannot. */
export const whyNoStableSteps = ({ amendment, yRange }: Rules): string | false =>
  amendment !== undefined &&
  yRange === 1 &&
  "the single-column sampler has stable steps only at a scene's edge";

export const samplerReasons = ({ yRange }: Rules): string[] =>
  yRange === USUAL_RULES.yRange
    ? []
    : [`y_range is ${yRange}, not the shipped ${USUAL_RULES.yRange}`];
