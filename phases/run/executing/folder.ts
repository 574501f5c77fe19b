/** Result folders: what may be replaced, and how a new one appears whole. */
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { FileContent, Outcome } from "../defining/study.ts";
import { InputError, messageOf } from "../errors.ts";
import { describeDifference, type Identity } from "../provenance/identity.ts";
import type { Manifest } from "../provenance/manifest.ts";
import { toJson } from "../reporting/formats.ts";
import { temporaryName } from "./disk.ts";

/** Files that a desktop leaves in any folder that it shows. */
const DESKTOP_LITTER = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

export function listFiles(folder: string): string[] {
  const names = new Bun.Glob("**").scanSync({ cwd: folder, dot: true, onlyFiles: false });
  return [...names]
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => !statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory())
    .filter((name) => !DESKTOP_LITTER.test(name))
    .sort();
}

function readResult(out: string): { manifest: Manifest; hashes: object } | undefined {
  try {
    const read = (file: string) => JSON.parse(readFileSync(join(out, file), "utf8"));
    const [manifest, hashes] = [read("manifest.json"), read("hashes.json")];
    return manifest.tool === "gaugelab" && manifest.identity ? { manifest, hashes } : undefined;
  } catch {
    return undefined;
  }
}

function checkCanBeFolder(path: string): void {
  if (!existsSync(path)) checkCanBeFolder(dirname(path));
  else if (!statSync(path).isDirectory()) throw new InputError(`${path} is a file, not a folder`);
}

/** Throws unless a result with this identity may be put at `out`. */
export function checkReplaceable(out: string, identity: Identity, force = false): void {
  for (const folder of [out, `${out}.work`]) checkCanBeFolder(folder);
  if (join(process.cwd(), "/").startsWith(join(out, "/"))) {
    throw new InputError(
      `a result replaces its folder, and you are in ${out}; choose a new folder with --out`,
    );
  }
  if (!existsSync(out) || readdirSync(out).every((name) => DESKTOP_LITTER.test(name))) return;

  const old = readResult(out);
  if (!old) throw new InputError(`${out} is not empty and holds no result; choose another --out`);
  if (force) return;
  const advice = "choose another --out, or replace the folder with --force";
  const difference = describeDifference(identity, old.manifest.identity);
  if (difference && old.manifest.standing !== "demo") {
    throw new InputError(`${out} holds a result made with ${difference}; ${advice}`);
  }
  const added = listFiles(out).find((name) => name !== "hashes.json" && !(name in old.hashes));
  if (added)
    throw new InputError(`${join(out, added)} is no part of that result; move it, ${advice}`);
}

export function piecesOf(content: FileContent): Iterable<string | Uint8Array> {
  return typeof content === "function" ? content() : [content];
}

/** Returns the file's hash. */
function writePieces(path: string, content: FileContent): string {
  const hasher = new Bun.CryptoHasher("sha256");
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "");
  for (const piece of piecesOf(content)) {
    appendFileSync(path, piece);
    hasher.update(piece);
  }
  return hasher.digest("hex");
}

export function writeFolder(out: string, files: Outcome["files"]): void {
  const names = Object.keys(files).sort();
  const [fresh, old] = [temporaryName(out), temporaryName(out)];
  try {
    const hashes = names.map((name) => [name, writePieces(join(fresh, name), files[name])]);
    writePieces(join(fresh, "hashes.json"), toJson(Object.fromEntries(hashes)));
    if (existsSync(out)) renameSync(out, old);
    renameSync(fresh, out);
  } catch (cause) {
    if (existsSync(old) && !existsSync(out)) renameSync(old, out);
    throw new Error(`cannot write ${out}: ${messageOf(cause)}`, { cause });
  } finally {
    rmSync(fresh, { recursive: true, force: true });
  }
  rmSync(old, { recursive: true, force: true });
}
