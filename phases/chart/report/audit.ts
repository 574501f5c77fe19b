/** The audit's report. The whole study's report holds the same sections. */

import {
  barChart,
  type Content,
  details,
  figure,
  gateTable,
  type Html,
  html,
  linePlot,
  mean,
  paragraph,
  quantile,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { type Gates, resultsOf } from "../gates/decide.ts";
import type { Judged } from "../gates/gate.ts";
import type { EffectRow } from "../gates/measure.ts";
import type { Audit, Jump } from "../gates/stages.ts";
import type { StepKind } from "../states.ts";
import { divergenceMap, eventBars } from "./pictures.ts";
import { figureTitle, formatMeasure } from "./words.ts";

const PERCENTILES = Array.from({ length: 19 }, (_, i) => 5 * (i + 1));

function stepsSection(rows: readonly EffectRow[], figures: Record<string, unknown>): Html {
  const series = (kind: StepKind, name: string) => {
    const js = Float64Array.from(
      rows.filter((row) => row.kind === kind && !row.retried),
      (row) => row.js,
    ).sort();
    const points = js.length > 0 ? PERCENTILES.map((x) => ({ x, y: quantile(js, x / 100) })) : [];
    return { name: `${name} (${js.length})`, points };
  };
  const bar = (label: string, name: string) => ({ label, value: figures[name] as number | null });
  return section(
    "Origin changes against stable steps",
    paragraph(
      "Both kinds of step get the same shift of origin, and are matched on context length, occupancy and distance. ",
      "One difference cannot be matched away: an origin change is the first column of its group, so it sits at a lower y in its window than the stable steps do. ",
      "Retried columns are left out.",
    ),
    sideBySide(
      linePlot({
        title: "Event JS by kind of step, before matching",
        xLabel: "percentile",
        yLabel: "JS in nats",
        series: [series("origin_change", "origin changes"), series("stable", "stable steps")],
      }),
      barChart({
        title: "Event JS in nats, beside the controls",
        places: 6,
        bars: [
          bar("Origin changes, mean", "mean_js_at_origin_changes"),
          bar("Matched stable steps, mean", "mean_js_at_matched_stable_steps"),
          bar("All paired states, median", "median_js"),
          bar("Same chart, replayed, median", "median_replay_js"),
          bar("Same chart, dropout 0.1, median", "median_dropout_js"),
          bar("Another state, median", "median_other_state_js"),
        ],
      }),
    ),
  );
}

function jumpFigure({ scene, row, events }: Jump): Html {
  const second = [row.origin_x + (row.shift_x ?? 0), row.origin_y + (row.shift_y ?? 0)];
  const kind = [row.kind?.replace("_", " "), row.retried && "retried"].filter(Boolean);
  return figure(
    html`<div style="max-width:290px">${scene}, column (${row.x}, ${row.y})<br>${[`JS ${formatMeasure(row.js)}`, ...kind].join(", ")}</div>`,
    eventBars(events, [`origin ${row.origin_x}, ${row.origin_y}`, `origin ${second.join(", ")}`]),
  );
}

function mapSection({ shown: { id, rollout }, tables: { effects = [] } }: Audit): Html {
  const own = effects.filter(({ scene }) => scene === id);
  // A few large jumps would shrink all the other dots to nothing.
  const most = own.length > 0 ? quantile(Float64Array.from(own, (row) => row.js).sort(), 0.98) : 0;
  const byY = [...Map.groupBy(effects, ({ y }) => y)].sort(([a], [b]) => a - b);
  const points = byY.map(([y, rows]) => ({ x: y, y: mean(rows.map(({ js }) => js)) ?? 0 }));
  const labels = { title: "Mean JS along y, over all scenes", xLabel: "y", yLabel: "JS in nats" };
  const dots =
    own.length > 0 ? ` A dot's area is the column's JS, up to ${formatMeasure(most)}.` : "";
  return section(
    "JS over the floor plan",
    paragraph(
      `The scene “${id}” has ${rollout.size.join(" by ")} columns; x runs to the right and y upwards. `,
      "A dark line marks the lower edge of a column that was drawn at an origin change. A seam would show as large dots just above the lines, and as peaks of the curve at the same y; peaks elsewhere are no seam. ",
      "Columns with y below 20 come from the bootstrap, and have no state.",
    ),
    sideBySide(
      figure(`Darker is higher, and white is empty.${dots}`, divergenceMap(rollout, own, most)),
      points.length > 0 && linePlot({ ...labels, series: [{ name: "paired states", points }] }),
    ),
  );
}

/** Almost any state has a second origin that fits, so G1 alone flatters the coverage. */
function stricterCoverage({ figures }: Judged): Html {
  const share = (name: string) => formatMeasure(figures[`paired_${name}`]);
  return paragraph(
    `Stricter shares of the origin changes than G1's: a second origin inside the sampler's range, ${share("in_clamp_range")}; `,
    `one that hides no committed row, ${share("hiding_no_row")}; one that does both, ${share("meeting_both")}; `,
    `one at another y, ${share("with_other_y")}.`,
  );
}

function gatesSection(gates: Gates, yRange: number): Html {
  const figures = Object.entries(gates).flatMap(([gate, judged]) =>
    Object.entries(judged?.figures ?? {}).map(([name, value]) => [
      gate,
      figureTitle(name),
      formatMeasure(value),
    ]),
  );
  return section(
    "Gates",
    paragraph(
      "A state is the sampler's prompt and its target column. Encoded under two window origins, it is the same evidence, so its 21 events (the next height, or EXIT) should not change. ",
      `JS is their Jensen–Shannon divergence, in nats at temperature 1. Intervals are 95% bootstrap intervals over scenes. The sampler's y_range is ${yRange}.`,
    ),
    gateTable(resultsOf(gates)),
    gates.G1 && stricterCoverage(gates.G1),
    details("Figures that decide nothing", table(["Gate", "Figure", "Found"], figures)),
  );
}

export function auditSections(audit: Audit, gates: Gates, yRange: number): Content {
  const { tables, jumps } = audit;
  const sides =
    "On the left are the events under the sampler's origin, and on the right under the second.";
  const effects = gates.G2 &&
    jumps.length > 0 && [
      stepsSection(tables.effects ?? [], gates.G2.figures),
      section("The states that differ most", paragraph(sides), sideBySide(jumps.map(jumpFigure))),
    ];
  return [gatesSection(gates, yRange), effects, mapSection(audit)];
}
