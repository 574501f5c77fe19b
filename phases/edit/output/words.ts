/** The protocol's names in common words, for a reader who has not read it. */
import { type Protocol, shortArmName } from "../protocol.ts";

const ARMS: Record<string, string> = {
  raw_grid: "Whole grid (the control)",
  signature_palette: "Signature + palette",
  signature_only: "Signature alone",
  metadata_only: "Palette alone",
};

/** What an arm is given. An arm of the user's keeps its own name. */
export function armWords(protocol: Protocol, arm: string): string {
  const name = shortArmName(protocol, arm);
  return Object.hasOwn(ARMS, name) ? ARMS[name] : name;
}

export const laneWords = (lane: string) =>
  lane.endsWith("lodo") ? "left-out examples" : "test inputs";

const WRONG_COLORS =
  "Its mask was fair, but it had the wrong colour for most cells that needed one";
const ONLY_CONTROL = "The control solved it, and the signature + palette arm did not";

export const LABEL_WORDS: Record<string, string> = {
  baseline_shape_failure: "The first guess had the wrong size",
  baseline_canvas_failure: "The first guess was wrong in most cells",
  copy_prior_absent: "No first guess came close on the examples",
  conditioning_starvation: "There were fewer than three examples to learn from",
  no_conditioning_edits: "The examples had no repainted cell to learn from",
  edit_mask_failure: "Its mask matched the true one poorly",
  edit_mask_underdetection: "It picked under a quarter of the cells that needed repainting",
  mask_underdetection_failure: "It picked under half of the cells that needed repainting",
  edit_mask_overedit: "It picked most of the cells that needed no repainting",
  mask_overedit_failure: "It picked too many cells that needed no repainting",
  mask_candidate_coverage_failure: "No mask on offer was good",
  mask_selection_failure: "A good mask was on offer, but was not chosen",
  edit_color_failure: WRONG_COLORS,
  edit_color_rule_failure: WRONG_COLORS,
  color_rule_bank_coverage_failure: "No colour rule on offer was good",
  color_rule_selection_failure: "A good colour rule was on offer, but was not chosen",
  source_binding_failure: "A rule that reads the input's cells did not carry over to this grid",
  rare_color_failure: "It missed most of the rarer colours",
  palette_lift_failure: "With the signature alone, its mask was fair but its colours were not",
  signature_edit_information_gap: ONLY_CONTROL,
  signature_mask_information_gap: ONLY_CONTROL,
  signature_edit_color_gap: "The control got most colours right, and this arm did not",
  stochastic_instability:
    "The outcome, or whether the mask was all or nothing, changed with the seed",
  unclassified: "None of the protocol's reasons applies",
};

export const labelWords = (label: string) => LABEL_WORDS[label] ?? label;

export const VERDICT_TERMS = {
  Task: "One ARC puzzle.",
  Arm: "A learner, named after the summary of the grid that it is given. The raw-grid control is given the whole grid. The signature + palette arm is given the signature, with the grid's size and colour counts (its palette).",
  "Baseline, edits":
    "The baseline is the first guess, such as a copy of the input. The edits are the cells that are then repainted. A task counts as solved only if the answer is exact and the first guess was not.",
  "Held-out lanes":
    "The two kinds of question that decide the verdict. One leaves out a worked example and asks for it (LODO, for “leave one demonstration out”). The other asks for the puzzle's own test output (pttest).",
  "Arena, floor":
    "The arena is the comparison between the arms. It opens only if the control solves a task with each kind of question. Otherwise the verdict is called a floor.",
  F1: "How well the cells that were repainted match those that should have been, from 0 to 1.",
};

/** Each verdict in words, within what the protocols allow to be said. */
export const MEANINGS = {
  floor:
    "The raw-grid control did not solve a task beyond its baseline on both held-out lanes, so " +
    "the arena stayed closed. That calibrates this way of editing grids. It does not say whether " +
    "the signature is sufficient, and it licenses no comparison between the arms.",
  support:
    "On the tasks scored here, and in this edit framing only, the signature + palette arm kept " +
    "up with its raw-grid control on held-out tasks that the baseline does not solve.",
  bounded_failure:
    "The raw-grid control opened the arena, and the signature + palette arm missed the support " +
    "criteria. The finding is bounded to the tasks scored here and to this edit framing.",
};
