/** Scenes drawn as blocks, and their seams from above. */
import { type Html, html } from "../../../run/mod.ts";
import { seamAt } from "../../outcomes/seams.ts";
import { mapOf } from "../../report/pictures.ts";
import { columnAt, type Rollout, type Scene } from "../../scene.ts";
import type { SeamScale } from "../../seam.ts";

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

export function seamMap(rollout: Rollout, scale: SeamScale, codebook: number): Html {
  const shades = rollout.columns.map((_, index) => {
    const column = columnAt(rollout.size, index);
    if (column[1] === 0) return null;
    const score = seamAt(rollout, column, "y", scale, codebook);
    return Math.max(0, Math.min(1, score / DARKEST_SEAM));
  });
  return html`<div style="width:310px;max-width:100%">${mapOf(rollout, "The seam score of each column", 22, shades)}</div>`;
}
