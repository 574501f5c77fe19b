/** Names, statuses and figures, as all the reports show them. */

import { EXIT } from "../../gaussiangpt/mod.ts";
import { badge, type Figure, type Gate, type Html, html } from "../../run/mod.ts";
import type { Status } from "../outcomes/verdict.ts";
import { formatMeasure } from "../words.ts";

export const RECEIPT = "receipt.json";
export const GATES = "gates.csv";

export const EVENT_NAMES = [...Array.from({ length: EXIT }, (_, z) => `z${z}`), "EXIT"];

/** In the words that gates use, so that a page has one name for each status. */
export function statusBadge(status: Status | "undecided" | Gate["status"] = "undecided"): Html {
  if (status === "met" || status === "pass") return badge(true);
  if (status === "missed" || status === "fail") return badge(false);
  return badge(null, status === "open" || status === "undecided" ? "undecided" : undefined);
}

/** An estimate above its interval, so that neither breaks across lines. */
export function stacked(estimate: Figure, low: Figure, high: Figure): Html {
  const interval =
    low !== null &&
    html`<br><small style="white-space:nowrap">(${formatMeasure(low)} to ${formatMeasure(high)})</small>`;
  return html`${formatMeasure(estimate)}${interval}`;
}

/** An interval's ends, as a plot takes them. */
export const ends = (low: Figure, high: Figure) => ({
  low: low ?? undefined,
  high: high ?? undefined,
});

/** As in "a, b and c". */
export const listed = (items: readonly string[]): string =>
  [items.slice(0, -1).join(", "), items.at(-1)].filter(Boolean).join(" and ");

export const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);

/** Decimal places enough to show the smallest of these to two digits. */
export function placesFor(values: readonly Figure[]): number {
  const needed = values.map((x) => (x ? 1 - Number(x.toExponential().split("e")[1]) : 0));
  return Math.min(7, Math.max(2, ...needed));
}

export const PAST_GATES_HINT = "--past-gates goes on, and marks the result exploratory.";
