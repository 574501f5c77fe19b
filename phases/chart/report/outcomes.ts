/** The sections on the three claims, the arms' figures and their scenes; and `evaluate`'s report. */

import type { Rollout } from "../../gaussiangpt/mod.ts";
import {
  barChart,
  type Content,
  details,
  type Figure,
  figure,
  type Html,
  html,
  linePlot,
  type Opening,
  type Page,
  paragraph,
  reportPage,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { type Evidence, unpack } from "../outcomes/evidence.ts";
import { distancesIn, kidAtName, LONG_METRES } from "../outcomes/figures.ts";
import type { Findings } from "../outcomes/findings.ts";
import { type Check, outcomeVerdict, type Status, VERDICTS } from "../outcomes/verdict.ts";
import { MAP_KEY, RECEIPT } from "./audit.ts";
import { armsFinding, armsTrust, topicOf } from "./outcomes-opening.ts";
import { seamMap } from "./pictures.ts";
import { BLOCK, blockPicture } from "./scenes.ts";
import { ARM_TERMS, AUDIT_TERMS, explain } from "./terms.ts";
import {
  ARM_TITLES,
  capitalised,
  figureTitle,
  formatMeasure,
  placesFor,
  statusBadge,
} from "./words.ts";

const CLAIMS = [
  "Moving the origin alone moves the events, most of all at real origin changes. Gate G2 tests this.",
  "The method removes that better than both control arms, and keeps quality.",
  "With the sampler unchanged, long scenes improve, and the gain lies at origin changes.",
];
const HEADLINE =
  /^(event_(js|nll|js_excess)|coupled_divergence|fid|kid|coverage|mmd|diversity|(seam_excess|kid_slope|kid_gap)_\d+m)$/;

type FigureRows = Pick<Findings, "figures" | "latent">;

/** An estimate above its interval, so that neither breaks across lines. */
export function stacked(estimate: Figure, low: Figure, high: Figure): Html {
  const interval =
    low !== null &&
    html`<br><small style="white-space:nowrap">(${formatMeasure(low)} to ${formatMeasure(high)})</small>`;
  return html`${formatMeasure(estimate)}${interval}`;
}

export function claimsSection(claims: readonly Status[], findings?: Findings): Html {
  const rows = claims.map((status, i) => [CLAIMS[i], statusBadge(status)]);
  return section(
    "The protocol's three claims",
    paragraph(
      "A claim fails if any of its checks does, and passes only if all that apply do.",
      findings && ` The method in this run is the arm “${ARM_TITLES[findings.method]}”.`,
    ),
    table(["Claim", "Status"], rows, RECEIPT),
  );
}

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
  const rows = figures.filter(({ figure }) => figure === name);
  const better = ["coverage", "diversity"].includes(name) ? "Higher" : "Lower";
  return barChart({
    title,
    xLabel: axisTitle(name, latent),
    places: placesFor(rows.map(({ estimate }) => estimate)),
    bars: rows.map(({ arm, estimate, low, high }) => ({
      label:
        ARM_TITLES[arm] + (stressed.length === 1 && arm === stressed[0] ? " (the method)" : ""),
      value: estimate,
      low: low ?? undefined,
      high: high ?? undefined,
      muted: !stressed.includes(arm),
    })),
    caption: `${better} is better.${stressed.length === 1 ? " The other bars are other ways of training, and the model before any." : ""}${rows.some(({ low }) => low !== null) ? " The thin lines are 95% intervals." : ""}`,
    source: "figures.csv",
  });
}

/** The deciding gains. They are paired by scene, so they show more than the arms' own intervals. */
export function outcomePicture(findings: Findings, checks: readonly Check[]): Html {
  const { figure: name } = armsFinding(checks);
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
      low: gain_low ?? undefined,
      high: gain_high ?? undefined,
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
      return { x, y: row.estimate, low: row.low ?? undefined, high: row.high ?? undefined };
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

export function outcomeSections(findings: Findings, { real, systems }: Evidence): Content {
  const firstSeeds = [...Map.groupBy(systems, ({ arm }) => arm).values()].map(([first]) => first);
  const firstScenes = firstSeeds.flatMap(({ arm, packed }) =>
    unpack(packed).generated.flatMap((scene) => (scene.index === 0 ? { arm, ...scene } : [])),
  );
  const gallery = (size: number, key: string, draw: (rollout: Rollout, title: string) => Html) => {
    const scenes = firstScenes.filter(({ metres }) => metres === size);
    const figures = scenes.map(({ arm, rollout }) =>
      figure(ARM_TITLES[arm], draw(rollout, ARM_TITLES[arm])),
    );
    const intro = `These are each arm's first scene of ${size} m, under its first seed. ${key}`;
    return scenes.length > 0 && [paragraph(intro), sideBySide(figures)];
  };
  const [shorter, longer] = LONG_METRES;
  const others = armsTable(findings, (name) => !HEADLINE.test(name));
  return [
    section(
      "The arms side by side",
      armsTable(findings, (name) => HEADLINE.test(name)),
      details("Every other figure", others),
    ),
    section("Quality against distance", sideBySide(LONG_METRES.map((m) => kidPlot(findings, m)))),
    section(
      "Generated scenes",
      gallery(shorter, "A block is a voxel, and its colour shows its feature.", (rollout, title) =>
        blockPicture(rollout, real.codebook, title),
      ),
    ),
    section(
      "Seams from above",
      gallery(
        longer,
        `Here ${MAP_KEY} A column's dot is larger the worse it joins the one below it. Walls and furniture make honest seams; only those that follow the lines count as excess.`,
        (rollout) => seamMap(rollout, real),
      ),
    ),
  ];
}

/** `about` holds what only the command knows: the standing, and how to run it again. */
export function evaluationReport(
  found: { findings: Findings; checks: Check[]; claims: Status[]; evidence: Evidence },
  about: Pick<Page, "standing" | "rerun" | "rerunNote">,
) {
  const { findings, checks, claims, evidence } = found;
  const { answer, cause, deciding } = armsFinding(checks);
  const opening: Opening = {
    question: "Does training a scene generator to ignore its window's place improve long scenes?",
    answer: capitalised(answer),
    lead: `The model builds a large scene through a window that slides over it. We compared several ways of training it further.\n\nThe method on trial trains it to predict the same wherever the window lies. ${cause}`,
    trust: armsTrust(findings),
    deciding,
  };
  const verdict = outcomeVerdict(checks);
  const page = reportPage({
    title: "The chart study's evaluation of fine-tuned checkpoints",
    ...opening,
    ...about,
    picture: outcomePicture(findings, checks),
    verdict,
    wording: VERDICTS[verdict],
    terms: explain([...AUDIT_TERMS, ...ARM_TERMS]),
    gates: checks.map(({ result }) => result),
    source: [RECEIPT, "comparisons.csv"],
    body: [BLOCK, claimsSection(claims, findings), outcomeSections(findings, evidence)],
  });
  return { opening, page };
}
