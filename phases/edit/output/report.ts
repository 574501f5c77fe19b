/** The report's words and tables, which all follow from the rows of `per_instance.csv`. */
import { IN_PLAIN_WORDS } from "../../arc/mod.ts";
import {
  type Content,
  counted,
  formatFigure,
  paragraph,
  type Report,
  section,
  subheading,
  table,
  terms,
} from "../../run/mod.ts";
import { shortArmName } from "../protocol.ts";
import type { Result } from "../score/adjudicate.ts";
import { type MetricName, metric } from "../score/summary.ts";
import { armWords, labelWords, laneWords, MEANINGS, VERDICT_TERMS } from "./words.ts";

const ANSWERS = {
  floor: "This run cannot tell: even a learner that sees the whole grid solves too little.",
  support:
    "On these puzzles, yes: a learner with the signature kept up with one that sees the whole grid.",
  bounded_failure:
    "Not on these puzzles: a learner with the signature fell behind one that sees the whole grid.",
};

/** The tasks that an arm solved, with each kind of question. */
function solvedBy(result: Result, arm: string) {
  const lanes = result.heldOutGroups
    .filter(([row]) => shortArmName(result.protocol, row.arm) === arm)
    .map((rows) => ({
      solved: metric("nonbaseline_exact_task_count", rows) ?? 0,
      asked: `${counted(metric("task_count", rows) ?? 0, "puzzle")} when asked about ${laneWords(rows[0].lane)}`,
    }));
  const words = lanes.map(({ solved, asked }) => `${solved} of ${asked}`).join(", and ");
  return { counts: lanes.map(({ solved }) => solved), words };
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

function finding(result: Result): { answer: string; found: string } {
  const { outcome } = result;
  if (!outcome) {
    return {
      answer: "This run cannot tell: it leaves out learners or puzzles that the verdict needs.",
      found: "",
    };
  }
  const [control, signature, palette] = ["raw_grid", "signature_palette", "metadata_only"].map(
    (arm) => solvedBy(result, arm),
  );
  const second =
    outcome === "floor"
      ? "The learners are compared only if neither count is 0."
      : `The second solved ${signature.words}.`;
  const found = `The first solved ${control.words}. ${second}`;
  // The protocol's support does not ask whether the signature was needed, but the reader does.
  if (outcome === "support" && signature.counts.every((count, i) => palette.counts[i] >= count)) {
    return {
      answer:
        "These puzzles do not show it: the signature kept up with the whole grid, but sizes and colour counts alone solved as many.",
      found: `${found} A learner with only the size and colour counts solved ${palette.words}.`,
    };
  }
  return { answer: ANSWERS[outcome], found };
}

const COLUMNS: Record<string, MetricName> = {
  "Tasks solved": "nonbaseline_exact_task_count",
  "Mask F1": "edit_mask_f1",
  "Over-edit rate": "over_edit_rate",
  "Colour accuracy": "edit_color_accuracy",
  "Cells right": "pixel_accuracy",
};

function arms(result: Result): Content {
  const lanes = Map.groupBy(result.heldOutGroups, (group) => group[0].lane);
  const tables = [...lanes].map(([lane, groups]) => {
    const rows = groups.map((group) => [
      armWords(result.protocol, group[0].arm),
      ...Object.values(COLUMNS).map((name) => metric(name, group)),
      String(group[0].seed),
    ]);
    return [
      subheading(`Asked about ${laneWords(lane)} (${lane})`),
      table(["Arm", ...Object.keys(COLUMNS), "Seed"], rows, "scores.csv"),
    ];
  });
  return (
    tables.length > 0 &&
    section(
      "How each arm did",
      paragraph(
        "Each arm is shown under the random seed that did best on the validation puzzles. ",
        !result.verdict.support &&
          "The protocol does not allow these arms to be compared in this run.",
      ),
      terms({
        "Over-edit rate": "The share of the cells that needed no repainting, but were repainted.",
        "Colour accuracy":
          "The share of the cells that needed repainting for which the right colour was predicted.",
        "Cells right": "The share of all cells that match the right answer (pixel accuracy).",
      }),
      tables,
    )
  );
}

function quarantine({ verdict: { named_quarantine: found } }: Result): Content {
  if (!found) return null;
  return paragraph(
    "A named quarantine would mean that such labels explain why the signature fell behind. ",
    `Named quarantine: ${found.sub_verdict ?? "none"}. Instances that only the control solves: `,
    `${found.gap_instances}; share of them with a label: ${formatFigure(found.allocated_share)}; the other `,
    `instances ${found.slice_meets_support ? "meet" : "do not meet"} the support criteria.`,
  );
}

function failures(result: Result): Content {
  const counts = result.labelCounts.filter(({ any }) => any > 0);
  if (counts.length === 0) return null;
  return section(
    "The protocol's labels for failures",
    paragraph(
      "A wrong prediction gets every quarantine label whose test it meets, and the earliest in the ",
      "protocol's list is its first. A label need not be the cause, and the tests of colour also ",
      "count colours that the mask left unused.",
    ),
    quarantine(result),
    table(
      ["Meaning", "Label", "As the first", "In all"],
      counts.map(({ label, primary, any }) => [labelWords(label), label, primary, any]),
      [result.protocol.receiptFile, "quarantine_log.csv"],
    ),
  );
}

/** All of the report but its drawings. */
export function reportOfRows(result: Result): Omit<Report, "body"> {
  const { protocol, outcome, lanes } = result;
  const { answer, found } = finding(result);
  return {
    title: protocol.title,
    question: "Is a grid's signature enough to learn which cells an ARC puzzle repaints?",
    answer,
    lead: `${method(result)}\n\n${found}`.trim(),
    trust: [
      outcome === "floor"
        ? "This is no evidence for or against the signature, whatever the second learner scored."
        : outcome !== null &&
          "It holds only for the puzzles scored here, and for this way of editing grids.",
      "Whatever it is given, a learner also sees its first guess around each cell that it judges.",
      Bun.deepEquals(lanes.validation, lanes.heldOut) &&
        "Seeds were selected on the scored puzzles, so the figures are optimistic.",
    ],
    wording: outcome ? MEANINGS[outcome] : undefined,
    terms: terms(VERDICT_TERMS),
    source: [protocol.receiptFile, "scores.csv"],
    figures: arms(result),
    appendix: failures(result),
    markdownFile: "branch_adjudication.md",
  };
}
