/** Puts a result folder together: its files, receipt, manifest fields and terminal summary. */
import { type ArcData, splitCsv } from "../../arc/mod.ts";
import { formatFigure, type Outcome, type Standing } from "../../run/mod.ts";
import { BASELINE_CANDIDATES } from "../baseline.ts";
import { LEARNER_VERSION } from "../learner/train.ts";
import { FRAMING_VERSION } from "../protocol.ts";
import type { Instance } from "../score/instance.ts";
import { UNCLASSIFIED } from "../score/labels.ts";
import { metric, summarize } from "../score/summary.ts";
import { choiceTables } from "./choices.ts";
import { report } from "./report.ts";
import { heldOutGroups, labelCounts, type Result } from "./result.ts";
import { pick, scoreTables } from "./tables.ts";
import { adjudicationPage, gateLines, meaning, quarantineNote, stateOf } from "./verdict.ts";

/** How often each family was selected; undefined if no bank made these rows. */
function selections(rows: Instance[], column: "mask_candidate_family" | "color_rule_family") {
  if (rows[0][column] === undefined) return undefined;
  const groups = Map.groupBy(rows, (row) => row[column]);
  return Object.fromEntries([...groups].map(([family, group]) => [family, group.length]));
}

function receipt(result: Result, standing: Standing) {
  const counts = labelCounts(result);
  const byLabel = (count: "primary" | "any") =>
    Object.fromEntries(counts.map((each) => [each.label, each[count]]));
  return {
    ...result.verdict,
    variant_version: result.protocol.version,
    meaning: meaning(result, standing),
    scores: heldOutGroups(result).map((group) => ({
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

function manifest({ protocol, verdict }: Result, data: ArcData) {
  return {
    ...data.manifest,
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

function summary(result: Result): string[] {
  const groups = heldOutGroups(result);
  const names = groups.map(([row]) => `${row.lane}, ${row.arm}:`);
  const width = Math.max(...names.map((name) => name.length));
  const scores = groups.map((group, i) => {
    const f1 = formatFigure(metric("edit_mask_f1", group));
    const pixels = formatFigure(metric("pixel_accuracy", group));
    return `  ${names[i].padEnd(width)} mask F1 ${f1}, pixel accuracy ${pixels}`;
  });
  const gates = gateLines(result).map(
    ({ gate, figure, threshold, passed }) =>
      `  ${gate}: ${figure} (${threshold})${passed === null ? "" : `, ${stateOf(passed)}`}`,
  );
  return [`Verdict: ${result.verdict.branch}`, ...gates, ...quarantineNote(result), "", ...scores];
}

export function writeOutcome(result: Result, data: ArcData, standing: Standing): Outcome {
  return {
    files: {
      "split.csv": splitCsv(data.tasks),
      ...scoreTables(result),
      ...choiceTables(result),
      "branch_adjudication.md": adjudicationPage(result, standing),
      "report.html": report(result, standing),
    },
    receiptFile: result.protocol.receiptFile,
    receipt: receipt(result, standing),
    manifest: manifest(result, data),
    summary: [...data.notices, ...(data.notices.length > 0 ? [""] : []), ...summary(result)],
  };
}
