/** A report as Markdown: its words and tables, without its pictures. */
import { bullets, paragraph, section } from "./blocks.ts";
import { escapeMarkdown, markdownTable } from "./formats.ts";
import { type Block, blocksOf, type Content, plainText } from "./html.ts";
import { cautionsOf, closingOf, type Page } from "./report.ts";
import { verdictSection } from "./verdict.ts";

const MARKS = { heading: "## ", subheading: "### ", paragraph: "", quotation: "> " };

/** At the start of a line, a dash, a plus or "1." would open a list, and spaces a block of code. */
function line(mark: string, text: Content): string {
  const escaped = escapeMarkdown(plainText(text).trim());
  return `${mark}${escaped.replace(/^(\d+(?=[.)](?:\s|$))|(?=[-+]))/, "$1\\")}\n`;
}

function written(block: Block): string {
  if (block.kind === "list") return block.items.map((item) => line("- ", item)).join("");
  if (block.kind === "verdict") return `**${escapeMarkdown(plainText(block.text))}**\n`;
  if (block.kind !== "table") return line(MARKS[block.kind], block.text);
  const rows = block.rows.map((row) => row.map(plainText));
  return markdownTable(block.header, rows);
}

export function reportMarkdown(page: Page): string {
  const { title, question, answer, lead, standing } = page;
  const blocks = blocksOf([
    [answer, ...plainText(lead).split("\n\n")].map((part) => paragraph(part)),
    cautionsOf(page, standing).map(([heading, points]) => section(heading, bullets(points))),
    verdictSection(page),
    page.figures,
    closingOf(page),
  ]);
  return [line("# ", [title, question && `: ${question}`]), ...blocks.map(written)].join("\n");
}
