/** Events, arms and figures in words. */

import { EXIT } from "../../gaussiangpt/mod.ts";
import { badge, type Figure, type Html, type Interval, NOT_APPLICABLE } from "../../run/mod.ts";
import type { Variant } from "../control/design.ts";
import type { Status } from "../outcomes/verdict.ts";

export const EVENT_NAMES = [...Array.from({ length: EXIT }, (_, z) => `z${z}`), "EXIT"];

export const ARM_TITLES: Record<string, string> = {
  base: "Base model",
  standard: "Standard fine-tune",
  augmentation: "Origin augmentation",
  rdrop: "Same-chart R-Drop",
  chart_event: "Chart-event consistency",
  chart_event_feature: "Event and feature",
  plant: "The plant",
  sham_no_defect: "The sham with no defect",
  sham_other_y: "The sham with a misplaced defect",
  sham_every_y: "The sham with a defect everywhere",
};

export const variantTitle = ({ name, defect }: Variant): string =>
  ARM_TITLES[name] ?? `The defect at a rate of ${defect.rate}`;

const STATUS_WORDS = {
  met: "pass",
  missed: "fail",
  open: "undecided",
  not_applicable: NOT_APPLICABLE,
};

/** In the words that gates use, so that a page has one name for each status. */
export const statusBadge = (status: Status): Html =>
  badge(status === "met" || (status === "missed" ? false : null), STATUS_WORDS[status]);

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

/** As in `kid_slope_8m` → "latent KID slope in 8 m scenes". A line never breaks before the unit. */
export function figureTitle(name: string, latent = false): string {
  return name
    .replace(/_(\d+)m_at_(\d+)m$/, " $2\u00a0m into $1\u00a0m scenes")
    .replace(/_(\d+)m$/, " in $1\u00a0m scenes")
    .replaceAll("_", " ")
    .replace(/\b(js|nll|fid|kid|mmd)\b/g, (short) => short.toUpperCase())
    .replace(/^(FID|KID)/, latent ? "latent $1" : "$1");
}

/** Counts in full; other figures to three digits, since a JS can be a millionth. */
export function formatMeasure(value: Figure | Interval): string {
  if (value === null) return NOT_APPLICABLE;
  if (typeof value !== "number") {
    return `${formatMeasure(value.estimate)} (${formatMeasure(value.low)} to ${formatMeasure(value.high)})`;
  }
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return value.toFixed(0);
  return Math.abs(value) < 0.001 ? value.toExponential(2) : value.toPrecision(3);
}
