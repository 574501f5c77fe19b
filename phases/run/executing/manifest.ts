/** manifest.json: the only file that may tell when, where and how a run was made. */
import { version } from "../../../package.json";
import type { Outcome } from "../defining/study.ts";
import { intervalRule } from "../judging/rule.ts";
import type { Commitment } from "../provenance/amendments.ts";
import { FORMAT_VERSION } from "../provenance/identity.ts";
import type { Prepared } from "./prepare.ts";
import type { StageRunner } from "./stages.ts";

export type Manifest = ReturnType<typeof makeManifest>;

interface Finished {
  runner: StageRunner;
  backend: { name: string; description: string } | null;
  /** What the last binding result in this folder committed to, if this one does not bind. */
  replaces?: Commitment;
}

export function makeManifest(prepared: Prepared, run: Finished, outcome: Outcome, files: string[]) {
  const { runner, backend, replaces } = run;
  const { plan, code } = prepared;
  const { standing, reasonsFound } = runner;
  const head = { format_version: FORMAT_VERSION, tool: "gaugelab", study: prepared.study.name };
  return {
    ...head,
    branch: outcome.receipt.branch,
    ...code.specHashes,
    ...outcome.manifest,
    binding: standing.kind === "binding",
    standing: standing.kind,
    non_binding_reasons: standing.reasons,
    ...(reasonsFound.length > 0 && { reasons_found: reasonsFound }),
    amendments: standing.amendments ?? [],
    files: files.toSorted(),
    receipt_file: outcome.receiptFile,
    barriers: runner.barriers,
    script: code.script,
    arguments: prepared.args,
    directory: process.cwd(),
    identity: prepared.identity,
    settings: plan.settings,
    interval_rule: intervalRule(),
    tool_version: version,
    git_commit: prepared.commit,
    runtime: `Bun ${Bun.version} on ${process.platform} ${process.arch}`,
    backend,
    workers: prepared.options.workers,
    started_at: new Date(performance.timeOrigin).toISOString(),
    seconds: Math.round(performance.now()) / 1000,
    stages: runner.stages,
    inputs: plan.inputs,
    source_hashes: code.sourceHashes,
    unit_digests: runner.unitDigests,
    replaces,
  };
}
