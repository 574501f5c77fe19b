/** Each context's nearest contexts under one representation, whatever its scale. */
import { type Context, gridId } from "../../arc/mod.ts";
import { defineJob, InputError, type Run, total } from "../../run/mod.ts";
import { mapLayout } from "../geometry/fingerprint.ts";
import { type Metric, type MetricName, metricOf } from "../geometry/metrics.ts";
import type { Link, Point } from "../geometry/neighbors.ts";
import { findNeighbors, inBatches } from "../stages.ts";
import { type Related, shownGrids } from "./grids.ts";
import type { Representation } from "./representations.ts";

export const NEIGHBORS = 5;

/** This many grids fit the processor's cache, even as wide vectors. */
const BLOCK = 64;
const BLOCKS_PER_UNIT = 16;

/** The sum of the distances from the block of items at `start` to each item before them. */
function blockTotal(
  { to, rest }: Metric<unknown>,
  items: readonly unknown[],
  start: number,
): number {
  const block = items.slice(start, start + BLOCK);
  const earlier = items.slice(0, start + block.length);
  const distances = earlier.map(() => new Float64Array(block.length));
  to(block)(earlier, distances);
  let sum = 0;
  for (const [i, item] of earlier.entries()) {
    for (let j = Math.max(0, i - start + 1); j < block.length; j++) {
      sum += distances[i][j] + (rest ? rest(item, block[j]) : 0);
    }
  }
  return sum;
}

const totalJob = defineJob(
  import.meta.url,
  "totals",
  ({ metric, items }: { metric: MetricName; items: unknown[] }) =>
    (starts: number[]) =>
      starts.map((start) => blockTotal(metricOf(metric), items, start)),
);

/** `label` tells its stages from those of other representations. */
export async function nearestUnder(
  run: Pick<Run, "stage">,
  label: string,
  { name, metric, items: byId }: Representation,
  contexts: readonly Related<Context>[],
  maxWorkers?: number,
): Promise<readonly Link[]> {
  const items = [...shownGrids(contexts).keys()].map((id) => byId.get(id));
  const starts = [...items.keys()].filter((i) => i % BLOCK === 0);
  const stage = { name: `mean-${label}`, job: totalJob, context: { metric, items }, maxWorkers };
  const sum = total(await inBatches(run, stage, starts, BLOCKS_PER_UNIT));
  const scale = sum / ((items.length * (items.length - 1)) / 2);
  if (!(scale > 1e-24))
    throw new InputError(`${name} does not tell any two grids apart, so nothing is nearest`);

  const universe: Point<unknown>[] = contexts.map((context) => ({
    id: context.id,
    taskId: context.taskId,
    related: context.related,
    ...mapLayout(context, (grid) => byId.get(gridId(grid))),
  }));
  const search = { universe, metric, scale, k: NEIGHBORS };
  return (await findNeighbors(run, `nearest-${label}`, search, maxWorkers)).neighbors;
}
