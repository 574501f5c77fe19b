/** The one comparison of two trees of JSON. Receipts, manifests and lists of digests all go through it. */

/** One place in both trees. */
export interface Match {
  /** As in `scores.0.lane`. */
  name: string;
  path: string[];
  recorded: unknown;
  found: unknown;
  /** What is `missing` was only recorded, and what is `added` was only found. */
  outcome: "same" | "changed" | "missing" | "added" | "prose";
}

export interface Rules {
  /** How far two numbers may be apart. */
  tolerance?: number;
  /** Globs for the names that hold only wording. Text there is set aside, and not compared. */
  prose?: readonly string[];
}

const isTree = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

const lengthOf = (tree: object) => (Array.isArray(tree) ? tree.length : undefined);

/** No declaration can make wording of the verdict. */
export const isProse = (name: string, prose: readonly string[] = []): boolean =>
  name !== "branch" && prose.some((pattern) => new Bun.Glob(pattern).match(name));

/** Goes down as far as both trees have the same form. A list of another length is another value. */
export function compareTrees(
  recorded: unknown,
  found: unknown,
  rules: Rules = {},
  path: string[] = [],
): Match[] {
  const name = path.join(".");
  const leaf = (outcome: Match["outcome"]) => [{ name, path, recorded, found, outcome }];
  if (found === undefined) return recorded === undefined ? [] : leaf("missing");
  if (recorded === undefined) return leaf("added");
  if (isTree(recorded) && isTree(found) && lengthOf(recorded) === lengthOf(found)) {
    const [before, now] = [recorded, found].map((tree) => new Map(Object.entries(tree)));
    return [...new Set([...before.keys(), ...now.keys()])].flatMap((key) =>
      compareTrees(before.get(key), now.get(key), rules, [...path, key]),
    );
  }
  if (typeof recorded === "number" && typeof found === "number") {
    return leaf(Math.abs(recorded - found) <= (rules.tolerance ?? 0) ? "same" : "changed");
  }
  const areTexts = typeof recorded === "string" && typeof found === "string";
  if (areTexts && isProse(name, rules.prose)) return leaf("prose");
  return leaf(recorded === found ? "same" : "changed");
}

/** A sentence for each name whose digest is not the same in both lists. */
export function digestDifferences(
  recorded: object,
  found: object,
  phrases: Partial<Record<Match["outcome"], string>>,
): string[] {
  return compareTrees(recorded, found)
    .flatMap(({ name, outcome }) => (phrases[outcome] ? [`${name} ${phrases[outcome]}`] : []))
    .sort();
}

/** A value, for a message. */
export const show = (value: unknown): string => (JSON.stringify(value) ?? "absent").slice(0, 200);
