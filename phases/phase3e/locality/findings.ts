/** From the neighbours and sketches on disk to the ranking. A run and `verify` both call this. */
import { type Context, compareText } from "../../arc/mod.ts";
import { type Gate, gate, toJsonLines, total } from "../../run/mod.ts";
import { formatDistance } from "../geometry/distance.ts";
import { type Link, nearestFirst } from "../geometry/neighbors.ts";
import type { Oracle, Sketched } from "../oracle/oracle.ts";
import { csv } from "../output/files.ts";
import type { Related } from "./grids.ts";
import { measureLifts, minus, withInterval } from "./lift.ts";
import { BUILT_IN } from "./representations.ts";

export const NEIGHBOR_FILE = "neighbors_no_targets.jsonl";
export const SKETCH_FILE = "sketches.jsonl";
export const LINK_FILE = "neighbors.csv";
export const RANKING_FILE = "ranking.csv";
export const RECEIPT_FILE = "phase3e_locality_receipt.json";

/** The source study's mean similarities, on its 108 tasks and with the published oracle. */
export const SOURCE = new Map([
  ["raw_grid", 0.456],
  ["signature_palette", 0.42],
  ["metadata_only", 0.414],
  ["signature_only", 0.406],
]);

type NeighborRow = ReturnType<typeof neighborRows>[number];

export function neighborRows(
  contexts: readonly Related<Context>[],
  found: readonly { name: string; neighbors: readonly Link[] }[],
) {
  const linksFrom = found.map(({ neighbors }) => Map.groupBy(neighbors, ({ from }) => from));
  return contexts.map(({ id, taskId, related, conditioning }) => ({
    context_id: id,
    task_id: taskId,
    related,
    demonstrations: conditioning.length,
    nearest: found.map(({ name }, i) => ({
      representation: name,
      neighbors: (linksFrom[i].get(id) ?? []).map(({ to, distance }) => ({ to, distance })),
    })),
  }));
}

export type Ranked = ReturnType<typeof rank>[number];

/** From the greatest lift down. `sketched` is in the order of `rows`. */
function rank(oracle: Oracle, rows: readonly NeighborRow[], sketched: readonly Sketched[]) {
  const names = rows[0].nearest.map(({ representation }) => representation);
  const contexts = rows.map(({ context_id: id, task_id: taskId, related, demonstrations }, i) => {
    return { id, taskId, related, demonstrations, tokens: oracle.tokens(sketched[i].sketch) };
  });
  const linksUnder = (i: number) =>
    rows.flatMap((row) => row.nearest[i].neighbors.map((to) => ({ from: row.context_id, ...to })));
  const measured = measureLifts(contexts, [...names.keys()].map(linksUnder));
  const metadata = measured[names.indexOf("metadata_only")].lift;
  return measured
    .map(({ links, lift }, i) => ({
      name: names[i],
      ...withInterval(lift),
      similarity: total(links.map(({ similarity }) => similarity)) / links.length,
      chance: total(links.map(({ chance }) => chance)) / links.length,
      over_metadata: withInterval(minus(lift, metadata)),
      links: links.sort((a, b) => compareText(a.from, b.from) || nearestFirst(a, b)),
    }))
    .sort((a, b) => b.lift - a.lift || compareText(a.name, b.name));
}

/** Where a representation's interval lies beside that of sizes and colour counts alone. */
export function besideMetadata({ over_metadata: { low, high } }: Ranked) {
  return low > 0 ? "above" : high < 0 ? "below" : "like";
}

export function named(ranking: readonly Ranked[], name: (typeof BUILT_IN)[number]): Ranked {
  return ranking.find((one) => one.name === name) as Ranked;
}

export const isUsers = ({ name }: Ranked) => !BUILT_IN.some((ours) => ours === name);

/** Two questions, asked of the user's representations and of the signature. */
function gatesOf(ranking: readonly Ranked[]): Gate[] {
  const asked = ranking.filter((one) => one.name === "signature_palette" || isUsers(one));
  const threshold = { interval_above: 0 };
  const overChance = asked.map(({ name, lift, low, high }) => ({
    name: `${name}.lift`,
    group: "Do neighbours need more similar rules than chance gives?",
    subject: `The lift of ${name}`,
    figure: { estimate: lift, low, high },
  }));
  const overMetadata = asked.map(({ name, over_metadata: { lift, low, high } }) => ({
    name: `${name}.over_metadata`,
    group: "And more than sizes and colour counts alone give?",
    subject: `The lift of ${name} less that of metadata_only`,
    figure: { estimate: lift, low, high },
  }));
  return [...overChance, ...overMetadata].map((question) => gate({ ...question, threshold }));
}

export function outcomeOf(
  oracle: Oracle,
  rows: readonly NeighborRow[],
  sketched: readonly Sketched[],
) {
  const ranking = rank(oracle, rows, sketched);
  const links = ranking.flatMap(({ name, links }) =>
    links.map(({ from, to, distance, similarity, chance }) => ({
      representation: name,
      context_id: from,
      neighbor_context_id: to,
      distance: formatDistance(distance),
      similarity: similarity.toFixed(6),
      chance: chance.toFixed(6),
    })),
  );
  const sizes = { tasks: new Set(rows.map(({ task_id }) => task_id)).size, contexts: rows.length };
  const figures = ranking.map(({ name, links, over_metadata, ...figures }) => ({
    representation: name,
    ...figures,
    over_metadata: over_metadata.lift,
    over_metadata_low: over_metadata.low,
    over_metadata_high: over_metadata.high,
    source_similarity: SOURCE.get(name) ?? "",
    ...sizes,
  }));
  return {
    ranking,
    files: {
      [SKETCH_FILE]: toJsonLines(
        rows.map(({ context_id }, i) => ({ context_id, sketch: sketched[i].sketch })),
      ),
      [LINK_FILE]: csv(links),
      [RANKING_FILE]: csv(figures),
    },
    receipt: {
      branch: `locality_signature_${besideMetadata(named(ranking, "signature_palette"))}_metadata`,
      oracle: oracle.name,
      ...sizes,
      representations: ranking.map(({ links, ...figures }) => figures),
    },
    gates: gatesOf(ranking),
  };
}
