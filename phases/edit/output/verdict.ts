/** The verdict in words, within what the protocols allow to be said. */
import { formatFigure, gateMarkdown, markdownTable, type Standing } from "../../run/mod.ts";
import { labelCounts, type Result } from "./result.ts";

export const MEANINGS = {
  floor:
    "The raw-grid control did not solve a task beyond its baseline on both held-out lanes, so " +
    "the arena stayed closed. That calibrates this way of editing grids. It does not say whether " +
    "the signature is sufficient, and it licenses no comparison between the arms.",
  support:
    "On the tasks scored here, and in this edit framing only, the signature + palette arm kept " +
    "up with its raw-grid control on held-out tasks that the baseline does not solve.",
  bounded_failure:
    "The raw-grid control opened the arena, and the signature + palette arm missed the support " +
    "criteria. The finding is bounded to the tasks scored here and to this edit framing.",
};

export function meaning({ outcome }: Result, standing: Standing): string {
  if (!outcome) return "This run lacks an arm or a lane that the verdict needs.";
  const caveat = " As the run does not bind, it admits no claim about sufficiency.";
  return MEANINGS[outcome] + (standing.kind === "binding" ? "" : caveat);
}

export function quarantineNote({ verdict: { named_quarantine: quarantine } }: Result): string[] {
  if (!quarantine) return [];
  const { sub_verdict, gap_instances, allocated_share, slice_meets_support } = quarantine;
  return [
    `Named quarantine: ${sub_verdict ?? "none"}. Instances that only the control solves: ` +
      `${gap_instances}; share of them with a label: ${formatFigure(allocated_share)}; the other ` +
      `instances ${slice_meets_support ? "meet" : "do not meet"} the support criteria.`,
  ];
}

export function adjudicationPage(result: Result, standing: Standing): string {
  const { protocol, verdict } = result;
  const labels = labelCounts(result).map(({ label, primary, any }) => [label, primary, any]);
  const blocks = [
    `# ${protocol.title}`,
    `Verdict: \`${verdict.branch}\` (${standing.kind})`,
    meaning(result, standing),
    "## Gates",
    gateMarkdown(result.gates),
    ...quarantineNote(result),
    "## Selected seeds",
    markdownTable(["arm", "seed"], Object.entries(verdict.selected_seed_by_arm)),
    "## Failure labels on the held-out lanes, selected seeds",
    markdownTable(["label", "as primary", "in all"], labels),
  ];
  return `${blocks.map((block) => block.trimEnd()).join("\n\n")}\n`;
}
