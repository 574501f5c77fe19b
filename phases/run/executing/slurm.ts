/** Submits each stage's missing shards as a Slurm job array, and chains the arrays to a merge. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { SBATCH_OPTIONS } from "../defining/options.ts";
import { InputError } from "../errors.ts";

import { shellCommand } from "../reporting/formats.ts";
import { storeOf } from "./execute.ts";
import type { Prepared } from "./prepare.ts";
import { isShardDone } from "./shards.ts";

interface BatchJob {
  name: string;
  /** A job array's indices. The merge has none. */
  shards?: number[];
  script: string;
}

function batchScript({ script, args, out, options }: Prepared, route: string): string {
  const force = options.force ? ["--force"] : [];
  const command = shellCommand([process.execPath, script, ...args, "--out", out, ...force]);
  return [
    "#!/bin/sh",
    `${shellCommand(["cd", process.cwd()])} || exit 1`,
    `exec ${command} --workers "\${SLURM_CPUS_PER_TASK:-1}" ${route}`,
    "",
  ].join("\n");
}

function jobsLeft(prepared: Prepared): BatchJob[] {
  const store = storeOf(prepared);
  const arrays = Object.entries(prepared.plan.shards ?? {}).map(([name, count]) => ({
    name,
    shards: [...Array(count).keys()].filter((shard) => !isShardDone(store, name, shard)),
    script: batchScript(
      prepared,
      `${shellCommand(["--stage", name])} --shard "$SLURM_ARRAY_TASK_ID"`,
    ),
  }));
  const merge = { name: "merge", script: batchScript(prepared, "--merge") };
  return [...arrays.filter(({ shards }) => shards.length > 0), merge];
}

/** Slurm reads the whole path as a pattern. A backslash in it turns all `%` fields off. */
function logPattern(logs: string, job: BatchJob): string {
  if (logs.includes("\\")) return `${logs.replaceAll("\\", "\\\\")}/${job.name}.log`;
  return `${logs.replaceAll("%", "%%")}/${job.name}-${job.shards ? "%A-%a" : "%j"}.log`;
}

/** Options go on the command line, not in #SBATCH lines, where quoting has other rules. */
function sbatchCommand(
  { study, options }: Prepared,
  job: BatchJob,
  logs: string,
  after?: string,
): string[] {
  const passed = SBATCH_OPTIONS.flatMap((option) => {
    const value = Reflect.get(options, option.attributeName());
    return value === undefined ? [] : [`${option.long}=${value}`];
  });
  return [
    "sbatch",
    "--parsable",
    `--job-name=${study.name}-${job.name}`,
    `--output=${logPattern(logs, job)}`,
    "--open-mode=append",
    ...(job.shards ? [`--array=${job.shards.join(",")}`] : []),
    // After a failed shard the rest of the chain leaves the queue, and submitting again mends it.
    ...(after ? [`--dependency=afterok:${after}`, "--kill-on-invalid-dep=yes"] : []),
    ...passed,
    ...(options.sbatch ?? []),
  ];
}

function submit(command: string[], job: BatchJob): string {
  const sbatch = Bun.spawnSync(command, { stdin: Buffer.from(job.script) });
  // On a federation the id is followed by a semicolon and the cluster's name.
  const id = /^(\d+)(;.*)?$/m.exec(sbatch.stdout.toString())?.[1];
  if (sbatch.success && id) return id;
  throw new InputError(
    `sbatch did not take the job ${job.name}:\n${sbatch.stderr.toString().trim()}`,
  );
}

export function submitToSlurm(prepared: Prepared, tell: (line: string) => void): void {
  const { out, options } = prepared;
  const logs = join(storeOf(prepared).root, "logs");
  let previous: string | undefined;

  if (options.dryRun) {
    for (const job of jobsLeft(prepared)) {
      tell(
        `${shellCommand(sbatchCommand(prepared, job, logs, previous))} <<'END'\n${job.script}END\n`,
      );
      previous = `ID_OF_${job.name}`;
    }
    return;
  }
  if (!Bun.which("sbatch")) {
    throw new InputError("sbatch is not on the PATH; --dry-run prints the scripts without it");
  }
  mkdirSync(logs, { recursive: true });
  for (const job of jobsLeft(prepared)) {
    previous = submit(sbatchCommand(prepared, job, logs, previous), job);
    tell(`Job ${previous}: ${job.name}${job.shards ? `, shards ${job.shards.join(", ")}` : ""}`);
  }
  tell(`Logs: ${logs}\nThe result will be ${out}. If a job fails, give this command again.`);
}
