/** The study's three stages. A unit is a batch of whole tasks, whose contexts share most work. */
import type { Context, Grid, Pair } from "../arc/mod.ts";
import { defineJob, type Run, type Stage } from "../run/mod.ts";
import type { OpenContext } from "./barrier.ts";
import { withRandomOutput } from "./control.ts";
import { type Fingerprint, fingerprint } from "./geometry/fingerprint.ts";
import { type Neighborhood, nearestFirst } from "./geometry/neighbors.ts";
import { neighborSearch } from "./geometry/search.ts";
import type { Evidence } from "./judge/evidence.ts";
import { type Sketch, sketchAll } from "./oracle/oracle.ts";

/** The register fits in one unit, so it starts no worker. */
const TASKS_PER_UNIT = 40;

/** Runs a job on every task, and joins the lists that it returns. */
async function perTask<Shared, Task, Value>(
  run: Run,
  stage: Pick<Stage<Shared, Task[], Value[]>, "name" | "job" | "context">,
  tasks: readonly Task[],
): Promise<Value[]> {
  const units = [...Map.groupBy(tasks, (_, i) => Math.floor(i / TASKS_PER_UNIT)).values()];
  const values = await run.stage({ ...stage, units, key: (unit) => `${units.indexOf(unit)}` });
  return values.flat();
}

function byTask<Item extends { taskId: string }>(contexts: readonly Item[]): Map<string, Item[]> {
  return Map.groupBy(contexts, ({ taskId }) => taskId);
}

const fingerprintJob = defineJob(
  import.meta.url,
  "fingerprints",
  (_: null) => (tasks: Context[][]) => tasks.flat().map(fingerprint),
);

export function fingerprintAll(run: Run, contexts: readonly Context[]): Promise<Fingerprint[]> {
  const stage = { name: "fingerprints", job: fingerprintJob, context: null };
  return perTask(run, stage, [...byTask(contexts).values()]);
}

const searchJob = defineJob(import.meta.url, "search", (universe: readonly Fingerprint[]) => {
  const search = neighborSearch(universe);
  return (taskIds: string[]): Neighborhood[] => taskIds.flatMap(search);
});

export type Geometry = Pick<Evidence, "neighbors" | "nearPairs">;

export async function findNeighbors(
  run: Run,
  name: string,
  universe: readonly Fingerprint[],
): Promise<Geometry> {
  const stage = { name, job: searchJob, context: universe };
  const found = await perTask(run, stage, [...byTask(universe).keys()]);
  return {
    neighbors: found.flatMap(({ nearest }) => nearest),
    nearPairs: found.flatMap(({ near }) => near).sort(nearestFirst),
  };
}

export interface Sketches {
  sketch: Sketch;
  /** The same context once every output of its task is noise. */
  control: { sketch: Sketch; target: Grid };
}

function sketchTask(contexts: readonly OpenContext[]): Sketches[] {
  const pairSets = contexts.map(({ answer, conditioning }) => [answer, ...conditioning]);
  const noise = new Map<Pair, Pair>();
  const noisySets = pairSets.map((set) =>
    set.map((pair) => noise.getOrInsertComputed(pair, withRandomOutput)),
  );
  const controls = sketchAll(noisySets);
  return sketchAll(pairSets).map((sketch, i) => ({
    sketch,
    control: { sketch: controls[i], target: noisySets[i][0].output },
  }));
}

const sketchJob = defineJob(
  import.meta.url,
  "sketches",
  (_: null) => (tasks: OpenContext[][]) => tasks.flatMap(sketchTask),
);

export function sketchContexts(run: Run, contexts: readonly OpenContext[]): Promise<Sketches[]> {
  const stage = { name: "sketches", job: sketchJob, context: null };
  return perTask(run, stage, [...byTask(contexts).values()]);
}
