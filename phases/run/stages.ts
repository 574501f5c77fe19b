/** The `Run` that a study executes on. Its route decides which units this process does. */
import { join, parse } from "node:path";
import { InputError } from "./errors.ts";
import { sha256 } from "./formats.ts";
import { type AnyStage, doUnits, type Machine } from "./pool.ts";
import { dealUnits, describeFaults, digestValue, markShard, type ShardedUnit } from "./shards.ts";
import type { Store } from "./store.ts";
import type { Barrier, Run, Stage, Standing } from "./study.ts";

export type Route =
  | { kind: "all" }
  | { kind: "merge" }
  /** `alone` has no other process to rely on, so it does all of the stages before its own. */
  | { kind: "shard"; shard: number; stage?: string; alone?: boolean };

/** Thrown through the study's `execute` when a shard is done. */
export class Halt {
  constructor(
    readonly stage: string,
    readonly values: Map<string, unknown>,
  ) {}
}

interface StageRecord {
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

  constructor(
    readonly standing: Standing,
    private readonly store: Store,
    private readonly shards: Record<string, number>,
    private readonly route: Route,
    private readonly machine: Machine,
  ) {}

  get onGpu(): boolean {
    return this.machine.backend === "gpu";
  }

  barrier(file: string, content: string): Barrier {
    const path = join(this.store.folder, file);
    const hash = sha256(content);
    this.store.put(path, content, { flush: true });
    this.barriers[file] = hash;
    this.files[file] = content;
    this.files[hashFileOf(file)] = `${hash}  ${file}\n`;
    return { path, sha256: hash } as Barrier;
  }

  async stage<Context, Unit, Value>(typed: Stage<Context, Unit, Value>): Promise<Value[]> {
    const stage = typed as unknown as AnyStage;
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
    const values = this.readValues(name, units);

    if (isSharded) {
      for (let shard = 0; shard < this.shards[name]; shard++) {
        markShard(this.store, name, shard, units);
      }
      const digests = [...values].map(([key, value]) => [key, digestValue(value)]);
      this.unitDigests[name] = Object.fromEntries(digests);
    }
    const seconds = Math.round(performance.now() - started) / 1000;
    this.stages.push({ name, units: units.length, computed: undone.length, seconds });
    return [...values.values()] as Value[];
  }

  /** Fresh values come back from the disk too, so that no route can differ from another. */
  private readValues(stage: string, units: ShardedUnit[]): Map<string, unknown> {
    const read = (key: string) => {
      const stored = this.store.read(stage, key);
      if (stored.state === "done") return stored.value;
      throw new Error(`${this.store.path(stage, key)} is ${stored.state}; run the command again`);
    };
    return new Map(units.map(({ key }) => [key, read(key)]));
  }

  /** Returns only if this process is to go on past the stage. */
  private async followRoute(stage: AnyStage, units: ShardedUnit[], undone: ShardedUnit[]) {
    const { route } = this;
    const { name } = stage;
    if (route.kind === "shard" && this.isChosen(name, undone.length > 0, route.stage)) {
      if (route.shard >= this.shards[name]) {
        throw new InputError(`the stage ${name} has shards 0 to ${this.shards[name] - 1}`);
      }
      const inShard = (unit: ShardedUnit) => unit.shard === route.shard;
      await doUnits(stage, undone.filter(inShard), this.store, this.machine);
      markShard(this.store, name, route.shard, units);
      throw new Halt(name, this.readValues(name, units.filter(inShard)));
    }
    if (undone.length === 0 || route.kind === "all") return;
    // There is nothing to divide in a stage of one shard, so a later shard that needs it runs it.
    if (route.kind === "shard" && (route.alone || this.shards[name] === 1)) return;
    const choice = Object.keys(this.shards).length > 1 ? `--stage ${name} --shard K` : "--shard K";
    throw new InputError(
      `the stage ${name} is not finished in ${this.store.root}:\n` +
        `${describeFaults(name, undone, this.store)}\n` +
        `Run each with ${choice}, or all of them with neither --shard nor --merge.`,
    );
  }

  private isChosen(name: string, unfinished: boolean, wanted?: string): boolean {
    if (wanted !== undefined) return name === wanted;
    return (unfinished && this.shards[name] > 1) || name === Object.keys(this.shards).at(-1);
  }
}
