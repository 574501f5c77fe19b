/** The part of the report that draws whichever contexts decided the verdict. */
import { arcRerun } from "../../arc/mod.ts";
import {
  type Content,
  card,
  counted,
  details,
  formatFigure,
  gallery,
  heldIn,
  paragraph,
  type Standing,
  section,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import { nearestFirst } from "../geometry/neighbors.ts";
import type { Judgement } from "../judge/branches.ts";
import type { JudgedLink } from "../judge/certificate.ts";
import type { Labelled } from "../judge/evidence.ts";
import { byPrior, isVacuous, launders, share } from "../judge/gates.ts";
import { ORACLES } from "../oracle/mod.ts";
import { FACET_NAMES, groupBySketch, informative } from "../oracle/sketch.ts";
import { THRESHOLDS } from "../settings.ts";
import {
  drawContexts,
  drawQueries,
  type Ends,
  endsOf,
  type SketchedContext,
  sketchTable,
  spaced,
} from "./drawings.ts";
import { COLLISION_FILE, NEAR_PAIR_FILE, NEIGHBOR_FILE } from "./fiber-tables.ts";
import { shownGates } from "./grounds.ts";
import { explainNearness, type Nearness, nearness, nearnessTables } from "./nearness.ts";
import { LAUNDERING_FILE, LEAKAGE_FILE, SUMMARY_FILE } from "./oracle-tables.ts";
import { distancePlot, failedGatePlot } from "./plots.ts";

/** How many cases a section draws. Each is of other tasks than the last. */
const DRAWN = 3;

/** The contexts on which the deciding gate failed, the worst first, each with what is wrong. */
function objections({ branch, evidence }: Judgement): [Labelled, string][] {
  const { contexts, oracle, lookups } = evidence;
  const all = (some: readonly Labelled[], fault: string) =>
    some.map((one): [Labelled, string] => [one, fault]);
  if (branch.restsOn === "anti_vacuity") {
    const shares = new Map(byPrior(contexts).map(([name, its]) => [name, share(its, isVacuous)]));
    const shareOf = ({ prior }: Labelled) => shares.get(prior ?? "") ?? 0;
    const vacuous = contexts.filter(isVacuous).sort((a, b) => shareOf(b) - shareOf(a));
    return all(
      vacuous,
      `Its sketch has labels in fewer than ${THRESHOLDS.min_informative_facets} facets`,
    );
  }
  if (branch.restsOn === "anti_prior_laundering") {
    const thin = contexts.filter((one) => launders(oracle, one));
    const priors = new Set(contexts.map(({ prior }) => prior));
    const naming = contexts.filter(({ sketch }) =>
      FACET_NAMES.some((facet) => informative(sketch, facet).some((label) => priors.has(label))),
    );
    return [
      ...all(naming, "One of its labels is the name of a category"),
      ...all(thin, "Its sketch says little beyond its category"),
    ];
  }
  if (branch.restsOn !== "anti_solver_leakage") return [];
  const byOthers = lookups.filter(({ solved, findsItself }) => solved && !findsItself);
  const ids = new Set(byOthers.map(({ id }) => id));
  const alone = groupBySketch(contexts).filter(({ length }) => length === 1);
  return [
    ...all(contexts.filter(oracle.leaks), "Its sketch holds text that could spell out an answer"),
    ...all(
      contexts.filter(({ id }) => ids.has(id)),
      "Looking up its sketch finds its answer in another context",
    ),
    ...all(alone.flat(), "No other context has its sketch, so the sketch singles out its answer"),
  ];
}

function failedGate(judgement: Judgement, contexts: readonly SketchedContext[]): Content {
  const byTask = Map.groupBy(objections(judgement), ([{ taskId }]) => taskId);
  const source = [SUMMARY_FILE, LAUNDERING_FILE, LEAKAGE_FILE];
  const cards = [...byTask.values()].slice(0, DRAWN).map(([[{ id }, fault]]) => {
    const found = contexts.filter((one) => one.id === id);
    return card(fault, drawContexts(found), sketchTable(found, source));
  });
  return gallery(
    "Where the sketches failed",
    "Here is a context that counted against the deciding gate, with its sketch.",
    cards,
  );
}

/** The picture at the top of the page, of what the verdict rests on. */
function picture(
  findings: Findings,
  contexts: readonly SketchedContext[],
  closest?: JudgedLink,
): Content {
  const { branch, certificate } = findings.primary;
  const queries = (title: string, link: Ends | undefined, side = 210) =>
    link && drawQueries(title, endsOf(link, contexts), side);
  if (branch.restsOn === "collisions") {
    const title =
      "To the signature these two queries are the same, as are the examples that come with them. Their answers are not.";
    return queries(title, certificate.collisions[0]);
  }
  if (branch.restsOn === "conflicts") {
    const [nearest] = certificate.incompatiblePairs.toSorted(nearestFirst);
    return queries("These look alike, but their rules get conflicting labels", nearest);
  }
  const apart = formatFigure(closest?.distance ?? null);
  return [
    isAboutDistances(findings)
      ? distancePlot(findings)
      : failedGatePlot(findings, shownGates(findings.primary).deciding),
    queries(`The two puzzles that look most alike, ${apart} apart`, closest, 120),
  ];
}

const isAboutDistances = ({ primary }: Findings) =>
  ["density", "agreement"].includes(primary.branch.restsOn);

/** The option that chooses an oracle, unless it is the default. */
export const oracleChoice = ({ name }: { name: string }) => ({
  oracle: name !== ORACLES.published.name && name,
});

/** The parts of the report that only a run can make, and the tables that hold their figures. */
export function evidenceOf(
  findings: Findings,
  contexts: readonly SketchedContext[],
  standing: Standing,
) {
  const judgement = findings.primary;
  const { collisions, incompatiblePairs, locality } = judgement.certificate;
  const taskOf = new Map(contexts.map(({ id, taskId }) => [id, taskId]));
  const tasksOf = ({ from, to }: Ends) => JSON.stringify([taskOf.get(from), taskOf.get(to)].sort());
  const firstFew = <Link extends Ends>(links: readonly Link[]) =>
    [...Map.groupBy(links, tasksOf).values()].slice(0, DRAWN).map(([link]) => link);

  const explained = new Map<string, Nearness>();
  const nearPair = (link: JudgedLink, source: string) => {
    const ends = endsOf(link, contexts);
    const why = explained.getOrInsertComputed(`${link.from} ${link.to}`, () =>
      nearness(ends[0], ends[1]),
    );
    const sketches = sketchTable(ends, SUMMARY_FILE);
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

  const conflicts = firstFew(incompatiblePairs.toSorted(nearestFirst));
  const closest = firstFew(locality.flatMap(({ neighbors }) => neighbors).sort(nearestFirst));
  const isClose = closest.length > 0 && closest[0].distance <= THRESHOLDS.epsilon_primary;
  const body = [
    failedGate(judgement, contexts),
    gallery(
      "Exactly alike, with different answers",
      "Each grid that one context shows has a twin in the other, with the same size, the same " +
        "colours and the same signature. So what differs is only what those leave out, such as " +
        "position or orientation. The protocol calls such a pair a collision.",
      firstFew(collisions).map((pair) =>
        card(
          pair.inRepresentation
            ? "The hidden answers differ, in size, colours or signature too"
            : "The hidden answers differ as grids, though they too look alike",
          drawContexts(endsOf(pair, contexts)),
          heldIn(COLLISION_FILE),
        ),
      ),
    ),
    gallery(
      "Nearly alike, with different kinds of rule",
      `These lie within ${THRESHOLDS.epsilon_primary} of each other. Sketches conflict if they have nothing in common in ${THRESHOLDS.min_disjoint_facets} facets, or hold two labels that the protocol sets against each other.`,
      conflicts.map((link) => nearPair(link, NEAR_PAIR_FILE)),
    ),
    gallery(
      "The puzzles that look most alike",
      isClose
        ? "The two closest contexts from different puzzles."
        : `The two closest contexts from different puzzles. Even they are further apart than ${THRESHOLDS.epsilon_primary}.`,
      closest.map((link) => nearPair(link, NEIGHBOR_FILE)),
    ),
    !isAboutDistances(findings) && section("The distances", distancePlot(findings)),
  ];
  const command = ["bun", "phases/phase3e.ts", oracleChoice(judgement.evidence.oracle)];
  return {
    drawn: {
      picture: picture(findings, contexts, closest.at(0)),
      body,
      ...arcRerun(command, findings.register, standing),
    },
    files: nearnessTables([...explained.values()]),
  };
}
