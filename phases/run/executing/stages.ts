/** The `Run` that a study executes on. Its route decides which units this process does. */
import { join, parse } from "node:path";
import type { Cost } from "../defining/job.ts";
import type { MemoryBudget, Outcome, Plan, Run, Stage } from "../defining/study.ts";
import { InputError } from "../errors.ts";
import { type Barrier, issueBarrier } from "../judging/barrier.ts";
import type { Standing } from "../judging/standing.ts";
import { standingOf } from "../provenance/identity.ts";
import { sha256 } from "../reporting/formats.ts";
import { type AnyStage, doUnits, type Machine } from "./pool.ts";
import { dealUnits, describeFaults, digestValue, markShard, type ShardedUnit } from "./shards.ts";
import type { Store } from "./store.ts";

export type Route =
  | { kind: "all" }
  | { kind: "merge" }
  /** `alone` has no other process to rely on, so it does all of the stages before its own. */
  | { kind: "shard"; shard: number; stage?: string; alone?: boolean };

/** Thrown through the study's `execute` when a shard is done. */
export class Halt extends Error {
  constructor(
    readonly stage: string,
    /** Of the shard's units, by key. */
    readonly digests: Record<string, string>,
  ) {
    super(`this process has done its shard of ${stage}, and ends here`);
  }
}

export interface StageRecord {
  name: string;
  units: number;
  computed: number;
  seconds: number;
}

export function hashFileOf(barrierFile: string): string {
  return `${parse(barrierFile).name}.sha256`;
}

export class StageRunner implements Run {
  /** The barrier files and their hash files, for the result. */
  readonly files: Record<string, string> = {};
  readonly barriers: Record<string, string> = {};
  readonly stages: StageRecord[] = [];
  /** By stage and key, for the sharded stages: what a rerun of one shard is compared with. */
  readonly unitDigests: Record<string, Record<string, string>> = {};
  /** Why the result does not bind, beyond what the plan knew. */
  readonly reasonsFound: string[] = [];
  private readonly shards: Record<string, number>;
  /** Why the route went no further: its shard is done, or it needs shards that are not. */
  private stopped?: Error;
  private readonly overrun = Promise.withResolvers<never>();

  constructor(
    public standing: Standing,
    private readonly store: Store,
    private readonly plan: Plan,
    private readonly route: Route,
    private readonly machine: Machine,
  ) {
    this.shards = plan.shards ?? {};
  }

  get onGpu(): boolean {
    return this.machine.backend === "gpu";
  }

  get memory(): MemoryBudget {
    return this.machine.memory;
  }

  /** Once the route has stopped, that is how the run ends, whatever the study catches or returns. */
  async follow(): Promise<Outcome | Halt> {
    const [end] = await Promise.allSettled([
      Promise.race([this.plan.execute(this), this.overrun.promise]),
    ]);
    if (this.stopped instanceof Halt) return this.stopped;
    if (this.stopped) throw this.stopped;
    if (end.status === "rejected") throw end.reason;
    return end.value;
  }

  private stop(reason: Error): never {
    this.stopped ??= reason;
    throw reason;
  }

  costOf(stage: string, key: string): Cost | undefined {
    const stored = this.store.read(stage, key);
    return stored.state === "done" ? stored.cost : undefined;
  }

  doesNotBind(reason: string): void {
    this.reasonsFound.push(reason);
    const reasons = [...this.plan.reasons, ...this.reasonsFound];
    this.standing = { ...this.standing, ...standingOf({ ...this.plan, reasons }, () => undefined) };
  }

  barrier(file: string, content: string, covers: Iterable<string> = []): Barrier {
    if (this.stopped) throw this.stopped;
    const path = join(this.store.folder, file);
    const hash = sha256(content);
    this.store.put(path, content, { flush: true });
    this.barriers[file] = hash;
    this.files[file] = content;
    this.files[hashFileOf(file)] = `${hash}  ${file}\n`;
    return issueBarrier(path, hash, covers);
  }

