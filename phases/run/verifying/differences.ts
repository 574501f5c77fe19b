/** Naming what differs, between two lists of digests, two receipts or two files. */

export interface Phrases {
  changed: string;
  missing: string;
  added: string;
}

type Digests = Record<string, string>;

export function digestDifferences(recorded: Digests, found: Digests, phrases: Phrases): string[] {
  return [...new Set([...Object.keys(recorded), ...Object.keys(found)])].sort().flatMap((name) => {
    if (!Object.hasOwn(found, name)) return [`${name} ${phrases.missing}`];
    if (!Object.hasOwn(recorded, name)) return [`${name} ${phrases.added}`];
    return recorded[name] === found[name] ? [] : [`${name} ${phrases.changed}`];
  });
}

export interface FigureDifference {
  figure: string;
  recorded: string;
  found: string;
}

const isContainer = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** With a `tolerance`, what was found is a part of the record, derived from rounded tables. */
export function figureDifferences(
  recorded: unknown,
  found: unknown,
  tolerance?: number,
  figure = "",
): FigureDifference[] {
  if (isContainer(recorded) && isContainer(found)) {
    const isPart = tolerance !== undefined && !Array.isArray(found);
    const keys = new Set([...Object.keys(found), ...(isPart ? [] : Object.keys(recorded))]);
    return [...keys].flatMap((key) =>
      figureDifferences(recorded[key], found[key], tolerance, figure ? `${figure}.${key}` : key),
    );
  }
  const agree =
    typeof recorded === "number" && typeof found === "number"
      ? Math.abs(recorded - found) <= (tolerance ?? 0)
      : recorded === found;
  const show = (value: unknown) =>
    typeof value === "number" ? String(value) : (JSON.stringify(value) ?? "absent");
  return agree ? [] : [{ figure, recorded: show(recorded), found: show(found) }];
}

/** For a table, the start of the first line that differs usually names its task. */
export function describeFileDifference(file: string, recorded: Buffer, found: Buffer): string {
  if (!/\.(csv|jsonl?|md|sha256)$/.test(file)) return `${file} differs from the rerun's`;
  const [ours, theirs] = [recorded, found].map((bytes) => bytes.toString().split("\n"));
  const lines = [...Array(Math.max(ours.length, theirs.length)).keys()];
  const differing = lines.filter((line) => ours[line] !== theirs[line]);
  const start = JSON.stringify((ours[differing[0]] || theirs[differing[0]] || "").slice(0, 70));
  const where = differing.length === 1 ? "in line" : `in ${differing.length} lines, first in line`;
  return `${file} differs from the rerun's ${where} ${differing[0] + 1}: ${start}`;
}
