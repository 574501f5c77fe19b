/** `report.html`. */
import { gridSvg, type Pair } from "../../arc/mod.ts";
import {
  badge,
  type Content,
  details,
  histogram,
  html,
  paragraph,
  reportPage,
  type Standing,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import type { OpenContext } from "../barrier.ts";
import type { Findings } from "../findings.ts";
import { nearestFirst } from "../geometry/neighbors.ts";
import type { JudgedLink } from "../judge/certificate.ts";
import { FACET_NAMES } from "../oracle/oracle.ts";
import { RADII, THRESHOLDS } from "../settings.ts";
import { coverage, labelUse } from "./oracle-tables.ts";
import {
  caveats,
  GATE_HEADER,
  GEOMETRY_HEADER,
  gateRows,
  geometryRows,
  LIMITS_OF_CLAIM,
} from "./text.ts";

/** How many pairs of tasks are drawn in a section. */
const DRAWN = 5;

const STYLE = html`<style>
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

/** Draws links between contexts, side by side: the first for each pair of tasks. */
function gallery<Link extends { from: string; to: string }>(
  { contexts }: Findings,
  links: readonly Link[],
  heading: (link: Link) => Content,
  footer?: (link: Link) => Content,
): Content {
  const byId = new Map(contexts.map((context) => [context.id, context]));
  const ends = ({ from, to }: Link) => [from, to].map((id) => byId.get(id) as OpenContext);
  const tasksOf = (link: Link) => ends(link).map(({ taskId }) => taskId);
  const byTasks = Map.groupBy(links, (link) => JSON.stringify(tasksOf(link).sort()));
  return [...byTasks.values()].slice(0, DRAWN).map(
    ([link]) => html`<h3>${heading(link)}</h3>
<div class="two">${ends(link).map(drawContext)}</div>${footer?.(link)}\n`,
  );
}

function linkGallery(findings: Findings, links: readonly JudgedLink[]): Content {
  const heading = ({ distance, incompatible, hardPairs }: JudgedLink) => [
    `Distance ${distance.toFixed(6)} `,
    incompatible && badge(false, ["incompatible", ...hardPairs].join(": ")),
  ];
  const sketches = ({ a, b, disjointFacets }: JudgedLink) =>
    details(
      `Their sketches: ${disjointFacets.length} of 9 facets are disjoint`,
      table(
        ["Facet", a.taskId, b.taskId],
        FACET_NAMES.map((facet) => [
          disjointFacets.includes(facet) ? html`<strong>${facet} (disjoint)</strong>` : facet,
          a.sketch[facet].join(", "),
          b.sketch[facet].join(", "),
        ]),
      ),
    );
  return gallery(findings, links, heading, sketches);
}

function gateSection(findings: Findings): Content {
  const rows = gateRows(findings).map(({ isGate, name, figures, passed, beside }) => [
    isGate ? html`<strong>${name}</strong>` : name,
    ...figures,
    badge(passed),
    ...beside,
  ]);
  return section(
    "Are the labels fit to judge?",
    paragraph(
      "An oracle sketches the kind of rule that each context needs, in nine facets. ",
      "Three gates ask that sketches say enough, say more than the task's prior, ",
      "and do not give the answer away. A sketch with fewer than four informative facets is vacuous.",
    ),
    table(GATE_HEADER, rows),
    html`<ul>${caveats(findings).map((caveat) => html`<li>${caveat}</li>`)}</ul>`,
  );
}

function geometrySection(findings: Findings): Content {
  const distances = findings.primary.evidence.neighbors.map(({ distance }) => distance);
  const names = ["strict", "primary", "loose"];
  return section(
    "Do any contexts lie close together?",
    paragraph(
      "A context is a few example pairs and one query. Distances run from 0 to 1, and use only ",
      "the signature + palette features of those grids, never the hidden target.",
    ),
    sideBySide(
      table(GEOMETRY_HEADER, geometryRows(findings)),
      distances.length > 0 &&
        histogram({
          title: `Distance from each primary context to its ${THRESHOLDS.k} nearest in other tasks`,
          xLabel: "context distance",
          yLabel: "neighbours",
          values: distances,
          xMarks: RADII.map((at, i) => ({ at, label: `${at} ${names[i]}` })),
        }),
    ),
  );
}

function labelSection({ primary }: Findings): Content {
  const { contexts } = primary.evidence;
  return section(
    "What the oracle said",
    table(
      ["Prior", "Primary contexts", "Vacuous share", "Mean informative facets"],
      coverage("u_primary", contexts).map((row) => [
        row.prior,
        row.contexts,
        row.vacuous_fraction,
        row.mean_informative_facets,
      ]),
    ),
    details(
      "How often each label was given",
      table(
        ["Facet", "Label", "Primary contexts"],
        labelUse(contexts).map(({ facet, label, users }) => [facet, label, users.length]),
      ),
    ),
  );
}

export function report(findings: Findings, standing: Standing, duplicates: readonly string[][]) {
  const { branch, certificate } = findings.primary;
  const { collisions, incompatiblePairs, locality } = certificate;
  const closest = locality.flatMap(({ neighbors }) => neighbors).sort(nearestFirst);
  const shown = `Up to ${DRAWN} are drawn, one for each pair of tasks.`;
  const body = [
    STYLE,
    duplicates.map((ids) => paragraph(badge(false, "duplicate"), ` ${ids.join(" = ")}`)),
    gateSection(findings),
    geometrySection(findings),
    collisions.length > 0 &&
      section(
        "Collisions",
        paragraph(`The signature cannot tell these apart, but their targets differ. ${shown}`),
        gallery(findings, collisions, ({ inRepresentation }) =>
          inRepresentation ? "The targets differ in signature too" : "The targets differ as grids",
        ),
      ),
    incompatiblePairs.length > 0 &&
      section(
        "Incompatible near pairs",
        paragraph(`These lie within the primary radius, but their sketches conflict. ${shown}`),
        linkGallery(findings, incompatiblePairs),
      ),
    closest.length > 0 &&
      section("The closest pairs", paragraph(shown), linkGallery(findings, closest)),
    labelSection(findings),
    section("What this does not show", paragraph(LIMITS_OF_CLAIM)),
  ];
  return reportPage({
    title: "Phase 3E: do ARC tasks that look alike need like rules?",
    verdict: branch.name,
    lead: branch.meaning,
    standing,
    body,
  });
}
