/** A reader's result beside a published receipt: what agrees, what differs, what was not compared. */
import { NOT_APPLICABLE } from "../judging/figures.ts";
import { isContainer, show } from "./differences.ts";
import {
  columnsOf,
  evidenceFiles,
  type Published,
  publishable,
  type RunDigests,
} from "./published.ts";
import type { RecordedManifest, ResultFolder } from "./result.ts";

export interface Agreement {
  /** The published run's. */
  command: string;
  git_commit: string | null;
  agrees: string[];
  differs: string[];
  not_compared: string[];
}

const WHY_NOT_COMPARED = {
  wording: "worded otherwise",
  here: "only in this result, whose code is other",
  there: "only in the published run, whose code is other",
};

type Outcome = "same" | "different" | keyof typeof WHY_NOT_COMPARED;

/** One value, or one digest, on both sides. */
interface Match {
  path: string[];
  outcome: Outcome;
  here: unknown;
  there: unknown;
}

/** A list of things with distinct names, such as gates, may be put in another order. */
function partsOf(container: object): Map<string, unknown> {
  const parts = Object.entries(container);
  const named = new Map(parts.map(([, part]) => [part?.name, part]));
  const isNamed =
    named.size === parts.length && named.keys().every((key) => typeof key === "string");
  return Array.isArray(container) && isNamed ? named : new Map(parts);
}

const isWords = (value: unknown) =>
  typeof value === "string" && value.includes(" ") && value !== NOT_APPLICABLE;

function match(here: unknown, there: unknown, path: string[] = []): Match[] {
  const leaf = (outcome: Outcome) => [{ path, outcome, here, there }];
  if (here === undefined || there === undefined)
    return leaf(there === undefined ? "here" : "there");
  if (!isContainer(here) || !isContainer(there)) {
    if (here === there) return leaf("same");
    return leaf(isWords(here) && isWords(there) ? "wording" : "different");
  }
  const [ours, theirs] = [here, there].map(partsOf);
  // An item more or less in a plain list is another value, and no new field.
  const isPlainList = Array.isArray(here) && (ours.has("0") || theirs.has("0"));
  if (isPlainList && ours.size !== theirs.size) return leaf("different");
  return [...new Set([...theirs.keys(), ...ours.keys()])].flatMap((key) =>
    match(ours.get(key), theirs.get(key), [...path, key]),
  );
}

/** Files each match under its outcome. Only other code may give other fields, columns or files. */
class Tally {
  readonly differs: string[] = [];
  readonly skipped = new Map<string, Set<string>>();

  constructor(private readonly isSameCode: boolean) {}

  /** Returns those that agree. `say` words a difference. */
  add(matches: Match[], nameOf: (path: string[]) => string, say: (one: Match) => string): Match[] {
    for (const one of matches) {
      const { outcome, path } = one;
      if (outcome === "same") continue;
      if (outcome === "different" || (outcome !== "wording" && this.isSameCode)) {
        this.differs.push(`${nameOf(path)} ${say(one)}`);
      } else this.skipped.getOrInsert(WHY_NOT_COMPARED[outcome], new Set()).add(nameOf(path));
    }
    return matches.filter(({ outcome }) => outcome === "same");
  }
}

const sayValues = ({ here, there }: Match) =>
  `is ${show(here)} here, but ${show(there)} in the published run`;

function sayDigests({ outcome }: Match): string {
  if (outcome === "different") return "differs from the published run's";
  return outcome === "here" ? "is not in the published run" : "is missing here";
}

/** Other code may reword a column that has a sentence in it. */
function excuseSentences(matches: Match[], folder: ResultFolder): Match[] {
  const tables = new Map<string, Record<string, string[]>>();
  return matches.map((one) => {
    const [file, column] = one.path;
    if (one.outcome !== "different" || column === undefined) return one;
    const table = tables.getOrInsertComputed(file, () => columnsOf(folder.text(file)));
    return table[column].some((cell) => /^[A-Z].* .* /.test(cell))
      ? { ...one, outcome: "wording" }
      : one;
  });
}

/** Whether a run binds is a fact about its checkout. A rerun from a zip file is no less true. */
const figuresOf = ({ binding, non_binding_reasons, ...figures }: Published["receipt"]) => figures;

/** Notes whatever makes this another run than the published one. */
function compareRuns(tally: Tally, here: RunDigests, there: RunDigests): void {
  const whatRan = ({ study, device, arithmetic }: RunDigests) => ({ study, device, arithmetic });
  tally.add(match(whatRan(here), whatRan(there)), ([name]) => `the ${name}`, sayValues);
  if (here.study !== there.study) return;
  for (const one of match(here.inputs, there.inputs)) {
    if (one.outcome !== "same") tally.differs.push(`the input ${one.path} ${sayDigests(one)}`);
  }
  const settings = match(here.settings, there.settings).map((one) =>
    one.outcome === "wording" ? { ...one, outcome: "different" as const } : one,
  );
  tally.add(settings, (path) => `the setting ${path.join(".")}`, sayValues);
}

export async function agreementWith(
  published: Published,
  folder: ResultFolder,
  manifest: RecordedManifest,
): Promise<Agreement> {
  const own = await publishable(folder, manifest);
  const [here, there] = [own.digests, published.digests];
  const source = { command: there.command, git_commit: there.git_commit };
  const isSameCode = here.code === there.code;
  const tally = new Tally(isSameCode);
  compareRuns(tally, here, there);
  if (tally.differs.length > 0) {
    const not_compared = ["the verdict, figures and tables, since this is not the same run"];
    return { ...source, agrees: [], differs: tally.differs, not_compared };
  }

  const figures = match(figuresOf(own.receipt), figuresOf(published.receipt));
  const sameFigures = tally.add(figures, (path) => path.join("."), sayValues);
  const digests = match(here.files, there.files);
  const files = isSameCode ? digests : excuseSentences(digests, folder);
  const nameOf = ([file, column]: string[]) => (column ? `the column ${column} of ${file}` : file);
  tally.add(files, nameOf, sayDigests);

  const evidence = evidenceFiles(folder, manifest);
  const sameFiles = evidence.filter((file) => Bun.deepEquals(here.files[file], there.files[file]));
  const sameColumns = files.filter(
    ({ outcome, path }) => outcome === "same" && !sameFiles.includes(path[0]),
  );
  const pages = folder.files.filter((file) => !evidence.includes(file) && !/\.json$/.test(file));
  const verdict = published.receipt.branch;
  return {
    ...source,
    agrees: [
      `the study, its inputs and its settings${isSameCode ? ", and the code" : ""}`,
      ...(own.receipt.branch === verdict ? [`the verdict, ${verdict}`] : []),
      `${sameFigures.length} of the ${figures.length} values in the receipt, exactly`,
      ...(sameFiles.length > 0 ? [`these files: ${sameFiles.join(", ")}`] : []),
      ...(sameColumns.length > 0 ? [`${sameColumns.length} columns of the other tables`] : []),
    ],
    differs: tally.differs,
    not_compared: [
      ...(isSameCode ? [] : ["the code, which has changed"]),
      "whether the run binds, and when and where it ran",
      `pages and pictures: ${pages.join(", ")}`,
      ...[...tally.skipped].map(([why, names]) => `${why}: ${[...names].join(", ")}`),
    ],
  };
}
