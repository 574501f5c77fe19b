/** Result folders: what may be replaced, and how a new one appears whole. */
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { FileContent, Outcome } from "../defining/study.ts";
import { InputError, messageOf } from "../errors.ts";
import { type Commitment, commitmentOf } from "../provenance/amendments.ts";
import { describeDifference, type Identity } from "../provenance/identity.ts";
import { isInside } from "../provenance/project.ts";
import { toJson } from "../reporting/formats.ts";
import { redoIfRaced, removeLeftovers, rename, temporaryName } from "./disk.ts";
import { readPieces } from "./kept.ts";
import type { Manifest } from "./manifest.ts";

/** Files that a desktop leaves in any folder that it shows. */
const DESKTOP_LITTER = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

export function listFiles(folder: string): string[] {
  const names = new Bun.Glob("**").scanSync({ cwd: folder, dot: true, onlyFiles: false });
  return [...names]
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => !fs.lstatSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory())
    .filter((name) => !DESKTOP_LITTER.test(name))
    .sort();
}

/** The folder itself, or else the nearest one above it that exists. */
function nearestFolder(path: string): string {
  const found = fs.existsSync(path) && fs.statSync(path);
  if (found && !found.isDirectory()) throw new InputError(`${path} is a file, not a folder`);
  if (found) return path;
  const above = nearestFolder(dirname(path));
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return above;
  throw new InputError(`${path} is a link that leads nowhere, or round in a loop`);
}

/** Before any work. Permissions alone do not show a read-only disk or a quota, so it tries. */
export function checkWritable(out: string): void {
  if (isInside(out, process.cwd())) {
    throw new InputError(
      `a result replaces its folder, and you are in ${out}; choose a new folder with --out`,
    );
  }
  try {
    redoIfRaced(() => {
      if (nearestFolder(out) === out) fs.accessSync(out, fs.constants.R_OK | fs.constants.W_OK);
      for (const folder of new Set([dirname(out), `${out}.work`].map(nearestFolder))) {
        const trial = temporaryName(join(folder, basename(out)));
        fs.mkdirSync(trial);
        fs.rmdirSync(trial);
      }
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    const cause = messageOf(error).replace(/^\w+: ([^,]+),.*/s, "$1");
    throw new InputError(`cannot write a result to ${out} (${cause}); choose another --out`);
  }
}

/** A file of the result at `out`, unless it is missing or damaged. */
function recordIn<Value = Record<string, unknown>>(out: string, file: string): Value | undefined {
  try {
    return JSON.parse(fs.readFileSync(join(out, file), "utf8"));
  } catch {
    return undefined;
  }
}

/** Of the last binding result at `out`. A result that replaced it without binding has kept it. */
export function lastCommitment(out: string): Commitment | undefined {
  const manifest = recordIn<Manifest>(out, "manifest.json");
  if (manifest?.standing !== "binding") return manifest?.replaces;
  return commitmentOf(manifest, recordIn(out, manifest.receipt_file) ?? manifest);
}

function objectionTo(out: string, identity: Identity, force: boolean): string | undefined {
  if (!fs.existsSync(out) || fs.readdirSync(out).every((name) => DESKTOP_LITTER.test(name))) return;
  const [old, hashes] = [recordIn<Manifest>(out, "manifest.json"), recordIn(out, "hashes.json")];
  if (old?.tool !== "gaugelab" || !old.identity || !hashes) {
    return `${out} is not empty and holds no result; choose another --out`;
  }
  if (force) return;
  const advice = "choose another --out, or replace the folder with --force";
  const difference = describeDifference(identity, old.identity);
  if (difference && old.standing !== "demo") {
    return `${out} holds a result made with ${difference}; ${advice}`;
  }
  const added = listFiles(out).find((name) => name !== "hashes.json" && !(name in hashes));
  return added && `${join(out, added)} is no part of that result; move it, ${advice}`;
}

/** Throws unless a result with this identity may be put at `out`. */
export function checkReplaceable(out: string, identity: Identity, force = false): void {
  const look = () => redoIfRaced(() => objectionTo(out, identity, force));
  // Another run may have swapped the folder during the first look.
  const objection = look() && look();
  if (objection) throw new InputError(objection);
}

export function piecesOf(content: FileContent): Iterable<string | Uint8Array> {
  if (content instanceof Blob) return readPieces(content);
  return typeof content === "function" ? content() : [content];
}

/** Returns the file's hash. */
function writePieces(path: string, content: FileContent): string {
  const hasher = new Bun.CryptoHasher("sha256");
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, "");
  for (const piece of piecesOf(content)) {
    fs.appendFileSync(path, piece);
    hasher.update(piece);
  }
  return hasher.digest("hex");
}

/** `checkPlace` has its say just before the swap, since hours may have passed since the start. */
export function writeFolder(out: string, files: Outcome["files"], checkPlace: () => void): void {
  const names = Object.keys(files).sort();
  const attempt = () => {
    const [fresh, old] = [temporaryName(out), temporaryName(out)];
    try {
      const hashes = names.map((name) => [name, writePieces(join(fresh, name), files[name])]);
      writePieces(join(fresh, "hashes.json"), toJson(Object.fromEntries(hashes)));
      // A run that has just finished may have taken the first of them for leftovers.
      for (const name of names) fs.accessSync(join(fresh, name));
      checkPlace();
      if (fs.existsSync(out)) rename(out, old);
      rename(fresh, out);
    } catch (cause) {
      if (fs.existsSync(old) && !fs.existsSync(out)) rename(old, out);
      fs.rmSync(fresh, { recursive: true, force: true });
      if (!(cause as NodeJS.ErrnoException).syscall) throw cause;
      throw new Error(`cannot write ${out}: ${messageOf(cause)}`, { cause });
    }
  };
  redoIfRaced(attempt);
  removeLeftovers(out);
}
