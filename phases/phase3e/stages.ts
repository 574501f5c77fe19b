/** The stages. A unit is a batch of whole tasks, whose contexts share most of their work. */
import { Generator } from "../../engine/numbers/random.ts";
import { COLOR_COUNT, type Context, type Grid, makeGrid, type Pair, pairKey } from "../arc/mod.ts";
import { defineJob, type Run, type Stage } from "../run/mod.ts";
import type { OpenContext } from "./contexts.ts";
import { type Fingerprint, fingerprint } from "./geometry/fingerprint.ts";
import { type MetricName, metricOf } from "./geometry/metrics.ts";
import {
  type Links,
  type Neighborhood,
  nearestFirst,
  type Point,
  type Wanted,
} from "./geometry/neighbors.ts";
import { neighborSearch } from "./geometry/search.ts";
import { ORACLES } from "./oracle/mod.ts";
import type { Example, Oracle, Sketched } from "./oracle/oracle.ts";

/** The register fits in one unit, so it starts no worker. */
const PER_UNIT = 40;

/** Runs a job on all items, a batch at a time, and joins the lists that it returns. */
export async function inBatches<Shared, Item, Value>(
  run: Pick<Run, "stage">,
  stage: Pick<Stage<Shared, Item[], Value[]>, "name" | "job" | "context" | "maxWorkers">,
  items: readonly Item[],
  size = PER_UNIT,
): Promise<Value[]> {
  const units = [...Map.groupBy(items, (_, i) => Math.floor(i / size)).values()];
  const values = await run.stage({ ...stage, units, key: (unit) => `${units.indexOf(unit)}` });
  return values.flat();
}

function byTask<Item extends { taskId: string }>(contexts: readonly Item[]): Item[][] {
  return [...Map.groupBy(contexts, ({ taskId }) => taskId).values()];
}

const fingerprintJob = defineJob(
  import.meta.url,
  "fingerprints",
  (_: null) => (tasks: Context[][]) => tasks.flat().map(fingerprint),
);

export function fingerprintAll(run: Run, contexts: readonly Context[]): Promise<Fingerprint[]> {
  const stage = { name: "fingerprints", job: fingerprintJob, context: null };
  return inBatches(run, stage, byTask(contexts));
}

/** The arguments of `neighborSearch`, in a form that can go to a worker. */
interface Search extends Wanted {
  readonly universe: readonly Point<unknown>[];
  readonly metric: MetricName;
  readonly scale?: number;
}

const searchJob = defineJob(import.meta.url, "search", (asked: Search) => {
  const search = neighborSearch(asked.universe, metricOf(asked.metric), asked, asked.scale);
  return (taskIds: string[]): Neighborhood[] => taskIds.flatMap(search);
});

export async function findNeighbors(
  run: Pick<Run, "stage">,
  name: string,
  search: Search,
  maxWorkers?: number,
): Promise<Links> {
  const taskIds = byTask(search.universe).map(([{ taskId }]) => taskId);
  const stage = { name, job: searchJob, context: search, maxWorkers };
  const found = await inBatches(run, stage, taskIds);
  return {
    neighbors: found.flatMap(({ nearest }) => nearest),
    nearPairs: found.flatMap(({ near }) => near).sort(nearestFirst),
  };
}

/**
 * The control: one task's contexts, with noise of the same shape for every output. A gate that
 * noise clears shows little. The seed is the pair itself, so order does not count.
 */
function withNoise(examples: readonly Example[]): Example[] {
  const known = new Map<Pair, Pair>();
  const noisy = (pair: Pair) =>
    known.getOrInsertComputed(pair, ({ input, output }) => {
      const random = new Generator(`control ${pairKey(pair)}`);
      return { input, output: makeGrid(output, () => random.integer(COLOR_COUNT)) };
    });
  return examples.map(({ answer, conditioning }) => ({
    answer: noisy(answer),
    conditioning: conditioning.map(noisy),
  }));
}

/** What an oracle said of a context, and the target that it saw. */
export type Labelling = Sketched & { readonly target: Grid };

const sketchJob = defineJob(
  import.meta.url,
  "sketches",
  ({ oracle, noise }: { oracle: Oracle["name"]; noise: boolean }) =>
    (tasks: OpenContext[][]): Labelling[] =>
      tasks.flatMap((contexts) => {
        const examples = noise ? withNoise(contexts) : contexts;
        const said = ORACLES[oracle].label(examples);
        return examples.map(({ answer }, i) => ({ ...said[i], target: answer.output }));
      }),
);

/** The contexts, each with what the oracle says of it. With `noise`, it is the control. */
export async function sketchContexts(
  run: Pick<Run, "stage">,
  oracle: Oracle,
  contexts: readonly OpenContext[],
  { noise = false } = {},
): Promise<(OpenContext & Labelling)[]> {
  const name = `${oracle.name}-${noise ? "control" : "sketches"}`;
  const stage = { name, job: sketchJob, context: { oracle: oracle.name, noise } };
  const said = await inBatches(run, stage, byTask(contexts));
  return contexts.map((context, i) => ({ ...context, ...said[i] }));
}
