/** Figures, checks and verdicts in words, for the terminal and the report. */
import type { Figure } from "../../../run/mod.ts";
import type { Check, Status } from "../../outcomes/verdict.ts";
import { formatMeasure } from "../../report/gates.ts";
import type { Findings } from "../findings.ts";

export const ARM_TITLES: Record<string, string> = {
  base: "Base model",
  standard: "Standard fine-tune",
  augmentation: "Origin augmentation",
  rdrop: "Same-chart R-Drop",
  chart_event: "Chart-event consistency",
  chart_event_feature: "Event and feature",
};

export const STATUS_WORDS: Record<Status, string> = {
  met: "met",
  missed: "ruled out",
  open: "open",
  not_applicable: "not applicable",
};

/** As in `kid_slope_8m` → "latent KID slope, 8 m". */
export function figureTitle(name: string, latent: boolean): string {
  return name
    .replace(/_(\d+)m$/, ", $1 m")
    .replaceAll("_", " ")
    .replace(/\b(js|nll|fid|kid|mmd)\b/, (short) => short.toUpperCase())
    .replace(/^(FID|KID)/, latent ? "latent $1" : "$1");
}

export function withInterval(estimate: Figure, low: Figure, high: Figure): string {
  const whole = estimate !== null && low !== null && high !== null;
  return formatMeasure(whole ? { estimate, low, high } : estimate);
}

export function requirementWords({ question, share, points = 0 }: Check): string {
  if (question === "regularisation") return "interval above 0";
  if (share > 0) return `${Math.round(100 * share)}% lower`;
  return `at most ${share < 0 ? `${Math.round(-100 * share)}%` : `${-100 * points} points`} worse`;
}

export function checkLines({ method, latent, checks }: Findings): string[] {
  const lines = checks.map((check) => {
    const name = `${figureTitle(check.figure, latent)} against ${check.against}`;
    const gain = withInterval(check.gain, check.gain_low, check.gain_high);
    return `  ${name.padEnd(44)} ${gain.padEnd(34)} ${requirementWords(check)}: ${STATUS_WORDS[check.status]}`;
  });
  return [`Gains of ${method}, with 95% intervals:`, ...lines];
}
