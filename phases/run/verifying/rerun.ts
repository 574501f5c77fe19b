/** The checks that need the inputs: their digests, and running the study again from its manifest. */
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { studyProgram } from "../cli.ts";
import type { Outcome, Study } from "../defining/study.ts";
import { InputError } from "../errors.ts";
import { execute, routeOf } from "../executing/execute.ts";
import { type Invocation, type Prepared, prepare } from "../executing/prepare.ts";
import { Halt, type Route } from "../executing/stages.ts";
import { standingOf } from "../provenance/identity.ts";
import { refuteBinding } from "./checks.ts";
import { digestDifferences } from "./compare.ts";
import type { Ledger } from "./ledger.ts";
import { type RecordedManifest, ResultFolder, recordedStanding } from "./result.ts";

const flagOf = (word: string) => word.split("=")[0];

/** The recorded options, less those given anew. In a record, only a flag starts with a dash. */
function withOverrides(recorded: string[], overrides: string[]): string[] {
  const dropped = new Set(overrides.filter((word) => word.startsWith("--")).map(flagOf));
  if (dropped.has("--data")) dropped.add("--download");
  const kept = recorded.filter(
    (word, i) => !dropped.has(flagOf(word.startsWith("-") ? word : (recorded[i - 1] ?? ""))),
  );
  return [...kept, ...overrides];
}

/** Plans the recorded command again. `overrides` say where its files are now. */
export async function replan(
  manifest: RecordedManifest,
  script: string,
  study: Study,
  overrides: string[],
): Promise<Prepared> {
  const located = overrides.map((word) => (existsSync(word) ? resolve(word) : word));
  // Recorded paths are relative to where the study ran.
  if (existsSync(manifest.directory)) process.chdir(manifest.directory);

  const invocations: Invocation[] = [];
  const program = studyProgram(script, { ...study, subcommands: [] }, async (invocation) => {
    invocations.push(invocation);
  });
  // What the environment gave then is in the record; what it gives now must not count.
  for (const option of program.options) option.envVar = undefined;
  const flags = program.options.map((option) => option.long);
  const foreign = overrides.find((word) => word.startsWith("--") && !flags.includes(flagOf(word)));
  if (foreign) {
    const advice = "Give --inputs, or after -- the options for inputs that have moved";
    throw new InputError(
      `${study.name} has no ${foreign}. ${advice}; it ran with: ${manifest.arguments.join(" ")}`,
    );
  }
  const recorded = manifest.arguments.slice(manifest.arguments[0] === study.name ? 1 : 0);
  await program.parseAsync(withOverrides(recorded, located), { from: "user" });

  const prepared = await prepare(invocations[0]).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    const advice = "If an input has moved, give --data PATH, or its option after --.";
    throw new InputError(`${error.message}\n${advice}`);
  });
  // Whether the result bound is a fact about that run, not about this checkout.
  return { ...prepared, standing: recordedStanding(manifest) };
}

/** `isCommitted` is git's word on the code, on which the standing rests if the plan gives no reason. */
export function checkInputs(ledger: Ledger, { plan }: Prepared, isCommitted: boolean): void {
  const changed = digestDifferences(ledger.manifest.inputs, plan.inputs, {
    changed: "is not what the study read",
    missing: "was read by the study, but is not in these inputs",
    added: "was not read by the study",
  });
  ledger.faults.push(...changed);
  const inputs = changed.length === 0 ? plan.inputs : undefined;
  ledger.compare("manifest", { inputs, settings: plan.settings }, "now");

  const all = [...plan.reasons, ...(ledger.manifest.reasons_found ?? [])];
  const { kind, reasons } = standingOf({ ...plan, reasons: all });
  refuteBinding(ledger, reasons);
  if (kind === "binding" && !isCommitted) return;
  const fields = {
    binding: kind === "binding",
    non_binding_reasons: ledger.leeway.isSameCode ? reasons : undefined,
  };
  ledger.compare("manifest", { standing: kind, ...fields }, "by its inputs");
  ledger.compare("receipt", fields, "by its inputs");
}

