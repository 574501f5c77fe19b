/** From an outcome's report to the files that show it. Many cards are cut into pages that open quickly. */
import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";
import { heldIn, paragraph, section } from "./blocks.ts";
import { type Html, html } from "./html.ts";
import { reportMarkdown } from "./markdown.ts";
import { reportPage } from "./page.ts";
import type { Page, Report } from "./report.ts";

/** A report that may lack what is drawn, since a result need not store all of that. */
export type RebuiltReport = Omit<Report, "body"> & Partial<Pick<Report, "body">>;

/** What is needed of an outcome, or of what `rebuild` gave. */
interface Reported {
  report?: RebuiltReport;
  receipt?: Record<string, unknown>;
  receiptFile?: string;
  gates?: readonly Gate[];
}

/** With its headings and links, a page then stays under a megabyte. */
const MOST_BYTES = 900_000;

const fileOf = (index: number) => (index === 0 ? "report.html" : `report-${index + 1}.html`);

function fill(cards: readonly Html[], first: Page, further: Page): Html[][] {
  const roomOn = (page: Page) => MOST_BYTES - Buffer.byteLength(reportPage(page));
  const groups: Html[][] = [[]];
  let room = roomOn(first);
  for (const card of cards) {
    const size = Buffer.byteLength(card.source);
    if (size > room) {
      groups.push([]);
      room = roomOn(further);
    }
    groups[groups.length - 1].push(card);
    room -= size;
  }
  return groups;
}

/** A link to `#name` leads to the card that holds that id, on whichever page it is. */
function pagesOf(page: Page, catalogue: Report["catalogue"]): Record<string, string> {
  if (!catalogue) return { "report.html": reportPage(page) };
  const further = { ...page, picture: null, figures: null, body: null, appendix: null };
  const groups = fill(catalogue.cards, page, further);
  const homes = new Map<string, string>();
  for (const [i, cards] of groups.entries()) {
    for (const [, id] of html`${cards}`.source.matchAll(/ id="([^"]*)"/g)) homes.set(id, fileOf(i));
  }
  const pages = groups.map((cards, i) => {
    const links = groups.map((_, j) =>
      j === i ? ` ${j + 1}` : html` <a href="${fileOf(j)}">${j + 1}</a>`,
    );
    const turn = groups.length > 1 && paragraph(`This is page ${i + 1}. The pages are:`, links);
    const own = i === 0 ? page : further;
    const listed = section(catalogue.heading, turn, cards, turn, heldIn(catalogue.source));
    const text = reportPage({ ...own, body: [own.body, listed] });
    const linked = text.replace(
      / href="#([^"]*)"/g,
      (_, id) => ` href="${homes.get(id) ?? ""}#${id}"`,
    );
    return [fileOf(i), linked];
  });
  return Object.fromEntries(pages);
}

/** The pages, if the report has a body, and the Markdown, if it asks for that. */
export function reportFiles(outcome: Reported, standing: Standing): Record<string, string> {
  const { report, receipt, receiptFile, gates } = outcome;
  if (!report) return {};
  const page = {
    ...report,
    gates: report.gates ?? gates,
    source: report.source ?? receiptFile,
    verdict: String(receipt?.branch),
    standing,
  };
  return {
    ...("body" in report && pagesOf(page, report.catalogue)),
    ...(report.markdownFile && { [report.markdownFile]: reportMarkdown(page) }),
  };
}
