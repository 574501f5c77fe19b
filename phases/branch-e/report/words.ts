/** The words that the report's parts share. */
import type { Arms } from "../arm.ts";
import type { Lane } from "../questions.ts";

/** What each lane asks about. */
export const ASKS: Record<Lane, string> = {
  pttest: "the puzzles' test inputs",
  test_lodo: "an example that was left out",
};

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const listed = (words: readonly string[], last = "and"): string =>
  words.length > 1 ? `${words.slice(0, -1).join(", ")} ${last} ${words.at(-1)}` : words.join("");

/** What an arm sees of the examples. */
export const seenBy = (arms: Arms, name: string): string =>
  arms.get(name)?.sees ?? `the grids that ${name} rebuilt`;

/** The puzzles' own test inputs come first. */
export const testsFirst = <One extends { lane: Lane }>(lanes: readonly One[]): One[] =>
  lanes.toSorted((a, b) => Number(b.lane === "pttest") - Number(a.lane === "pttest"));
