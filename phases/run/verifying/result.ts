/** Reading a result folder that may come from a stranger. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.ts";
import { listFiles } from "../executing/folder.ts";
import { hashPieces } from "../executing/kept.ts";
import { parseJson, validated } from "../json.ts";
import type { Standing } from "../judging/standing.ts";
import { FORMAT_VERSION } from "../provenance/identity.ts";
import { fromCsv, sha256 } from "../reporting/formats.ts";

export const DIGESTS = z.record(z.string(), z.string());
export const FIELDS = z.record(z.string(), z.unknown());
export const INTERVAL_RULE = z.enum(["student", "percentile"]).optional();
const MANIFEST = z.looseObject({
  study: z.string(),
  standing: z.enum(["binding", "demo", "exploratory"]),
  non_binding_reasons: z.array(z.string()),
  reasons_found: z.array(z.string()).optional(),
  amendments: z.array(z.string()).optional(),
  files: z.array(z.string()).optional(),
  interval_rule: INTERVAL_RULE,
  receipt_file: z.string(),
  barriers: DIGESTS,
  script: z.string(),
  arguments: z.array(z.string()),
  directory: z.string(),
  identity: z.looseObject({ device: z.string() }),
  settings: FIELDS,
  git_commit: z
    .string()
    .regex(/^[\da-f]{40,64}$/)
    .nullable(),
  backend: z.looseObject({ name: z.string(), arithmetic: z.string().optional() }).nullable(),
  stages: z.array(FIELDS),
  inputs: DIGESTS,
  source_hashes: DIGESTS,
  unit_digests: z.record(z.string(), DIGESTS),
});

export type RecordedManifest = z.infer<typeof MANIFEST>;

export function recordedStanding(manifest: RecordedManifest): Standing {
  const { standing: kind, non_binding_reasons: reasons, amendments } = manifest;
  return { kind, reasons, amendments };
}

/** A page, or a table that serves only a page. What stood at a barrier is evidence, whatever its name. */
export function isPage(file: string, { barriers }: RecordedManifest): boolean {
  return /^report-data\/|\.(md|html)$/.test(file) && !Object.hasOwn(barriers, file);
}

export const digestOf = (value: unknown): string => sha256(JSON.stringify(value));

/** A digest for each column of a table, so that a later one can be added. */
export function digestColumns(csv: string): Record<string, string> {
  // The header is read twice, so that a table without rows still has its columns.
  const [header = {}, ...rows] = fromCsv(`${csv.split("\n", 1)[0]}\n${csv}`);
  return Object.fromEntries(
    Object.keys(header).map((column) => [column, digestOf(rows.map((row) => row[column]))]),
  );
}

/** Git may change a text file's line ends, either way. Its hash tells which the run wrote. */
function withRecordedLineEnds(bytes: Buffer, hash?: string): Buffer {
  if (!hash || bytes.includes(0) || sha256(bytes) === hash) return bytes;
  const lines = bytes.toString("latin1").split(/\r?\n/);
  const spellings = ["\n", "\r\n"].map((end) => Buffer.from(lines.join(end), "latin1"));
  return spellings.find((one) => sha256(one) === hash) ?? bytes;
}

export class ResultFolder {
  readonly path: string;
  readonly files: string[];
  private readonly recordedHashes: Record<string, string> = {};
  private readonly hashes = new Map<string, Promise<string>>();

  constructor(path: string) {
    this.path = resolve(path);
    if (!existsSync(path)) throw new InputError(`${path} does not exist`);
    if (!statSync(path).isDirectory())
      throw new InputError(`${path} is a file; give the result's folder`);
    if (!["manifest.json", "hashes.json"].some((file) => existsSync(join(path, file)))) {
      throw new InputError(`${path} is no result folder: it has no manifest.json or hashes.json`);
    }
    this.files = listFiles(path);
    try {
      this.recordedHashes = this.json("hashes.json", DIGESTS);
    } catch {
      // A fault of the result, which `checkFiles` reports.
    }
  }

  has = (file: string): boolean => this.files.includes(file);

  /** Only what is listed can be read, so a name in a manifest cannot lead out of the folder. */
  private pathOf(file: string): string {
    const path = join(this.path, file);
    if (this.has(file) && statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
    throw new Error(`${file} is missing`);
  }

  /** As the run wrote them. */
  bytes = (file: string): Buffer =>
    withRecordedLineEnds(readFileSync(this.pathOf(file)), this.recordedHashes[file]);

  text = (file: string): string => this.bytes(file).toString();

  hash(file: string): Promise<string> {
    return this.hashes.getOrInsertComputed(file, async () => {
      // A file may not fit in memory, so it is read whole only if its hash is another.
      const hash = await hashPieces(Bun.file(this.pathOf(file)).stream());
      return hash === (this.recordedHashes[file] ?? hash) ? hash : sha256(this.bytes(file));
    });
  }

  json<Value>(file: string, shape: z.ZodType<Value>): Value {
    const where = `${file} is damaged`;
    return validated(shape, parseJson(this.text(file), where), where);
  }

  manifest(): RecordedManifest {
    return this.json("manifest.json", MANIFEST);
  }

  /** A later format is no fault of the result. A damaged manifest is, and is reported as one. */
  refuseLaterFormat(): void {
    const text = this.has("manifest.json") ? this.text("manifest.json") : "";
    const version = Number(/"format_version": ?(\d+)/.exec(text)?.[1]);
    if (!(version > FORMAT_VERSION)) return;
    throw new InputError(
      `manifest.json has format ${version}; this gaugelab reads format ${FORMAT_VERSION}`,
    );
  }
}
