/** For the tests of `verify` and `publish`: altered copies of a result, and verifying in this process. */
import { expect } from "bun:test";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "../../phases/run/verifying/describe.ts";
import { verify } from "../../phases/run/verifying/verify.ts";
import { load } from "../../phases/verify.ts";
import { rehash, tempFolder } from "../support/mod.ts";

/** A copy of a result with `[file, from, to]` edits, and hashes that agree with them. */
export function alteredCopy(result, ...edits) {
  const folder = tempFolder();
  cpSync(result, folder, { recursive: true });
  for (const [file, from, to] of edits) {
    const old = existsSync(join(folder, file)) ? readFileSync(join(folder, file), "utf8") : "";
    expect(old.replace(from, to)).not.toBe(old);
    writeFileSync(join(folder, file), old.replace(from, to));
  }
  rehash(folder);
  return folder;
}

const loaded = new Map();

/**
 * What `verify` finds, and its `text`. `change` replaces parts of the study. With `edited`, its
 * script counts as changed since the run.
 */
export async function verified(folder, { script, change, edited, cwd, ...options } = {}) {
  async function loadChanged(manifest) {
    const key = [manifest.script, manifest.study, script].join();
    const { study, code, ...rest } = await loaded.getOrInsertComputed(key, () =>
      load(manifest, script),
    );
    const sourceHashes = { ...code.sourceHashes, ...(edited && { [code.script]: "edited" }) };
    return { ...rest, study: { ...study, ...change }, code: { ...code, sourceHashes } };
  }
  const here = process.cwd();
  try {
    process.chdir(cwd ?? here);
    const result = await verify(folder, {
      overrides: [],
      workers: 1,
      load: loadChanged,
      ...options,
    });
    return { ...result, text: describe(result) };
  } finally {
    process.chdir(here);
  }
}

export const faultsOf = ({ checks }) => checks.flatMap(({ faults }) => faults);

export async function commitAll(folder, autocrlf = "false") {
  const git = [
    "git",
    "-c",
    `core.autocrlf=${autocrlf}`,
    "-c",
    "user.name=t",
    "-c",
    "user.email=t@localhost",
  ];
  await Bun.$`${git} init && ${git} add . && ${git} commit -m t`.cwd(folder).quiet();
}

/** A folder as it comes back when it is committed and cloned with this `core.autocrlf`. */
export async function clonedWith(folder, autocrlf) {
  const [origin, clone] = [tempFolder(), tempFolder()];
  cpSync(folder, join(origin, "kept"), { recursive: true });
  await commitAll(origin, autocrlf);
  await Bun.$`git clone -c core.autocrlf=${autocrlf} ${origin} ${clone}`.quiet();
  return join(clone, "kept");
}
