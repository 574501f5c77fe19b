/** The findings in words: the tables and sentences that the terminal, Markdown and HTML share. */
import {
  escapeMarkdown,
  type Figure,
  formatFigure,
  markdownTable,
  NOT_APPLICABLE,
  type Standing,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import { BRANCHES, type Judgement } from "../judge/branches.ts";
import { type Check, isVacuous, uniquenessInContext } from "../judge/gates.ts";
import { RADII, THRESHOLDS } from "../settings.ts";
import { geometryFigures, outcomeOf, PUBLISHED } from "./receipt.ts";

/** A check whose threshold is 0 counts cases; the others are shares. */
function show({ atMost }: Check, value: Figure): string {
  return formatFigure(value, atMost === 0 ? 0 : 3);
}

export const GATE_HEADER = [
  "Gate and check",
  "Found",
  "At most",
  "Result",
  "Random outputs",
  "Published",
];

/** A row for each gate, then one for each of its checks. */
export function gateRows({ primary, control }: Findings) {
  const controls = Object.values(control);
  return Object.values(primary.gates).flatMap((gate, g) => [
    {
      isGate: true,
      name: gate.name.replaceAll("_", "-"),
      figures: ["", ""],
      passed: gate.passed,
      beside: [outcomeOf(controls[g].passed), ""],
    },
    ...gate.checks.map((check, c) => ({
      isGate: false,
      name: check.words,
      figures: [show(check, check.value), show(check, check.atMost)],
      passed: check.passed,
      beside: [
        show(check, controls[g].checks[c].value),
        check.name in PUBLISHED ? show(check, PUBLISHED[check.name]) : "",
      ],
    })),
  ]);
}

function gateCells(findings: Findings): string[][] {
  return gateRows(findings).map(({ isGate, name, figures, passed, beside }) => [
    isGate ? name : `  ${name}`,
    ...figures,
    outcomeOf(passed),
    ...beside,
  ]);
}

/** Names the tasks that the oracle can say too little about. */
function vacuousTasks({ primary }: Findings): string[] {
  const ids = [...new Set(primary.evidence.contexts.filter(isVacuous).map(({ taskId }) => taskId))];
  const more = ids.length > 6 ? ` and ${ids.length - 6} more` : "";
  return ids.length > 0
    ? [`Tasks with vacuous sketches: ${ids.slice(0, 6).join(", ")}${more}.`]
    : [];
}

/** What lies behind the gates' figures, and how little they show. */
export function caveats(findings: Findings): string[] {
  const { primary, control } = findings;
  const { ceiling, perTask } = uniquenessInContext(primary.evidence.contexts);
  const cleared = Object.values(control).filter(({ passed }) => passed).length;
  const applicable = Object.values(control).filter(({ passed }) => passed !== null).length;
  return [
    ...vacuousTasks(findings),
    `A task's leave-one-out contexts share one sketch, so distinct sketches per context cannot ` +
      `pass ${formatFigure(ceiling, 2)} here. Per task, uniqueness is ${formatFigure(perTask, 2)}.`,
    `With noise for outputs the oracle clears ${cleared} of ${applicable} gates.`,
    "The published figures come from another oracle, on the protocol's register.",
  ];
}

export const GEOMETRY_HEADER = ["Geometry", "Primary", "With validation"];

export function geometryRows({ primary, all }: Findings): string[][] {
  const column = (judgement: Judgement) => {
    const found = geometryFigures(judgement);
    return {
      contexts: `${judgement.evidence.contexts.length}`,
      "least distance between tasks": formatFigure(found.min_cross_task_distance, 6),
      [`near pairs within ${RADII.join(", ")}`]: Object.values(found.near_pairs).join(", "),
      "incompatible near pairs": `${found.near_fiber_incompatibilities}`,
      "exact collisions": `${found.exact_collisions}`,
      "exact collisions between two tasks": `${found.cross_task_exact_collisions}`,
      "representation collisions": `${found.representation_collisions}`,
      [`neighbourhoods within ${THRESHOLDS.epsilon_primary} (${THRESHOLDS.min_fidelity_pass_fraction} needed)`]:
        formatFigure(found.fidelity_pass_fraction),
    };
  };
  const diagnostic = column(all);
  return Object.entries(column(primary)).map(([name, value]) => [name, value, diagnostic[name]]);
}

function aligned(rows: readonly string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => (cell === NOT_APPLICABLE ? "n/a" : cell)));
  const widths = cells[0].map((_, i) => Math.max(...cells.map((row) => row[i].length)));
  const pad = (cell: string, i: number) => cell.padEnd(widths[i]);
  return cells.map((row) => row.map(pad).join("  ").trimEnd());
}

function wrapped(text: string): string {
  return Bun.wrapAnsi(text, 100);
}

export function terminalLines(findings: Findings): string[] {
  const { name, meaning } = findings.primary.branch;
  return [
    `Verdict: ${name}`,
    wrapped(meaning),
    "",
    ...aligned([GATE_HEADER, ...gateCells(findings)]),
    "",
    ...caveats(findings).map(wrapped),
    "",
    ...aligned([GEOMETRY_HEADER, ...geometryRows(findings)]),
  ];
}

export const LIMITS_OF_CLAIM =
  "No result here solves ARC, says anything of its evaluation sets or of Kaggle, or proves that " +
  "the signature is sufficient. The labels may not be used to train or select a solver.";

/** `branch_adjudication.md`. */
export function adjudication(findings: Findings, standing: Standing): string {
  const { branch, gates, certificate } = findings.primary;
  const binds = standing.kind === "binding";
  const precedence = BRANCHES.map((one) => [
    one.name,
    one === branch ? "yes: the verdict" : one.holds(gates, certificate) ? "yes" : "no",
  ]);
  const permission = binds
    ? "The protocol permits this statement:"
    : "This run may not be cited in these words, which are permitted only for a binding receipt:";
  return [
    "# Phase 3E: branch adjudication\n",
    `**${branch.name}**\n`,
    `${branch.meaning}\n`,
    binds ? "This result is binding.\n" : `Not binding: ${standing.reasons.join("; ")}.\n`,
    "## Branches\n\nThe first one whose condition holds is the verdict.\n",
    markdownTable(["Branch", "Condition holds"], precedence),
    "## Gates\n",
    markdownTable(GATE_HEADER, gateCells(findings)),
    `${caveats(findings).map(escapeMarkdown).join("\n")}\n`,
    "## Fibre certificate\n",
    markdownTable(GEOMETRY_HEADER, geometryRows(findings)),
    "## Public language\n",
    branch.wording
      ? `${permission}\n\n> ${branch.wording}\n`
      : "The protocol gives no public wording for this branch.\n",
    `${LIMITS_OF_CLAIM}\n`,
  ].join("\n");
}
