/** Which code is running: a hash of each file that can change a study's result. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Study } from "../defining/study.ts";
import { sha256 } from "../reporting/formats.ts";
import { importGraph } from "./imports.ts";
import { PACKAGE_ROOT, Project } from "./project.ts";
import { type Stamps, stampOf } from "./reads.ts";

export interface Code {
  project: Project;
  /** The script's name. */
  script: string;
  /** By name: the script and its imports, `code`, the specs and the lock file. */
  sourceHashes: Record<string, string>;
  /** By manifest field. */
  specHashes: Record<string, string>;
  /** Of those that a run can load, taken before their hashes. */
  stamps: Stamps;
}

/** A checkout with other line endings holds the same text. */
export function hashSource(bytes: Buffer): string {
  if (bytes.includes(0) || !bytes.includes("\r\n")) return sha256(bytes);
  return sha256(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

function filesIn(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = new Bun.Glob("**").scanSync({ cwd: path, followSymlinks: true });
  return [...names].map((name) => join(path, name));
}

/** One digest of a module that a study loads by its path, and of all that it imports but gaugelab. */
export function sourceDigest(file: string): string {
  const files = importGraph([file], false, /^gaugelab\//);
  return sha256([...files].map((each) => hashSource(readFileSync(each))).join());
}

/** An executable holds no source files, but one bundle of them all. */
function hashBundle(scriptPath: string): Code {
  const project = new Project(PACKAGE_ROOT);
  const sourceHashes = { "the executable": sha256(readFileSync(Bun.main)) };
  const script = project.nameOf(scriptPath);
  return { project, script, sourceHashes, specHashes: {}, stamps: new Map() };
}

export function hashCode(scriptPath: string, study: Study): Code {
  if (Bun.isStandaloneExecutable) return hashBundle(scriptPath);
  const script = realpathSync(scriptPath);
  const project = new Project(dirname(script));
  const listed = (study.code ?? []).flatMap((path) => filesIn(project.locate(path)));
  const specs = Object.entries(study.specs).map(([field, page]) => [field, project.locate(page)]);
  const loaded = [...importGraph([script, ...listed], Boolean(study.engine))];
  const stamps = new Map(loaded.map((file) => [file, stampOf(file) ?? ""]));
  const files = [...loaded, ...specs.map(([, page]) => page), ...[project.lockFile() ?? []].flat()];
  const hash = (file: string) => hashSource(readFileSync(file));
  return {
    project,
    stamps,
    script: project.nameOf(script),
    sourceHashes: Object.fromEntries(
      files.map((file) => [project.nameOf(file), hash(file)]).sort(),
    ),
    specHashes: Object.fromEntries(specs.map(([field, page]) => [field, hash(page)])),
  };
}