  async stage<Context, Unit, Value>(typed: Stage<Context, Unit, Value>): Promise<Value[]> {
    const stage = typed as unknown as AnyStage;
    const units = await this.finish(stage);
    const values: unknown[] = [];
    for (const [index, { key }] of units.entries()) {
      // The same run, in another process, may have finished and cleared the work folder.
      let stored = this.store.read(stage.name, key);
      while (stored.state === "missing") {
        await doUnits(stage, units.slice(index), this.store, this.machine);
        stored = this.store.read(stage.name, key);
      }
      values.push(this.read(stage.name, key, stored));
    }
    return values as Value[];
  }

  async stageOnDisk<Context, Unit, Value>(stage: Stage<Context, Unit, Value>) {
    const units = await this.finish(stage as unknown as AnyStage);
    return units.map(
      ({ key }) =>
        () =>
          this.read(stage.name, key) as Value,
    );
  }

  /** Returns once every unit is on disk. */
  private async finish(stage: AnyStage): Promise<ShardedUnit[]> {
    if (this.stopped) {
      // The study caught the stop and asks for more. It may do so for ever, so it gets no answer.
      this.overrun.reject(this.stopped);
      await new Promise(() => {});
    }
    const { name } = stage;
    if (this.stages.some((past) => past.name === name))
      throw new Error(`two stages called ${name}`);
    const started = performance.now();
    const units = dealUnits(stage, this.shards[name] ?? 1);
    const undone = units.filter(({ key }) => this.store.read(name, key).state !== "done");
    const isSharded = Object.hasOwn(this.shards, name);

    if (isSharded) await this.followRoute(stage, units, undone);
    if (this.route.kind === "all" && undone.length < units.length) {
      const kept = units.length - undone.length;
      console.error(`${name}: ${kept} of ${units.length} units are already in ${this.store.root}`);
    }
    await doUnits(stage, undone, this.store, this.machine);

    if (isSharded) {
      for (let shard = 0; shard < this.shards[name]; shard++) {
        markShard(this.store, name, shard, units);
      }
      this.unitDigests[name] = this.digests(name, units);
    }
    const seconds = Math.round(performance.now() - started) / 1000;
    this.stages.push({ name, units: units.length, computed: undone.length, seconds });
    return units;
  }

  /** Fresh values come back from the disk too, so that no route can differ from another. */
  private read(stage: string, key: string, stored = this.store.read(stage, key)): unknown {
    if (stored.state === "done") return stored.value;
    throw new Error(`${this.store.path(stage, key)} is ${stored.state}; run the command again`);
  }

  private digests(stage: string, units: ShardedUnit[]): Record<string, string> {
    return Object.fromEntries(units.map(({ key }) => [key, digestValue(this.read(stage, key))]));
  }

  /** Returns only if this process is to go on past the stage. */
  private async followRoute(stage: AnyStage, units: ShardedUnit[], undone: ShardedUnit[]) {
    const { route } = this;
    const { name } = stage;
    if (route.kind === "shard" && this.isChosen(name, undone.length > 0, route.stage)) {
      if (route.shard >= this.shards[name]) {
        this.stop(new InputError(`the stage ${name} has shards 0 to ${this.shards[name] - 1}`));
      }
      const inShard = (unit: ShardedUnit) => unit.shard === route.shard;
      await doUnits(stage, undone.filter(inShard), this.store, this.machine);
      markShard(this.store, name, route.shard, units);
      this.stop(new Halt(name, this.digests(name, units.filter(inShard))));
    }
    if (undone.length === 0 || route.kind === "all") return;
    // There is nothing to divide in a stage of one shard, so a later shard that needs it runs it.
    if (route.kind === "shard" && (route.alone || this.shards[name] === 1)) return;
    const choice = Object.keys(this.shards).length > 1 ? `--stage ${name} --shard K` : "--shard K";
    this.stop(
      new InputError(
        `the stage ${name} is not finished in ${this.store.root}:\n` +
          `${describeFaults(name, undone, this.store)}\n` +
          `Run each with ${choice}, or all of them with neither --shard nor --merge.`,
      ),
    );
  }

  private isChosen(name: string, unfinished: boolean, wanted?: string): boolean {
    if (wanted !== undefined) return name === wanted;
    return (unfinished && this.shards[name] > 1) || name === Object.keys(this.shards).at(-1);
  }
}
