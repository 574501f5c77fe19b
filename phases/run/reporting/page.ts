/**
 * The page that every report shares: the question, its answer and how to run it again, then the
 * verdict and what decided it, then the evidence. It is one file, with no script and no request.
 */
import { readFileSync } from "node:fs";
import { counted } from "../judging/figures.ts";
import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";
import { breakable, bullets, details, heldIn, paragraph, type Source, section } from "./blocks.ts";
import { shellCommand } from "./formats.ts";
import { gateTable } from "./gates.ts";
import { type Content, Html, html, isBlank } from "./html.ts";
import { formalStanding, type Opening, plainStanding, splitGates } from "./opening.ts";

/** What `reportPage` shows, in the order in which it shows it. */
export interface Page extends Partial<Omit<Opening, "lead">> {
  /** The study's name. */
  title: string;
  lead: Content;
  standing: Standing;
  /** The one picture that shows the answer. */
  picture?: Content;
  /** The verdict's identifier, which is the receipt's `branch`. */
  verdict: string;
  /** What the protocol permits one to say of this verdict, word for word. */
  wording?: string;
  /** The terms of art in the gates' sentences, from `terms`. */
  terms?: Content;
  /** The files that hold the figures of the opening and the gates, such as the receipt. */
  source?: Source;
  /** The evidence. */
  body: Content;
  /**
   * The words of a command that gives this result from the project's root. Make it from the
   * settings, with no path that the user gave, so that the page is the same wherever it is made.
   */
  rerun?: readonly string[];
  /** What the command needs, such as the file that stands behind a name in it. */
  rerunNote?: Content;
}

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const KINDS = { binding: "Registered run", demo: "Demo run", exploratory: "Exploratory run" };

/** Sets each `--option`, `--option 3` or `--option=word` as code, so that no line breaks inside it. */
function withOptions(text: string): Content {
  return text
    .split(/(?<!\w)(--[a-z][a-z-]{0,24}(?: \d{1,9}(?![.,]?\w)|=\w{1,12})?)/)
    .map((part, i) => (i % 2 === 1 ? html`<code class="option">${part}</code>` : part));
}

function again({ rerun, rerunNote }: Page): Html {
  const note = typeof rerunNote === "string" ? withOptions(rerunNote) : rerunNote;
  // Each option is a box with its value, so that a line breaks between them and not after a dash.
  const words = shellCommand(rerun ?? [])
    .split(/ (?=--)/)
    .map((part, i) => html`${i > 0 && " "}<span>${part}</span>`);
  return html`<div class="again"><h2>Run it again</h2>
${rerun && html`<pre><code>${words}</code></pre>`}
<p class="caption">${rerun && "Run this in a copy of the project. "}${note} <a href="commands.md">commands.md</a> has the commit, the exact options, and how to check this result.</p></div>`;
}

function opening(page: Page): Html {
  const { title, question, answer, lead, trust = [], standing, picture } = page;
  return html`<header>
<p class="study">${question && html`<span>${title}</span> `}<span class="standing ${standing.kind}">${KINDS[standing.kind]}</span></p>
<h1>${question ?? title}</h1>
<div class="opening"><div>
${answer && html`<p class="answer">${answer}</p>`}
${(typeof lead === "string" ? lead.split("\n\n") : [lead]).map((part) => paragraph(part))}
<div class="trust"><h2>How far to trust it</h2>${bullets([plainStanding(standing), ...trust].map(withOptions))}</div>
</div><div>${!isBlank(picture) && html`<div class="picture">${picture}</div>`}${again(page)}</div></div>
</header>\n`;
}

/** Those that did not fail are folded away, so that the evidence comes sooner. */
function otherGates(gates: readonly Gate[]): Content {
  const { failed = [], rest = [] } = Object.groupBy(gates, ({ status }) =>
    status === "fail" ? "failed" : "rest",
  );
  return [
    failed.length > 0 && [
      html`<h3>Gates that failed, but did not decide it</h3>`,
      gateTable(failed),
    ],
    details(`${counted(rest.length, "other gate")} that did not fail`, gateTable(rest)),
  ];
}

function verdictSection(page: Page): Html {
  const { verdict, wording, standing } = page;
  const { deciding, others } = splitGates(page.gates ?? [], page.deciding);
  const permission =
    standing.kind === "binding"
      ? "The study's rules permit this statement of it:"
      : "Only a binding result may be cited in the following words, so this one may not:";
  return section(
    "The formal verdict",
    html`<p class="verdict">${breakable(verdict)}</p>\n`,
    paragraph(
      "That is this outcome's name in the result's files. A result is ",
      html`<dfn>binding</dfn> only if it is the very run that was registered beforehand. `,
      formalStanding(standing),
    ),
    wording && [paragraph(permission), html`<blockquote>${wording}</blockquote>\n`],
    page.terms,
    deciding.length > 0 && [
      html`<h3>What decided it</h3>`,
      paragraph(html`A <dfn>gate</dfn> is a check whose threshold was fixed before the run.`),
      gateTable(deciding),
    ],
    otherGates(others),
    heldIn(page.source),
  );
}

/** A whole `report.html`. */
export function reportPage(page: Page): string {
  const style = readFileSync(new URL("./style.css", import.meta.url), "utf8");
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
${opening(page)}<main>${verdictSection(page)}${page.body}</main>
</body>
</html>
`.source;
}
