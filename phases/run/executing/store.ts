/**
 * Values on disk, in `<folder>/<stage>/`. A value's file is its SHA-256 followed by the value; it
 * appears by a rename, and counts only if the checksum holds.
 */
import { deserialize, serialize } from "bun:jsc";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Cost } from "../defining/job.ts";
import { sha256 } from "../reporting/formats.ts";
import { redoIfRaced, writeWhole } from "./disk.ts";
import type { Bookmark } from "./journal.ts";
import { isIntact, keepFile, pathOf } from "./kept.ts";

/** What it took to make a value, and what was read to make it. */
export interface Origin {
  cost?: Cost;
  read?: Bookmark;
}

interface Entry extends Origin {
  value: unknown;
  /** The names of its kept files, by their fields. They are no paths, so that the folder can move. */
  kept?: Record<string, string>;
}

function detachFiles(value: unknown): Entry {
  const fields = value?.constructor === Object ? Object.entries(value) : [];
  const files = fields.filter(([, field]) => field instanceof Blob);
  if (files.length === 0) return { value };
  return {
    value: { ...(value as object), ...Object.fromEntries(files.map(([name]) => [name, null])) },
    kept: Object.fromEntries(files.map(([name, file]) => [name, basename(pathOf(file))])),
  };
}

const namesOf = ({ kept = {} }: Entry) => new Set(Object.values(kept));

type Fault = "missing" | "damaged";
export type Stored = ({ state: "done"; value: unknown } & Origin) | { state: Fault };
type Kind = "unit" | "partial" | "kept";

const CHECKSUM_LENGTH = 64;

export class Store {
  constructor(readonly folder: string) {}

  /** Keys are users' text, so only a tame part of one reaches the file's name. */
  path(stage: string, key: string, kind: Kind = "unit"): string {
    const readable = key.replace(/[^\w-]+/g, "_").slice(0, 60);
    return join(this.folder, stage, `${readable}-${sha256(key).slice(0, 12)}.${kind}`);
  }

  put(path: string, content: string | Uint8Array, { flush = false } = {}): void {
    redoIfRaced(() => {
      mkdirSync(dirname(path), { recursive: true });
      writeWhole(path, content, { flush });
    });
  }

  /** For a field of the value or state that this unit will write. */
  keep(stage: string, key: string, pieces: AsyncIterable<Uint8Array>): Promise<Blob> {
    const path = this.path(stage, key, "kept");
    mkdirSync(dirname(path), { recursive: true });
    return keepFile(path, pieces);
  }

  /** It takes the place of the unit's last saved state, and of the files that only that had. */
  write(stage: string, key: string, value: unknown, kind: Kind = "unit", origin?: Origin): string {
    const record = { stage, key, ...detachFiles(value), ...origin };
    const body = serialize(record, { binaryType: "nodebuffer" });
    const path = this.path(stage, key, kind);
    const before = this.record(stage, key, "partial");
    this.put(path, Buffer.concat([Buffer.from(sha256(body)), body]));
    if (kind === "unit") rmSync(this.path(stage, key, "partial"), { force: true });
    const unused = typeof before === "string" ? [] : namesOf(before).difference(namesOf(record));
    for (const name of unused) rmSync(join(dirname(path), name), { force: true });
    return path;
  }

  read(stage: string, key: string, kind: Kind = "unit"): Stored {
    const record = this.record(stage, key, kind);
    if (typeof record === "string") return { state: record };
    const { value, kept = {}, cost, read } = record;
    for (const [field, name] of Object.entries(kept)) {
      const file = Bun.file(join(this.folder, stage, name));
      if (!redoIfRaced(() => isIntact(file))) return { state: "damaged" };
      Reflect.set(value as object, field, file);
    }
    return { state: "done", value, cost, read };
  }

  private record(stage: string, key: string, kind: Kind): Entry | Fault {
    const path = this.path(stage, key, kind);
    const bytes = redoIfRaced(() => existsSync(path) && readFileSync(path));
    if (!bytes) return "missing";
    const body = bytes.subarray(CHECKSUM_LENGTH);
    if (bytes.toString("latin1", 0, CHECKSUM_LENGTH) !== sha256(body)) return "damaged";
    const unit = deserialize(body);
    return unit.stage === stage && unit.key === key ? unit : "damaged";
  }
}
