/** The verdict and the gates in words, for the terminal and for the report. */

import {
  badge,
  details,
  type Html,
  html,
  NOT_APPLICABLE,
  paragraph,
  table,
} from "../../run/mod.ts";
import type { Branch, Gates } from "../gates/decide.ts";
import type { Gate, Measure } from "../gates/gate.ts";

export const MEANINGS: Record<Branch, string> = {
  scenes_do_not_fit:
    "The model predicts these scenes no better than token frequencies do, so the checkpoint and the scenes do not belong together. Gates measured on them mean nothing.",
  g0_failed: "The 21 events do not agree with the sampler's parser. The protocol stops here.",
  g1_failed:
    "Too few of the sampler's states have a second origin, or those that do are unlike the rest. The protocol stops here.",
  g2_failed:
    "The protocol supposes that moving the origin alone moves the events beyond noise, most at real origin changes, and enough to change samples. Not all of that holds, so it stops before any fine-tuning.",
  undecided:
    "There are too few scenes or states to pass or fail the gates. This says nothing for or against the premise.",
  premise_holds:
    "Moving the origin alone moves the events, most at real origin changes. Fine-tuning may go ahead, without the feature loss.",
  premise_holds_with_features:
    "Moving the origin alone moves the events, most at real origin changes, and the features too. Fine-tuning may go ahead, with the feature loss.",
};

const TITLES: Record<keyof Gates, string> = {
  fit: "The model fits the scenes",
  G0: "G0, parser",
  G1: "G1, coverage",
  G2: "G2, frozen effect",
  G3: "G3, features",
};

/** Counts in full; other figures to three digits, since a JS can be a millionth. */
export function formatMeasure(value: Measure): string {
  if (value === null) return NOT_APPLICABLE;
  if (typeof value !== "number") {
    return `${formatMeasure(value.estimate)} (${formatMeasure(value.low)} to ${formatMeasure(value.high)})`;
  }
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return value.toFixed(0);
  return Math.abs(value) < 0.001 ? value.toExponential(2) : value.toPrecision(3);
}

const inWords = (name: string) => name.replaceAll("_", " ").replace(/\bjs\b/, "JS");

/** The fit is checked only on given scenes, so its absence is not worth a line. */
function titled(gates: Gates): [title: string, gate: Gate | null][] {
  const names = (Object.keys(TITLES) as (keyof Gates)[]).filter(
    (name) => name !== "fit" || gates.fit,
  );
  return names.map((name) => [TITLES[name], gates[name]]);
}

const outcomeOf = (met: boolean | null) =>
  met === null ? "too little to tell" : met ? "met" : "not met";

export function gateLines(gates: Gates): string[] {
  return titled(gates).flatMap(([title, gate]) => [
    `${title}: ${gate?.status ?? "not run"}`,
    ...Object.entries(gate?.checks ?? {}).map(
      ([name, { value, required, met }]) =>
        `  ${inWords(name).padEnd(30)} ${formatMeasure(value).padEnd(26)} ${required}: ${outcomeOf(met)}`,
    ),
  ]);
}

export function auditSummary({ branch, gates }: { branch: Branch; gates: Gates }): string[] {
  const hint = gates.G3 ? [] : ["", "--past-gates goes on, and marks the result exploratory."];
  return [`Verdict: ${branch}`, MEANINGS[branch], "", ...gateLines(gates), ...hint];
}

/** Almost any state has a second origin that fits, so G1 alone flatters the coverage. */
function stricterCoverage(figures: Gate["figures"]): Html {
  const share = (name: string) => formatMeasure(figures[`paired_${name}`]);
  return paragraph(
    `Stricter shares of the origin changes: a second origin inside the sampler's range, ${share("in_clamp_range")}; `,
    `one that hides no committed row, ${share("hiding_no_row")}; one that does both, ${share("meeting_both")}; `,
    `one at another y, ${share("with_other_y")}.`,
  );
}

function gateTable(title: string, gate: Gate | null): Html {
  if (!gate) return html`<h3>${title} ${badge(null, "not run")}</h3>`;
  const passed = gate.status === "undecided" ? null : gate.status === "pass";
  const checks = Object.entries(gate.checks).map(([name, { value, required, met }]) => [
    inWords(name),
    formatMeasure(value),
    html`${required} ${badge(met, met === null ? "unknown" : outcomeOf(met))}`,
  ]);
  const figures = Object.entries(gate.figures).map(([name, value]) => [
    inWords(name),
    formatMeasure(value),
  ]);
  return html`<h3>${title} ${badge(passed, gate.status)}</h3>
${table(["Check", "Found", "Required"], checks)}
${"paired_meeting_both" in gate.figures && stricterCoverage(gate.figures)}
${details("Figures that decide nothing", table(["Figure", "Found"], figures))}`;
}

export const gateTables = (gates: Gates): Html[] =>
  titled(gates).map(([title, gate]) => gateTable(title, gate));
