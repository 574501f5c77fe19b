/** The plots: how far apart the contexts lie, and the gate that failed, beside noise. */
import { barChart, type Content, type Figure, type Gate, histogram } from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import { THRESHOLDS } from "../settings.ts";
import { NEIGHBOR_FILE } from "./fiber-tables.ts";
import { FIGURE_FILE } from "./figure-table.ts";
import { gateFigures } from "./receipt.ts";

/** Each gate's figure in common words. Of several that fail, the first here is plotted. */
export const FIGURE_WORDS = {
  core_sketch_exact_lookup_fraction: "Share of answers found from the sketch alone",
  unique_core_sketch_fraction: "Different sketches per context",
  syntactic_leaks: "Sketches with text that could spell out an answer",
  prior_laundering_violation_fraction: "Share of sketches that only repeat the category",
  sketches_naming_a_prior: "Sketches that name a category",
  sketch_v2_vacuous_fraction: "Share of sketches that are nearly empty",
  worst_prior_vacuous_fraction: "Share of sketches that are nearly empty, in the worst category",
  wholly_vacuous_prior_lanes: "Groups of contexts whose sketches are all nearly empty",
};

export function failedGatePlot({ control }: Findings, deciding: readonly Gate[]): Content {
  const plots = Object.entries(FIGURE_WORDS).flatMap(([name, title]) =>
    deciding.filter((one) => one.name === name).map((one) => ({ ...one, title })),
  );
  if (plots.length === 0) return null;
  const [{ name, title, figure, threshold }] = plots;
  const limit = threshold.at_most ?? 0;
  return barChart({
    title,
    bars: [
      { label: "This run", value: figure as Figure },
      { label: "With random grids as the answers", value: gateFigures(control)[name], muted: true },
    ],
    xMarks: [{ at: limit, label: `the limit is ${limit}` }],
    source: FIGURE_FILE,
  });
}

export function distancePlot({ primary }: Findings): Content {
  const radius = THRESHOLDS.epsilon_primary;
  return histogram({
    title: `How far are a context's ${THRESHOLDS.k} nearest in other puzzles?`,
    xLabel: "distance",
    yLabel: "pairs of contexts",
    values: primary.evidence.neighbors.map(({ distance }) => distance),
    xMarks: [{ at: radius, label: `alike up to ${radius}` }],
    source: NEIGHBOR_FILE,
  });
}
