/** The `Run` that a study executes on. Its route decides which units this process does. */
import { join, parse, resolve } from "node:path";
import { type Cost, fileOf } from "../defining/job.ts";
import type { AnyStage, MemoryBudget, Outcome, Run, Stage } from "../defining/study.ts";
import { InputError, messageOf, NumericalError } from "../errors.ts";
import { type Barrier, issueBarrier } from "../judging/barrier.ts";
import type { Standing } from "../judging/standing.ts";
import { standingOf } from "../provenance/identity.ts";
import { stampOf } from "../provenance/reads.ts";
import { checkJson } from "../reporting/finite.ts";
import { sha256 } from "../reporting/formats.ts";
import { addressesOf } from "./addresses.ts";
import { checkReread, type Watch } from "./journal.ts";
import type { Machine } from "./machine.ts";
import { doUnits } from "./pool.ts";
import { type Prepared, workOf } from "./prepare.ts";
import { dealUnits, KeptStage, type ShardedUnit } from "./shards.ts";
import type { KeyedUnit } from "./unit.ts";
import type { WorkFolder } from "./work.ts";

export type Route =
  | { kind: "all" }
  | { kind: "merge" }
  /** As `all`, in silence: this process has been through the study once already. */
  | { kind: "again" }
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

export function hashFileOf(barrierFile: string): string {
  return `${parse(barrierFile).name}.sha256`;
}

export class StageRunner implements Run {
  /** The barrier files and their hash files, for the result. */
  readonly files: Record<string, string> = {};
  readonly barriers: Record<string, string> = {};
  readonly stages: { name: string; units: number; computed: number; seconds: number }[] = [];
  /** By stage and key, for the sharded stages: what a rerun of one shard is compared with. */
  readonly unitDigests: Record<string, Record<string, string>> = {};
  /** Why the result does not bind, beyond what the plan knew. */
  readonly reasonsFound: string[] = [];
  private readonly shards: Record<string, number>;
  /** Why the route went no further: its shard is done, or it needs shards that are not. */
  private stopped?: Error;
  private readonly overrun = Promise.withResolvers<never>();

  /** The units of each stage so far. */
  private readonly units = new Map<string, ShardedUnit[]>();
  /** The stages that `stageUntil` has worked on. */
  private readonly begun = new Set<string>();
  private readonly work: WorkFolder;
  standing: Standing;

  constructor(
    private readonly prepared: Prepared,
    private readonly route: Route,
    private readonly machine: Machine,
  ) {
    this.work = workOf(prepared);
    this.standing = prepared.standing;
    this.shards = prepared.plan.shards ?? {};
  }

  get onGpu(): boolean {
    return this.machine.backend === "gpu";
  }

  get memory(): MemoryBudget {
    return this.machine.memory;
  }

  get out(): string | undefined {
    return this.route.kind === "shard" || this.repeats ? undefined : this.prepared.out;
  }

  get repeats(): Run["repeats"] {
    return this.prepared.repeats;
  }

  /** Once the route has stopped, that is how the run ends, whatever the study catches or returns. */
  async follow(): Promise<Outcome | Halt> {
    const [end] = await Promise.allSettled([
      Promise.race([this.prepared.plan.execute(this), this.overrun.promise]),
    ]);
    if (this.stopped instanceof Halt) return this.stopped;
    if (this.stopped) throw this.stopped;
    if (end.status === "rejected") throw this.explained(end.reason);
    return end.value;
  }

  /** A figure that is not finite mostly comes from a unit that diverged, so the error names that. */
  explained(error: unknown): unknown {
    if (!(error instanceof NumericalError)) return error;
    try {
      for (const [stage, units] of this.units) {
        for (const { key, name } of units) {
          const stored = this.work.units.read(stage, name);
          if (stored.state === "done")
            checkJson(stored.value, `the unit ${key} of the stage ${stage}`);
        }
      }
      return error;
    } catch (found) {
      return new NumericalError(`${error.message}\nBefore that, ${messageOf(found)}`);
    }
  }

  private stop(reason: Error): never {
    this.stopped ??= reason;
    throw reason;
  }

  costOf(stage: string, key: string): Cost | undefined {
    const unit = this.units.get(stage)?.find((one) => one.key === key);
    const stored = unit && this.work.units.read(stage, unit.name);
    return stored?.state === "done" ? stored.cost : undefined;
  }

  doesNotBind(reason: string): void {
    const { plan } = this.prepared;
    this.reasonsFound.push(reason);
    const reasons = [...plan.reasons, ...this.reasonsFound];
    this.standing = { ...this.standing, ...standingOf({ ...plan, reasons }) };
  }

  barrier(file: string, content: string, covers: Iterable<string> = []): Barrier {
    if (this.stopped) throw this.stopped;
    const { work } = this;
    const path = join(work.own.folder, file);
    const hash = sha256(content);
    work.open();
    work.own.put(path, content, { flush: true });
    this.barriers[file] = hash;
    this.files[file] = content;
    this.files[hashFileOf(file)] = `${hash}  ${file}\n`;
    return issueBarrier(path, hash, covers);
  }

  async stage<Context, Unit, Value>(stage: Stage<Context, Unit, Value>): Promise<Value[]> {
    const { units, compute, done } = await this.finish(stage as unknown as AnyStage);
    const store = this.work.units;
    const values: unknown[] = [];
    for (const [index, unit] of units.entries()) {
      // The same run, in another process, may have finished and cleared the work folder.
      let stored = store.read(stage.name, unit.name);
      while (stored.state === "missing") {
        await compute(units.slice(index));
        stored = store.read(stage.name, unit.name);
      }
      values.push(done.read(unit, stored));
    }
    return values as Value[];
  }

