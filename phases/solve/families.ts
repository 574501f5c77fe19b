/** `--families`: which of the solver's families search, and a user's own from files. */
import { existsSync, realpathSync } from "node:fs";
import * as arc from "../arc/mod.ts";
import { InputError, messageOf, sourceDigest } from "../run/mod.ts";
import * as solver from "../solver/mod.ts";
import { FAMILIES, type Family } from "../solver/mod.ts";

/** Plain data, from which any worker can load the same families. */
export interface FamilyChoice {
  /** Ours, by name. */
  readonly names: readonly string[];
  /** The digest covers the file and all that it imports. */
  readonly files: readonly { path: string; digest: string }[];
}

const OURS = FAMILIES.map(({ name }) => name);

/** A user's file gets the running gaugelab, wherever it lies, and even inside an executable. */
function offerLibraries(): void {
  Bun.plugin({
    name: "gaugelab",
    setup(build) {
      build.module("gaugelab/arc", () => ({ exports: { ...arc }, loader: "object" }));
      build.module("gaugelab/solver", () => ({ exports: { ...solver }, loader: "object" }));
    },
  });
}

function isFamily(value: unknown): value is Family {
  const { name, search, apply, describe } = Object(value);
  return typeof name === "string" && [search, apply, describe].every((f) => f instanceof Function);
}

async function familiesIn(path: string): Promise<Family[]> {
  offerLibraries();
  const exported = await import(path).catch((error) => {
    throw new InputError(`--families: ${path} cannot be loaded: ${messageOf(error)}`);
  });
  const families = [...new Set(Object.values(exported).flat())].filter(isFamily);
  if (families.length > 0) return families.filter((family) => !FAMILIES.includes(family));
  throw new InputError(
    `--families: ${path} exports no family, which is an object with name, search, apply and describe`,
  );
}

export async function loadFamilies({ names, files }: FamilyChoice): Promise<Family[]> {
  const theirs = await Promise.all(files.map(({ path }) => familiesIn(path)));
  return [...theirs.flat(), ...FAMILIES.filter(({ name }) => names.includes(name))];
}

/** Each item is a name of ours, `none`, or a file. If all are files, they join all of ours. */
export async function chooseFamilies(items: readonly string[] = []): Promise<FamilyChoice> {
  const paths = items.filter((item) => item !== "none" && !OURS.includes(item));
  const unknown = paths.find((path) => !existsSync(path));
  if (unknown) {
    throw new InputError(`--families: ${unknown} is neither a file nor one of ${OURS.join(", ")}`);
  }
  const names = paths.length === items.length ? OURS : OURS.filter((name) => items.includes(name));
  const files = [...new Set(paths.map((path) => realpathSync(path)))].map((path) => ({
    path,
    digest: sourceDigest(path),
  }));
  const loaded = (await loadFamilies({ names, files })).map(({ name }) => name);
  const repeated = loaded.find((name, i) => loaded.indexOf(name) !== i);
  if (repeated) throw new InputError(`--families: two families are called ${repeated}`);
  if (loaded.length === 0) throw new InputError("--families leaves no family to search with");
  return { names, files };
}
