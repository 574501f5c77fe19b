/** Whether git holds the very code that ran. */
import { readFileSync } from "node:fs";
import { type Code, hashSource } from "./code.ts";
import { DEPENDENCY, isInstalled, PACKAGE_ROOT, type Project } from "./project.ts";

/** The output, or nothing if there is no git, no repository or no such object. */
function git({ root }: Project, args: string[], input = ""): Buffer | undefined {
  if (isInstalled(root) || !Bun.which("git")) return undefined;
  const ended = Bun.spawnSync(["git", ...args], { cwd: root, stdin: Buffer.from(input) });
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

/** The project's own files that the commit lacks, or has with other content. Ignored ones count. */
export function filesNotIn(
  project: Project,
  commit: string,
  hashes: Code["sourceHashes"],
): string[] {
  const names = Object.keys(hashes).filter((name) => !name.startsWith(DEPENDENCY));
  const asked = names.map((name) => `${commit}:./${name}\n`).join("");
  let answers = git(project, ["cat-file", "--batch"], asked);
  // git gives up at the first path that leads out of the repository.
  if (!answers)
    return names
      .filter((name) => name.startsWith("../"))
      .concat(names)
      .slice(0, 1);
  return names.filter((name) => {
    // An answer is the line "<id> blob <size>", the bytes and a line end, or "<name> missing".
    const rest = answers as Buffer;
    const start = rest.indexOf("\n") + 1;
    const size = Number(/^\w+ \w+ (\d+)\n$/.exec(rest.toString("latin1", 0, start))?.[1] ?? -1);
    answers = rest.subarray(start + size + 1);
    return size < 0 || hashSource(rest.subarray(start, start + size)) !== hashes[name];
  });
}

/** Why the code cannot be shown to be committed, if it cannot. */
export function doubtAbout({ project, sourceHashes }: Code, commit: string | null) {
  if (!commit)
    return "the code is not in a git checkout with a commit, so it may have been changed";
  if (Object.keys(sourceHashes).some((name) => name.startsWith(DEPENDENCY))) {
    const lock = project.lockFile();
    const isPinned = isInstalled(PACKAGE_ROOT) && lock && readFileSync(lock).includes("gaugelab");
    if (!isPinned) return "gaugelab is not installed from a lock file of this project";
  }
  const [first, ...more] = filesNotIn(project, commit, sourceHashes);
  const others = more.length > 0 ? ` and ${more.length} more` : "";
  return first && `the code has uncommitted changes, in ${first}${others}`;
}
