/** Arms, figures and reasons in words, for the gates' sentences and the reports. */

import { type Figure, type Interval, NOT_APPLICABLE } from "../run/mod.ts";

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

/** The lines among these whose conditions held. */
export const onlyTrue = (...lines: (string | false | undefined)[]): string[] =>
  lines.filter((line): line is string => Boolean(line));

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
