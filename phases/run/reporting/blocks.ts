/** The parts of which a report's body is built. A part with nothing in it shows nothing. */
import { counted } from "../judging/figures.ts";
import { asBlock, type Content, Html, html, isBlank, NOTHING } from "./html.ts";

/** Files of the result folder, by name: the tables that hold what is shown. */
export type Source = string | readonly string[];

/** Lets a long snake_case name wrap at its underscores. */
export function breakable(name: string): Html {
  return new Html(Bun.escapeHTML(name).replaceAll("_", "_<wbr>"));
}

/** A part of a report, under a heading. */
export function section(heading: string, ...contents: Content[]): Html {
  const title = asBlock({ kind: "heading", text: heading }, html`<h2>${heading}</h2>`);
  return isBlank(contents) ? NOTHING : html`<section>${title}\n${contents}</section>\n`;
}

/** A heading inside a section. */
export function subheading(...text: Content[]): Html {
  return asBlock({ kind: "subheading", text }, html`<h3>${text}</h3>`);
}

/** A paragraph of text or markup. */
export function paragraph(...contents: Content[]): Html {
  if (isBlank(contents)) return NOTHING;
  return asBlock({ kind: "paragraph", text: contents }, html`<p>${contents}</p>\n`);
}

/** A list with a bullet for each item that is not blank. */
export function bullets(items: readonly Content[]): Html {
  const shown = items.filter((item) => !isBlank(item));
  if (shown.length === 0) return NOTHING;
  const list = html`<ul>${shown.map((item) => html`<li>${item}</li>`)}</ul>\n`;
  return asBlock({ kind: "list", items: shown }, list);
}

/** Terms of art with their meanings. Put it just before the part that first uses them. */
export function terms(meanings: Record<string, Content>): Html {
  const entries = Object.entries(meanings).map(
    ([term, meaning]) => html`<div><dt>${breakable(term)}</dt><dd>${meaning}</dd></div>\n`,
  );
  const items = Object.entries(meanings).map(([term, meaning]) => [term, ": ", meaning]);
  return asBlock({ kind: "list", items }, html`<dl class="terms">${entries}</dl>\n`);
}

/** Links to the tables that hold the figures above it. Plots and tables take a `source` instead. */
export function heldIn(source: Source = []): Html {
  const links = [source].flat().map((file, i) => {
    const address = file.split("/").map(encodeURIComponent).join("/");
    return html`${i > 0 && ", "}<a href="${address}">${file}</a>`;
  });
  return links.length > 0 ? html`<p class="source">Data: ${links}</p>\n` : NOTHING;
}

/** Figures side by side, which wrap on a narrow screen. */
export function sideBySide(...contents: Content[]): Html {
  return isBlank(contents) ? NOTHING : html`<div class="row">${contents}</div>\n`;
}

/** A picture over its caption. */
export function figure(caption: Content, picture: Content): Html {
  if (isBlank(picture)) return NOTHING;
  return html`<figure>${picture}<figcaption>${caption}</figcaption></figure>\n`;
}

/** One piece of evidence, such as a task or a scene, in a frame under its heading. */
export function card(heading: Content, ...contents: Content[]): Html {
  return html`<article><h3>${heading}</h3>\n${contents}</article>\n`;
}

/** A part that opens on a click, and in print. */
export function details(summary: Content, ...contents: Content[]): Html {
  if (isBlank(contents)) return NOTHING;
  const title = asBlock({ kind: "subheading", text: summary }, html`<summary>${summary}</summary>`);
  return html`<details>${title}${contents}</details>\n`;
}

/** A section of cards, of which all but the first are folded away. Without a card there is none. */
export function gallery(heading: string, intro: Content, [first, ...rest]: Content[]): Html {
  const more = details(counted(rest.length, "more case"), rest);
  return section(heading, first && [paragraph(intro), first, more]);
}

/** A gate's state, in a sign and a word as well as a colour. `null` is neither pass nor fail. */
export function badge(passed: boolean | null, words?: string): Html {
  if (passed === null) return html`<span class="badge">– ${words ?? "not applicable"}</span>`;
  const [kind, sign] = passed ? ["pass", "✓"] : ["fail", "✗"];
  return html`<span class="badge ${kind}">${sign} ${words ?? kind}</span>`;
}

/** What every plot has around it. */
export interface Titled {
  title: string;
  /** How to read it. It stands under the plot, and is left out with a plot that has no data. */
  caption?: Content;
  source?: Source;
}
