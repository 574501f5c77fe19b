/** A result of version 0.1.0 does not list its files. This is what else tells which it had. */
import type { RecordedManifest, ResultFolder } from "./result.ts";

const PHASE_3D = `baseline_selection.csv branch_adjudication.md edit_metrics.csv learning_curves.csv
  per_instance.csv per_prior.csv per_task.csv quarantine_log.csv report.html residuals.jsonl
  scores.csv seed_selection.csv seed_stability.csv split.csv`;
const COLOR_RULE = `${PHASE_3D} color_rule_candidates.csv color_rule_selection.csv`;

/** What each of our studies wrote then, whatever its options, by its script and name. */
const ALWAYS_WRITTEN: Record<string, string> = {
  "phases/phase3e.ts phase3e": `branch_adjudication.md exact_collisions_v2.csv
    knn_fiber_locality_v2.csv near_fiber_incompatibilities_v2.csv near_pairs_v2.csv
    oracle_coverage_by_prior.csv pairwise_top_neighbors_v2.csv prior_laundering_audit.csv
    program_sketch_v2.jsonl program_sketch_v2_summary.csv report.html solver_leakage_audit.csv split.csv`,
  "phases/phase3e.ts locality": "neighbors.csv ranking.csv report.html sketches.jsonl split.csv",
  "phases/phase3d.ts phase3d": PHASE_3D,
  "phases/phase3d-color-rule.ts phase3d-color-rule": COLOR_RULE,
  "phases/phase3d-mask-target.ts phase3d-mask-target": `${COLOR_RULE}
    mask_candidate_selection.csv mask_candidates.csv`,
  "phases/branch-e.ts branch-e": "arms.csv blame.csv cases.jsonl losses.csv report.html scores.csv",
  "phases/solve.ts solve": "programs.jsonl report.html scores.csv",
  "phases/chart.ts chart": "report.html",
  "phases/chart.ts audit": "report.html",
  "phases/chart.ts control": "gates.csv models.csv power.csv report.html",
};

/** A link from a page to a file beside it, such as the table that holds a plot's figures. */
const LINK = /<a href="((?:\w|%[\dA-F]{2})(?:[\w./-]|%[\dA-F]{2})*)[#"]/g;

/** Some of the files that the result had. There may have been more. */
export function filesImplied(folder: ResultFolder, { script, study }: RecordedManifest): string[] {
  const page = folder.has("report.html") ? folder.text("report.html") : "";
  const linked = page.matchAll(LINK).map(([, address]) => decodeURIComponent(address));
  const written = ALWAYS_WRITTEN[`${script} ${study}`]?.split(/\s+/) ?? [];
  return ["commands.md", ...written, ...linked];
}
