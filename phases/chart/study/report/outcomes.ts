/** The report's sections on the three claims, the arms' figures and their scenes. */
import {
  badge,
  type Content,
  details,
  type Figure,
  figure,
  type Html,
  html,
  linePlot,
  paragraph,
  section,
  sideBySide,
  table,
} from "../../../run/mod.ts";
import type { Gates } from "../../gates/decide.ts";
import { distancesIn, kidAtName, LONG_METRES } from "../../outcomes/figures.ts";
import type { Check, Question, Status } from "../../outcomes/verdict.ts";
import { formatMeasure } from "../../report/gates.ts";
import type { SeamScale } from "../../seam.ts";
import { type Findings, INTERACTION } from "../findings.ts";
import type { Measured } from "../stages.ts";
import { blockPicture, DARKEST_SEAM, seamMap } from "./pictures.ts";
import { ARM_TITLES, figureTitle, requirementWords, STATUS_WORDS, withInterval } from "./words.ts";

const CLAIMS = [
  "1. Moving the origin alone moves the events, most of all at real origin changes",
  "2. Chart consistency removes that better than both controls, and keeps quality",
  "3. With the sampler unchanged, long scenes improve",
];
const HEADLINE =
  /^(event_(js|nll)|fid|kid|coverage|mmd|diversity|(seam_excess|kid_slope|kid_gap)_\d+m)$/;

function statusBadge(status: Status): Html {
  const decided = status === "met" || status === "missed";
  return badge(decided ? status === "met" : null, STATUS_WORDS[status]);
}

/** A narrow column must not part a size from its unit. */
const rowTitle = (name: string, latent: boolean) =>
  figureTitle(name, latent).replace(/(\d) m\b/g, "$1\u00a0m");

/** An estimate above its interval, so that neither breaks across lines. */
function stacked(estimate: Figure, low: Figure, high: Figure): Html {
  const interval =
    low !== null && html`<br><small>(${formatMeasure(low)} to ${formatMeasure(high)})</small>`;
  return html`<span style="white-space:nowrap">${formatMeasure(estimate)}${interval}</span>`;
}

function checksTable({ checks, latent }: Findings, ...questions: Question[]): Html {
  const holm = ({ holm_p }: Check) =>
    holm_p === null ? "" : `; Holm's p is ${formatMeasure(holm_p)}`;
  return table(
    ["Figure", "Outcome", "Against", "Method", "Control", "Gain", "Required"],
    checks
      .filter(({ question }) => questions.includes(question))
      .map((check) => [
        rowTitle(check.figure, latent),
        statusBadge(check.status),
        check.against,
        stacked(check.method, null, null),
        stacked(check.control, check.control_low, check.control_high),
        stacked(check.gain, check.gain_low, check.gain_high),
        requirementWords(check) + holm(check),
      ]),
  );
}

function premiseTable(gates: Gates | null): Html {
  if (!gates?.G2) return paragraph("Gate G2, which tests this claim, was not run.");
  const undecided = gates.G2.status === "undecided";
  const rows = Object.entries(gates.G2.checks).map(([name, { value, required, met }]) => [
    figureTitle(name, false),
    statusBadge(met === null || undecided ? "open" : met ? "met" : "missed"),
    formatMeasure(value),
    required,
  ]);
  return table(["Check of gate G2", "Outcome", "Found", "Required"], rows);
}

function interactionNote({ comparisons }: Findings): Html {
  const gains = comparisons
    .filter(({ figure }) => figure === INTERACTION)
    .map((c) => `${withInterval(c.gain, c.gain_low, c.gain_high)} against ${c.against}`);
  return paragraph(
    `The method's gain in event JS at origin changes, less its gain at matched stable steps, is ${gains.join(", and ")}.`,
  );
}

