/** The question and its plain answer, for the terminal and the top of the report. */
import { IN_PLAIN_WORDS } from "../../arc/mod.ts";
import { counted, type Opening } from "../../run/mod.ts";
import { shortArmName } from "../protocol.ts";
import { metric } from "../score/summary.ts";
import { heldOutGroups, type Result } from "./result.ts";
import { laneWords } from "./words.ts";

const ANSWERS = {
  floor: "This run cannot tell: even a learner that sees the whole grid solves too little.",
  support:
    "On these puzzles, yes: a learner with the signature kept up with one that sees the whole grid.",
  bounded_failure:
    "Not on these puzzles: a learner with the signature fell behind one that sees the whole grid.",
};

/** The tasks that an arm solved, with each kind of question. */
function solvedBy(result: Result, arm: string): string {
  const groups = heldOutGroups(result).filter(
    ([row]) => shortArmName(result.protocol, row.arm) === arm,
  );
  const counts = groups.map((rows) => {
    const [solved, asked] = [
      metric("nonbaseline_exact_task_count", rows),
      metric("task_count", rows),
    ];
    return `${solved} of ${counted(asked ?? 0, "puzzle")} when asked about ${laneWords(rows[0].lane)}`;
  });
  return counts.join(", and ");
}

function method({ protocol: { mask, color } }: Result): string {
  const by = ({ families }: { families: string[] }) =>
    families.length > 0 ? "the best of a fixed set of rules" : "a small neural network";
  const steps =
    by(mask) === by(color)
      ? `picks cells and repaints them with ${by(mask)}`
      : `picks cells with ${by(mask)}, and repaints them with ${by(color)}`;
  return (
    `${IN_PLAIN_WORDS.puzzle} ${IN_PLAIN_WORDS.signature}\n\n` +
    `Each learner makes a first guess at the answer, then ${steps}. The first learner is given the ` +
    "whole grid, and the second its signature, size and colour counts."
  );
}

function finding(result: Result): string {
  const control = `The first solved ${solvedBy(result, "raw_grid")}.`;
  if (result.outcome === "floor")
    return `${control} The learners are compared only if neither count is 0.`;
  return `${control} The second solved ${solvedBy(result, "signature_palette")}.`;
}

export function opening(result: Result): Opening {
  const { outcome, lanes } = result;
  const limit =
    outcome === "floor"
      ? "This is no evidence for or against the signature, whatever the second learner scored."
      : "It holds only for the puzzles scored here, and for this way of editing grids.";
  const isDev = Bun.deepEquals(lanes.validation, lanes.heldOut);
  return {
    question: "Is a grid's signature enough to learn which cells an ARC puzzle repaints?",
    answer: outcome
      ? ANSWERS[outcome]
      : "This run cannot tell: it leaves out learners or puzzles that the verdict needs.",
    lead: outcome ? `${method(result)}\n\n${finding(result)}` : method(result),
    trust: [
      ...(outcome ? [limit] : []),
      "Whatever it is given, a learner also sees its first guess around each cell that it judges.",
      ...(isDev
        ? ["Seeds were selected on the scored puzzles, so the figures are optimistic."]
        : []),
    ],
  };
}
