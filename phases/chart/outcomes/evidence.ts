/** All that was measured, as a result keeps it, so that `verify` can derive every figure again. */

import { gunzipSync } from "node:zlib";
import { gzipSync } from "fflate";
import type { Rollout } from "../../gaussiangpt/mod.ts";
import { parseJson, type StoredResult } from "../../run/mod.ts";
import type { Arm } from "../training/arms.ts";
import type { RealScenes } from "./chunks.ts";
import type { HeldOutScene } from "./held-out.ts";

/** One checkpoint that is measured. The base model is measured once under each seed of the arms. */
export interface System {
  name: string;
  arm: Arm | "base";
  /** It picks the generation seeds too, so that arms share them. */
  seed: number;
}

/** Of one system. The scenes of each size are numbered from 0. */
export interface Measurements {
  heldOut: HeldOutScene[];
  generated: { metres: number; index: number; rollout: Rollout }[];
}

/** Each system's measurements stay packed, since all of them together would take gigabytes. */
export interface Evidence {
  real: RealScenes;
  systems: (System & { packed: Uint8Array })[];
}

/** Gzipped JSON. Unlike the runtime's own gzip, this one gives the same bytes everywhere. */
export const pack = (value: unknown): Uint8Array =>
  gzipSync(new TextEncoder().encode(JSON.stringify(value)), { mtime: 0 });

export const unpack = <Value = Measurements>(packed: Uint8Array) =>
  parseJson(gunzipSync(packed, { maxOutputLength: 1 << 29 }).toString(), "measurements") as Value;

type Folder = "validation" | "ablation" | "test";

const fileOf = (part: Folder, name: string) => `measurements/${part}/${name}.json.gz`;

export function evidenceFiles(
  part: Folder,
  { real, systems }: Evidence,
): Record<string, Uint8Array> {
  const listed = systems.map(({ name, arm, seed }) => ({ name, arm, seed }));
  const own = systems.map(({ name, packed }) => [fileOf(part, name), packed]);
  return { [fileOf(part, "real")]: pack({ real, systems: listed }), ...Object.fromEntries(own) };
}

/** Undefined if the study stopped before it. */
export function readEvidence({ has, bytes }: StoredResult, part: Folder): Evidence | undefined {
  if (!has(fileOf(part, "real"))) return undefined;
  const { real, systems } = unpack<Evidence>(bytes(fileOf(part, "real")));
  return {
    real,
    systems: systems.map((one) => ({ ...one, packed: bytes(fileOf(part, one.name)) })),
  };
}
