/** The audit's report. The whole study's report holds the same sections. */

import {
  barChart,
  type Content,
  card,
  details,
  type Figure,
  figure,
  type Gate,
  Html,
  heldIn,
  html,
  linePlot,
  type Page,
  paragraph,
  reportPage,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { curvesOf } from "../gates/curves.ts";
import { branchOf, type Gates, MEANINGS, resultsOf } from "../gates/decide.ts";
import type { JudgedGate } from "../gates/gate.ts";
import type { Audit, Jump } from "../gates/stages.ts";
import type { Rules } from "../rules.ts";
import { toTable } from "../tables.ts";
import { auditOpening } from "./audit-opening.ts";
import { divergenceMap, fullDotOf, pairMap, unpairedMap } from "./pictures.ts";
import { AUDIT_TERMS, explain } from "./terms.ts";
import { EVENT_NAMES, figureTitle, formatMeasure, placesFor } from "./words.ts";

export const RECEIPT = "receipt.json";
export const GATES = "gates.csv";

/** Two figures of a gate: one that was found, and the one that it is held against. */
function contrast(title: string, xLabel: string, caption: string, ...bars: [string, unknown][]) {
  const values = bars.map(([, value]) => value as Figure);
  return barChart({
    title,
    xLabel,
    caption,
    places: placesFor(values),
    bars: bars.map(([label], i) => ({ label, value: values[i], muted: i > 0 })),
    source: GATES,
  });
}

const DIFFERENCE = "difference between the two answers";

/** The plot that shows each check best, by the check's name. */
function checkPlots({ fit, G1, G2 }: Gates, audit?: Audit): Record<string, () => Content> {
  const effects = audit?.tables.effects ?? [];
  return {
    cross_entropy: () =>
      fit &&
      contrast(
        "How badly the scenes are predicted",
        "cross-entropy, in nats a token",
        "The model's bar must be the shorter.",
        ["By the model", fit.checks.cross_entropy.value],
        ["By a count of tokens", fit.figures.context_free_cross_entropy],
      ),
    // The single-column sampler's G2 matches no steps, and so has no such comparison.
    origin_change_excess: () =>
      G2?.checks.matched_origin_changes &&
      contrast(
        "How much the window's place changes a prediction",
        `mean ${DIFFERENCE}`,
        `For a yes, the first bar must be clearly the longer, by a quarter or more.${G2.checks.scenes.met ? "" : " Here it rests on too few scenes to tell."}`,
        ["Where the window really moves", G2.figures.mean_js_at_origin_changes],
        ["At similar steps where it stays", G2.figures.mean_js_at_matched_stable_steps],
      ),
    jump_over_dropout_noise: () =>
      G2 &&
      contrast(
        "The window's place against noise in the network",
        `median ${DIFFERENCE}`,
        "Both are measured on a few of the window's real moves. For a yes, the first bar must be clearly the longer.",
        ["With the window placed differently", G2.figures.median_js_of_control_states],
        ["With the same window, under dropout", G2.figures.median_dropout_js],
      ),
    coupled_divergence_with_seam: () =>
      linePlot({
        title: "Do larger changes go with worse joins?",
        xLabel: "tenth of the states, by how much they change",
        yLabel: "mean seam score",
        caption: "A higher score is a worse join, so the line should rise.",
        series: [
          {
            name: "all states with a second window",
            points: curvesOf(effects).mean_seam_score_by_tenth_of_coupled_divergence,
          },
        ],
        source: "curves.csv",
      }),
    origin_changes_paired: () =>
      G1 &&
      barChart({
        title: "The window's real moves that can be tried with a second window",
        xLabel: "share",
        bars: [{ label: "Found", value: G1.checks.origin_changes_paired.value as Figure }],
        xMarks: [{ at: 0.2, label: "needed" }],
        source: GATES,
      }),
  };
}

const G2_PLOTS = [
  "origin_change_excess",
  "jump_over_dropout_noise",
  "coupled_divergence_with_seam",
];

function unpairedFigure({ shown: { id, rollout }, tables: { states = [] } }: Audit): Html {
  const own = states.filter(({ scene }) => scene === id);
  const caption = `The scene “${id}” from above. A dot marks a column that allows no second window.`;
  return figure(caption, unpairedMap(rollout, own));
}

/** The plot of the first deciding check that has one, or else the first of G2's. */
export function auditPicture(gates: Gates, deciding: readonly Gate[], audit?: Audit): Content {
  const names = deciding.map(({ name }) => name);
  if (audit && names.length > 0 && names.every((name) => name.endsWith("_imbalance"))) {
    return unpairedFigure(audit);
  }
  const plots = checkPlots(gates, audit);
  const drawn = [...names, ...G2_PLOTS].values().map((name) => plots[name]?.());
  return drawn.find((plot) => plot instanceof Html && plot.source !== "");
}

/** The plot that opens the page is not drawn again. */
function effectSection(gates: Gates, audit: Audit, opening: Content): Html {
  const plots = checkPlots(gates, audit);
  const curves = curvesOf(audit.tables.effects ?? []);
  return section(
    "Origin changes against stable steps",
    sideBySide(
      G2_PLOTS.map((name) => plots[name]()).filter((plot) => !Bun.deepEquals(plot, opening)),
      linePlot({
        title: "JS by kind of step, before matching",
        xLabel: "percentile",
        yLabel: "JS in nats",
        caption: "A column that came out empty and was drawn again is left out.",
        series: [
          { name: "origin changes", points: curves.js_by_percentile_at_origin_changes },
          { name: "stable steps", points: curves.js_by_percentile_at_stable_steps },
        ],
        source: "curves.csv",
      }),
    ),
  );
}

const originsOf = ({ row }: Jump) => [
  [row.origin_x, row.origin_y] as const,
  [row.origin_x + (row.shift_x ?? 0), row.origin_y + (row.shift_y ?? 0)] as const,
];

/** The events of the states that differ most, which no other table holds. */
export function jumpFiles({ jumps }: Audit): Record<string, string> {
  const rows = jumps.flatMap((jump) =>
    originsOf(jump).map(([origin_x, origin_y], side) => {
      const events = Object.fromEntries(EVENT_NAMES.map((name, i) => [name, jump.events[side][i]]));
      const { x, y, js } = jump.row;
      return { scene: jump.scene, x, y, js, origin_x, origin_y, ...events };
    }),
  );
  return rows.length > 0 ? { "largest_jumps.csv": toTable(rows) } : {};
}

/** A state's likeliest events, each under both origins. */
function jumpPlot(jump: Jump): Html {
  const { scene, row, events } = jump;
  const most = (event: number) => Math.max(events[0][event], events[1][event]);
  const likeliest = [...EVENT_NAMES.keys()]
    .sort((a, b) => most(b) - most(a))
    .filter((event) => most(event) >= 0.01)
    .slice(0, 3);
  const what = (event: number) =>
    EVENT_NAMES[event] === "EXIT" ? "No voxel" : `A voxel at height ${event}`;
  return barChart({
    title: `Column (${row.x}, ${row.y}) of “${scene}”`,
    xLabel: "probability",
    places: 2,
    bars: likeliest.flatMap((event) =>
      ["sampler's", "second"].map((whose, side) => ({
        label: `${what(event)}, ${whose} origin`,
        value: events[side][event],
        muted: side > 0,
      })),
    ),
    caption: `These are its likeliest events. Its JS is ${formatMeasure(row.js)}.`,
    source: "largest_jumps.csv",
  });
}

function jumpSection({ jumps: [first, ...others], shown }: Audit): Content {
  if (!first) return null;
  const windows = figure(
    "The scene from above. The cross is the column; the solid square is the sampler's window, and the dashed one the second.",
    pairMap(shown.rollout, [first.row.x, first.row.y], originsOf(first)),
  );
  return section(
    "The states that differ most",
    card(
      "The same evidence, two answers",
      sideBySide(html`<div style="max-width:340px">${windows}</div>`, jumpPlot(first)),
    ),
    details("The next largest", sideBySide(others.map(jumpPlot))),
  );
}

export const MAP_KEY =
  "x runs to the right and y upwards, and a taller column has a stronger shade. A line lies under each origin change.";

function mapSection(audit: Audit): Html {
  const { id, rollout } = audit.shown;
  const { effects = [] } = audit.tables;
  const own = effects.filter(({ scene }) => scene === id);
  if (own.length === 0) {
    const plain = figure(`The scene “${id}”.`, divergenceMap(rollout, [], 1));
    return section(
      "A scene from above",
      paragraph(MAP_KEY),
      audit.tables.states ? unpairedFigure(audit) : plain,
    );
  }
  return section(
    "JS over the floor plan",
    paragraph(
      `${MAP_KEY} A seam would show as large dots just above the lines, and as peaks of the curve at the same y. `,
      "The lowest 4 m are drawn before the window starts to move along y, and are not measured.",
    ),
    sideBySide(
      figure(
        [`The scene “${id}”. A dot's area shows its column's JS.`, heldIn("effects.csv")],
        divergenceMap(rollout, own, fullDotOf(own)),
      ),
      linePlot({
        title: "Mean JS along y, over all scenes",
        xLabel: "y, in columns",
        yLabel: "JS in nats",
        series: [{ name: "states with a second origin", points: curvesOf(effects).mean_js_by_y }],
        source: "curves.csv",
      }),
    ),
  );
}

/** Almost any state has a second origin that fits, so G1 alone flatters the coverage. */
function stricterCoverage({ figures }: JudgedGate): Html {
  const rows = Object.entries({
    in_clamp_range: "lies where the sampler may put its window",
    hiding_no_row: "would show no voxel that the prompt leaves out",
    meeting_both: "does both",
    with_other_y: "lies at another y",
  }).map(([name, words]) => [words, figures[`paired_${name}`] as Figure]);
  return table(["A second origin that", "Share of origin changes"], rows, GATES);
}

function furtherFigures(gates: Gates): Html {
  const rows = Object.entries(gates).flatMap(([gate, judged]) =>
    Object.entries(judged?.figures ?? {}).map(([name, value]) => [
      `${gate}: ${figureTitle(name)}`,
      formatMeasure(value),
    ]),
  );
  return section(
    "Figures that decide nothing",
    gates.G1 && [
      paragraph(
        "G1 asks only that a second origin's window holds the prompt, which almost any state allows. These shares are stricter.",
      ),
      stricterCoverage(gates.G1),
    ],
    details("Every further figure of the gates", table(["Figure", "Found"], rows, GATES)),
  );
}

export const auditSections = (audit: Audit, gates: Gates, picture: Content): Content => [
  effectSection(gates, audit, picture),
  jumpSection(audit),
  mapSection(audit),
  furtherFigures(gates),
];

/** `about` holds what only the command knows: the standing, and how to run it again. */
export function auditReport(
  audit: Audit,
  gates: Gates,
  rules: Rules,
  about: Pick<Page, "standing" | "rerun" | "rerunNote">,
) {
  const [opening, verdict] = [auditOpening(gates, rules), branchOf(gates)];
  const picture = auditPicture(gates, opening.deciding, audit);
  const page = reportPage({
    title: "The chart audit of a GaussianGPT checkpoint",
    ...opening,
    ...about,
    picture,
    verdict,
    wording: MEANINGS[verdict],
    terms: explain(AUDIT_TERMS),
    gates: resultsOf(gates),
    source: [GATES, RECEIPT],
    body: auditSections(audit, gates, picture),
  });
  return { opening, files: { ...jumpFiles(audit), "report.html": page } };
}
