/** `gaugelab/branch-e`: what does a representation cost in solved puzzles? README.md is its manual. */
export type { Arm } from "./arm.ts";
export { forgetting, roundTrip } from "./arms.ts";
export { type BlindnessOptions, checkBlindness } from "./blindness.ts";
export { branchE } from "./study.ts";
