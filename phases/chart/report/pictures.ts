/** The reports' own pictures: a state's events under both origins, and scenes from above or in 3D. */

import {
  columnAt,
  EVENT_NAMES,
  EXIT,
  type Rollout,
  type Scene,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { type Html, html } from "../../run/mod.ts";
import type { EffectRow } from "../gates/measure.ts";
import type { RealScenes } from "../outcomes/chunks.ts";
import { seamAt } from "../outcomes/seams.ts";
import { stepKind } from "../states.ts";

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

/** One square a column, x to the right and y upwards, darker for a greater share of 1. */
function mapOf(rollout: Rollout, label: string, hue: number, shades: (number | null)[]): Html {
  const [width, height] = rollout.size;
  const corner = (index: number) => {
    const [x, y] = columnAt(rollout.size, index);
    return `M${x} ${height - y}`;
  };
  const byLevel = Map.groupBy(shades.keys(), (index) => {
    const shade = shades[index];
    return shade === null ? null : Math.round(shade * WINDOW);
  });
  const squares = [...byLevel].map(
    ([level, indices]) =>
      level !== null &&
      html`<path fill="hsl(${hue} 70% ${92 - 3 * level}%)" d="${indices.map((index) => `${corner(index)}h1v-1h-1z`)}"/>`,
  );
  const changes = [...shades.keys()].filter(
    (index) =>
      !rollout.steps[index].bootstrap &&
      stepKind(rollout, columnAt(rollout.size, index)) === "origin_change",
  );
  return html`<svg role="img" aria-label="${label}" width="${Math.round((420 * width) / Math.max(width, height))}" viewBox="0 0 ${width} ${height}" style="outline:1px solid #dde1e7">
<g shape-rendering="crispEdges">${squares}</g><path stroke="#1c2330" stroke-width="0.14" d="${changes.map((index) => `${corner(index)}h1`)}"/></svg>`;
}

export function heightMap(rollout: Rollout): Html {
  const tops = rollout.columns.map((rows) =>
    rows.length > 0 ? rows[rows.length - 1][2] / (WINDOW - 1) : null,
  );
  return mapOf(rollout, "The height of each column", 205, tops);
}

/** The square root keeps small divergences visible beside the scene's largest, `most`. */
export function divergenceMap(rollout: Rollout, rows: readonly EffectRow[], most: number): Html {
  const shades = rollout.columns.map((): number | null => null);
  for (const { x, y, js } of rows)
    shades[x * rollout.size[1] + y] = most > 0 ? Math.sqrt(js / most) : 0;
  return mapOf(rollout, "The event JS of each column", 22, shades);
}

/** One for each value of a feature id's two high bits. */
const TINTS = ["38 45%", "215 18%", "18 55%", "165 40%"];
/** A seam score this many deviations above the real mean gets the darkest shade. */
export const DARKEST_SEAM = 6;

/** A block's three visible faces. Pages that show scenes hold this once. */
export const BLOCK = html`<svg width="0" height="0" aria-hidden="true"><g id="block">
<path d="M0 -2l2 1v2l-2 1l-2 -1v-2z" stroke="currentColor" stroke-width=".12" fill="currentColor"/>
<path d="M0 0v2l-2 -1v-2z" fill-opacity=".18"/><path d="M0 0v2l2 -1v-2z" fill-opacity=".36"/></g></svg>`;

/** Isometric. Rows come in x, y, z order, which is also from back to front. */
export function blockPicture({ size, columns }: Scene, codebook: number, label: string): Html {
  const shades = codebook / TINTS.length;
  const rows = columns.flat();
  const blocks = rows.map(([x, y, z, feature]) => {
    const tint = TINTS[Math.floor(feature / shades)];
    const bitsSet = (feature % shades).toString(2).replaceAll("0", "").length;
    const lightness = 78 - 2 * bitsSet;
    return html`<use href="#block" x="${2 * (x - y)}" y="${x + y - 2 * z}" color="hsl(${tint} ${lightness}%)"/>`;
  });
  const top = 2 + 2 * rows.reduce((highest, row) => Math.max(highest, row[2]), 0);
  const span = size[0] + size[1];
  return html`<svg role="img" aria-label="${label}" width="310" viewBox="${-2 * size[1]} ${-top} ${2 * span} ${span + top}">${blocks}</svg>`;
}

export function seamMap(rollout: Rollout, real: RealScenes): Html {
  const shades = rollout.columns.map((_, index) => {
    const column = columnAt(rollout.size, index);
    if (column[1] === 0) return null;
    const score = seamAt(rollout, column, "y", real);
    return Math.max(0, Math.min(1, score / DARKEST_SEAM));
  });
  return html`<div style="width:310px;max-width:100%">${mapOf(rollout, "The seam score of each column", 22, shades)}</div>`;
}
