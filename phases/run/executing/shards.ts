/** Which units of a stage a shard holds, and what is wrong with the shards that are not whole. */
import { existsSync } from "node:fs";
import { describeDifference } from "../provenance/identity.ts";
import { sha256 } from "../reporting/formats.ts";
import { digestOf } from "./kept.ts";
import type { AnyStage } from "./pool.ts";
import type { Store } from "./store.ts";
import type { KeyedUnit } from "./unit.ts";

export interface ShardedUnit extends KeyedUnit {
  shard: number;
}

export function dealUnits(stage: AnyStage, shards: number): ShardedUnit[] {
  const keys = new Set<string>();
  return stage.units.map((unit, index) => {
    const key = stage.key(unit);
    if (keys.has(key)) throw new Error(`the stage ${stage.name} has two units called ${key}`);
    keys.add(key);
    const shard = stage.shard?.(unit) ?? index % shards;
    if (!(shard >= 0 && shard < shards)) {
      throw new Error(`the unit ${key} is in shard ${shard}, but ${stage.name} has ${shards}`);
    }
    return { key, unit, shard };
  });
}

function shardsOf(units: readonly ShardedUnit[]): number[] {
  return [...new Set(units.map((unit) => unit.shard))].sort((a, b) => a - b);
}

/** One line for each kind of fault, as in "shards 3, 7: missing". */
export function describeFaults(
  stage: string,
  undone: readonly ShardedUnit[],
  store: Store,
): string {
  const others = store.others();
  const faultOf = ({ key }: ShardedUnit) => {
    if (store.read(stage, key).state === "damaged") return "damaged";
    const maker = others.find((other) => existsSync(other.path(stage, key)));
    return maker ? `made with ${describeDifference(store.identity, maker.identity)}` : "missing";
  };
  const lines = [...Map.groupBy(undone, faultOf)].map(([fault, units]) => {
    const shards = shardsOf(units);
    return `  ${shards.length === 1 ? "shard" : "shards"} ${shards.join(", ")}: ${fault}`;
  });
  return lines.join("\n");
}

/** Notes a finished shard's keys, so that what is left can be known without running the study. */
export function markShard(
  store: Store,
  stage: string,
  shard: number,
  units: readonly ShardedUnit[],
): void {
  const keys = units.filter((unit) => unit.shard === shard).map((unit) => unit.key);
  store.write(`${stage}.shards`, String(shard), keys);
}

export function isShardDone(store: Store, stage: string, shard: number): boolean {
  const mark = store.read(`${stage}.shards`, String(shard));
  if (mark.state !== "done") return false;
  return (mark.value as string[]).every((key) => store.read(stage, key).state === "done");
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
