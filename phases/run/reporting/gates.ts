/** Gates on the terminal, in Markdown and in a report: each shows the status and the sentence. */
import { NOT_APPLICABLE } from "../judging/figures.ts";
import type { Gate } from "../judging/gate.ts";
import { markdownTable } from "./formats.ts";
import { type Html, html } from "./html.ts";
import { badge, table } from "./page.ts";

const byGroup = (gates: readonly Gate[]) => [...Map.groupBy(gates, ({ group }) => group)];

export function gateLines(gates: readonly Gate[]): string[] {
  const width = Math.max(...gates.map(({ status }) => status.length));
  return byGroup(gates).flatMap(([group, members]) => [
    group ?? "Gates",
    ...members.map(({ status, sentence }) => `  ${status.padEnd(width)}  ${sentence}`),
  ]);
}

/** Gates as a Markdown table. */
export function gateMarkdown(gates: readonly Gate[]): string {
  const rows = gates.map(({ group, name, status, sentence }) => [
    group ? `${group}: ${name}` : name,
    status,
    sentence,
  ]);
  return markdownTable(["gate", "status", "finding"], rows);
}

/** Gates for a report, in a table for each group. */
export function gateTable(gates: readonly Gate[]): Html {
  const row = ({ status, sentence }: Gate) => [
    badge(status === NOT_APPLICABLE ? null : status === "pass"),
    sentence,
  ];
  return html`${byGroup(gates).map(([group, members]) => [
    group && html`<h3>${group}</h3>`,
    table(["status", "finding"], members.map(row)),
  ])}`;
}
