/** Naming what differs, between two lists of digests, two records or two files. */

type Digests = Record<string, string>;
type Phrases = Record<"changed" | "missing" | "added", string>;

export function digestDifferences(recorded: Digests, found: Digests, phrases: Phrases): string[] {
  return [...new Set([...Object.keys(recorded), ...Object.keys(found)])].sort().flatMap((name) => {
    if (!Object.hasOwn(found, name)) return [`${name} ${phrases.missing}`];
    if (!Object.hasOwn(recorded, name)) return [`${name} ${phrases.added}`];
    return recorded[name] === found[name] ? [] : [`${name} ${phrases.changed}`];
  });
}

export interface Difference {
  path: string;
  recorded: unknown;
  found: unknown;
}

/** A value, for a message. */
export const show = (value: unknown) => (JSON.stringify(value) ?? "absent").slice(0, 200);

export const isContainer = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

const below = (path: string, key: string) => (path ? `${path}.${key}` : key);

/** An object that was found may have only some of the record's fields. A list must be whole. */
export function differences(
  recorded: unknown,
  found: unknown,
  tolerance: number,
  path = "",
): Difference[] {
  if (isContainer(recorded) && isContainer(found)) {
    const length = (value: object) => (Array.isArray(value) ? value.length : -1);
    if (length(recorded) !== length(found)) return [{ path, recorded, found }];
    return Object.keys(found).flatMap((key) =>
      differences(recorded[key], found[key], tolerance, below(path, key)),
    );
  }
  if (found === undefined) return [];
  const areNumbers = typeof recorded === "number" && typeof found === "number";
  const agree = areNumbers ? Math.abs(recorded - found) <= tolerance : recorded === found;
  return agree ? [] : [{ path, recorded, found }];
}

/** The paths in a record that none of the `derived` parts reaches. */
export function uncovered(recorded: unknown, derived: readonly unknown[], path = ""): string[] {
  if (derived.length === 0 && path) return [path];
  if (!isContainer(recorded)) return [];
  return Object.entries(recorded).flatMap(([key, value]) => {
    const parts = derived.filter(isContainer).filter((part) => Object.hasOwn(part, key));
    return uncovered(
      value,
      parts.map((part) => part[key]),
      below(path, key),
    );
  });
}

/** For a table, the start of the first line that differs usually names its task. */
export function describeFileDifference(
  file: string,
  recorded: Buffer,
  found: Buffer,
  source: string,
): string {
  if (!/\.(csv|jsonl?|md|sha256)$/.test(file)) return `${file} differs from ${source}`;
  const [ours, theirs] = [recorded, found].map((bytes) => bytes.toString().split("\n"));
  const lines = [...Array(Math.max(ours.length, theirs.length)).keys()];
  const differing = lines.filter((line) => ours[line] !== theirs[line]);
  const start = JSON.stringify((ours[differing[0]] || theirs[differing[0]] || "").slice(0, 70));
  const where = differing.length === 1 ? "in line" : `in ${differing.length} lines, first in line`;
  return `${file} differs from ${source} ${where} ${differing[0] + 1}: ${start}`;
}
