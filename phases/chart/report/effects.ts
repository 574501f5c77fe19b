/** The audit's evidence, drawn. Its own report shows it, and so does the whole study's. */

import {
  barChart,
  type Content,
  card,
  details,
  type Figure,
  figure,
  type Gate,
  type Html,
  heldIn,
  html,
  linePlot,
  paragraph,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { curvesOf } from "../gates/curves.ts";
import { type Gates, resultsOf } from "../gates/decide.ts";
import type { Audit, Jump } from "../gates/stages.ts";
import { toTable } from "../tables.ts";
import { figureTitle, formatMeasure } from "../words.ts";
import { divergenceMap, fullDotOf, MAP_KEY, pairMap, unpairedMap } from "./pictures.ts";
import { BLOCK, markedScene } from "./scenes.ts";
import { explained } from "./terms.ts";
import { EVENT_NAMES, GATES, placesFor } from "./words.ts";

type Curves = ReturnType<typeof curvesOf>;

/** Two figures of a gate, by their labels: one that was found, and the one that it is held against. */
function contrast(title: string, xLabel: string, caption: string, figures: object): Html {
  const bars = Object.entries(figures).map(([label, value], i) => ({ label, value, muted: i > 0 }));
  const places = placesFor(bars.map(({ value }) => value));
  return barChart({ title, xLabel, caption, places, bars, source: GATES });
}

/** The plot that shows each check best, by the check's name. A check with no figure has none. */
function checkPlots(gates: Gates, curves: Curves): Map<string, Html> {
  const { fit, G1, G2 } = gates;
  const plots: Record<string, () => Html> = {
    origin_change_excess: () =>
      contrast(
        "How much the window's place changes a prediction",
        "mean difference between the two answers",
        `For a yes, the first bar must be clearly the longer, by a quarter or more.${G2?.checks.scenes.met ? "" : " Here it rests on too few scenes to tell."}`,
        {
          "Where the window really moves": G2?.figures.mean_js_at_origin_changes,
          "At similar steps where it stays": G2?.figures.mean_js_at_matched_stable_steps,
        },
      ),
    jump_over_dropout_noise: () =>
      contrast(
        "The window's place against noise in the network",
        "median difference between the two answers",
        "Both are measured on a few of the window's real moves. For a yes, the first bar must be clearly the longer.",
        {
          "With the window placed differently": G2?.figures.median_js_of_control_states,
          "With the same window, under dropout": G2?.figures.median_dropout_js,
        },
      ),
    coupled_divergence_with_seam: () =>
      linePlot({
        title: "Do larger changes go with worse joins?",
        xLabel: "tenth of the states, by how much they change",
        yLabel: "mean seam score",
        caption: "A higher score is a worse join, so the line should rise.",
        series: [
          { name: "all states", points: curves.mean_seam_score_by_tenth_of_coupled_divergence },
        ],
        source: "curves.csv",
      }),
    origin_changes_paired: () =>
      barChart({
        title: "The window's real moves that can be tried with a second window",
        xLabel: "share",
        bars: [{ label: "Found", value: G1?.checks.origin_changes_paired.value as Figure }],
        xMarks: [{ at: 0.2, label: "needed" }],
        source: GATES,
      }),
    cross_entropy: () =>
      contrast(
        "How badly the scenes are predicted",
        "cross-entropy, in nats a token",
        "The model's bar must be the shorter.",
        {
          "By the model": fit?.checks.cross_entropy.value,
          "By a count of tokens": fit?.figures.context_free_cross_entropy,
        },
      ),
  };
  // The single-column sampler's G2 matches no steps, and so has no such comparison.
  if (!G2?.checks.matched_origin_changes) delete plots.origin_change_excess;
  const measured = resultsOf(gates).filter(({ name, figure }) => name in plots && figure !== null);
  return new Map(measured.map(({ name }) => [name, plots[name]()]));
}

function unpairedFigure({ shown: { id, rollout }, tables: { states = [] } }: Audit): Html {
  const own = states.filter(({ scene }) => scene === id);
  const caption = `The scene “${id}” from above. A dot marks a column that allows no second window.`;
  return figure(caption, unpairedMap(rollout, own));
}

function stepsPlot(curves: Curves): Content {
  const series = [
    { name: "origin changes", points: curves.js_by_percentile_at_origin_changes },
    { name: "stable steps", points: curves.js_by_percentile_at_stable_steps },
  ];
  if (series.some(({ points }) => points.length === 0)) return null;
  return linePlot({
    title: "JS by kind of step, before matching",
    xLabel: "percentile",
    yLabel: "JS in nats",
    caption: "A column that came out empty and was drawn again is left out.",
    series,
    source: "curves.csv",
  });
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
  return explained(
    "The states that differ most",
    card(
      "The same evidence, two answers",
      sideBySide(html`<div style="max-width:340px">${windows}</div>`, jumpPlot(first)),
    ),
    details("The next largest", sideBySide(others.map(jumpPlot))),
  );
}

function mapSection(audit: Audit, curves: Curves): Content {
  const { id, rollout } = audit.shown;
  const own = (audit.tables.effects ?? []).filter(({ scene }) => scene === id);
  if (own.length === 0) {
    return (
      audit.tables.states &&
      explained("A scene from above", paragraph(MAP_KEY), unpairedFigure(audit))
    );
  }
  return explained(
    "The differences over the floor plan",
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
        series: [{ name: "states with a second origin", points: curves.mean_js_by_y }],
        source: "curves.csv",
      }),
    ),
  );
}

