/** Contexts and their sketches, as a report draws them. */
import { examplesSvg, pairSvg } from "../../arc/mod.ts";
import { type Content, html, table } from "../../run/mod.ts";
import type { OpenContext } from "../contexts.ts";
import type { Link } from "../geometry/neighbors.ts";
import { disjointFacets } from "../judge/incompatibility.ts";
import type { Sketched } from "../oracle/oracle.ts";
import { FACET_NAMES, type FacetName } from "../oracle/sketch.ts";

export type SketchedContext = OpenContext & Sketched;

export type Ends = Pick<Link, "from" | "to">;

export function endsOf({ from, to }: Ends, contexts: readonly SketchedContext[]) {
  return [from, to].flatMap((end) => contexts.filter(({ id }) => id === end));
}

const drawQuery = ({ answer }: OpenContext, side?: number) =>
  pairSvg(["query", "hidden answer"], answer, side);

/** Which of a task's contexts this is, in words, and its id in the tables. */
function nameOf({ id, taskId, lane, index }: OpenContext): Content {
  const hidden = lane.endsWith("lodo") ? "one example's answer" : `test answer ${index + 1}`;
  return html`<h4>Puzzle ${taskId}, with ${hidden} hidden</h4><p class="source">${id}</p>`;
}

const pairsOf = (context: OpenContext) => [examplesSvg(context.conditioning), drawQuery(context)];

/** One context across the page, or two side by side. */
export function drawContexts(contexts: readonly OpenContext[]): Content {
  return contexts.length === 1
    ? html`${nameOf(contexts[0])}<div class="row">${pairsOf(contexts[0])}</div>`
    : html`<div class="columns">${contexts.map((one) => html`<div>${nameOf(one)}${pairsOf(one)}</div>`)}</div>`;
}

/** Only the queries and their answers, small enough for the top of a page. */
export function drawQueries(
  title: string,
  contexts: readonly OpenContext[],
  side: number,
): Content {
  const queries = contexts.map(
    (one) => html`<div><p class="caption">Puzzle ${one.taskId}</p>${drawQuery(one, side)}</div>`,
  );
  return html`<figure><figcaption>${title}</figcaption><div class="columns">${queries}</div></figure>`;
}

export const spaced = (name: string) => name.replace(/_relation$/, "").replaceAll("_", " ");

/** A column of labels for each of one or two contexts. Two are also compared. */
export function sketchTable(
  contexts: readonly SketchedContext[],
  source: string | string[],
): Content {
  const [a, b = a] = contexts;
  const apart = disjointFacets(a.sketch, b.sketch);
  const row = (facet: FacetName) => [
    apart.includes(facet)
      ? html`<strong>${spaced(facet)} (nothing shared)</strong>`
      : spaced(facet),
    ...contexts.map(({ sketch }) => sketch[facet].map(spaced).join(", ")),
  ];
  return table(["Facet", ...contexts.map(({ taskId }) => taskId)], FACET_NAMES.map(row), source);
}
