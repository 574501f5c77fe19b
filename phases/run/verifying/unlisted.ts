/** A result of version 0.1.0 does not list its files. This is what else tells which it had. */
import { z } from "zod";
import { FIELDS, type RecordedManifest, type ResultFolder } from "./result.ts";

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
  "phases/chart.ts chart": "losses.csv report.html",
  "phases/chart.ts audit": "report.html",
  "phases/chart.ts control": "gates.csv losses.csv models.csv power.csv report.html",
  "phases/chart.ts generate": "shards/rank_0000.pt",
};

/** From the second release on, which is the first to have this source file. */
const SECOND_RELEASE = "phases/run/verifying/published.ts";
const ALSO_WRITTEN: Record<string, string> = {
  "phases/phase3e.ts phase3e": "diagnostic_evidence.json",
  "phases/chart.ts generate": "meshes/scene_0000000.ply report.html",
};

/** The chart study keeps each model that it trained, and its control each model that it audited. */
const MODELS: Record<string, z.ZodType<string[]>> = {
  "phases/chart.ts chart": z
    .object({ compute: z.array(z.object({ name: z.string() })) })
    .transform(({ compute }) => compute.map(({ name }) => name)),
  "phases/chart.ts control": z
    .object({ gates: FIELDS })
    .transform(({ gates }) => Object.keys(gates)),
};

/** A link from a page to a file beside it, such as the table that holds a plot's figures. */
const LINK = /<a href="((?:\w|%[\dA-F]{2})(?:[\w./-]|%[\dA-F]{2})*)[#"]/g;

/** Some of the files that the result had. There may have been more. */
export function filesImplied(folder: ResultFolder, manifest: RecordedManifest): string[] {
  const study = `${manifest.script} ${manifest.study}`;
  const page = folder.has("report.html") ? folder.text("report.html") : "";
  const linked = page.matchAll(LINK).map(([, address]) => decodeURIComponent(address));
  const tables = [
    ALWAYS_WRITTEN,
    ...(SECOND_RELEASE in manifest.source_hashes ? [ALSO_WRITTEN] : []),
  ];
  const written = tables.flatMap((table) => table[study]?.split(/\s+/) ?? []);
  const models = study in MODELS ? folder.json(manifest.receipt_file, MODELS[study]) : [];
  const checkpoints = models.map((name) => `checkpoints/${name}.safetensors`);
  return ["commands.md", ...written, ...linked, ...checkpoints];
}
