/** The study's names, in common words. */
import type { ArmName } from "../arms.ts";
import type { Label } from "../questions.ts";

/** What each arm sees of the examples. */
export const SEES: Record<ArmName, string> = {
  raw_grid_search: "the whole grids",
  shared_gauge_search: "whole grids, all turned and recoloured",
  signature_outputs_search: "whole inputs, and signatures of outputs",
  signature_palette_search: "signatures, sizes, colour counts",
  signature_only_search: "signatures alone (scored more leniently)",
  metadata_only_search: "sizes and colour counts alone",
  shuffled_signature_search: "signatures of shuffled grids",
};

/** What each lane asks about. */
export const ASKS: Record<Label["lane"], string> = {
  pttest: "the puzzles' test inputs",
  test_lodo: "an example that was left out",
};

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const listed = (words: readonly string[]): string =>
  words.length > 1 ? `${words.slice(0, -1).join(", ")} and ${words.at(-1)}` : words.join("");
