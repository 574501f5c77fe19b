/** A reader's result beside a published receipt: what agrees, what differs, what was not compared. */
import { compareTrees, type Match, show } from "./compare.ts";
import type { Ledger } from "./ledger.ts";
import { type Published, publishable } from "./published.ts";
import { isPage } from "./result.ts";

export interface Agreement {
  /** The published run's. */
  command: string;
  git_commit: string | null;
  agrees: string[];
  differs: string[];
  not_compared: string[];
}

const WHY_NOT_COMPARED = {
  prose: "worded otherwise",
  added: "only in this result, whose code is other",
  missing: "only in the published run, whose code is other",
};

const DIGEST_PHRASES: Partial<Record<Match["outcome"], string>> = {
  changed: "differs from the published run's",
  added: "is not in the published run",
  missing: "is missing here",
};

const sayValues = ({ name, recorded, found }: Match) =>
  `${name} is ${show(found)} here, but ${show(recorded)} in the published run`;

const nameOfFile = ({ path: [file, column] }: Match) =>
  column === undefined ? file : `the column ${column} of ${file}`;

const sayDigests = (one: Match) => `${nameOfFile(one)} ${DIGEST_PHRASES[one.outcome]}`;

const isSame = ({ recorded, found, outcome }: Match) => outcome === "same" || recorded === found;

/** Whether a run binds is a fact about its checkout. A rerun from a zip file is no less true. */
const figuresOf = ({ binding, non_binding_reasons, ...figures }: Published["receipt"]) => figures;

export async function agreementWith(
  published: Published,
  { folder, manifest, leeway }: Pick<Ledger, "folder" | "manifest" | "leeway">,
): Promise<Agreement> {
  const own = await publishable(folder, manifest);
  const [there, here] = [published.digests, own.digests];
  const source = { command: there.command, git_commit: there.git_commit };
  const isSameCode = here.code === there.code;
  /** Only other code may have other settings, fields, columns or files, and none may lack a verdict. */
  const differs = ({ name, outcome }: Match) =>
    outcome === "changed" ||
    ((outcome === "added" || outcome === "missing") && (isSameCode || name === "branch"));

  const settings = compareTrees(there.settings, here.settings);
  const otherRun = [
    ...(["study", "device", "arithmetic"] as const)
      .flatMap((key) => compareTrees(there[key], here[key], {}, [key]).filter(differs))
      .map((one) => `the ${sayValues(one)}`),
    ...compareTrees(there.inputs, here.inputs)
      .filter((one) => !isSame(one))
      .map((one) => `the input ${sayDigests(one)}`),
    ...settings.filter(differs).map((one) => `the setting ${sayValues(one)}`),
  ];
  if (otherRun.length > 0) {
    const not_compared = ["the verdict, figures and tables, since this is not the same run"];
    return { ...source, agrees: [], differs: otherRun, not_compared };
  }

  // The same code words a run otherwise only if one of the two does not bind.
  const standingOf = ({ receipt }: Published) => receipt.non_binding_reasons;
  const isSameWording = isSameCode && Bun.deepEquals(standingOf(published), standingOf(own));
  const rules = { prose: isSameWording ? [] : leeway.prose };
  const figures = compareTrees(figuresOf(published.receipt), figuresOf(own.receipt), rules);
  const files = compareTrees(there.files, here.files, rules);

  const skipped = [
    ...settings.map((one) => ({ ...one, label: `the setting ${one.name}` })),
    ...figures.map((one) => ({ ...one, label: one.name })),
    ...files.map((one) => ({ ...one, label: nameOfFile(one) })),
  ].filter((one) => !isSame(one) && !differs(one));
  const otherFiles = new Set(files.filter((one) => !isSame(one)).map(({ path }) => path[0]));
  const sameFiles = Object.keys(here.files).filter((file) => !otherFiles.has(file));
  const sameColumns = files.filter((one) => isSame(one) && otherFiles.has(one.path[0]));
  const differences = [
    ...figures.filter(differs).map(sayValues),
    ...files.filter(differs).map(sayDigests),
  ];
  const [ruleHere, ruleThere] = [here, there].map((run) => run.interval_rule ?? "percentile");
  if (differences.length > 0 && ruleHere !== ruleThere) {
    differences.unshift(
      `intervals follow the ${ruleHere} rule here, but the ${ruleThere} rule in the published run`,
    );
  }
  const verdict = published.receipt.branch;
  return {
    ...source,
    agrees: [
      `the study, its inputs and its settings${isSameCode ? ", and the code" : ""}`,
      ...(own.receipt.branch === verdict ? [`the verdict, ${verdict}`] : []),
      `${figures.filter(isSame).length} of the ${figures.length} values in the receipt, exactly`,
      ...(sameFiles.length > 0 ? [`these files: ${sameFiles.join(", ")}`] : []),
      ...(sameColumns.length > 0 ? [`${sameColumns.length} columns of the other tables`] : []),
    ],
    differs: differences,
    not_compared: [
      ...(isSameCode ? [] : ["the code, which has changed"]),
      "whether the run binds, and when and where it ran",
      `pages: ${folder.files.filter((file) => isPage(file, manifest)).join(", ")}`,
      ...Object.entries(WHY_NOT_COMPARED).flatMap(([outcome, why]) => {
        const labels = skipped.filter((one) => one.outcome === outcome).map(({ label }) => label);
        return labels.length > 0 ? [`${why}: ${labels.join(", ")}`] : [];
      }),
    ],
  };
}
