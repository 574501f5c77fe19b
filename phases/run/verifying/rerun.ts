/** The checks that need the inputs: their digests, and running the study again from its manifest. */
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { studyProgram } from "../defining/cli.ts";
import type { Outcome, Study } from "../defining/study.ts";
import { InputError } from "../errors.ts";
import { execute, routeOf } from "../executing/execute.ts";
import { type Invocation, type Prepared, prepare } from "../executing/prepare.ts";
import { Halt, type Route } from "../executing/stages.ts";
import { standingOf } from "../provenance/identity.ts";
import { commandOf } from "./checks.ts";
import { differences, digestDifferences } from "./differences.ts";
import type { Ledger } from "./ledger.ts";
import { type RecordedManifest, ResultFolder } from "./result.ts";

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
  const args = commandOf(manifest, study).arguments;
  const recorded = args.slice(args[0] === study.name ? 1 : 0);
  await program.parseAsync(withOverrides(recorded, located), { from: "user" });

  const prepared = await prepare(invocations[0]).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    const advice = "If an input has moved, give --data PATH, or its option after --.";
    throw new InputError(`${error.message}\n${advice}`);
  });
  // Whether the result bound is a fact about that run, not about this checkout.
  return {
    ...prepared,
    standing: { kind: manifest.standing, reasons: manifest.non_binding_reasons },
  };
}

export function checkInputs(ledger: Ledger, { plan, study }: Prepared): string[] {
  const { manifest } = ledger;
  const settings = JSON.parse(JSON.stringify(plan.settings));
  const changed = differences(commandOf(manifest, study).settings, settings, 0);
  ledger.compare("manifest", { inputs: plan.inputs, settings }, "now");
  return [
    ...digestDifferences(manifest.inputs, plan.inputs, {
      changed: "is not what the study read",
      missing: "was read by the study, but is not in these inputs",
      added: "was not read by the study",
    }),
    ...changed
      .filter(({ recorded }) => ledger.isSameCode || recorded !== undefined)
      .map(
        ({ path, recorded, found }) =>
          `the setting ${path} was ${JSON.stringify(recorded)}, and is now ${JSON.stringify(found)}`,
      ),
  ];
}

/** Where the plan gives no reason not to bind, it rests on git, which `isCommitted` vouches for. */
export function checkStanding(ledger: Ledger, { plan }: Prepared, isCommitted: boolean): string[] {
  const { kind, reasons } = standingOf(plan, () => (isCommitted ? undefined : "unknown"));
  if (!plan.demo && plan.reasons.length === 0 && !isCommitted) return [];
  if (ledger.manifest.standing === "binding" && kind !== "binding") {
    return reasons.map((reason) => `the result claims to bind, but ${reason}`);
  }
  const fields = {
    binding: kind === "binding",
    ...(ledger.isSameCode && { non_binding_reasons: reasons }),
  };
  return [
    ...ledger.compare("manifest", { standing: kind, ...fields }, "by its inputs"),
    ...ledger.compare("receipt", fields, "by its inputs"),
  ];
}

async function compareRuns(ledger: Ledger, outcome: Outcome, rerun: ResultFolder) {
  const { folder, isSameCode } = ledger;
  // The rerun was told the standing, so it is no witness to it.
  const { binding, non_binding_reasons, ...receipt } = outcome.receipt;
  const { branch, receipt_file, stages, unit_digests } = rerun.manifest();
  // How the work is cut into units is the code's own affair.
  const units = isSameCode && {
    unit_digests,
    stages: stages.map(({ name, units }) => ({ name, units })),
  };
  // A study's other fields may tell of this one run, as its peak memory does.
  const hashes = Object.entries(outcome.manifest ?? {}).filter(([name]) => name.endsWith("_hash"));
  const skipped = [
    "manifest.json",
    "commands.md",
    "hashes.json",
    ...(isSameCode ? [] : [receipt_file]),
  ];
  const files = Object.entries(outcome.files).filter(([file]) => !skipped.includes(file));
  const added = isSameCode ? folder.files.filter((file) => !rerun.has(file)) : [];
  return [
    ...added.map((file) => `${file} is not made by the rerun`),
    ...(await ledger.compareFiles(Object.fromEntries(files), "the rerun's")),
    ...ledger.compare("receipt", receipt, "in the rerun"),
    ...ledger.compare(
      "manifest",
      { ...Object.fromEntries(hashes), branch, receipt_file, ...units },
      "in the rerun",
    ),
  ];
}

function compareUnits(ledger: Ledger, { stage, digests }: Halt): string[] {
  if (Object.keys(digests).length === 0) {
    throw new InputError(`that shard of ${stage} has no units to compare`);
  }
  ledger.compare("manifest", { unit_digests: { [stage]: digests } }, "in the rerun");
  return Object.entries(digests)
    .filter(([key, digest]) => ledger.manifest.unit_digests[stage]?.[key] !== digest)
    .map(([key]) => `the unit ${key} of ${stage} differs from the rerun's`);
}

/** Runs in a new folder, so that no finished work can be reused. */
export async function checkRerun(
  ledger: Ledger,
  planned: Prepared,
  choice: { workers: number; shard?: number; stage?: string },
): Promise<string[]> {
  const { workers, shard } = choice;
  const counts = Object.entries(planned.plan.shards ?? {});
  if (shard !== undefined && counts.length === 0)
    throw new InputError(`${planned.study.name} has no shards`);
  const stage =
    choice.stage ?? counts.find(([, count]) => shard !== undefined && shard < count)?.[0];
  const options = {
    backend: planned.options.backend,
    adapter: planned.options.adapter,
    workers,
    shard,
    stage,
  };
  const route: Route = routeOf({ ...planned, options });
  if (route.kind === "shard") route.alone = true;

  const scratch = mkdtempSync(join(tmpdir(), "gaugelab-rerun-"));
  try {
    const out = join(scratch, "result");
    const end = await execute({ ...planned, options, out }, route);
    if (end === undefined) throw new InputError(`the study ends before the stage ${stage}`);
    if (end instanceof Halt) return compareUnits(ledger, end);
    return await compareRuns(ledger, end, new ResultFolder(out));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
