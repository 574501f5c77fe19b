/** HTML in which text stays text: the `html` template escapes all that is not already `Html`. */
import { finite } from "../judging/figures.ts";

/** A part of a report that can do without pictures, and so can be written as Markdown or text. */
export type Block =
  | { kind: "heading" | "subheading" | "verdict" | "paragraph" | "quotation"; text: Content }
  | { kind: "list"; items: readonly Content[] }
  | { kind: "table"; header: readonly string[]; rows: readonly (readonly Content[])[] };

/** Markup that is not escaped again. Make it with `html`, and never from a user's text. */
export class Html {
  constructor(
    readonly source: string,
    readonly blocks: readonly Block[] = [],
  ) {}
}

/** `false`, `null` and `undefined` show nothing, so that `condition && html` works. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.source;
  if (typeof content === "string") return Bun.escapeHTML(content);
  if (typeof content === "number") return String(finite(content, "a figure in the report"));
  return content ? content.map(render).join("") : "";
}

/** A template for markup, which escapes every string that is put into it. */
export function html(markup: TemplateStringsArray, ...contents: Content[]): Html {
  const source = markup.reduce((page, next, i) => page + render(contents[i - 1]) + next);
  return new Html(source, blocksOf(contents));
}

export function blocksOf(content: Content): readonly Block[] {
  if (content instanceof Html) return content.blocks;
  return Array.isArray(content) ? content.flatMap(blocksOf) : [];
}

/** Markup for a page, which other forms of the report write as `block`. */
export function asBlock(block: Block, markup: Html): Html {
  return new Html(markup.source, [block]);
}

const ESCAPED: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

/** The words alone, without their markup. */
export function plainText(content: Content): string {
  return render(content)
    .replace(/<[^>]*>/g, "")
    .replace(/&(amp|lt|gt|quot|#x27);/g, (_, name) => ESCAPED[name]);
}

export const NOTHING = new Html("");

export function isBlank(content: Content): boolean {
  if (content instanceof Html) return content.source === "";
  return Array.isArray(content) ? content.every(isBlank) : !content && typeof content !== "number";
}
