/** What every study's report must be, checked on a result's folder. */
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The page's words, without its styles, its drawings and its commands. */
const proseOf = (page: string) =>
  page.replace(/<(style|svg|pre|code)\b.*?<\/\1>/gs, " ").replace(/<[^>]*>/g, " ");

/** Decimals and percentages that no linked file holds, when rounded as the page rounds them. */
export function untraced(folder: string): string[] {
  const page = readFileSync(join(folder, "report.html"), "utf8");
  const files = new Set(
    [...page.matchAll(/href="([^"]+\.(?:csv|jsonl?))"/g)].map(([, file]) => file),
  );
  const held = [...files]
    .flatMap(
      (file) =>
        readFileSync(join(folder, decodeURIComponent(file)), "utf8").match(
          /\d+(\.\d+)?(e-?\d+)?/g,
        ) ?? [],
    )
    .map(Number);
  // An interval's 95% is its level, and no finding.
  const shown = new Set(
    proseOf(page).match(/(?<![\w.])(?!95%)(\d+(\.\d+)?%|\d+\.\d+(?![\w.]*\w))/g),
  );
  return [...shown].filter((text) => {
    const scale = text.endsWith("%") ? 100 : 1;
    const half = 0.5001 / 10 ** (/\.(\d+)/.exec(text)?.[1].length ?? 0);
    return !held.some((value) => Math.abs(scale * value - Number.parseFloat(text)) <= half);
  });
}

/** All that is wrong with it: in Chromium, in its words, and in tracing its figures. */
export async function auditReport(browser, folder: string): Promise<string[]> {
  const file = join(folder, "report.html");
  const slips = proseOf(readFileSync(file, "utf8")).match(
    /\b(NaN|undefined|Infinity)\b|\[object /g,
  );
  return [
    ...(await browser.audit(file)),
    ...(slips ?? []),
    ...untraced(folder).map((figure) => `in no linked table: ${figure}`),
  ];
}

/** The words of the command that a page gives, none of which may hold a space. */
export function commandIn(page: string): string[] {
  return /<pre><code>(.*?)<\/code>/
    .exec(page)[1]
    .replace(/<[^>]*>|&quot;/g, "")
    .split(" ");
}
