/** The `Run` that a study executes on. Its route decides which units this process does. */
import { join, parse } from "node:path";
import { InputError } from "./errors.ts";
import { sha256 } from "./formats.ts";
import { type AnyStage, doUnits, type Machine } from "./pool.ts";
import { dealUnits, describeFaults, type ShardedUnit } from "./shards.ts";
import type { Store } from "./store.ts";
import type { Barrier, Run, Stage, Standing } from "./study.ts";

export type Route =
  | { kind: "all" }
  | { kind: "shard"; shard: number; stage?: string }
  | { kind: "merge" }
  /** Goes as far as finished work allows, to learn what is left. */
  | { kind: "survey" };

/** Thrown through the study's `execute` when the route ends at a stage. */
export class Halt {
  constructor(
    readonly stage: string,
    /** The shard's units, or those that a survey found undone. */
    readonly units: ShardedUnit[],
  ) {}
}

export class StageRunner implements Run {
  /** The barrier files and their hash files, for the result. */
  readonly files: Record<string, string> = {};
  readonly barriers: Record<string, string> = {};
  readonly stages: { name: string; units: number; computed: number; seconds: number }[] = [];

  constructor(
    readonly standing: Standing,
    private readonly store: Store,
    private readonly shards: Record<string, number>,
    private readonly route: Route,
    private readonly machine: Machine,
  ) {}

  barrier(file: string, content: string): Barrier {
    const path = join(this.store.folder, file);
    const hash = sha256(content);
    this.store.put(path, content, { flush: true });
    this.barriers[file] = hash;
    this.files[file] = content;
    this.files[`${parse(file).name}.sha256`] = `${hash}  ${file}\n`;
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

    if (name in this.shards) await this.followRoute(stage, units, undone);
    if (this.route.kind === "all" && undone.length < units.length) {
      const kept = units.length - undone.length;
      console.error(`${name}: ${kept} of ${units.length} units are already in ${this.store.root}`);
    }
    await doUnits(stage, undone, this.store, this.machine);

    const seconds = Math.round(performance.now() - started) / 1000;
    this.stages.push({ name, units: units.length, computed: undone.length, seconds });
    // Fresh values come back from the disk too, so that no route can differ from another.
    return units.map(({ key }) => {
      const stored = this.store.read(name, key);
      if (stored.state === "done") return stored.value as Value;
      throw new Error(`${this.store.path(name, key)} is ${stored.state}; run the command again`);
    });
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
      throw new Halt(name, units.filter(inShard));
    }
    if (undone.length === 0 || route.kind === "all") return;
    if (route.kind === "survey") throw new Halt(name, undone);
    // There is nothing to divide in a stage of one shard, so a later shard that needs it runs it.
    if (route.kind === "shard" && this.shards[name] === 1) return;
    throw new InputError(
      `the stage ${name} is not finished in ${this.store.root}:\n` +
        `${describeFaults(name, undone, this.store)}\n` +
        "Run each of these with --shard, or all of them with neither --shard nor --merge.",
    );
  }

  private isChosen(name: string, unfinished: boolean, wanted?: string): boolean {
    if (wanted !== undefined) return name === wanted;
    return (unfinished && this.shards[name] > 1) || name === Object.keys(this.shards).at(-1);
  }
}
