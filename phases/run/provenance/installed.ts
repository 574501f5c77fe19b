/** Whether the gaugelab in a project's node_modules is the one that the project asks for. */
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { messageOf } from "../errors.ts";
import { sha256 } from "../reporting/formats.ts";
import { type Code, hashSource } from "./code.ts";
import { DEPENDENCY, isInstalled, PACKAGE_ROOT, type Project } from "./project.ts";

/** The tarball, URL or version that the project's package.json gives for gaugelab. */
function installedFrom({ root }: Project): string | undefined {
  const file = join(root, "package.json");
  const { dependencies, devDependencies } = fs.existsSync(file)
    ? JSON.parse(fs.readFileSync(file, "utf8"))
    : ({} as Record<string, undefined>);
  return dependencies?.gaugelab ?? devDependencies?.gaugelab;
}

function archiveOf(source: string, commit: string): Uint8Array {
  const url = source
    .replace(/^git\+|#.*/g, "")
    .replace(/^(?:github:)?(\w[\w-]*\/[\w.-]+)$/, "https://github.com/$1");
  const cwd = fs.mkdtempSync(join(tmpdir(), "gaugelab-source-"));
  const git = (...args: string[]) => {
    const ended = Bun.spawnSync(["git", ...args], { cwd });
    if (ended.success) return ended.stdout;
    throw new Error(ended.stderr.toString().trim());
  };
  try {
    git("clone", "--quiet", "--bare", "--", url, ".");
    return git("--git-dir=.", "archive", "--format=tar.gz", "--prefix=package/", commit);
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

async function download(url: string): Promise<Uint8Array> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.bytes();
}

/** A remote one is fetched once for each lock file, since a cluster's nodes may have no network. */
async function originalTarball(source: string, root: string, lock: string): Promise<Uint8Array> {
  const isTarball = /\.(tgz|tar\.gz)$/.test(source);
  if (isTarball && !/^https?:/.test(source)) {
    return fs.readFileSync(resolve(root, source.replace(/^file:/, "")));
  }
  const commit = /gaugelab.{0,200}?[#/]([\da-f]{7,40})["'\s:}]/s.exec(lock)?.[1] ?? "";
  if (!isTarball && !commit) throw new Error("it is neither a tarball nor a commit");
  const copy = join(PACKAGE_ROOT, "../.cache/gaugelab", `${sha256(source + lock)}.tgz`);
  if (fs.existsSync(copy)) return fs.readFileSync(copy);
  const bytes = isTarball ? await download(source) : archiveOf(source, commit);
  fs.mkdirSync(dirname(copy), { recursive: true });
  // By a rename, since the jobs of a cluster may all get here at once.
  const temporary = `${copy}.${crypto.randomUUID()}`;
  fs.writeFileSync(temporary, bytes);
  fs.renameSync(temporary, copy);
  return bytes;
}

/** Why the files of gaugelab that ran cannot be shown to be the project's pinned ones, if so. */
export async function whyNotPinned({ project, sourceHashes }: Code): Promise<string | undefined> {
  const used = Object.keys(sourceHashes).filter((name) => name.startsWith(DEPENDENCY));
  if (used.length === 0) return undefined;
  const [source, lockFile] = [installedFrom(project), project.lockFile()];
  const lock = lockFile ? fs.readFileSync(lockFile, "latin1") : "";
  if (!isInstalled(PACKAGE_ROOT) || !source || !lock.includes("gaugelab")) {
    return "gaugelab is not installed from a lock file of this project";
  }
  let originals: Map<string, Blob>;
  try {
    const files = await new Bun.Archive(await originalTarball(source, project.root, lock)).files();
    originals = new Map([...files].map(([name, file]) => [name.replace(/^.*?\//, ""), file]));
  } catch (error) {
    // A reason goes in the receipt, which must hold no path.
    console.error(`Cannot read gaugelab from ${source}: ${messageOf(error)}`);
    return "the tarball or commit that gaugelab was installed from cannot be read, to compare it";
  }
  for (const name of used) {
    const path = name.slice(DEPENDENCY.length);
    const original = await originals.get(path)?.arrayBuffer();
    if (original && hashSource(Buffer.from(original)) === sourceHashes[name]) continue;
    return `gaugelab in node_modules is not as the lock file installs it, in ${path}`;
  }
  return undefined;
}
