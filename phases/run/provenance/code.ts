/** Which code is running: its hashes, and whether git has all of it. */
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { sha256, shellCommand } from "../reporting/formats.ts";

export const PACKAGE_ROOT = resolve(import.meta.dir, "../../..");

/** The name by which a manifest knows a source file, wherever the package is. */
export function sourceName(path: string): string {
  const name = relative(PACKAGE_ROOT, resolve(PACKAGE_ROOT, path));
  return name.startsWith("..") ? basename(path) : name.replaceAll(sep, "/");
}

/** What to type here to run a script, whether the package is a checkout or is installed. */
export function commandFor(script: string, args: readonly string[] = []): string {
  const ours = /^phases\/([\w-]+)\.ts$/.exec(sourceName(script));
  const isInstalled = PACKAGE_ROOT.split(sep).includes("node_modules");
  if (ours && isInstalled) return shellCommand(["bun", "run", "gaugelab", ours[1], ...args]);
  return shellCommand(["bun", relative(".", resolve(PACKAGE_ROOT, script)), ...args]);
}

/** A checkout with other line endings holds the same source. */
export function hashSource(path: string): string {
  return sha256(readFileSync(resolve(PACKAGE_ROOT, path), "utf8").replaceAll("\r\n", "\n"));
}

function sourcesIn(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(ts|js|c|h|wat|wgsl|css|csv|json)$/.test(name))
    .filter((name) => !basename(name).startsWith("."))
    .map((name) => join(path, name));
}

export function hashSources(paths: readonly string[]): Record<string, string> {
  const files = paths.flatMap((path) => sourcesIn(resolve(PACKAGE_ROOT, path))).sort();
  return Object.fromEntries(files.map((file) => [sourceName(file), hashSource(file)]));
}

export interface GitState {
  commit: string | null;
  /** Why the code cannot be shown to be committed, if it cannot. */
  doubt?: string;
}

export function gitState(paths: readonly string[]): GitState {
  if (!existsSync(join(PACKAGE_ROOT, ".git")) || !Bun.which("git")) {
    return {
      commit: null,
      doubt: "the code is not in a git checkout, so it may have been changed",
    };
  }
  const status = ["status", "--porcelain=v2", "--branch", "--untracked-files=all"];
  const git = Bun.spawnSync(["git", "--no-optional-locks", ...status, "--", ...paths], {
    cwd: PACKAGE_ROOT,
  });
  if (!git.success) return { commit: null, doubt: "git cannot tell whether the code is committed" };
  const report = git.stdout.toString();
  const commit = /^# branch\.oid (\w+)/m.exec(report)?.[1] ?? null;
  return /^[^#\n]/m.test(report)
    ? { commit, doubt: "the code has uncommitted changes" }
    : { commit };
}
