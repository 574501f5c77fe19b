/** The project that a study's script belongs to: a checkout of gaugelab, or a user's own. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { InputError } from "../errors.ts";

export const PACKAGE_ROOT = resolve(import.meta.dir, "../../..");

/** Opens the name of a file of gaugelab's, in a project that has gaugelab as a dependency. */
export const DEPENDENCY = "gaugelab:";

const LOCK_FILES = ["bun.lock", "bun.lockb", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"];

/** Of two absolute paths. A folder is inside itself. */
export const isInside = (folder: string, path: string) =>
  `${path}${sep}`.startsWith(folder.endsWith(sep) ? folder : `${folder}${sep}`);

export const isInstalled = (path: string) => path.split(sep).includes("node_modules");

/** Without them, Bun fetches each package into its own cache when it is first imported. */
export const hasNodeModules = () => isInstalled(Bun.resolveSync("commander", import.meta.dir));

/** The path of the nearest of these names, in `folder` or above it. */
function findUp(folder: string, names: readonly string[]): string | undefined {
  const found = names.map((name) => join(folder, name)).find(existsSync);
  return found ?? (dirname(folder) === folder ? undefined : findUp(dirname(folder), names));
}

export class Project {
  readonly root: string;

  /** The project that holds this folder. */
  constructor(folder: string) {
    const real = realpathSync(folder);
    const mark = findUp(real, ["package.json", ".git"]);
    this.root = mark ? dirname(mark) : real;
  }

  /** In a workspace it lies above the project, but never above the repository. */
  lockFile(): string | undefined {
    const found = findUp(this.root, [...LOCK_FILES, ".git"]);
    return found?.endsWith(`${sep}.git`) ? undefined : found;
  }

  /** A path that the project lacks may be gaugelab's, as are the specs of a protocol built on ours. */
  locate(path: string): string {
    const found = [this.root, PACKAGE_ROOT].map((root) => resolve(root, path)).find(existsSync);
    if (!found) throw new InputError(`the study names ${path}, which is not in ${this.root}`);
    return realpathSync(found);
  }

  /** The name by which a manifest knows a file, wherever the project is. */
  nameOf(file: string): string {
    const own = relative(this.root, file);
    const isForeign =
      isInside(PACKAGE_ROOT, file) && (!isInside(this.root, file) || isInstalled(own));
    return (isForeign ? DEPENDENCY + relative(PACKAGE_ROOT, file) : own).replaceAll(sep, "/");
  }
}