/** Almost any state has a second origin that fits, so G1 alone flatters the coverage. */
const STRICTER_PAIRS = {
  paired_in_clamp_range: "lies where the sampler may put its window",
  paired_hiding_no_row: "would show no voxel that the prompt leaves out",
  paired_meeting_both: "does both",
  paired_with_other_y: "lies at another y",
};

function furtherFigures(gates: Gates): Html {
  const stricter = Object.entries(STRICTER_PAIRS)
    .map(([name, words]) => [words, (gates.G1?.figures[name] ?? null) as Figure])
    .filter(([, share]) => share !== null);
  const rows = Object.entries(gates).flatMap(([gate, judged]) =>
    Object.entries(judged?.figures ?? {})
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [`${gate}: ${figureTitle(name)}`, formatMeasure(value)]),
  );
  return explained(
    "Figures that decide nothing",
    stricter.length > 0 && [
      paragraph(
        "G1 asks only that a second origin's window holds the prompt, which almost any state allows. These shares are stricter.",
      ),
      table(["A second origin that", "Share of origin changes"], stricter, GATES),
    ],
    details("Every further figure of the gates", table(["Figure", "Found"], rows, GATES)),
  );
}

/** The tests of G2 that a weak effect may miss. */
export const HARD_TESTS = [
  "origin_change_excess",
  "jump_over_dropout_noise",
  "coupled_divergence_with_seam",
];

/**
 * The page opens with a scene, under the plot of the first deciding check that has one, or else the
 * first of G2's. A `chosen` plot takes that place. No plot is drawn twice.
 */
export function auditEvidence(
  gates: Gates,
  deciding: readonly Gate[],
  audit?: Audit,
  chosen?: Content,
) {
  const curves = curvesOf(audit?.tables.effects ?? []);
  const plots = checkPlots(gates, curves);
  const names = deciding.map(({ name }) => name);
  const isImbalance = names.length > 0 && names.every((name) => name.endsWith("_imbalance"));
  const plotsOf = (checks: string[]) => checks.flatMap((name) => plots.get(name) ?? []);
  const first =
    chosen ??
    (audit && isImbalance ? unpairedFigure(audit) : plotsOf([...names, ...HARD_TESTS])[0]);
  if (!audit) return { picture: first, body: BLOCK };

  const others = plotsOf(HARD_TESTS).filter((plot) => plot !== first);
  return {
    picture: [first, markedScene(audit.shown.rollout, `The audited scene “${audit.shown.id}”.`)],
    body: [
      BLOCK,
      explained("Origin changes against stable steps", sideBySide(others, stepsPlot(curves))),
      jumpSection(audit),
      mapSection(audit, curves),
      furtherFigures(gates),
    ],
  };
}