  async stageOnDisk<Context, Unit, Value>(stage: Stage<Context, Unit, Value>) {
    const { units, done } = await this.finish(stage as unknown as AnyStage);
    return units.map((unit) => () => done.read(unit) as Value);
  }

  async stageUntil<Context, Unit, Value>(deadline: number, stage: Stage<Context, Unit, Value>) {
    const { units, undone, compute, done } = await this.survey(stage as unknown as AnyStage);
    this.begun.add(stage.name);
    await compute(undone, deadline);
    return units.map((unit) => (done.faultOf(unit.name) ? undefined : (done.read(unit) as Value)));
  }

  /** A `Bun.file` that a stage is given can be read unseen, so it is watched as the code is. */
  private watchWith(files: readonly string[]): Watch {
    const { watch } = this.prepared;
    const paths = files.map((file) => resolve(file));
    checkReread(watch, paths);
    const stamps = paths.flatMap((path) => {
      const stamp = stampOf(path);
      return stamp ? [[path, stamp] as const] : [];
    });
    return { ...watch, code: new Map([...watch.code, ...stamps]) };
  }

  /** Finds which of a stage's units are done, and how to do the others. */
  private async survey(stage: AnyStage) {
    if (this.stopped) {
      // The study caught the stop and asks for more. It may do so for ever, so it gets no answer.
      this.overrun.reject(this.stopped);
      await new Promise(() => {});
    }
    const { name } = stage;
    const { work } = this;
    if (this.stages.some((past) => past.name === name))
      throw new Error(`two stages called ${name}`);
    const jobFile = this.prepared.code.project.nameOf(fileOf(stage.job));
    const { addresses, files } = await addressesOf(stage, work.identity, jobFile);
    const watch = this.watchWith(files);
    const units = dealUnits(stage, addresses, this.shards[name] ?? 1);
    const kept = new KeptStage(work, name, watch.run);
    // It looks at the units' files afresh, so an edit between two units cannot mix their values.
    const done = new KeptStage(work, name, watch.run);
    const undone = units.filter((unit) => kept.faultOf(unit.name));

    const show = (some: KeyedUnit[]) =>
      stage.onDone?.(
        some.flatMap(({ unit, name: file }): [unknown, unknown][] => {
          const stored = work.units.read(name, file);
          return stored.state === "done" ? [[unit, stored.value]] : [];
        }),
      );
    const compute = (some: ShardedUnit[], deadline?: number) =>
      doUnits(stage, some, work, watch, this.machine, { deadline, onFinish: (one) => show([one]) });
    show([...new Set(units).difference(new Set(undone))]);
    return { units, undone, compute, kept, done };
  }

  /** Returns once every unit is on disk. */
  private async finish(stage: AnyStage) {
    const [{ name }, { work }, started] = [stage, this, performance.now()];
    const { units, undone, compute, kept, done } = await this.survey(stage);
    const isSharded = Object.hasOwn(this.shards, name);
    this.units.set(name, units);

    const shard = isSharded ? this.onlyShard(name, undone, kept) : undefined;
    if (shard !== undefined) {
      const inShard = (unit: ShardedUnit) => unit.shard === shard;
      await compute(undone.filter(inShard));
      kept.mark(shard, units);
      this.stop(new Halt(name, done.digests(units.filter(inShard))));
    }
    if (this.route.kind === "all" && undone.length < units.length && !this.begun.has(name)) {
      const count = units.length - undone.length;
      console.error(`${name}: ${count} of ${units.length} units are already in ${work.root}`);
    }
    await compute(undone);

    if (isSharded) {
      for (let each = 0; each < this.shards[name]; each++) kept.mark(each, units);
      this.unitDigests[name] = done.digests(units);
    }
    const seconds = Math.round(performance.now() - started) / 1000;
    this.stages.push({ name, units: units.length, computed: undone.length, seconds });
    return { units, compute, done };
  }

  /** The shard in which this process ends, or nothing if it is to go on past the stage. */
  private onlyShard(name: string, undone: ShardedUnit[], kept: KeptStage): number | undefined {
    const { route } = this;
    if (route.kind === "shard" && this.isChosen(name, undone.length > 0, route.stage)) {
      if (route.shard < this.shards[name]) return route.shard;
      this.stop(new InputError(`the stage ${name} has shards 0 to ${this.shards[name] - 1}`));
    }
    if (undone.length === 0 || route.kind === "all" || route.kind === "again") return;
    // There is nothing to divide in a stage of one shard, so a later shard that needs it runs it.
    if (route.kind === "shard" && (route.alone || this.shards[name] === 1)) return;
    const faults = kept.describeFaults(undone);
    // So that the next submission to a cluster includes them.
    for (const shard of new Set(undone.map((unit) => unit.shard))) kept.unmark(shard);
    const choice = Object.keys(this.shards).length > 1 ? `--stage ${name} --shard K` : "--shard K";
    this.stop(
      new InputError(
        `the stage ${name} is not finished in ${this.work.root}:\n${faults}\n` +
          `Run each with ${choice}, or all of them with neither --shard nor --merge.`,
      ),
    );
  }

  private isChosen(name: string, unfinished: boolean, wanted?: string): boolean {
    if (wanted !== undefined) return name === wanted;
    return (unfinished && this.shards[name] > 1) || name === Object.keys(this.shards).at(-1);
  }
}
