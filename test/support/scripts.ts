/** Running our scripts as a user would, in folders that are removed afterwards. */
import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { listFiles } from "../../phases/run/executing/folder.ts";
import { sha256 } from "../../phases/run/reporting/formats.ts";

export const ROOT = resolve(import.meta.dir, "../..");

/** Holds every temporary folder of this test run; cleanup.ts removes it. */
export const SCRATCH = realpathSync(mkdtempSync(join(tmpdir(), "gaugelab-")));

export function tempFolder(): string {
  return mkdtempSync(join(SCRATCH, "t"));
}

/** Starts a program without ARC_DATA, unless `env` gives it. Await `finished` for its output. */
export function start(command: string[], { cwd = tempFolder(), env = {} } = {}) {
  const child = Bun.spawn(command, {
    cwd,
    env: { ...process.env, ARC_DATA: undefined, ...env },
    stdout: "pipe",
    stderr: "pipe",
  });
  const finished = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]).then(
    ([code, stdout, stderr]) => ({ code, stdout, stderr, cwd }),
  );
  return { child, finished };
}

/** Runs a script, named from the package's root, by default in a fresh empty folder. */
export function runScript(script: string, args: string[] = [], options = {}) {
  return start([process.execPath, resolve(ROOT, script), ...args], options).finished;
}

export function readJson(...path: string[]) {
  return JSON.parse(readFileSync(join(...path), "utf8"));
}

/** The hash of each file of a result that must not depend on how or where it was run. */
export function stableHashes(folder: string) {
  const names = listFiles(folder).filter(
    (name) => !["manifest.json", "commands.md", "hashes.json"].includes(name),
  );
  return Object.fromEntries(names.map((name) => [name, sha256(readFileSync(join(folder, name)))]));
}

/** Brings hashes.json up to date, as anyone who edits a result can. */
export function rehash(folder: string) {
  const files = listFiles(folder).filter((file) => file !== "hashes.json");
  const hashes = files.map((file) => [file, sha256(readFileSync(join(folder, file)))]);
  writeFileSync(join(folder, "hashes.json"), JSON.stringify(Object.fromEntries(hashes)));
}

/** Polls until `condition` holds. The limit only turns a hang into a message. */
export async function until(what: string, condition: () => unknown) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries === 2400) throw new Error(`gave up waiting until ${what}`);
    await Bun.sleep(100);
  }
}
