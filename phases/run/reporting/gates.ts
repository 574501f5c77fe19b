/** Gates on the terminal, in Markdown and in a report: each shows the status and the sentence. */
import { NOT_APPLICABLE } from "../judging/figures.ts";
import type { Gate } from "../judging/gate.ts";
import { badge } from "./blocks.ts";
import { asBlock, type Html, html } from "./html.ts";

const byGroup = (gates: readonly Gate[]) => [...Map.groupBy(gates, ({ group }) => group)];

/** `heading` stands over the gates that are in no group. */
export function gateLines(gates: readonly Gate[], heading: string | null = "Gates"): string[] {
  const width = Math.max(...gates.map(({ status }) => status.length));
  // In a pipe a sentence stays on one line, where grep can find it.
  const room = (process.stdout.columns ?? 0) - width - 4;
  const fitted = (text: string) =>
    room > 20 ? Bun.wrapAnsi(text, room).replaceAll("\n", `\n${" ".repeat(width + 4)}`) : text;
  return byGroup(gates).flatMap(([group, members]) => [
    ...[group ?? heading ?? []].flat(),
    ...members.map(({ status, sentence }) => `  ${status.padEnd(width)}  ${fitted(sentence)}`),
  ]);
}

/** Gates for a report, group by group. The gates of the verdict are shown for you. */
export function gateTable(gates: readonly Gate[]): Html {
  const row = ({ status, sentence }: Gate) =>
    html`<li>${badge(status === NOT_APPLICABLE ? null : status === "pass")} <span>${sentence}</span></li>\n`;
  const groups = byGroup(gates).map(([group, members]) => {
    const rows = members.map(({ name, status, sentence }) => [name, status, sentence]);
    return [
      group && asBlock({ kind: "paragraph", text: group }, html`<p class="group">${group}</p>`),
      asBlock(
        { kind: "table", header: ["Gate", "Status", "Finding"], rows },
        html`<ul class="gates">${members.map(row)}</ul>\n`,
      ),
    ];
  });
  return html`${groups}`;
}
