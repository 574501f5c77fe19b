/** Which units of a stage a shard holds, and what is wrong with the shards that are not whole. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { AnyStage } from "../defining/study.ts";
import { describeDifference } from "../provenance/identity.ts";
import { sha256 } from "../reporting/formats.ts";
import { changeFinder } from "./journal.ts";
import { digestOf } from "./kept.ts";
import type { KeyedUnit } from "./unit.ts";
import type { WorkFolder } from "./work.ts";

export interface ShardedUnit extends KeyedUnit {
  shard: number;
}

export function dealUnits(stage: AnyStage, addresses: string[], shards: number): ShardedUnit[] {
  const keys = new Set<string>();
  return stage.units.map((unit, index) => {
    const key = stage.key(unit);
    if (keys.has(key)) throw new Error(`the stage ${stage.name} has two units called ${key}`);
    keys.add(key);
    const shard = stage.shard?.(unit) ?? index % shards;
    if (!(shard >= 0 && shard < shards)) {
      throw new Error(`the unit ${key} is in shard ${shard}, but ${stage.name} has ${shards}`);
    }
    return { key, name: `${key}-${addresses[index]}`, unit, shard };
  });
}

/** What one run finds of one stage in the work folder. */
export class KeptStage {
  private readonly marks: string;
  private readonly findChange: ReturnType<typeof changeFinder>;

  constructor(
    private readonly work: WorkFolder,
    private readonly stage: string,
    private readonly run: string,
  ) {
    this.marks = `${stage}.shards`;
    this.findChange = changeFinder(join(work.units.folder, stage), run);
  }

  /** Why the unit has to be computed, if it has. */
  faultOf(name: string): string | undefined {
    const stored = this.work.units.read(this.stage, name);
    return stored.state === "done" ? this.findChange(stored.read) : stored.state;
  }

  /** Fresh values come back from the disk too, so that no route can differ from another. */
  read({ key, name }: KeyedUnit, stored = this.work.units.read(this.stage, name)): unknown {
    if (stored.state !== "done") {
      const path = this.work.units.path(this.stage, name);
      throw new Error(`${path} is ${stored.state}; run the command again`);
    }
    const change = this.findChange(stored.read);
    // The same run, in another process, may have finished and cleared the journals.
    if (!change || change === "damaged") return stored.value;
    throw new Error(`the unit ${key} of ${this.stage} was ${change}; run the command again`);
  }

  /** By key: what a rerun of one shard is compared with. */
  digests(units: readonly KeyedUnit[]): Record<string, string> {
    return Object.fromEntries(units.map((unit) => [unit.key, digestValue(this.read(unit))]));
  }

  /** Notes a finished shard's units, so that what is left can be known without running the study. */
  mark(shard: number, units: readonly ShardedUnit[]): void {
    const names = units.filter((unit) => unit.shard === shard).map((unit) => unit.name);
    this.work.open();
    this.work.own.write(this.marks, String(shard), { run: this.run, names });
  }

  unmark(shard: number): void {
    rmSync(this.work.own.path(this.marks, String(shard)), { force: true });
  }

  isDone(shard: number): boolean {
    const mark = this.work.own.read(this.marks, String(shard));
    if (mark.state !== "done") return false;
    const { run, names } = mark.value as { run: string; names: string[] };
    return run === this.run && !names.some((name) => this.faultOf(name));
  }

  /** One line for each kind of fault, as in "shards 3, 7: missing". */
  describeFaults(undone: readonly ShardedUnit[]): string {
    const others = this.work.others();
    const explain = ({ name, shard }: ShardedUnit) => {
      const fault = this.faultOf(name);
      if (fault !== "missing") return fault;
      const hasShard = ({ own }: WorkFolder) => own.read(this.marks, `${shard}`).state === "done";
      if (hasShard(this.work)) return "missing, or made with other options or data";
      const maker = others.find(hasShard);
      return maker ? `made with ${describeDifference(this.work.identity, maker.identity)}` : fault;
    };
    const lines = [...Map.groupBy(undone, explain)].map(([fault, units]) => {
      const shards = [...new Set(units.map((unit) => unit.shard))].sort((a, b) => a - b);
      return `  ${shards.length === 1 ? "shard" : "shards"} ${shards.join(", ")}: ${fault}`;
    });
    return lines.join("\n");
  }
}

/** A digest of a unit's value that, unlike its stored bytes, does not depend on Bun's version. */
export function digestValue(value: unknown): string {
  const text = JSON.stringify([value], (_, part) => {
    if (part instanceof Blob) return digestOf(part);
    if (part instanceof ArrayBuffer) return sha256(new Uint8Array(part));
    if (ArrayBuffer.isView(part))
      return sha256(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
    if (part instanceof Map || part instanceof Set) return [...part];
    return typeof part === "number" || typeof part === "bigint" ? `${typeof part} ${part}` : part;
  });
  return sha256(text).slice(0, 32);
}
