/** The arms' figures and scenes, drawn. */

import type { Rollout } from "../../gaussiangpt/mod.ts";
import {
  barChart,
  type Content,
  details,
  figure,
  type Html,
  linePlot,
  paragraph,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { isHigherBetter } from "../outcomes/estimate.ts";
import { type Evidence, unpack } from "../outcomes/evidence.ts";
import { distancesIn, kidAtName, LONG_METRES } from "../outcomes/figures.ts";
import type { Findings } from "../outcomes/findings.ts";
import type { Check } from "../outcomes/verdict.ts";
import { ARM_TITLES, figureTitle } from "../words.ts";
import { MAP_KEY, seamMap } from "./pictures.ts";
import { blockPicture } from "./scenes.ts";
import { explained } from "./terms.ts";
import { capitalised, ends, placesFor, stacked } from "./words.ts";

/** What a figure is about, by the start of its name. Each follows "in". */
const TOPICS = Object.entries({
  event_js_excess: "removing the difference where the window really moves",
  event_js: "predicting the same under two windows",
  event_nll: "predicting scenes that it has not seen",
  coupled_divergence: "drawing the same under two windows",
  seam_excess: "the joins of long scenes",
  kid_slope: "keeping quality far from the start",
  kid_gap: "evening out quality between the two directions",
  diversity: "the variety of what it generates",
  "": "the quality of what it generates",
});

export const topicOf = (figure: string): string =>
  TOPICS.find(([start]) => figure.startsWith(start))?.[1] ?? figure;

const HEADLINE =
  /^(event_(js|nll|js_excess)|coupled_divergence|fid|kid|coverage|mmd|diversity|(seam_excess|kid_slope|kid_gap)_\d+m)$/;

type FigureRows = Pick<Findings, "figures" | "latent">;

const PLAIN_AXES: Record<string, string> = {
  event_js: "Jensen–Shannon divergence between two windows",
  event_nll: "negative log-likelihood",
};

const axisTitle = (name: string, latent: boolean) => PLAIN_AXES[name] ?? figureTitle(name, latent);

/** One figure of every arm, with those that are `stressed` in colour. */
export function armsPlot(
  { figures, latent }: FigureRows,
  name: string,
  stressed: readonly string[],
  title = `How each way of training does in ${topicOf(name)}`,
): Html {
  const rows = figures.filter(({ figure, estimate }) => figure === name && estimate !== null);
  const better = isHigherBetter(name) ? "Higher" : "Lower";
  return barChart({
    title,
    xLabel: axisTitle(name, latent),
    places: placesFor(rows.map(({ estimate }) => estimate)),
    bars: rows.map(({ arm, estimate, low, high }) => ({
      label:
        ARM_TITLES[arm] + (stressed.length === 1 && arm === stressed[0] ? " (the method)" : ""),
      value: estimate,
      ...ends(low, high),
      muted: !stressed.includes(arm),
    })),
    caption: `${better} is better.${stressed.length === 1 ? " The other bars are other ways of training, and the model before any." : ""}${rows.some(({ low }) => low !== null) ? " The thin lines are 95% intervals." : ""}`,
    source: "figures.csv",
  });
}

/** The gains in one figure. They are paired by scene, so they show more than the arms' own intervals. */
export function gainPlot(findings: Findings, checks: readonly Check[], name: string): Html {
  const own = checks.filter(({ figure }) => figure === name);
  if (own.some(({ gain_low }) => gain_low === null))
    return armsPlot(findings, name, [findings.method]);
  return barChart({
    title: `The method's gain in ${topicOf(name)}`,
    xLabel: `improvement in ${axisTitle(name, findings.latent)}`,
    places: placesFor(own.map(({ gain }) => gain)),
    bars: own.map(({ against, gain, gain_low, gain_high }) => ({
      label: `Over simpler training: ${ARM_TITLES[against]}`,
      value: gain,
      ...ends(gain_low, gain_high),
    })),
    caption: "A bar to the right of zero favours the method. The thin lines are 95% intervals.",
    source: "comparisons.csv",
  });
}

/** A figure that no arm has, such as one of a size that was not generated, is left out. */
export function armsTable({ figures, latent }: FigureRows, shown: (name: string) => boolean) {
  const byFigure = [...Map.groupBy(figures, (row) => row.figure)].filter(
    ([name, cells]) => shown(name) && cells.some(({ estimate }) => estimate !== null),
  );
  if (byFigure.length === 0) return null;
  const arms = byFigure[0][1].map(({ arm }) => ARM_TITLES[arm]);
  const rows = byFigure.map(([name, cells]) => [
    capitalised(figureTitle(name, latent)),
    ...cells.map(({ estimate, low, high }) => stacked(estimate, low, high)),
  ]);
  return table(["Figure", ...arms], rows, "figures.csv");
}

function kidPlot({ figures, latent }: Findings, metres: number): Html {
  const series = [...Map.groupBy(figures, ({ arm }) => arm)].map(([arm, rows]) => ({
    name: ARM_TITLES[arm],
    points: distancesIn(metres).flatMap((x) => {
      const row = rows.find(({ figure }) => figure === kidAtName(metres, x));
      if (!row || row.estimate === null) return [];
      return { x, y: row.estimate, ...ends(row.low, row.high) };
    }),
  }));
  return linePlot({
    title: `Scenes of ${metres} m`,
    xLabel: "metres from the first window",
    yLabel: figureTitle("kid", latent),
    caption: "A line that rises shows quality falling with distance.",
    series,
    source: "figures.csv",
  });
}

/** Each arm's first scene of each size, under its first seed. */
export function firstScenes({ systems }: Evidence) {
  const firstSeeds = [...Map.groupBy(systems, ({ arm }) => arm).values()].map(([first]) => first);
  return firstSeeds.flatMap(({ arm, packed }) =>
    unpack(packed).generated.flatMap((scene) => (scene.index === 0 ? { arm, ...scene } : [])),
  );
}

export function outcomeSections(findings: Findings, evidence: Evidence): Content {
  const [{ real }, all] = [evidence, firstScenes(evidence)];
  const gallery = (size: number, key: string, draw: (rollout: Rollout, title: string) => Html) => {
    const scenes = all.filter(({ metres }) => metres === size);
    const figures = scenes.map(({ arm, rollout }) =>
      figure(ARM_TITLES[arm], draw(rollout, ARM_TITLES[arm])),
    );
    const intro = `These are each arm's first scene of ${size} m, under its first seed. ${key}`;
    return scenes.length > 0 && [paragraph(intro), sideBySide(figures)];
  };
  const [shorter, longer] = LONG_METRES;
  const others = armsTable(findings, (name) => !HEADLINE.test(name));
  return [
    explained(
      "The arms side by side",
      armsTable(findings, (name) => HEADLINE.test(name)),
      details("Every other figure", others),
    ),
    explained("Quality against distance", sideBySide(LONG_METRES.map((m) => kidPlot(findings, m)))),
    explained(
      "Generated scenes",
      gallery(shorter, "A block is a voxel, and its colour shows its feature.", (rollout, title) =>
        blockPicture(rollout, real.codebook, title),
      ),
    ),
    explained(
      "Seams from above",
      gallery(
        longer,
        `Here ${MAP_KEY} A column's dot is larger the worse it joins the one below it. Walls and furniture make honest seams; only those that follow the lines count as excess.`,
        (rollout) => seamMap(rollout, real),
      ),
    ),
  ];
}
