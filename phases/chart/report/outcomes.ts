/** The report's sections on the three claims, the arms' figures and their scenes. */

import type { Rollout } from "../../gaussiangpt/mod.ts";
import {
  badge,
  details,
  type Figure,
  figure,
  gateTable,
  type Html,
  html,
  linePlot,
  paragraph,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { type Evidence, unpack } from "../outcomes/evidence.ts";
import { distancesIn, kidAtName, LONG_METRES } from "../outcomes/figures.ts";
import type { Findings } from "../outcomes/findings.ts";
import type { Check, Status } from "../outcomes/verdict.ts";
import { seamMap, WORST_SEAM } from "./pictures.ts";
import { BLOCK, blockPicture } from "./scenes.ts";
import { ARM_TITLES, figureTitle, formatMeasure } from "./words.ts";

const CLAIMS = [
  "1. Moving the origin alone moves the events, most of all at real origin changes",
  "2. Chart consistency removes that better than both controls, and keeps quality",
  "3. With the sampler unchanged, long scenes improve",
];
const HEADLINE =
  /^(event_(js|nll)|fid|kid|coverage|mmd|diversity|(seam_excess|kid_slope|kid_gap)_\d+m)$/;

export const statusWords = (status: Status) =>
  status === "missed" ? "ruled out" : status.replace("_", " ");

/** An estimate above its interval, so that neither breaks across lines. */
function stacked(estimate: Figure, low: Figure, high: Figure): Html {
  const interval =
    low !== null && html`<br><small>(${formatMeasure(low)} to ${formatMeasure(high)})</small>`;
  return html`<span style="white-space:nowrap">${formatMeasure(estimate)}${interval}</span>`;
}

export function claimsSection(claims: Status[], checks: Check[] | null, findings?: Findings): Html {
  const rows = claims.map((status, i) => [
    badge(status === "met" || (status === "missed" ? false : null), statusWords(status)),
    CLAIMS[i],
  ]);
  return section(
    "The three claims",
    table(["Status", "Claim"], rows),
    paragraph(
      "Gate G2 tests the first claim. A claim is open when it is neither shown nor ruled out. ",
      findings
        ? `The method is “${ARM_TITLES[findings.method]}”, and a positive gain is in its favour. Intervals are 95% bootstrap intervals over scenes. `
        : "The study stopped before fine-tuning.",
      findings?.latent &&
        "Latent FID and KID describe tokens, and cannot be compared with the paper's FID and KID.",
    ),
    checks && gateTable(checks.map(({ result }) => result)),
  );
}

function armsTable({ figures, latent }: Findings, shown: (name: string) => boolean): Html {
  const byFigure = [...Map.groupBy(figures, (row) => row.figure)].filter(([name]) => shown(name));
  const arms = byFigure[0][1].map(({ arm }) => ARM_TITLES[arm]);
  const rows = byFigure.map(([name, cells]) => [
    figureTitle(name, latent),
    ...cells.map(({ estimate, low, high }) => stacked(estimate, low, high)),
  ]);
  return table(["Figure", ...arms], rows);
}

function kidPlot({ figures, latent }: Findings, metres: number): Html {
  const series = [...Map.groupBy(figures, ({ arm }) => arm)].map(([arm, rows]) => ({
    name: ARM_TITLES[arm],
    points: distancesIn(metres).flatMap((x) => {
      const row = rows.find(({ figure }) => figure === kidAtName(metres, x));
      if (!row || row.estimate === null) return [];
      return { x, y: row.estimate, low: row.low ?? undefined, high: row.high ?? undefined };
    }),
  }));
  const labels = { xLabel: "metres from the first window", yLabel: figureTitle("kid", latent) };
  return linePlot({ title: `${metres} m scenes`, ...labels, series });
}

export function outcomeSections(findings: Findings, { real, systems }: Evidence): Html[] {
  const firstSeeds = [...Map.groupBy(systems, ({ arm }) => arm).values()].map(([first]) => first);
  const firstScenes = firstSeeds.flatMap(({ arm, packed }) =>
    unpack(packed).generated.flatMap((scene) => (scene.index === 0 ? { arm, ...scene } : [])),
  );
  const gallery = (size: number, draw: (rollout: Rollout, title: string) => Html) =>
    sideBySide(
      firstScenes.map(
        ({ arm, metres, rollout }) =>
          metres === size && figure(ARM_TITLES[arm], draw(rollout, ARM_TITLES[arm])),
      ),
    );
  const [shorter, longer] = LONG_METRES;
  const headline = armsTable(findings, (name) => HEADLINE.test(name));
  const others = armsTable(findings, (name) => !HEADLINE.test(name));
  return [
    section("Arms side by side", headline, details("Every other figure", others)),
    section("Quality against distance", sideBySide(LONG_METRES.map((m) => kidPlot(findings, m)))),
    section(
      "Generated scenes",
      paragraph(`Each arm's first ${shorter} m scene, under its first seed.`),
      BLOCK,
      gallery(shorter, (rollout, title) => blockPicture(rollout, real.codebook, title)),
    ),
    section(
      "Seam maps",
      paragraph(
        `Each arm's first ${longer} m scene from above, with y upwards. A column's dot is larger the worse it joins the one below it, up to a score of ${WORST_SEAM}. `,
        "Thin lines mark origin changes. Walls and furniture make honest seams; only those that follow the lines count as excess.",
      ),
      gallery(longer, (rollout) => seamMap(rollout, real)),
    ),
  ];
}
