/** Submits each stage's missing shards as a Slurm job array, and chains the arrays to a merge. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { SBATCH_OPTIONS } from "../defining/options.ts";
import { InputError } from "../errors.ts";
import { hasNodeModules } from "../provenance/project.ts";
import { sha256 } from "../reporting/formats.ts";
import { shellCommand } from "../reporting/shell.ts";
import { expectation, type Prepared, workOf } from "./prepare.ts";
import { cancelPending, queuedJobs, submit } from "./queue.ts";
import { KeptStage } from "./shards.ts";

interface BatchJob {
  stage: string;
  /** A job array's indices. The merge has none. */
  shards?: number[];
}

/** The name ends in a digest of the work folder and identity, by which we find our own jobs again. */
function jobName(prepared: Prepared, { stage }: BatchJob): string {
  return `${prepared.study.name}-${stage}-${sha256(workOf(prepared).root + prepared.watch.run).slice(0, 8)}`;
}

function batchScript(
  { script, args, out, options, identity }: Prepared,
  { stage, shards }: BatchJob,
): string {
  const force = options.force ? ["--force"] : [];
  // A job may start hours from now, and must then refuse any other code or data.
  const pinned = ["--expect", expectation(identity), "--out", out];
  const program = Bun.isStandaloneExecutable ? [process.execPath] : [process.execPath, script];
  const command = shellCommand([...program, ...args, ...pinned, ...force]);
  const route = shards
    ? `${shellCommand(["--stage", stage])} --shard "$SLURM_ARRAY_TASK_ID"`
    : "--merge";
  return [
    "#!/bin/sh",
    `${shellCommand(["cd", process.cwd()])} || exit 1`,
    `exec ${command} --workers "\${SLURM_CPUS_PER_TASK:-1}" ${route}`,
    "",
  ].join("\n");
}

function jobsLeft(prepared: Prepared): BatchJob[] {
  const arrays = Object.entries(prepared.plan.shards ?? {}).map(([stage, count]) => {
    const kept = new KeptStage(workOf(prepared), stage, prepared.watch.run);
    return { stage, shards: [...Array(count).keys()].filter((shard) => !kept.isDone(shard)) };
  });
  return [...arrays.filter(({ shards }) => shards.length > 0), { stage: "merge" }];
}

const logsOf = (prepared: Prepared) => join(workOf(prepared).root, "logs");

/** Slurm reads the whole path as a pattern. A backslash in it turns all `%` fields off. */
function logPattern(logs: string, { stage, shards }: BatchJob): string {
  if (logs.includes("\\")) return `${logs.replaceAll("\\", "\\\\")}/${stage}.log`;
  return `${logs.replaceAll("%", "%%")}/${stage}-${shards ? "%A-%a" : "%j"}.log`;
}

/** Options go on the command line, not in #SBATCH lines, where quoting has other rules. */
function sbatchCommand(prepared: Prepared, job: BatchJob, waits: string[]): string[] {
  const passed = SBATCH_OPTIONS.flatMap((option) => {
    const value = Reflect.get(prepared.options, option.attributeName());
    return value === undefined ? [] : [`${option.long}=${value}`];
  });
  return [
    "sbatch",
    "--parsable",
    `--job-name=${jobName(prepared, job)}`,
    `--output=${logPattern(logsOf(prepared), job)}`,
    "--open-mode=append",
    ...(job.shards ? [`--array=${job.shards.join(",")}`] : []),
    // After a failed shard the rest of the chain leaves the queue, and submitting again mends it.
    ...(waits.length > 0 ? [`--dependency=${waits.join(",")}`, "--kill-on-invalid-dep=yes"] : []),
    ...passed,
    ...(prepared.options.sbatch ?? []),
  ];
}

function printChain(prepared: Prepared, tell: (line: string) => void): void {
  let waits: string[] = [];
  for (const job of jobsLeft(prepared)) {
    const script = batchScript(prepared, job);
    // A path may hold any line, and one that equals the delimiter would end the script there.
    let end = "END";
    while (script.split("\n").includes(end)) end += "_";
    tell(`${shellCommand(sbatchCommand(prepared, job, waits))} <<'${end}'\n${script}${end}\n`);
    waits = [`afterok:ID_OF_${job.stage}`];
  }
}

function submitChain(prepared: Prepared, tell: (line: string) => void): void {
  const say = (what: string, { stage, shards }: BatchJob) =>
    tell(`${what}: ${stage}${shards ? `, shards ${shards.join(", ")}` : ""}`);
  // The queue before the disk: a shard that ends between the two looks is then seen in both.
  const queue = queuedJobs();
  let waits: string[] = [];
  let isMended = false;
  for (const left of jobsLeft(prepared)) {
    const ours = queue.filter(({ name }) => name === jobName(prepared, left));
    // Behind a stage that needed new jobs, the old ones wait for a failure, and would never start.
    const doomed = ours.filter(({ isPending }) => isMended && isPending);
    cancelPending(doomed.map(({ id }) => id));
    const alive = ours.filter((job) => !doomed.includes(job));
    const isQueued = (shard: number) => alive.some((job) => job.shard === shard);
    if (alive.length > 0)
      say("Still in the queue", { ...left, shards: left.shards?.filter(isQueued) });

    // An old array may hold the failure that we are mending, so we wait only for it to end.
    const next = [...new Set(alive.map(({ id }) => `afterany:${id}`))];
    const job = { ...left, shards: left.shards?.filter((shard) => !isQueued(shard)) };
    if (job.shards ? job.shards.length > 0 : alive.length === 0) {
      const id = submit(sbatchCommand(prepared, job, waits), batchScript(prepared, job), job.stage);
      say(`Job ${id}`, job);
      next.push(`afterok:${id}`);
      isMended = true;
    }
    waits = next;
  }
}

export function submitToSlurm(prepared: Prepared, tell: (line: string) => void): void {
  const { out, options, code } = prepared;
  const uninstalled =
    !Bun.isStandaloneExecutable &&
    !hasNodeModules() &&
    "the packages are not installed, and a node may have no network to fetch them; first run: " +
      `bun install, in ${code.project.root}`;
  if (options.dryRun) {
    if (uninstalled) console.error(`warning: ${uninstalled}`);
    printChain(prepared, tell);
    return;
  }
  if (uninstalled) throw new InputError(uninstalled);
  if (!Bun.which("sbatch")) {
    throw new InputError("sbatch is not on the PATH; --dry-run prints the scripts without it");
  }
  mkdirSync(logsOf(prepared), { recursive: true });
  submitChain(prepared, tell);
  tell(
    `Logs: ${logsOf(prepared)}\nThe result will be ${out}. If a job fails, give this command again.`,
  );
}
