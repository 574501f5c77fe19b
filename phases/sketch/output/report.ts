/** `report.html`. */
import {
  badge,
  type Content,
  details,
  gateTable,
  histogram,
  html,
  paragraph,
  reportPage,
  type Standing,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import { nearestFirst } from "../geometry/neighbors.ts";
import type { JudgedLink } from "../judge/certificate.ts";
import { RADII, THRESHOLDS } from "../settings.ts";
import { drawLink, type Ends, type SketchedContext, STYLE } from "./drawings.ts";
import { coverage, labelUse } from "./oracle-tables.ts";
import {
  caveats,
  comparison,
  GEOMETRY_HEADER,
  geometryRows,
  LIMITS_OF_CLAIM,
  TERMS,
} from "./text.ts";

/** How many pairs of tasks are drawn in a section. */
const DRAWN = 5;

/** Draws links between contexts, side by side: the first for each pair of tasks. */
function gallery<Link extends Ends>(
  contexts: readonly SketchedContext[],
  links: readonly Link[],
  heading: (link: Link) => Content,
): Content {
  const taskOf = new Map(contexts.map(({ id, taskId }) => [id, taskId]));
  const tasksOf = ({ from, to }: Link) => JSON.stringify([taskOf.get(from), taskOf.get(to)].sort());
  const drawn = [...Map.groupBy(links, tasksOf).values()].slice(0, DRAWN);
  return drawn.map(([link]) => drawLink(heading(link), link, contexts));
}

function linkGallery(contexts: readonly SketchedContext[], links: readonly JudgedLink[]): Content {
  const heading = ({ distance, incompatible, hardPairs }: JudgedLink) => [
    `Distance ${distance.toFixed(6)} `,
    incompatible && badge(false, ["incompatible", ...hardPairs].join(": ")),
  ];
  return gallery(contexts, links, heading);
}

function oracleSection({ primary, other }: Findings): Content {
  return section(
    "Two oracles, and what their gates are worth",
    [primary, other].map(({ evidence: { oracle }, branch }, i) => [
      html`<h3>The ${oracle.name} oracle${i === 0 && " (this run)"}: ${branch.name}</h3>`,
      paragraph(`Its labels come from ${oracle.description}. ${oracle.weaknesses}`),
    ]),
  );
}

function gateSection(findings: Findings): Content {
  return section(
    "Are the sketches fit to judge?",
    gateTable(Object.values(findings.primary.gates).flat()),
    html`<h3>Beside noise</h3>`,
    table(...comparison(findings)),
    html`<ul>${caveats(findings).map((caveat) => html`<li>${caveat}</li>`)}</ul>`,
  );
}

function geometrySection(findings: Findings): Content {
  const distances = findings.primary.evidence.neighbors.map(({ distance }) => distance);
  const names = ["strict", "primary", "loose"];
  return section(
    "Do any contexts lie close together?",
    paragraph(
      "Distances run from 0 to 1. They use the signatures and palettes of the grids that a context ",
      "shows, and never its hidden answer.",
    ),
    sideBySide(
      table(GEOMETRY_HEADER, geometryRows(findings)),
      distances.length > 0 &&
        histogram({
          title: `Distance from each test context to its ${THRESHOLDS.k} nearest in other tasks`,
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
      ["Category", "Test contexts", "Share that say too little", "Mean facets with a label"],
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
        ["Facet", "Label", "Test contexts"],
        labelUse(contexts).map(({ facet, label, users }) => [facet, label, users.length]),
      ),
    ),
  );
}

export function report(
  findings: Findings,
  contexts: readonly SketchedContext[],
  standing: Standing,
  duplicates: readonly string[][],
) {
  const { branch, certificate } = findings.primary;
  const { collisions, incompatiblePairs, locality } = certificate;
  const closest = locality.flatMap(({ neighbors }) => neighbors).sort(nearestFirst);
  const shown = `Up to ${DRAWN} are drawn, one for each pair of tasks.`;
  const body = [
    STYLE,
    duplicates.map((ids) => paragraph(badge(false, "duplicate"), ` ${ids.join(" = ")}`)),
    section(
      "The question",
      TERMS.map((text) => paragraph(text)),
    ),
    oracleSection(findings),
    gateSection(findings),
    geometrySection(findings),
    collisions.length > 0 &&
      section(
        "Collisions",
        paragraph(`The signature cannot tell these apart, but their targets differ. ${shown}`),
        gallery(contexts, collisions, ({ inRepresentation }) =>
          inRepresentation ? "The targets differ in signature too" : "The targets differ as grids",
        ),
      ),
    incompatiblePairs.length > 0 &&
      section(
        "Incompatible near pairs",
        paragraph(
          `These lie within ${THRESHOLDS.epsilon_primary} of each other, but their sketches conflict. ${shown}`,
        ),
        linkGallery(contexts, incompatiblePairs),
      ),
    closest.length > 0 &&
      section("The closest pairs", paragraph(shown), linkGallery(contexts, closest)),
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
