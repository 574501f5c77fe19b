/** Reading a result folder that may come from a stranger. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../errors.ts";
import { listFiles } from "../executing/folder.ts";
import { FORMAT_VERSION } from "../executing/store.ts";

const digests = z.record(z.string(), z.string());

export const HASHES = digests;
export const RECEIPT = z.record(z.string(), z.unknown());
export const MANIFEST = z.looseObject({
  study: z.string(),
  standing: z.enum(["binding", "demo", "exploratory"]),
  non_binding_reasons: z.array(z.string()),
  receipt_file: z.string(),
  barriers: digests,
  script: z.string(),
  arguments: z.array(z.string()),
  directory: z.string(),
  identity: z.looseObject({ device: z.string() }),
  settings: RECEIPT,
  inputs: digests,
  source_hashes: digests,
  unit_digests: z.record(z.string(), digests),
});

export type RecordedManifest = z.infer<typeof MANIFEST>;

export class ResultFolder {
  readonly path: string;
  readonly files: string[];

  constructor(path: string) {
    this.path = resolve(path);
    if (!existsSync(path)) throw new InputError(`${path} does not exist`);
    if (!statSync(path).isDirectory())
      throw new InputError(`${path} is a file; give the result's folder`);
    if (!["manifest.json", "hashes.json"].some((file) => existsSync(join(path, file)))) {
      throw new InputError(`${path} is no result folder: it has no manifest.json or hashes.json`);
    }
    this.files = listFiles(path);
  }

  /** Only what is listed can be read, so a name in a manifest cannot lead out of the folder. */
  bytes(file: string): Buffer {
    if (!this.files.includes(file)) throw new Error(`${file} is missing`);
    return readFileSync(join(this.path, file));
  }

  text = (file: string): string => this.bytes(file).toString();

  json<Shape extends z.ZodType>(file: string, shape: Shape): z.infer<Shape> {
    const text = this.text(file);
    let value: { format_version?: unknown } | null;
    try {
      value = JSON.parse(text);
    } catch (error) {
      throw new Error(`${file} is damaged: ${messageOf(error)}`);
    }
    const version = value?.format_version;
    if (file === "manifest.json" && typeof version === "number" && version > FORMAT_VERSION) {
      throw new InputError(
        `${file} has format ${version}; this gaugelab reads format ${FORMAT_VERSION}`,
      );
    }
    const parsed = shape.safeParse(value);
    if (parsed.success) return parsed.data;
    const [{ path, message }] = parsed.error.issues;
    throw new Error(`${file} is damaged at ${path.join(".") || "its top"}: ${message}`);
  }
}
