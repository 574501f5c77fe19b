/**
 * The page that every report shares: the question, its answer and how to run it again, then the
 * verdict and what decided it, then the evidence. It is one file, with no script and no request.
 */
import { bullets, paragraph } from "./blocks.ts";
import { commandWords, inputsNote } from "./command.ts";
import { type Content, Html, html, isBlank } from "./html.ts";
import { cautionsOf, closingOf, type Page } from "./report.ts";
import { spellings } from "./shell.ts";
import style from "./style.css" with { type: "text" };
import { verdictSection } from "./verdict.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const KINDS = { binding: "Binding run", demo: "Demo run", exploratory: "Exploratory run" };

/** Sets each `--option`, `--option 3` or `--option=word` as code, so that no line breaks inside it. */
function withOptions(text: string): Content {
  return text
    .split(/(?<!\w)(--[a-z][a-z-]{0,24}(?: \d{1,9}(?![.,]?\w)|=\w{1,12})?)/)
    .map((part, i) => (i % 2 === 1 ? html`<code class="option">${part}</code>` : part));
}

function commandBox([shell, line]: [string, string], _: number, all: unknown[]): Html {
  // Each option is a box with its value, so that a line breaks between them and not after a dash.
  const parts = line.split(/ (?=--)/).map((part, i) => html`${i > 0 && " "}<span>${part}</span>`);
  return html`${all.length > 1 && html`<p class="caption">In ${shell}:</p>`}<pre><code>${parts}</code></pre>`;
}

function again({ rerun, rerunNote }: Page): Html {
  const words = commandWords(rerun ?? []);
  const notes = [rerun && "Run this in a copy of the project.", inputsNote(words), rerunNote]
    .filter((note) => !isBlank(note))
    .map((note) => [typeof note === "string" ? withOptions(note) : note, " "]);
  return html`<div class="again"><h2>Run it again</h2>
${rerun && spellings(words).map(commandBox)}
<p class="caption">${notes}<a href="commands.md">commands.md</a> has the commit, the exact options, and how to check this result.</p></div>`;
}

function opening(page: Page): Html {
  const { title, question, answer, lead, standing, picture } = page;
  const cautions = cautionsOf(page, standing).map(
    ([heading, points]) =>
      html`<div class="trust"><h2>${heading}</h2>${bullets(points.map(withOptions))}</div>`,
  );
  return html`<header>
<p class="study">${question && html`<span>${title}</span> `}<span class="standing ${standing.kind}">${KINDS[standing.kind]}</span></p>
<h1>${question ?? title}</h1>
<div class="opening"><div>
${answer && html`<p class="answer">${answer}</p>`}
${(typeof lead === "string" ? lead.split("\n\n") : [lead]).map((part) => paragraph(part))}
${cautions}
</div><div>${!isBlank(picture) && html`<div class="picture">${picture}</div>`}${again(page)}</div></div>
</header>\n`;
}

/** A page with this many sections gets a list of them. */
const LONG = 5;

/** The sections, each with an address, under a list of links if they are many. */
function withContents(sections: Html): Html {
  const links: Html[] = [];
  const source = sections.source.replace(/<section><h2>(.*?)<\/h2>/gs, (_, heading: string) => {
    const id = `part-${links.length + 1}`;
    links.push(html`<li><a href="#${id}">${new Html(heading)}</a></li>`);
    return `<section id="${id}"><h2>${heading}</h2>`;
  });
  const contents = html`<nav aria-label="Contents"><h2>Contents</h2><ol>${links}</ol></nav>\n`;
  return html`${links.length >= LONG && contents}<main>${new Html(source)}</main>`;
}

/** A whole page. The library calls this for an outcome's `report`; call it for any further page. */
export function reportPage(page: Page): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>${page.title}${page.question && `: ${page.question}`}</title>
<style>${new Html(style.replaceAll("\r\n", "\n"))}</style>
</head>
<body>
${opening(page)}${withContents(html`${verdictSection(page)}${page.figures}${page.body}${closingOf(page)}`)}
</body>
</html>
`.source;
}
