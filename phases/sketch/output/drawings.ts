/** Contexts as a report draws them. */
import { gridSvg, type Pair } from "../../arc/mod.ts";
import { type Content, details, html, table } from "../../run/mod.ts";
import type { OpenContext } from "../contexts.ts";
import type { Link } from "../geometry/neighbors.ts";
import { disjointFacets } from "../judge/incompatibility.ts";
import type { Sketched } from "../oracle/oracle.ts";
import { FACET_NAMES } from "../oracle/sketch.ts";

export const STYLE = html`<style>
.two { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 19rem), 1fr)); gap: 1rem 2rem }
.two h4 { margin: 0 0 .4rem; font: 600 .85rem ui-monospace, monospace; overflow-wrap: anywhere }
.pair { display: grid; grid-template-columns: 1fr 1.4rem 1fr; align-items: center; justify-items: center; padding: .3rem }
.pair.query { outline: 1px dashed #888; border-radius: 4px; margin-top: .2rem }
.pair small { line-height: 1.5 }
.row td:first-child { max-width: 14rem }
</style>`;

function drawPair({ input, output }: Pair): Content {
  return [gridSvg(input), html`<span>→</span>`, gridSvg(output)];
}

function drawContext({ id, conditioning, answer }: OpenContext): Content {
  return html`<div><h4>${id}</h4>
${conditioning.map((pair) => html`<div class="pair">${drawPair(pair)}</div>\n`)}
<div class="pair query"><small>query</small><span></span><small>hidden target</small>${drawPair(answer)}</div></div>`;
}

export type SketchedContext = OpenContext & Sketched;

export type Ends = Pick<Link, "from" | "to">;

/** Under a heading, the two contexts that a link joins, side by side over their sketches. */
export function drawLink(
  heading: Content,
  { from, to }: Ends,
  contexts: readonly SketchedContext[],
): Content {
  const [a, b] = [from, to].flatMap((end) => contexts.filter(({ id }) => id === end));
  const apart = disjointFacets(a.sketch, b.sketch);
  const rows = FACET_NAMES.map((facet) => [
    apart.includes(facet) ? html`<strong>${facet} (disjoint)</strong>` : facet,
    a.sketch[facet].join(", "),
    b.sketch[facet].join(", "),
  ]);
  return [
    html`<h3>${heading}</h3>\n<div class="two">${[a, b].map(drawContext)}</div>`,
    details(
      `Their sketches, which conflict in ${apart.length} of 9 facets`,
      table(["Facet", a.taskId, b.taskId], rows),
    ),
  ];
}
