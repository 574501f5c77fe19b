/**
 * Phase 3E: do ARC contexts that look alike to the signature need the same kind of rule?
 * The protocol as we run it is in specs/phase3e.md.
 */
import { type ArcOptions, addArcOptions, loadArc, splitCsv } from "./arc/mod.ts";
import { main, type Study } from "./run/mod.ts";
import {
  adjudication,
  FACET_NAMES,
  fiberTables,
  findNeighbors,
  fingerprintAll,
  fingerprintLines,
  isPrimary,
  judgeAll,
  makeReceipt,
  oracleTables,
  RECEIPT_FILE,
  rederive,
  report,
  seal,
  sketchContexts,
  THRESHOLDS,
  terminalLines,
} from "./sketch/mod.ts";

/** The tasks go no further than this function, so the study below holds no target. */
async function loadSealed(options: ArcOptions) {
  const { tasks, ...data } = await loadArc(options, "phase3e");
  return { ...data, split: splitCsv(tasks), sealed: seal(tasks) };
}

const study: Study<ArcOptions> = {
  name: "phase3e",
  description: "Phase 3E: do ARC contexts with close signatures need the same kind of rule?",
  options: addArcOptions,
  code: ["phases/sketch", "phases/arc"],
  specs: { spec_hash: "specs/phase3e.md", parent_spec_hash: "specs/arc.md" },
  rederive,

  async plan(options) {
    const { plan, manifest, duplicates, notices, split, sealed } = await loadSealed(options);
    return {
      ...plan,
      settings: THRESHOLDS,
      bindingPath: "results/arc/phase3e-program-sketch-oracle-v2",

      async execute(run) {
        // Before the barrier: what each context looks like, and which others lie near it.
        const prints = await fingerprintAll(run, sealed.contexts);
        const primary = await findNeighbors(run, "neighbours", prints.filter(isPrimary));
        const all = prints.every(isPrimary)
          ? primary
          : await findNeighbors(run, "neighbours-all", prints);

        const barrier = run.barrier(
          "context_fingerprints_no_targets.jsonl",
          fingerprintLines(prints),
        );

        // After it: what kind of rule each context needs, and what follows from both.
        const contexts = sealed.open(barrier);
        const sketches = await sketchContexts(run, contexts);
        const findings = judgeAll(contexts, prints, sketches, { primary, all });

        return {
          files: {
            "split.csv": split,
            ...oracleTables(findings),
            ...fiberTables(findings.primary.certificate),
            "branch_adjudication.md": adjudication(findings, run.standing),
            "report.html": report(findings, run.standing, duplicates),
          },
          receiptFile: RECEIPT_FILE,
          receipt: makeReceipt(findings, duplicates),
          manifest: {
            ...manifest,
            target_barrier_hash: barrier.sha256,
            oracle_facets: FACET_NAMES,
            thresholds: THRESHOLDS,
          },
          summary: [...terminalLines(findings), ...(notices.length > 0 ? ["", ...notices] : [])],
        };
      },
    };
  },
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
