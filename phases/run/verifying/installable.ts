/** Whether a reader, given only the repository, could install a study and run the code that ran. */
import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { z } from "zod";
import { readJson } from "../json.ts";
import { findCommit, isTracked, whyNoRepository } from "../provenance/git.ts";
import { Project } from "../provenance/project.ts";
import { typedCommand } from "../reporting/shell.ts";
import type { RecordedManifest } from "./result.ts";

const SOURCES = z.record(z.string(), z.string()).optional();
const PACKAGE = z.object({
  dependencies: SOURCES,
  devDependencies: SOURCES,
  optionalDependencies: SOURCES,
});

/** The forms in which package.json names a folder, tarball or repository on this machine. */
const LOCAL = /^(file:|link:|git\+file:|\.{0,2}[\\/]|~[\\/]|[a-z]:[\\/]|[^:]*\.(tgz|tar\.gz)$)/i;

/** What git holds at a path inside the project reaches every reader. */
function isOnlyHere(project: Project, source: string): boolean {
  const path = source.replace(/^(file|link):/, "");
  return LOCAL.test(source) && (isAbsolute(path) || !isTracked(project, path));
}

function adviceFor(name: string, source: string): string {
  const copy = `vendor/${/\.(tgz|tar\.gz)$/.test(source) ? basename(source) : `${name}.tgz`}`;
  return [
    `${name} is installed from ${source}, which only this machine has. Add it by a public git URL, or put its tarball at ${copy} and run:`,
    typedCommand(["bun", "remove", name]),
    typedCommand(["bun", "add", `./${copy}`]),
    typedCommand(["git", "add", "--force", copy]),
    "Then commit, run the study again with --force, and publish again with --force.",
  ].join("\n    ");
}

/** Each obstacle, with how to mend it. `result` is the result's folder. */
export function obstaclesToInstalling(result: string, manifest: RecordedManifest): string[] {
  const project = [manifest.directory, result, "."]
    .filter((folder) => existsSync(folder))
    .map((folder) => new Project(folder))
    .find(({ root }) => existsSync(join(root, manifest.script)));
  const packageFile = join(project?.root ?? "", "package.json");
  if (!project || !existsSync(packageFile)) return [];
  if (!findCommit(project)) {
    const why = whyNoRepository(project);
    return [
      why
        ? `It is unknown what was committed: ${why}.`
        : "The study is in no git commit. Commit it, and run it again.",
    ];
  }

  const lock = project.lockFile();
  const uncommitted = [manifest.script, "package.json", ...(lock ? [project.nameOf(lock)] : [])]
    .filter((name) => !isTracked(project, name))
    .map((name) => `${name} is not in git. Commit it.`);
  const local = Object.values(readJson(packageFile, { schema: PACKAGE }))
    .flatMap((sources) => Object.entries(sources ?? {}))
    .filter(([, source]) => isOnlyHere(project, source))
    .map(([name, source]) => adviceFor(name, source));
  const unpinned = lock ? [] : ["No lock file pins the packages. Run bun install, and commit it."];
  return [...uncommitted, ...unpinned, ...local];
}
