/** Fetches the pinned ARC-AGI-2 commit once, and keeps its training split in the user's cache. */
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { InputError, messageOf, rename } from "../../run/mod.ts";
import { taskDigest } from "../task.ts";
import { dataDigest, PINNED } from "./pinned.ts";
import { openSource } from "./source.ts";

const ARCHIVE_URL = `https://github.com/arcprize/ARC-AGI-2/archive/${PINNED.commit}.zip`;
const TRAINING_TASK = /(?:^|\/)data\/training\/[0-9a-f]{8}\.json$/;
const TIMEOUT_MS = 300_000;

/** The folder of checked training tasks. `ARC_DOWNLOAD_URL` names a mirror of the archive. */
export async function downloadTraining(): Promise<string> {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const folder = join(cache, "gaugelab", `arc-agi-2-${PINNED.commit.slice(0, 7)}`, "training");
  if (holdsPinnedTasks(folder)) return folder;

  const url = process.env.ARC_DOWNLOAD_URL || ARCHIVE_URL;
  console.error(`Downloading ${url}`);
  const files = await fetchTrainingFiles(url);

  mkdirSync(dirname(folder), { recursive: true });
  const partial = mkdtempSync(`${folder}.partial-`);
  try {
    for (const [name, bytes] of files) writeFileSync(join(partial, name), bytes);
    if (!holdsPinnedTasks(partial)) {
      throw new Error(`${url} does not hold the training tasks of commit ${PINNED.commit}`);
    }
    // Another run may have finished the same download meanwhile, and be reading it.
    if (holdsPinnedTasks(folder)) return folder;
    rmSync(folder, { recursive: true, force: true });
    rename(partial, folder);
    return folder;
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}

/** Only the training tasks are inflated: the evaluation split never reaches the disk. */
async function fetchTrainingFiles(url: string): Promise<[string, Uint8Array][]> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const files = unzipSync(await response.bytes(), {
      filter: ({ name }) => TRAINING_TASK.test(name),
    });
    return Object.entries(files).map(([path, bytes]) => [basename(path), bytes]);
  } catch (error) {
    throw new Error(
      `could not download ${url}: ${messageOf(error)}. ` +
        "Try again, or get the data yourself and pass --data.",
    );
  }
}

function holdsPinnedTasks(folder: string): boolean {
  if (!existsSync(folder)) return false;
  try {
    const { ids, read } = openSource(folder);
    return dataDigest(ids.map((id) => [id, taskDigest(read(id))])) === PINNED.trainingDigest;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
