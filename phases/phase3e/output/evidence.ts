/** The part of the report that draws whichever contexts decided the verdict. */
import {
  barChart,
  type Content,
  card,
  counted,
  details,
  type Figure,
  formatFigure,
  gallery,
  heldIn,
  histogram,
  paragraph,
  section,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import { nearestFirst } from "../geometry/neighbors.ts";
import type { Judgement } from "../judge/branches.ts";
import type { JudgedLink } from "../judge/certificate.ts";
import type { Labelled } from "../judge/evidence.ts";
import { gateFigures } from "../judge/figures.ts";
import { byPrior, isVacuous, launders, namingAPrior, share } from "../judge/gates.ts";
import { groupBySketch } from "../oracle/sketch.ts";
import { RADIUS, THRESHOLDS } from "../settings.ts";
import { FIGURE_WORDS } from "./appendix.ts";
import {
  drawContexts,
  drawQueries,
  type Ends,
  endsOf,
  type SketchedContext,
  sketchTable,
  spaced,
} from "./drawings.ts";
import { FILES } from "./files.ts";
import { explainNearness, type Nearness, nearness, nearnessTables } from "./nearness.ts";

/** How many cases a section draws. Each is of other tasks than the last. */
const DRAWN = 3;

function firstFew<Item>(items: readonly Item[], tasksOf: (item: Item) => string): Item[] {
  return [...Map.groupBy(items, tasksOf).values()].slice(0, DRAWN).map(([item]) => item);
}

/** What can count against the deciding gate, each with the contexts that do so, the worst first. */
function objections({ branch, contexts, oracle, lookups }: Judgement): Record<string, Labelled[]> {
  if (branch.restsOn === "anti_vacuity") {
    const shares = new Map(byPrior(contexts).map(([name, its]) => [name, share(its, isVacuous)]));
    const shareOf = ({ prior }: Labelled) => shares.get(prior ?? "") ?? 0;
    const vacuous = contexts.filter(isVacuous).sort((a, b) => shareOf(b) - shareOf(a));
    return {
      [`Its sketch has labels in fewer than ${THRESHOLDS.min_informative_facets} facets`]: vacuous,
    };
  }
  if (branch.restsOn === "anti_prior_laundering") {
    return {
      "One of its labels is the name of a category": namingAPrior(contexts),
      "Its sketch says little beyond its category": contexts.filter((one) => launders(oracle, one)),
    };
  }
  if (branch.restsOn !== "anti_solver_leakage") return {};
  const ids = new Set(lookups.filter((one) => one.solved && !one.findsItself).map(({ id }) => id));
  const alone = groupBySketch(contexts).filter(({ length }) => length === 1);
  return {
    "Its sketch holds text that could spell out an answer": contexts.filter(oracle.leaks),
    "Looking up its sketch finds its answer in another context": contexts.filter(({ id }) =>
      ids.has(id),
    ),
    "No other context has its sketch, so the sketch singles out its answer": alone.flat(),
  };
}

function failedGate(judgement: Judgement, contexts: readonly SketchedContext[]): Content {
  const faulty = Object.entries(objections(judgement)).flatMap(([fault, some]) =>
    some.map(({ id, taskId }) => ({ id, taskId, fault })),
  );
  const source = [FILES.summary, FILES.laundering, FILES.leakage];
  const cards = firstFew(faulty, ({ taskId }) => taskId).map(({ id, fault }) => {
    const found = contexts.filter((one) => one.id === id);
    return card(fault, drawContexts(found), sketchTable(found, source));
  });
  const intro = "Here is a context that counted against the deciding gate, with its sketch.";
  return gallery("Where the sketches failed", intro, cards);
}

/** The first of the deciding gates, beside noise. There is none if the three gates hold. */
function failedGatePlot({ primary, control }: Findings): Content {
  const plots = Object.entries(FIGURE_WORDS).flatMap(([name, title]) =>
    primary.deciding.filter((one) => one.name === name).map((one) => ({ ...one, title })),
  );
  if (plots.length === 0) return null;
  const [{ name, title, figure, threshold }] = plots;
  const limit = threshold.at_most ?? 0;
  return barChart({
    title,
    bars: [
      { label: "This run", value: figure as Figure },
      { label: "With random grids as the answers", value: gateFigures(control)[name], muted: true },
    ],
    xMarks: [{ at: limit, label: `the limit is ${limit}` }],
    source: FILES.figures,
  });
}

/** The parts of the report that only a run can make, and the tables that hold their figures. */
export function evidenceOf(findings: Findings, contexts: readonly SketchedContext[]) {
  const { branch, certificate, collisions, neighbors } = findings.primary;
  const taskOf = new Map(contexts.map(({ id, taskId }) => [id, taskId]));
  const tasksOf = ({ from, to }: Ends) => JSON.stringify([taskOf.get(from), taskOf.get(to)].sort());
  const [conflicts, closest] = [
    certificate.incompatiblePairs,
    certificate.locality.flatMap((one) => one.neighbors),
  ].map((links) => firstFew(links.toSorted(nearestFirst), tasksOf));

  const explained = new Map<string, Nearness>();
  const nearPair = (link: JudgedLink, source: string) => {
    const ends = endsOf(link, contexts);
    const why = explained.getOrInsertComputed(`${link.from} ${link.to}`, () =>
      nearness(ends[0], ends[1]),
    );
    const sketches = sketchTable(ends, FILES.summary);
    const apart = `nothing in common in ${counted(link.disjointFacets.length, "facet")}`;
    return card(
      `Distance ${formatFigure(link.distance)}`,
      link.incompatible &&
        paragraph(
          link.hardPairs.length > 0
            ? `The protocol sets their labels against each other: ${link.hardPairs.map(spaced).join(", ")}.`
            : `Their sketches have ${apart}.`,
        ),
      drawContexts(ends),
      heldIn(source),
      explainNearness(why),
      link.incompatible ? sketches : details("Their sketches", sketches),
    );
  };

  const queries = (title: string, link: Ends | undefined, side = 210) =>
    link && drawQueries(title, endsOf(link, contexts), side);
  const distances = histogram({
    title: `How far are a context's ${THRESHOLDS.k} nearest in other puzzles?`,
    xLabel: "distance",
    yLabel: "pairs of contexts",
    values: neighbors.map(({ distance }) => distance),
    xMarks: [{ at: RADIUS, label: `alike up to ${RADIUS}` }],
    source: FILES.neighbors,
  });
  const isAboutDistances = branch.restsOn === "density" || branch.restsOn === "agreement";
  const least = closest.at(0)?.distance ?? null;

  /** What the verdict rests on, for the top of the page. */
  function picture(): Content {
    if (branch.restsOn === "collisions") {
      const title =
        "To the signature these two queries are the same, as are the examples that come with them. Their answers are not.";
      return queries(title, collisions[0]);
    }
    if (branch.restsOn === "conflicts")
      return queries("These look alike, but their rules get conflicting labels", conflicts[0]);
    return [
      isAboutDistances ? distances : failedGatePlot(findings),
      queries(
        `The two puzzles that look most alike, ${formatFigure(least)} apart`,
        closest[0],
        120,
      ),
    ];
  }

  const even = (least ?? 0) > RADIUS ? ` Even they are further apart than ${RADIUS}.` : "";
  const body = [
    failedGate(findings.primary, contexts),
    gallery(
      "Exactly alike, with different answers",
      "Each grid that one context shows has a twin in the other, with the same size, the same " +
        "colours and the same signature. So what differs is only what those leave out, such as " +
        "position or orientation. The protocol calls such a pair a collision.",
      firstFew(collisions, tasksOf).map((pair) =>
        card(
          pair.inRepresentation
            ? "The hidden answers differ, in size, colours or signature too"
            : "The hidden answers differ as grids, though they too look alike",
          drawContexts(endsOf(pair, contexts)),
          heldIn(FILES.collisions),
        ),
      ),
    ),
    gallery(
      "Nearly alike, with different kinds of rule",
      `These lie within ${RADIUS} of each other. Sketches conflict if they have nothing in common in ${THRESHOLDS.min_disjoint_facets} facets, or hold two labels that the protocol sets against each other.`,
      conflicts.map((link) => nearPair(link, FILES.nearPairs)),
    ),
    gallery(
      "The puzzles that look most alike",
      `The two closest contexts from different puzzles.${even}`,
      closest.map((link) => nearPair(link, FILES.neighbors)),
    ),
    !isAboutDistances && section("The distances", distances),
  ];
  return { picture: picture(), body, files: nearnessTables([...explained.values()]) };
}
