/**
 * Finished units, kept in `<out>.work/<identity>/<stage>/`. Work from other data, settings or code
 * has another identity, so it is neither mixed in nor overwritten. A unit's file is its SHA-256
 * followed by the unit; it appears by a rename, and counts only if the checksum holds.
 */
import { deserialize, serialize } from "bun:jsc";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Cost } from "../defining/job.ts";
import { FORMAT_VERSION, type Identity } from "../provenance/identity.ts";
import { sha256, toJson } from "../reporting/formats.ts";
import { redoIfRaced, removeFolder, removeLeftovers, writeWhole } from "./disk.ts";
import { type Detached, detach, filesOf, isIntact, keepFile, namesOf } from "./kept.ts";

type Fault = "missing" | "damaged";
export type Stored = { state: "done"; value: unknown; cost?: Cost } | { state: Fault };
type Kind = "unit" | "partial" | "kept";

const CHECKSUM_LENGTH = 64;

export class Store {
  readonly folder: string;
  private readonly id: string;

  constructor(
    readonly root: string,
    readonly identity: Identity,
  ) {
    const { data, settings, code, device, arithmetic } = identity;
    const parts = [FORMAT_VERSION, data, settings, code, device, arithmetic ?? []].flat();
    this.id = sha256(parts.join(" ")).slice(0, 16);
    this.folder = join(root, this.id);
  }

  /** Keys are users' text, so only a tame part of one reaches the file's name. */
  path(stage: string, key: string, kind: Kind = "unit"): string {
    const readable = key.replace(/[^\w-]+/g, "_").slice(0, 60);
    return join(this.folder, stage, `${readable}-${sha256(key).slice(0, 12)}.${kind}`);
  }

  /** Writes a file of this run, and with the first one a note of whose work it is. */
  put(path: string, content: string | Uint8Array, { flush = false } = {}): void {
    const note = join(this.folder, "identity.json");
    redoIfRaced(() => {
      mkdirSync(dirname(path), { recursive: true });
      if (!existsSync(note)) {
        writeWhole(note, toJson({ format_version: FORMAT_VERSION, ...this.identity }));
      }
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
  write(stage: string, key: string, value: unknown, kind: Kind = "unit", cost?: Cost): string {
    const record = { id: this.id, stage, key, ...detach(value), cost };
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
    const files = filesOf(record, join(this.folder, stage));
    if (!redoIfRaced(() => Object.values(files).every(isIntact))) return { state: "damaged" };
    const value = record.kept ? { ...(record.value as object), ...files } : record.value;
    return { state: "done", value, cost: record.cost };
  }

  private record(stage: string, key: string, kind: Kind): (Detached & { cost?: Cost }) | Fault {
    const path = this.path(stage, key, kind);
    const bytes = redoIfRaced(() => existsSync(path) && readFileSync(path));
    if (!bytes) return "missing";
    const body = bytes.subarray(CHECKSUM_LENGTH);
    if (bytes.toString("latin1", 0, CHECKSUM_LENGTH) !== sha256(body)) return "damaged";
    const unit = deserialize(body);
    return unit.id === this.id && unit.stage === stage && unit.key === key ? unit : "damaged";
  }

  private entries(): string[] {
    return redoIfRaced(() => (existsSync(this.root) ? readdirSync(this.root) : []));
  }

  /** The work of other runs in the same folder. */
  others(): Store[] {
    return this.entries()
      .filter((name) => name !== this.id)
      .flatMap((name) => {
        try {
          const note = readFileSync(join(this.root, name, "identity.json"), "utf8");
          const other = new Store(this.root, JSON.parse(note));
          return other.id === name ? [other] : [];
        } catch {
          return []; // Logs, or a user's own files.
        }
      });
  }

  /** Removes this run's work, and no other's. */
  discard(): void {
    removeFolder(this.folder);
    redoIfRaced(() => {
      if (!existsSync(this.root)) return;
      removeLeftovers(this.folder);
      if (this.entries().length === 0 && !lstatSync(this.root).isSymbolicLink())
        rmdirSync(this.root);
    });
  }
}