async function compareRuns(ledger: Ledger, outcome: Outcome, rerun: ResultFolder): Promise<void> {
  const { folder, leeway } = ledger;
  const { branch, receipt_file, stages, unit_digests } = rerun.manifest();
  const files = { ...outcome.files };
  for (const file of ["manifest.json", "commands.md"]) delete files[file];
  if (leeway.isSameCode) {
    const added = folder.files.filter((file) => !rerun.has(file));
    ledger.faults.push(...added.map((file) => `${file} is not made by the rerun`));
    // Other code may cut the same work into other units.
    const counts = stages.map(({ name, units }) => ({ name, units }));
    ledger.compare("manifest", { unit_digests, stages: counts }, "in the rerun");
  } else delete files[receipt_file];
  await ledger.compareFiles(files, "the rerun's");

  // The rerun was told the standing, so it is no witness to it.
  const { binding, non_binding_reasons, ...receipt } = outcome.receipt;
  ledger.compare("receipt", receipt, "in the rerun");
  // A study's other fields may tell of this one run, as its peak memory does.
  const hashes = Object.entries(outcome.manifest ?? {}).filter(([name]) => name.endsWith("_hash"));
  const fields = { ...Object.fromEntries(hashes), branch, receipt_file };
  ledger.compare("manifest", fields, "in the rerun");
}

function compareUnits(ledger: Ledger, { stage, digests }: Halt): void {
  if (Object.keys(digests).length === 0) {
    throw new InputError(`that shard of ${stage} has no units to compare`);
  }
  const recorded = ledger.manifest.unit_digests[stage] ?? {};
  const phrase = `of ${stage} differs from the rerun's`;
  const faults = digestDifferences(recorded, digests, { changed: phrase, added: phrase });
  ledger.faults.push(...faults.map((fault) => `the unit ${fault}`));
  if (faults.length === 0)
    ledger.compare("manifest", { unit_digests: { [stage]: digests } }, "now");
}

function whyRerunMayDiffer({ identity, git_commit }: RecordedManifest, planned: Prepared) {
  if (identity.device === "gpu") {
    return "The result was computed on a GPU, so a rerun need not agree with it to the bit.";
  }
  if (identity.arithmetic || !planned.identity.arithmetic) return undefined;
  return (
    "The result's tensors were computed with the first release's arithmetic, whose bytes this code " +
    `cannot give. gaugelab at commit 71a4e10 can; the run itself was at ${git_commit ?? "no commit"}.`
  );
}

function explainDifference({ leeway, manifest }: Ledger): string {
  if (leeway.isSameCode) {
    return "The code and the inputs are the same, so the result is not what they give.";
  }
  const advice = manifest.git_commit
    ? `The result was made at commit ${manifest.git_commit}: check that out, and verify again.`
    : `The result names no commit, but it was made with gaugelab ${manifest.tool_version}.`;
  return `The code has changed, which may explain the difference. ${advice}`;
}

/** Runs in a new folder, so that no finished work can be reused. */
export async function checkRerun(
  ledger: Ledger,
  planned: Prepared,
  choice: { workers: number; shard?: number; stage?: string },
): Promise<void> {
  if (!Bun.deepEquals(ledger.manifest.inputs, planned.plan.inputs)) {
    ledger.notes.push("There was no rerun, since other inputs could only give another result.");
    return;
  }
  const warning = whyRerunMayDiffer(ledger.manifest, planned);
  if (warning) console.error(warning); // Before what may be hours of work.
  const { workers, shard } = choice;
  const counts = Object.entries(planned.plan.shards ?? {});
  if (shard !== undefined && counts.length === 0)
    throw new InputError(`${planned.study.name} has no shards`);
  const stage =
    choice.stage ?? counts.find(([, count]) => shard !== undefined && shard < count)?.[0];
  const options = { ...planned.options, workers, shard, stage };
  const route: Route = routeOf({ ...planned, options });
  if (route.kind === "shard") route.alone = true;

  const scratch = mkdtempSync(join(tmpdir(), "gaugelab-rerun-"));
  try {
    const out = join(scratch, "result");
    const repeats = (file: string) =>
      ledger.folder.has(file) ? ledger.folder.text(file) : undefined;
    const end = await execute({ ...planned, options, out, repeats }, route);
    if (end === undefined) throw new InputError(`the study ends before the stage ${stage}`);
    if (end instanceof Halt) compareUnits(ledger, end);
    else await compareRuns(ledger, end, new ResultFolder(out));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  const whole = ledger.leeway.isSameCode ? "the same bytes" : "the same tables and figures";
  const claim = `a fresh run gives ${shard === undefined ? whole : "that shard's recorded digests"}`;
  if (!ledger.close("rerun", claim)) ledger.notes.push(warning ?? explainDifference(ledger));
}
