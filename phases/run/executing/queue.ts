/** Talking to Slurm: submitting a job, and seeing or cancelling what we submitted before. */
import { InputError } from "../errors.ts";

/** A job, or one task of a job array, that has yet to finish. */
interface Queued {
  name: string;
  /** The job's id, or the array's. */
  id: string;
  /** NaN for a job that is no array. */
  shard: number;
  isPending: boolean;
}

export function submit(command: string[], script: string, name: string): string {
  const sbatch = Bun.spawnSync(command, { stdin: Buffer.from(script) });
  // On a federation the id is followed by a semicolon and the cluster's name.
  const id = /^(\d+)(;.*)?$/m.exec(sbatch.stdout.toString())?.[1];
  if (sbatch.success && id) return id;
  throw new InputError(`sbatch did not take the job ${name}:\n${sbatch.stderr.toString().trim()}`);
}

export function queuedJobs(): Queued[] {
  const states = "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED";
  const command = ["squeue", "--me", "--all", "--array", "--noheader", states];
  const squeue = Bun.which("squeue") ? Bun.spawnSync([...command, "--format=%F %K %t %j"]) : null;
  if (!squeue?.success) {
    console.error(
      "squeue gave no answer, so shards that are still queued will be submitted again.",
    );
    return [];
  }
  return [...squeue.stdout.toString().matchAll(/^(\d+) (\S+) (\S+) (.*)$/gm)].map(
    ([, id, shard, state, name]) => ({ id, shard: Number(shard), isPending: state === "PD", name }),
  );
}

export function cancelPending(ids: readonly string[]): void {
  if (ids.length > 0) Bun.spawnSync(["scancel", "--state=PENDING", ...new Set(ids)]);
}
