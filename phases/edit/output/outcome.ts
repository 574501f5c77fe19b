/** All of an outcome that follows from the rows of `per_instance.csv`, and so can be derived again. */
import type { Outcome, Standing } from "../../run/mod.ts";
import { BASELINE_CANDIDATES } from "../baseline.ts";
import { LEARNER_VERSION } from "../learner/train.ts";
import { FRAMING_VERSION } from "../protocol.ts";
import type { Result } from "../score/adjudicate.ts";
import type { Instance } from "../score/instance.ts";
import { UNCLASSIFIED } from "../score/labels.ts";
import { summarize } from "../score/summary.ts";
import { pick, scoreTables } from "./tables.ts";
import { MEANINGS } from "./words.ts";

/** How often each family was selected; undefined if no bank made these rows. */
function selections(rows: Instance[], column: "mask_candidate_family" | "color_rule_family") {
  if (rows[0][column] === undefined) return undefined;
  const groups = Map.groupBy(rows, (row) => row[column]);
  return Object.fromEntries([...groups].map(([family, group]) => [family, group.length]));
}

function meaning({ outcome }: Result, standing: Standing): string {
  if (!outcome) return "This run lacks an arm or a lane that the verdict needs.";
  const caveat = " As the run does not bind, it admits no claim about sufficiency.";
  return MEANINGS[outcome] + (standing.kind === "binding" ? "" : caveat);
}

function receipt(result: Result, standing: Standing) {
  const byLabel = (count: "primary" | "any") =>
    Object.fromEntries(result.labelCounts.map((each) => [each.label, each[count]]));
  return {
    ...result.verdict,
    variant_version: result.protocol.version,
    meaning: meaning(result, standing),
    scores: result.heldOutGroups.map((group) => ({
      ...pick(group[0], "lane", "arm", "seed"),
      ...summarize(group),
      mask_candidate_family: selections(group, "mask_candidate_family"),
      color_rule_family: selections(group, "color_rule_family"),
    })),
    primary_label_counts: byLabel("primary"),
    label_counts: byLabel("any"),
    unclassified_count: byLabel("any")[UNCLASSIFIED],
  };
}

function manifest({ protocol, verdict }: Result) {
  return {
    framing_version: FRAMING_VERSION,
    variant_version: protocol.version,
    learner_version: LEARNER_VERSION,
    learner_label: protocol.learner,
    baseline_candidates: BASELINE_CANDIDATES.map(({ shapeRule, canvasRule }) => ({
      shape_rule: shapeRule,
      canvas_rule: canvasRule,
      background_rule: "modal_conditioning_output",
    })),
    mask_candidate_families: protocol.mask.families,
    color_rule_families: protocol.color.families,
    selected_seed_by_arm: verdict.selected_seed_by_arm,
    arena_gate: verdict.arena_gate,
    branch_adjudication: verdict,
  };
}

export function outcomeOfRows(result: Result, standing: Standing): Outcome {
  return {
    files: scoreTables(result),
    receiptFile: result.protocol.receiptFile,
    receipt: receipt(result, standing),
    gates: result.gates,
    manifest: manifest(result),
  };
}
