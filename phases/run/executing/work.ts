/**
 * `<out>.work`. Each run has a folder there, named for its identity, with its barriers and its list
 * of finished shards. The units of a sharded study are in `units/`, for any run that needs them.
 */
import { existsSync, lstatSync, readdirSync, readFileSync, rmdirSync } from "node:fs";
import { basename, join } from "node:path";
import { FORMAT_VERSION, type Identity } from "../provenance/identity.ts";
import { sha256, toJson } from "../reporting/formats.ts";
import { redoIfRaced, removeFolder, removeLeftovers } from "./disk.ts";
import { Store } from "./store.ts";

export class WorkFolder {
  readonly own: Store;
  readonly units: Store;

  constructor(
    readonly root: string,
    readonly identity: Identity,
    readonly isSharded = true,
  ) {
    const { data, settings, code, device, arithmetic } = identity;
    const parts = [FORMAT_VERSION, data, settings, code, device, arithmetic ?? []].flat();
    this.own = new Store(join(root, sha256(parts.join(" ")).slice(0, 16)));
    this.units = isSharded ? new Store(join(root, "units")) : this.own;
  }

  /** Notes whose folder it is, so that later runs can say what it holds. */
  open(): void {
    const note = join(this.own.folder, "identity.json");
    if (existsSync(note)) return;
    this.own.put(note, toJson({ format_version: FORMAT_VERSION, ...this.identity }));
  }

  private entries(): string[] {
    return redoIfRaced(() => (existsSync(this.root) ? readdirSync(this.root) : []));
  }

  /** The work of other runs in the same folder. */
  others(): WorkFolder[] {
    return this.entries()
      .filter((name) => name !== basename(this.own.folder))
      .flatMap((name) => {
        try {
          const note = readFileSync(join(this.root, name, "identity.json"), "utf8");
          const other = new WorkFolder(this.root, JSON.parse(note));
          return basename(other.own.folder) === name ? [other] : [];
        } catch {
          return []; // Units, logs, or a user's own files.
        }
      });
  }

  /** Removes this run's own folder, and no other's. */
  discard(): void {
    removeFolder(this.own.folder);
    redoIfRaced(() => {
      if (!existsSync(this.root)) return;
      removeLeftovers(this.own.folder);
      if (this.entries().length === 0 && !lstatSync(this.root).isSymbolicLink())
        rmdirSync(this.root);
    });
  }
}
