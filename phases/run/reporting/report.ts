/**
 * What a report is. A study describes it once, in its outcome, and the library writes it three
 * ways: as a page (page.ts), as Markdown (markdown.ts) and for the terminal (terminal.ts).
 */
import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";
import { paragraph, type Source, section } from "./blocks.ts";
import type { RerunCommand } from "./command.ts";
import type { Content, Html } from "./html.ts";

/** What a reader who has not read the protocol needs first. */
export interface Opening {
  /** What was asked, in common words. */
  question: string;
  /** The answer in one short sentence, with no term of art. */
  answer: string;
  /** A few sentences on what was done and what was found. A blank line starts a paragraph. */
  lead: string;
  /** What limits trust in the answer, one point each. Whether the result binds is said for you. */
  trust?: readonly (string | false)[];
  /** The gates to show, if they are not the outcome's. */
  gates?: readonly Gate[];
  /** The gates that decided the verdict. By default, those that failed, or all if none did. */
  deciding?: readonly Gate[];
}

/** All that a study has to say, in the order of its page. */
export interface Report extends Opening {
  /** The study's name. */
  title: string;
  /** The one picture that shows the answer. */
  picture?: Content;
  /** What gives this result from the project's root. Make it from the settings alone. */
  rerun?: RerunCommand;
  /** Anything more that the reader needs in order to run it. */
  rerunNote?: Content;
  /** What the protocol permits one to say of this verdict, word for word. */
  wording?: string;
  /** The terms of art in the gates' sentences, from `terms`. */
  terms?: Content;
  /** The files that hold the figures of the opening and the gates. By default, the receipt. */
  source?: Source;
  /** Sections with the main figures. The terminal and the Markdown show their text and tables too. */
  figures?: Content;
  /** Sections with the evidence, drawn. Only the page shows them. */
  body: Content;
  /** One more such section, of any number of cards. Those that do not fit go on further pages. */
  catalogue?: { heading: string; cards: readonly Html[]; source?: Source };
  /** Further sections. The Markdown shows their text and tables too. */
  appendix?: Content;
  /** What the result does not show. */
  limits?: string;
  /** Also writes the report as Markdown, under this name. */
  markdownFile?: string;
}

/** A report, with what the library adds to it. A page of one's own may do without a question. */
export interface Page extends Partial<Omit<Report, "lead" | "catalogue" | "markdownFile">> {
  title: string;
  lead: Content;
  standing: Standing;
  /** The verdict's identifier, which is the receipt's `branch`. */
  verdict: string;
}

/** Whether this run counts, for a reader who has not met the word "binding". */
function plainStanding({ kind, reasons }: Standing): string {
  return {
    binding: "This result counts: its inputs, settings and code were committed before this run.",
    demo: `This is a demo, so it is not a finding: ${reasons.join("; ")}.`,
    exploratory: `This run is exploratory, and not the registered one: ${reasons.join("; ")}.`,
  }[kind];
}

/** The lists that close an opening, each under its heading. */
export function cautionsOf({ trust = [] }: Pick<Opening, "trust">, standing: Standing) {
  const lists: Record<string, readonly string[]> = {
    "How far to trust it": [plainStanding(standing), ...trust.filter((point) => point !== false)],
    "Amended after a first result was seen": standing.amendments ?? [],
  };
  return Object.entries(lists).filter(([, points]) => points.length > 0);
}

export function closingOf({ appendix, limits }: Page): Content {
  return [appendix, section("What this does not show", paragraph(limits))];
}
