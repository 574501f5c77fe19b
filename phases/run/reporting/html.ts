/** HTML in which text stays text: the `html` template escapes all that is not already `Html`. */
import { finite } from "../judging/figures.ts";

/** Markup that is not escaped again. Make it with `html`, and never from a user's text. */
export class Html {
  constructor(readonly source: string) {}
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
  return new Html(markup.reduce((page, next, i) => page + render(contents[i - 1]) + next));
}

export const NOTHING = new Html("");

export function isBlank(content: Content): boolean {
  if (content instanceof Html) return content.source === "";
  return Array.isArray(content) ? content.every(isBlank) : !content && typeof content !== "number";
}
