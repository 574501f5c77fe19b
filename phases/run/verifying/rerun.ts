/** The checks that need the inputs: their digests, and running the study again from its manifest. */
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { studyProgram } from "../defining/cli.ts";
import type { Study } from "../defining/study.ts";
import { InputError } from "../errors.ts";
import { execute, routeOf } from "../executing/execute.ts";
import { type Invocation, type Prepared, prepare } from "../executing/prepare.ts";
import { Halt, type Route } from "../executing/stages.ts";
import { describeFileDifference, digestDifferences, figureDifferences } from "./differences.ts";
import { RECEIPT, type RecordedManifest, ResultFolder } from "./result.ts";

const MAY_DIFFER = ["manifest.json", "commands.md", "hashes.json"];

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
  return {
    ...prepared,
    standing: { kind: manifest.standing, reasons: manifest.non_binding_reasons },
  };
}

export function checkInputs(manifest: RecordedManifest, { plan }: Prepared): string[] {
  const settings = figureDifferences(manifest.settings, JSON.parse(JSON.stringify(plan.settings)));
  const bound = manifest.standing === "binding" ? plan.reasons : [];
  return [
    ...digestDifferences(manifest.inputs, plan.inputs, {
      changed: "is not what the study read",
      missing: "was read by the study, but is not in these inputs",
      added: "was not read by the study",
    }),
    ...settings.map(
      ({ figure, recorded, found }) => `the setting ${figure} was ${recorded}, and is now ${found}`,
    ),
    ...bound.map((reason) => `the result claims to bind, but ${reason}`),
  ];
}

function compareFolders(
  recorded: ResultFolder,
  rerun: ResultFolder,
  receiptFile: string,
): string[] {
  const files = [...new Set([...recorded.files, ...rerun.files])].sort();
  return files.flatMap((file) => {
    if (MAY_DIFFER.includes(file)) return [];
    if (!rerun.files.includes(file)) return [`${file} is not made by the rerun`];
    if (!recorded.files.includes(file)) return [`${file} is made by the rerun, but is missing`];
    if (recorded.bytes(file).equals(rerun.bytes(file))) return [];
    const figures =
      file === receiptFile
        ? figureDifferences(recorded.json(file, RECEIPT), rerun.json(file, RECEIPT))
        : [];
    return [
      describeFileDifference(file, recorded.bytes(file), rerun.bytes(file)),
      ...figures.map(
        ({ figure, recorded, found }) =>
          `${figure} is ${recorded} in the receipt, but ${found} in the rerun`,
      ),
    ];
  });
}

function compareUnits(manifest: RecordedManifest, { stage, digests }: Halt): string[] {
  if (Object.keys(digests).length === 0)
    throw new InputError(`that shard of ${stage} has no units to compare`);
  return Object.entries(digests)
    .filter(([key, digest]) => manifest.unit_digests[stage]?.[key] !== digest)
    .map(([key]) => `the unit ${key} of ${stage} differs from the rerun's`);
}

/** Runs in a new folder, so that no finished work can be reused. */
export async function checkRerun(
  folder: ResultFolder,
  manifest: RecordedManifest,
  planned: Prepared,
  choice: { workers: number; shard?: number; stage?: string },
): Promise<string[]> {
  const { workers, shard } = choice;
  const counts = Object.entries(planned.plan.shards ?? {});
  if (shard !== undefined && counts.length === 0)
    throw new InputError(`${manifest.study} has no shards`);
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
    if (end instanceof Halt) return compareUnits(manifest, end);
    return compareFolders(folder, new ResultFolder(out), manifest.receipt_file);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
