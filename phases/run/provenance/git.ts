/** Whether git holds the very code that ran. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Code, hashSource } from "./code.ts";
import { DEPENDENCY, isInstalled, type Project } from "./project.ts";

/** The output, or nothing if there is no git, no repository or no such object. */
function git({ root }: Project, args: string[]): Buffer | undefined {
  if (isInstalled(root) || Bun.isStandaloneExecutable || !Bun.which("git")) return undefined;
  const ended = Bun.spawnSync(["git", ...args], { cwd: root });
  return ended.success ? ended.stdout : undefined;
}

/** The full id of a commit, if the project's repository has it. */
export function findCommit(project: Project, name = "HEAD"): string | null {
  const id = git(project, ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]);
  return id?.toString().trim() ?? null;
}

export function isTracked(project: Project, name: string): boolean {
  return Boolean(git(project, ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", name]));
}

/** Whether a file on disk is both the one with this hash and the blob with this id. */
function isBlob(file: string, hash: string, id: string): boolean {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const bytes = readFileSync(file);
  const blob = new Bun.CryptoHasher("sha1").update(`blob ${bytes.length}\0`).update(bytes);
  return blob.digest("hex") === id && hashSource(bytes) === hash;
}

/** The project's own files that the commit lacks, or has with other content. Ignored ones count. */
export function filesNotIn(
  project: Project,
  commit: string,
  hashes: Code["sourceHashes"],
): string[] {
  const tree = git(project, ["ls-tree", "-r", "-z", commit])?.toString() ?? "";
  const ids = new Map(tree.matchAll(/ blob (\w+)\t([^\0]*)/g).map(([, id, name]) => [name, id]));
  const isCommitted = (name: string) => {
    const id = ids.get(name);
    if (!id && !name.startsWith("../")) return false;
    if (id && isBlob(join(project.root, name), hashes[name], id)) return true;
    // Slow, so only for a file that has changed since, has other line ends, or lies above the project.
    const committed = git(project, ["cat-file", "--filters", `${commit}:./${name}`]);
    return committed !== undefined && hashSource(committed) === hashes[name];
  };
  return Object.keys(hashes).filter((name) => !name.startsWith(DEPENDENCY) && !isCommitted(name));
}

/** Why git will not open the project's repository, if there is one. Its advice goes to the terminal. */
export function whyNoRepository({ root }: Project): string | undefined {
  if (isInstalled(root)) return undefined;
  if (!Bun.which("git")) return "git is not on the PATH";
  const env = { ...process.env, LC_ALL: "C" };
  const said = `${Bun.spawnSync(["git", "rev-parse", "--git-dir"], { cwd: root, env }).stderr}`;
  const cause = /^fatal: (.*)/m.exec(said)?.[1];
  if (!cause || cause.startsWith("not a git repository (or any")) return undefined;
  console.error(said.trimEnd());
  // A reason goes in the receipt, which must hold no path.
  return `git says: ${cause.replace(/:? (at |in file )?\(?'?([A-Z]:)?[\\/].*/, "")}`;
}

/** Why the project's own code cannot be shown to be committed, if it cannot. */
export function whyNotCommitted({ project, sourceHashes }: Code, commit: string | null) {
  if (!commit) {
    const cause = whyNoRepository(project);
    if (cause) return `the code cannot be shown to be committed, because ${cause}`;
    return "the code is not in a git checkout with a commit, so it may have been changed";
  }
  const [first, ...more] = filesNotIn(project, commit, sourceHashes);
  const others = more.length > 0 ? ` and ${more.length} more` : "";
  return first && `the code has uncommitted changes, in ${first}${others}`;
}
