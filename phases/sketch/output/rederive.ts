/** Reads the evidence back from a result's tables and judges it again, for `verify`. */
import { fromCsv } from "../../run/mod.ts";
import { isPrimary } from "../barrier.ts";
import type { Link } from "../geometry/neighbors.ts";
import { judge } from "../judge/branches.ts";
import type { Labelled } from "../judge/evidence.ts";
import { COLLISION_FILE, NEAR_PAIR_FILE, NEIGHBOR_FILE } from "./fiber-tables.ts";
import { LEAKAGE_FILE, SKETCH_FILE } from "./oracle-tables.ts";
import { verdictFields } from "./receipt.ts";

export function rederive(read: (file: string) => string) {
  const rows = (file: string) => fromCsv(read(file));
  const links = (file: string): Link[] =>
    rows(file).map((row) => ({
      from: row.context_id,
      to: row.neighbor_context_id,
      distance: Number(row.distance),
    }));

  const priors = new Map(rows("split.csv").map((row) => [row.task_id, row.prior]));
  const contexts = read(SKETCH_FILE)
    .trimEnd()
    .split("\n")
    .map((line): Labelled => {
      const { context_id, lane, split, task_id, sketch } = JSON.parse(line);
      const prior = priors.get(task_id) || null;
      return { id: context_id, lane, split, taskId: task_id, prior, sketch };
    });

  const judgement = judge({
    contexts: contexts.filter(isPrimary),
    lookups: rows(LEAKAGE_FILE).map((row) => ({
      id: row.context_id,
      solved: row.lookup_exact === "true",
    })),
    neighbors: links(NEIGHBOR_FILE),
    nearPairs: links(NEAR_PAIR_FILE),
    collisions: rows(COLLISION_FILE).map((row) => ({
      from: row.context_id,
      to: row.other_context_id,
      inRepresentation: row.representation_collision === "true",
    })),
  });
  return verdictFields(judgement, contexts.length);
}
