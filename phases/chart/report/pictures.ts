/** Scenes from above, with a dot on each column that has something to show. */

import { type Column, columnAt, type Origin, type Rollout, WINDOW } from "../../gaussiangpt/mod.ts";
import { type Html, html, quantile } from "../../run/mod.ts";
import type { StateRow } from "../gates/g1-coverage.ts";
import type { EffectRow } from "../gates/measure.ts";
import type { RealScenes } from "../outcomes/chunks.ts";
import { seamAt } from "../outcomes/seams.ts";
import { isOriginChange } from "../states.ts";

export const MAP_KEY =
  "x runs to the right and y upwards, and a taller column has a stronger shade. A line lies under each origin change.";

/**
 * A floor plan, x to the right and y upwards, shaded more where the scene is higher. A column's dot has an
 * area of its `share` of the column's square.
 */
function floorPlan(
  rollout: Rollout,
  label: string,
  share: (column: Column) => number,
  overlay?: Html,
): Html {
  const [width, height] = rollout.size;
  const places = rollout.columns.map((_, index) => columnAt(rollout.size, index));
  const corner = ([x, y]: Column) => `M${x} ${height - y}`;
  const byTop = Map.groupBy(places, (_, index) => rollout.columns[index].at(-1)?.[2] ?? -1);
  const highest = Math.max(1, ...byTop.keys());
  const squares = [...byTop].map(
    ([top, columns]) =>
      top >= 0 &&
      html`<path fill-opacity="${Math.round(4 + (30 * top) / highest) / 100}" d="${columns.map((column) => `${corner(column)}h1v-1h-1z`)}"/>`,
  );
  const dots = places.map(([x, y]) => {
    const radius = Math.round(50 * Math.sqrt(Math.min(1, share([x, y])))) / 100;
    return radius > 0.04 && html`<circle cx="${x}.5" cy="${height - y - 1}.5" r="${radius}"/>`;
  });
  const changes = places.filter((column) => isOriginChange(rollout, column));
  return html`<svg role="img" aria-label="${label}" width="${Math.round((340 * width) / Math.max(width, height))}" viewBox="0 0 ${width} ${height}" style="display:block;overflow:visible;margin-bottom:.3rem;outline:1px solid var(--rule);color:var(--ink)">
<g shape-rendering="crispEdges" fill="currentColor">${squares}</g><g class="s1" fill="currentColor">${dots}</g><path stroke="currentColor" stroke-width="0.1" d="${changes.map((column) => `${corner(column)}h1`)}"/>${overlay}</svg>`;
}

/** A state's column, and the two windows through which it is seen. */
export function pairMap(rollout: Rollout, [x, y]: Column, origins: readonly Origin[]): Html {
  const height = rollout.size[1];
  const windows = origins.map(
    ([left, low], side) =>
      html`<rect class="s${side}" stroke="currentColor" stroke-dasharray="${side ? "1 0.6" : "none"}" x="${left}" y="${height - low - WINDOW}" width="${WINDOW}" height="${WINDOW}"/>`,
  );
  const cross = html`<path stroke="currentColor" d="M${x - 0.3} ${height - y + 0.3}l1.6 -1.6m-1.6 0l1.6 1.6"/>`;
  const overlay = html`<g fill="none" stroke-width="0.3">${windows}${cross}</g>`;
  return floorPlan(rollout, "A column and its two windows", () => 0, overlay);
}

export function unpairedMap(rollout: Rollout, rows: readonly StateRow[]): Html {
  const unpaired = new Set(
    rows.flatMap(({ x, y, shift_x }) => (shift_x === null ? `${x},${y}` : [])),
  );
  return floorPlan(rollout, "The columns with no second origin", (at) => +unpaired.has(`${at}`));
}

/** The JS for a full dot. A few large jumps would shrink all the other dots to nothing. */
export const fullDotOf = (rows: readonly EffectRow[]): number =>
  (rows.length > 0 && quantile(Float64Array.from(rows, ({ js }) => js).sort(), 0.98)) || 1;

/** A full dot is a JS of `most`. */
export function divergenceMap(rollout: Rollout, rows: readonly EffectRow[], most: number): Html {
  const byColumn = new Map(rows.map(({ x, y, js }) => [`${x},${y}`, js / most]));
  return floorPlan(rollout, "The event JS of each column", (at) => byColumn.get(`${at}`) ?? 0);
}

/** A seam score this many deviations above the real mean gets a full dot. */
const WORST_SEAM = 6;

export function seamMap(rollout: Rollout, real: RealScenes): Html {
  const share = (at: Column) => (at[1] > 0 ? seamAt(rollout, at, "y", real) / WORST_SEAM : 0);
  return floorPlan(rollout, "The seam score of each column", share);
}
