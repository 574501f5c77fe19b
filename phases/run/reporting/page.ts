/** The report's shell and building blocks. A page is one file, with no script and no request. */
import { readFileSync } from "node:fs";
import type { Standing } from "../defining/study.ts";
import { type Figure, formatFigure } from "../judging/figures.ts";
import { type Content, Html, html } from "./html.ts";

export interface Page {
  title: string;
  verdict: string;
  /** What the verdict means, in a sentence or two. */
  lead: Content;
  standing: Standing;
  body: Content;
}

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/** A whole `report.html`: the verdict, what it means and whether it binds, and then the body. */
export function reportPage({ title, verdict, lead, standing, body }: Page): string {
  const style = readFileSync(new URL("./style.css", import.meta.url), "utf8");
  const note =
    standing.kind === "binding"
      ? html`<strong>Binding:</strong> registered inputs, frozen settings and committed code.`
      : html`<strong>Not binding (${standing.kind}):</strong> ${standing.reasons.join("; ")}.`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(style.replaceAll("\r\n", "\n"))}</style>
</head>
<body>
<header>
<h1>${title}</h1>
<p class="verdict">${breakable(verdict)}</p>
<p>${lead}</p>
<p class="standing ${standing.kind}">${note}</p>
</header>
<main>${body}</main>
</body>
</html>
`.source;
}

/** Lets a long snake_case name wrap at its underscores. */
function breakable(name: string): Html {
  return new Html(Bun.escapeHTML(name).replaceAll("_", "_<wbr>"));
}

/** A part of a report, under a heading. */
export function section(heading: string, ...contents: Content[]): Html {
  return html`<section><h2>${heading}</h2>\n${contents}</section>\n`;
}

/** A paragraph of text or markup. */
export function paragraph(...contents: Content[]): Html {
  return html`<p>${contents}</p>\n`;
}

/** Figures side by side, which wrap on a narrow screen. */
export function sideBySide(...contents: Content[]): Html {
  return html`<div class="row">${contents}</div>\n`;
}

/** A picture over its caption. */
export function figure(caption: Content, picture: Content): Html {
  return html`<figure>${picture}<figcaption>${caption}</figcaption></figure>\n`;
}

/** A part that opens on a click. */
export function details(summary: Content, ...contents: Content[]): Html {
  return html`<details><summary>${summary}</summary>${contents}</details>\n`;
}

/** A gate's state, in a sign and a word as well as a colour. `null` is neither pass nor fail. */
export function badge(passed: boolean | null, words?: string): Html {
  if (passed === null) return html`<span class="badge">– ${words ?? "not applicable"}</span>`;
  const [kind, sign] = passed ? ["pass", "✓"] : ["fail", "✗"];
  return html`<span class="badge ${kind}">${sign} ${words ?? kind}</span>`;
}

export type TableCell = Html | string | Figure;

/** A column of whole numbers prints them so; any other number gets three places. */
export function table(header: readonly string[], rows: readonly (readonly TableCell[])[]): Html {
  const numbers = header.map((_, i) =>
    rows.map((row) => row[i]).filter((x) => typeof x === "number"),
  );
  const places = numbers.map((column) => (column.every(Number.isInteger) ? 0 : 3));
  const align = (i: number) => numbers[i].length > 0 && html` class="number"`;
  const cell = (value: TableCell, i: number) => {
    const isFigure = typeof value === "number" || value === null;
    return html`<td${align(i)}>${isFigure ? formatFigure(value, places[i]) : value}</td>`;
  };
  return html`<div class="scroll"><table>
<thead><tr>${header.map((name, i) => html`<th${align(i)}>${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>\n`)}</tbody>
</table></div>\n`;
}
