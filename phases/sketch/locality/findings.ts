/** From the neighbours and sketches on disk to the ranking. A run and `verify` both take this road. */
import { type Context, compareText } from "../../arc/mod.ts";
import { type Gate, gate, toCsv, toJsonLines, total } from "../../run/mod.ts";
import { formatDistance } from "../geometry/distance.ts";
import { type Link, nearestFirst } from "../geometry/neighbors.ts";
import type { Oracle } from "../oracle/oracle.ts";
import type { Sketch } from "../oracle/sketch.ts";
import { measureLifts, minus, withInterval } from "./lift.ts";
import { BUILT_IN } from "./representations.ts";

export const NEIGHBOR_FILE = "neighbors_no_targets.jsonl";
export const SKETCH_FILE = "sketches.jsonl";
export const RECEIPT_FILE = "phase3e_locality_receipt.json";

export type NeighborRow = ReturnType<typeof neighborRows>[number];

export function neighborRows(
  contexts: readonly Context[],
  found: readonly { name: string; neighbors: readonly Link[] }[],
) {
  const linksFrom = found.map(({ neighbors }) => Map.groupBy(neighbors, ({ from }) => from));
  return contexts.map(({ id, taskId, conditioning }) => ({
    context_id: id,
    task_id: taskId,
    demonstrations: conditioning.length,
    nearest: found.map(({ name }, i) => ({
      representation: name,
      neighbors: (linksFrom[i].get(id) ?? []).map(({ to, distance }) => ({ to, distance })),
    })),
  }));
}

export type Ranked = ReturnType<typeof rank>[number];

/** From the greatest lift down. `sketches` are in the order of `rows`. */
export function rank(oracle: Oracle, rows: readonly NeighborRow[], sketches: readonly Sketch[]) {
  const names = rows[0].nearest.map(({ representation }) => representation);
  const measured = measureLifts(
    rows.map(({ context_id, task_id, demonstrations }, i) => ({
      id: context_id,
      taskId: task_id,
      demonstrations,
      tokens: oracle.tokens(sketches[i]),
    })),
    names.map((_, i) =>
      rows.flatMap(({ context_id, nearest }) =>
        nearest[i].neighbors.map((link) => ({ from: context_id, ...link })),
      ),
    ),
  );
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

export function verdictOf(ranking: readonly Ranked[]): { name: string; meaning: string } {
  const { low, high } = (ranking.find(({ name }) => name === "signature_palette") as Ranked)
    .over_metadata;
  const [word, finding] =
    low > 0
      ? ["above", "more of a rule than"]
      : high < 0
        ? ["below", "less of a rule than"]
        : ["like", "neither clearly more nor clearly less of a rule than"];
  return {
    name: `locality_signature_${word}_metadata`,
    meaning: `By this oracle's labels, the signature with its palette keeps ${finding} the grids' sizes and colour counts alone do.`,
  };
}

/** Two questions, asked of the user's representations and of the signature. */
function gatesOf(ranking: readonly Ranked[]): Gate[] {
  const asked = ranking.filter(
    ({ name }) => name === "signature_palette" || !BUILT_IN.some((ours) => ours === name),
  );
  const ask = (
    name: string,
    group: string,
    subject: string,
    { lift, low, high }: Ranked["over_metadata"],
  ) =>
    gate({
      name,
      group,
      subject,
      figure: { estimate: lift, low, high },
      threshold: { interval_above: 0 },
    });
  return [
    ...asked.map((one) =>
      ask(
        `${one.name}.lift`,
        "Do neighbours need more similar rules than chance gives?",
        `The lift of ${one.name}`,
        one,
      ),
    ),
    ...asked.map((one) =>
      ask(
        `${one.name}.over_metadata`,
        "And more than sizes and colour counts alone give?",
        `The lift of ${one.name} less that of metadata_only`,
        one.over_metadata,
      ),
    ),
  ];
}

export function outcomeOf(
  oracle: Oracle,
  rows: readonly NeighborRow[],
  sketches: readonly Sketch[],
) {
  const ranking = rank(oracle, rows, sketches);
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
  return {
    ranking,
    files: {
      [SKETCH_FILE]: toJsonLines(
        rows.map(({ context_id }, i) => ({ context_id, sketch: sketches[i] })),
      ),
      "neighbors.csv": toCsv<string>(Object.keys(links[0]), links),
    },
    receipt: {
      branch: verdictOf(ranking).name,
      oracle: oracle.name,
      tasks: new Set(rows.map(({ task_id }) => task_id)).size,
      contexts: rows.length,
      representations: ranking.map(({ links, ...figures }) => figures),
    },
    gates: gatesOf(ranking),
  };
}
