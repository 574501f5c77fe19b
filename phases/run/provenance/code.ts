/** Which code is running: a hash of each file that can change a study's result. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Study } from "../defining/study.ts";
import { sha256 } from "../reporting/formats.ts";
import { importGraph } from "./imports.ts";
import { PACKAGE_ROOT, Project } from "./project.ts";

export interface Code {
  project: Project;
  /** The script's name. */
  script: string;
  /** By name: the script and its imports, `code`, the specs, gaugelab's core and the lock file. */
  sourceHashes: Record<string, string>;
  /** By manifest field. */
  specHashes: Record<string, string>;
}

/** Older studies had to list these in `code`. They have moved, and the import graph finds them. */
const ONCE_IN_FIXTURES = /^fixtures\/(arc-rules|arc-tasks|edit-tasks|rooms)\.ts$/;

/** A checkout with other line endings holds the same text. */
export function hashSource(bytes: Buffer): string {
  if (bytes.includes(0) || !bytes.includes("\r\n")) return sha256(bytes);
  return sha256(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

function filesIn(path: string, pattern = "**"): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = new Bun.Glob(pattern).scanSync({ cwd: path, followSymlinks: true });
  return [...names].map((name) => join(path, name));
}

/** These load workers, C and styles by path, which no import shows, so all of their source counts. */
function coreFiles(): string[] {
  const source = "**/*.{ts,js,c,h,wat,wgsl,css,json}";
  return ["phases/run", "engine"].flatMap((folder) => filesIn(join(PACKAGE_ROOT, folder), source));
}

export function hashCode(scriptPath: string, study: Study): Code {
  const script = realpathSync(scriptPath);
  const project = new Project(dirname(script));
  const core = new Set(coreFiles());
  const listed = (study.code ?? [])
    .filter((path) => !ONCE_IN_FIXTURES.test(path))
    .flatMap((path) => filesIn(project.locate(path)));
  const specs = Object.entries(study.specs).map(([field, page]) => [field, project.locate(page)]);
  const files = [
    ...importGraph([script, ...listed], core).union(core),
    ...specs.map(([, page]) => page),
    ...[project.lockFile() ?? []].flat(),
  ];
  const hash = (file: string) => hashSource(readFileSync(file));
  return {
    project,
    script: project.nameOf(script),
    sourceHashes: Object.fromEntries(
      files.map((file) => [project.nameOf(file), hash(file)]).sort(),
    ),
    specHashes: Object.fromEntries(specs.map(([field, page]) => [field, hash(page)])),
  };
}