export function claimsSection(claims: Status[], gates: Gates | null, findings?: Findings): Html {
  const stopped = paragraph("The study stopped before fine-tuning.");
  const evidence: Content[] = [
    premiseTable(gates),
    findings
      ? [checksTable(findings, "regularisation", "quality"), interactionNote(findings)]
      : stopped,
    findings ? checksTable(findings, "long_scenes", "direction") : stopped,
  ];
  return section(
    "The three claims",
    paragraph(
      findings &&
        `The method is “${ARM_TITLES[findings.method]}”, and a positive gain is in its favour. `,
      "Brackets hold 95% bootstrap intervals over scenes. A requirement is open when it is neither shown nor ruled out. ",
      findings?.latent &&
        "Latent FID and KID describe tokens, and cannot be compared with the paper's FID and KID.",
    ),
    CLAIMS.map((claim, i) => html`<h3>${claim} ${statusBadge(claims[i])}</h3>${evidence[i]}`),
  );
}

function armsTable({ figures, latent }: Findings, shown: (name: string) => boolean): Html {
  const byFigure = [...Map.groupBy(figures, (row) => row.figure)].filter(([name]) => shown(name));
  const arms = byFigure[0][1].map(({ arm }) => ARM_TITLES[arm]);
  const rows = byFigure.map(([name, cells]) => [
    rowTitle(name.replace(/_(\d+)m_at/, " in $1 m scenes at"), latent),
    ...cells.map(({ estimate, low, high }) => stacked(estimate, low, high)),
  ]);
  return table(["Figure", ...arms], rows);
}

function kidPlot({ figures, latent }: Findings, metres: number): Html {
  const series = [...Map.groupBy(figures, ({ arm }) => arm)].map(([arm, rows]) => ({
    name: ARM_TITLES[arm],
    points: distancesIn(metres).flatMap((x) => {
      const {
        estimate = null,
        low,
        high,
      } = rows.find((row) => row.figure === kidAtName(metres, x)) ?? {};
      return estimate === null
        ? []
        : [{ x, y: estimate, low: low ?? undefined, high: high ?? undefined }];
    }),
  }));
  const labels = { xLabel: "metres from the first window", yLabel: figureTitle("kid", latent) };
  return linePlot({ title: `${metres} m scenes`, ...labels, series });
}

export function outcomeSections(
  findings: Findings,
  measured: readonly Measured[],
  seamScale: SeamScale,
  { codebook }: { codebook: number },
): Html[] {
  const firstScenes = (metres: number) =>
    [...Map.groupBy(measured, ({ arm }) => arm)].flatMap(([arm, [{ generated }]]) => {
      const rollout = generated.find((scene) => scene.metres === metres)?.rollout;
      return rollout ? [{ title: ARM_TITLES[arm], rollout }] : [];
    });
  const [shorter, longer] = LONG_METRES;
  return [
    section(
      "Arms side by side",
      armsTable(findings, (name) => HEADLINE.test(name)),
      details(
        "Every other figure",
        armsTable(findings, (name) => !HEADLINE.test(name)),
      ),
    ),
    section(
      "Quality against distance",
      sideBySide(LONG_METRES.map((metres) => kidPlot(findings, metres))),
    ),
    section(
      "Generated scenes",
      paragraph(`Each arm's first ${shorter} m scene, under its first seed.`),
      sideBySide(
        firstScenes(shorter).map(({ title, rollout }) =>
          figure(title, blockPicture(rollout, codebook, title)),
        ),
      ),
    ),
    section(
      "Seam maps",
      paragraph(
        `Each arm's first ${longer} m scene from above, with y upwards. A column is darker the worse it joins the one below it, up to a score of ${DARKEST_SEAM}. `,
        "Thin lines mark origin changes. Walls and furniture make honest seams; only those that follow the lines count as excess.",
      ),
      sideBySide(
        firstScenes(longer).map(({ title, rollout }) =>
          figure(title, seamMap(rollout, seamScale, codebook)),
        ),
      ),
    ),
  ];
}
