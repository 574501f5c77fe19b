/** The reports' own pictures: a state's events under both origins, and scenes from above. */

import { type Column, columnAt, EXIT, type Rollout } from "../../gaussiangpt/mod.ts";
import { type Html, html } from "../../run/mod.ts";
import type { EffectRow } from "../gates/measure.ts";
import type { RealScenes } from "../outcomes/chunks.ts";
import { seamAt } from "../outcomes/seams.ts";
import { isOriginChange } from "../states.ts";
import { EVENT_NAMES } from "./words.ts";

const ROW = 13;
const HALF = 125;
const LABELS = 40;
const HEADER = 20;

/** Back-to-back bars on one scale, with height running upwards and EXIT on top. */
export function eventBars(events: readonly number[][], titles: readonly string[]): Html {
  const most = Math.max(...events.flat());
  const middle = HALF + LABELS / 2;
  const rows = EVENT_NAMES.map((name, event) => {
    const bars = events.map((chart, side) => {
      const length = Math.round((chart[event] / most) * (HALF - 32));
      const outwards = side === 0 ? -1 : 1;
      const start = middle + (outwards * LABELS) / 2;
      const label = html`<text x="${start + outwards * (length + 3)}" y="10" text-anchor="${side === 0 ? "end" : "start"}">${chart[event].toFixed(2)}</text>`;
      return html`<path d="M${start} 1h${outwards * length}v${ROW - 2}H${start}z" fill="${side === 0 ? "#0072b2" : "#d55e00"}"/>${chart[event] >= 0.005 && label}`;
    });
    return html`<g transform="translate(0 ${HEADER + (EXIT - event) * ROW})"><text x="${middle}" y="10" text-anchor="middle">${name}</text>${bars}</g>`;
  });
  return html`<svg role="img" aria-label="Event probabilities under two origins" width="${2 * middle}" viewBox="0 0 ${2 * middle} ${HEADER + (EXIT + 1) * ROW}" font-size="10.5" fill="#566070">
<g font-size="12" font-weight="600"><text x="${HALF}" y="12" text-anchor="end">${titles[0]}</text><text x="${HALF + LABELS}" y="12">${titles[1]}</text></g>${rows}</svg>`;
}

/**
 * A floor plan, x to the right and y upwards, darker where the scene is higher. A column's dot has an
 * area of its `share` of the column's square.
 */
function floorPlan(rollout: Rollout, label: string, share: (column: Column) => number): Html {
  const [width, height] = rollout.size;
  const places = rollout.columns.map((_, index) => columnAt(rollout.size, index));
  const corner = ([x, y]: Column) => `M${x} ${height - y}`;
  const byTop = Map.groupBy(places, (_, index) => rollout.columns[index].at(-1)?.[2] ?? -1);
  const highest = Math.max(1, ...byTop.keys());
  const squares = [...byTop].map(
    ([top, columns]) =>
      top >= 0 &&
      html`<path fill="hsl(215 12% ${Math.round(96 - (36 * top) / highest)}%)" d="${columns.map((column) => `${corner(column)}h1v-1h-1z`)}"/>`,
  );
  const dots = places.map(([x, y]) => {
    const radius = Math.round(50 * Math.sqrt(Math.min(1, share([x, y])))) / 100;
    return radius > 0.04 && html`<circle cx="${x}.5" cy="${height - y - 1}.5" r="${radius}"/>`;
  });
  const changes = places.filter((column) => isOriginChange(rollout, column));
  return html`<svg role="img" aria-label="${label}" width="${Math.round((420 * width) / Math.max(width, height))}" viewBox="0 0 ${width} ${height}" style="outline:1px solid #dde1e7">
<g shape-rendering="crispEdges">${squares}</g><g fill="#d55e00">${dots}</g><path stroke="#1c2330" stroke-width="0.1" d="${changes.map((column) => `${corner(column)}h1`)}"/></svg>`;
}

/** A full dot is a JS of `most`. */
export function divergenceMap(rollout: Rollout, rows: readonly EffectRow[], most: number): Html {
  const byColumn = new Map(rows.map(({ x, y, js }) => [`${x},${y}`, js / most]));
  return floorPlan(rollout, "The event JS of each column", (at) => byColumn.get(`${at}`) ?? 0);
}

/** A seam score this many deviations above the real mean gets a full dot. */
export const WORST_SEAM = 6;

export function seamMap(rollout: Rollout, real: RealScenes): Html {
  const share = (at: Column) => (at[1] > 0 ? seamAt(rollout, at, "y", real) / WORST_SEAM : 0);
  return html`<div style="width:310px;max-width:100%">${floorPlan(rollout, "The seam score of each column", share)}</div>`;
}
