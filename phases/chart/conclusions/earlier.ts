/** How results from before an amendment are opened. Each keeps the rules that it was made under. */

import { gate, type StoredResult } from "../../run/mod.ts";
import { type JudgedGate, recorded } from "../gates/gate.ts";
import type { Findings } from "../outcomes/findings.ts";
import { CONTROLS } from "../outcomes/verdict.ts";
import { type Rules, USUAL_RULES } from "../rules.ts";
import { fromTable } from "../tables.ts";
import type { Arm } from "../training/arms.ts";

/** What a result's settings say of its rules. The first results have no `amendment`. */
export type Dated = { amendment?: string };

/** They required less, and judged every sampler as they did the shipped one. */
const FIRST_RULES: Rules = {
  ...USUAL_RULES,
  omitted: [
    "jump_over_dropout_noise",
    "coupled_divergence_with_seam",
    ...CONTROLS.map((arm) => `coupled_divergence_against_${arm}`),
    ...CONTROLS.map((arm) => `event_js_excess_against_${arm}`),
  ],
};

export const rulesOf = ({ amendment }: Dated, yRange = USUAL_RULES.yRange): Rules =>
  amendment ? { ...USUAL_RULES, yRange } : FIRST_RULES;

/** The first receipts say whether each figure alone met its threshold, however small the sample. */
function recordedAtFirst(judged: JudgedGate) {
  const checks = judged.results.map(({ name, figure, threshold }) => {
    const passes = gate({ name, subject: name, figure, threshold }).status === "pass";
    const isCount = /scenes|states|matched/.test(name);
    const met = figure === null || (isCount && !passes) ? null : passes;
    return [name, { ...judged.checks[name], met }];
  });
  return { ...recorded(judged), checks: Object.fromEntries(checks) };
}

export const recorderOf = ({ amendment }: Dated) => (amendment ? recorded : recordedAtFirst);

/** The first results are judged from their tables, and any measurements that they kept are not read. */
export const isJudgedFromTables = ({ amendment }: Dated): boolean => !amendment;

export function readFindings({ read }: StoredResult, method: Arm): Findings {
  const rows = <Row>(file: string) => fromTable<Row>(read(file).replaceAll("latent_", ""));
  return {
    method,
    latent: read("comparisons.csv").includes("latent_"),
    figures: rows("figures.csv"),
    seeds: rows("seeds.csv"),
    comparisons: rows("comparisons.csv"),
  };
}
