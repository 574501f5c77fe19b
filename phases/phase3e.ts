/**
 * Phase 3E: do ARC contexts that look alike to the signature need the same kind of rule?
 * The protocol as we run it is in specs/phase3e.md, and the manual in phase3e/README.md.
 */
import { type ArcOptions, addArcOptions, arcRerun, splitCsv } from "./arc/mod.ts";
import { isPrimary, loadContexts } from "./phase3e/contexts.ts";
import { gather, judgeAll } from "./phase3e/findings.ts";
import { fingerprintLines } from "./phase3e/geometry/fingerprint.ts";
import { inspect } from "./phase3e/inspect.ts";
import { listGrids } from "./phase3e/locality/grids.ts";
import { locality } from "./phase3e/locality/study.ts";
import {
  ORACLES,
  type OracleOptions,
  oracleChoice,
  oracleOption,
  otherThan,
} from "./phase3e/oracle/mod.ts";
import { evidenceOf } from "./phase3e/output/evidence.ts";
import { FILES } from "./phase3e/output/files.ts";
import { manifestFields, outcomeOf } from "./phase3e/output/outcome.ts";
import { diagnosticEvidence, rebuild, upgrade } from "./phase3e/output/rebuild.ts";
import { SEARCH, SPECS, THRESHOLDS } from "./phase3e/settings.ts";
import { findNeighbors, fingerprintAll, sketchContexts } from "./phase3e/stages.ts";
import { main, type Study } from "./run/mod.ts";

const study: Study<ArcOptions & OracleOptions> = {
  name: "phase3e",
  description: "Phase 3E: do ARC contexts with close signatures need the same kind of rule?",
  options: (command) => addArcOptions(command.addOption(oracleOption())),
  specs: SPECS,
  amendments: [
    "After our own oracle had given its verdict, we wrote a second to reproduce the labels that the protocol's authors published, with those in view, and made it the default.",
  ],
  subcommands: [listGrids, locality, inspect],
  rebuild,
  upgrade,

  async plan(options) {
    const oracle = ORACLES[options.oracle];
    const { plan, manifest, duplicates, notices, register, contexts, open } =
      await loadContexts(options);
    return {
      ...plan,
      settings: { ...THRESHOLDS, oracle: oracle.name },
      bindingPath: oracle.bindingPath,

      async execute(run) {
        // Before the barrier: what each context looks like, and which others lie near it.
        const prints = await fingerprintAll(run, contexts);
        const primary = await findNeighbors(run, "neighbours", {
          ...SEARCH,
          universe: prints.filter(isPrimary),
        });
        const all = prints.every(isPrimary)
          ? primary
          : await findNeighbors(run, "neighbours-all", { ...SEARCH, universe: prints });

        const ids = prints.map(({ id }) => id);
        const barrier = run.barrier(FILES.fingerprints, fingerprintLines(prints), ids);

        // After it: what kind of rule each context needs, and what follows from both.
        const answered = open(barrier, contexts);
        const sketched = {
          all: await sketchContexts(run, oracle, answered),
          control: await sketchContexts(run, oracle, answered.filter(isPrimary), { noise: true }),
          other: await sketchContexts(run, otherThan(oracle), answered.filter(isPrimary)),
        };
        const evidence = { register, ...gather(oracle, prints, { primary, all }, sketched) };
        const findings = judgeAll(evidence);
        const { files, receipt, gates, report } = outcomeOf(findings, duplicates);
        const { files: explained, ...drawn } = evidenceOf(findings, sketched.all);
        const rerun = ["bun", "phases/phase3e.ts", oracleChoice(oracle)];

        return {
          files: {
            ...files,
            "split.csv": splitCsv(register),
            [FILES.diagnostics]: `${JSON.stringify(diagnosticEvidence(evidence))}\n`,
            ...explained,
          },
          receiptFile: FILES.receipt,
          receipt: { ...receipt, duplicate_tasks: duplicates },
          gates,
          manifest: { ...manifest, ...manifestFields(barrier.sha256) },
          report: { ...report, ...drawn, ...arcRerun(rerun, register, run.standing) },
          summary: [...notices],
        };
      },
    };
  },
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
