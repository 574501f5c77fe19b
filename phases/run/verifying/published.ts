/**
 * A published receipt: a result's receipt, and digests of its inputs and tables. It is small enough
 * to commit, holds none of the data and no path, and lets a reader confirm a rerun.
 */
import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../errors.ts";
import { writeWhole } from "../executing/disk.ts";
import { readJson, readText } from "../json.ts";
import { commitmentOf, unamendedChanges } from "../provenance/amendments.ts";
import { FORMAT_VERSION } from "../provenance/identity.ts";
import { isInside, PACKAGE_ROOT } from "../provenance/project.ts";
import { toJson } from "../reporting/formats.ts";
import { shellCommand } from "../reporting/shell.ts";
import { checkContents, checkFiles } from "./checks.ts";
import { obstaclesToInstalling } from "./installable.ts";
import {
  DIGESTS,
  digestColumns,
  digestOf,
  FIELDS,
  INTERVAL_RULE,
  isPage,
  type RecordedManifest,
  ResultFolder,
} from "./result.ts";

const OURS = join(PACKAGE_ROOT, "specs/results/receipts");

const RUN_DIGESTS = z.object({
  format_version: z.literal(FORMAT_VERSION),
  study: z.string(),
  command: z.string(),
  git_commit: z.string().nullable(),
  /** One digest of all the code that ran. */
  code: z.string(),
  device: z.string(),
  arithmetic: z.string().nullable(),
  interval_rule: INTERVAL_RULE,
  amendments: z.array(z.string()).optional(),
  settings: FIELDS,
  inputs: DIGESTS,
  /** A CSV table has a digest for each column. */
  files: z.record(z.string(), z.union([z.string(), DIGESTS])),
});

export type RunDigests = z.infer<typeof RUN_DIGESTS>;

export interface Published {
  receipt: Record<string, unknown>;
  digests: RunDigests;
}

/** Inputs whose names share a first word, as `task 007bbfb7` and a thousand more, share a digest. */
function digestInputs(inputs: Record<string, string>): Record<string, string> {
  const kinds = Map.groupBy(Object.entries(inputs).sort(), ([name]) => name.split(" ")[0]);
  return Object.fromEntries([...kinds].map(([kind, entries]) => [kind, digestOf(entries)]));
}

/** The command, with PATH for each file that it named. A value may be `name=file`. */
function commandOf({ script, arguments: args, directory, study }: RecordedManifest): string {
  const isPath = (text: string) =>
    /[\\/]|\.[a-z]\w*$/i.test(text) || existsSync(resolve(directory, text));
  const words = args.map((word) => {
    const [, name = "", value] = /^([^=\\/]*=)?(.*)$/s.exec(word) as string[];
    return word !== study && isPath(value) ? `${name}PATH` : word;
  });
  return shellCommand(["bun", script, ...words]);
}

/** All that is published of a result. */
export async function publishable(
  folder: ResultFolder,
  manifest: RecordedManifest,
): Promise<Published> {
  const files: RunDigests["files"] = {};
  const records = ["manifest.json", "hashes.json", manifest.receipt_file];
  for (const file of folder.files) {
    if (records.includes(file) || isPage(file, manifest)) continue;
    files[file] = file.endsWith(".csv")
      ? digestColumns(folder.text(file))
      : await folder.hash(file);
  }
  const { code, device, arithmetic } = manifest.identity;
  const digests = RUN_DIGESTS.parse({
    format_version: FORMAT_VERSION,
    study: manifest.study,
    command: commandOf(manifest),
    git_commit: manifest.git_commit,
    code,
    device,
    arithmetic: arithmetic ?? null,
    interval_rule: manifest.interval_rule,
    amendments: manifest.amendments,
    settings: manifest.settings,
    inputs: digestInputs(manifest.inputs),
    files,
  });
  return { receipt: folder.json(manifest.receipt_file, FIELDS), digests };
}

/** A study of one's own may have put a path in its settings or its receipt. */
function refusePaths(texts: Record<string, string>, manifest: RecordedManifest): void {
  const paths = [manifest.directory, ...manifest.arguments].filter((word) => /.[\\/]/.test(word));
  for (const [file, text] of Object.entries(texts)) {
    const path = paths.find((one) => text.includes(JSON.stringify(one).slice(1, -1)));
    if (path) throw new InputError(`${file} would hold the path ${path}, so nothing was written`);
  }
}

function readFolder(folder: string): Published {
  return {
    receipt: readJson(join(folder, "receipt.json"), { schema: FIELDS }),
    digests: readJson(join(folder, "digests.json"), { schema: RUN_DIGESTS }),
  };
}

/** As with a result's folder, no option lets a binding receipt give way to a different one. */
async function refuseUnamended(out: string, next: Published): Promise<void> {
  const last = await Promise.try(readFolder, out).catch(() => undefined);
  if (last?.receipt.binding !== true) return;
  const [before, after] = [last, next].map(({ digests, receipt }) =>
    commitmentOf(digests, receipt),
  );
  const changes = unamendedChanges(before, after);
  if (!changes) return;
  throw new InputError(
    `${out} holds a binding receipt that had ${changes}, and this result declares no new amendment. ` +
      "Say what changed in the study's `amendments` and run it again, or publish to another folder",
  );
}

/** Writes receipt.json and digests.json. It runs none of the study's code, so any commit will do. */
export async function publish(
  result: string,
  out: string,
  force = false,
): Promise<Published & { obstacles: string[] }> {
  const folder = new ResultFolder(result);
  folder.refuseLaterFormat();
  if (isInside(folder.path, resolve(out))) {
    throw new InputError(`${out} is inside the result, which would then not verify`);
  }
  if (statSync(out, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError(`${out} is a file, not a folder`);
  }
  const [damage] = await checkFiles(folder);
  const fault = damage ?? checkContents(folder, folder.manifest())[0];
  if (fault) throw new InputError(`${result} is not as its run left it: ${fault}`);

  const manifest = folder.manifest();
  const published = await publishable(folder, manifest);
  const texts = {
    "receipt.json": folder.text(manifest.receipt_file),
    "digests.json": toJson(published.digests),
  };
  refusePaths(texts, manifest);
  await refuseUnamended(out, published);
  for (const [file, text] of Object.entries(texts)) {
    const path = join(out, file);
    if (!force && existsSync(path) && readText(path).replaceAll("\r\n", "\n") !== text) {
      throw new InputError(`${path} is of another run; replace it with --force`);
    }
  }
  const obstacles = await Promise.try(obstaclesToInstalling, folder.path, manifest).catch(
    (error) => [`What it needs is unknown: ${messageOf(error)}`],
  );
  mkdirSync(out, { recursive: true });
  for (const [file, text] of Object.entries(texts)) writeWhole(join(out, file), text);
  return { ...published, obstacles };
}

/** `place` is a folder that `publish` wrote, or the name of one of ours. */
export function readPublished(place: string): Published {
  const ours = existsSync(OURS) ? readdirSync(OURS).sort() : [];
  const isPublished = (folder: string) => existsSync(join(folder, "digests.json"));
  const names = ours.filter((name) => isPublished(join(OURS, name)));
  const isOurs = basename(place) === place && names.includes(place);
  if (!isPublished(place) && !isOurs) {
    throw new InputError(
      `${place} is no published receipt: it has no digests.json. Ours are: ${names.join(", ")}`,
    );
  }
  return readFolder(isPublished(place) ? place : join(OURS, place));
}
