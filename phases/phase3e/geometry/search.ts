/**
 * The neighbour search that we run. It equals `bruteForce` to the bit, and saves work in two ways:
 *
 * - A task's grids are measured against all other grids at once, and only once.
 * - Lower bounds rule out contexts beyond both the k-th neighbour so far and the radius: a whole
 *   task by its nearest grids, or else one context by each pair's best partner, with no matching.
 */
import { contextDistance, fromTicks, pairTicks, toTicks } from "./distance.ts";
import { mapLayout, type PairOf } from "./fingerprint.ts";
import type { Metric } from "./metrics.ts";
import {
  type Link,
  type Neighborhood,
  neighborhoodOf,
  type Point,
  type Wanted,
} from "./neighbors.ts";

/** A grid, and its row in the table of all inputs or of all outputs. */
interface Row {
  readonly item: unknown;
  readonly index: number;
}

/** A grid of the task that is being searched from, with `Metric.to` for each of those rows. */
interface Probe {
  readonly item: unknown;
  readonly measured: Float64Array;
}

/** Gives each grid one row, however many contexts share it. */
class GridTable {
  readonly #rows = new Map<unknown, Row>();
  readonly #buffers: Float64Array[] = [];
  #measure?: ReturnType<Metric<unknown>["to"]>;

  constructor(private readonly metric: Metric<unknown>) {}

  add = (item: unknown): Row => this.#rows.getOrInsert(item, { item, index: this.#rows.size });

  /** Call this once every grid has been added. Each call takes over the last one's memory. */
  probe(rows: readonly Row[]): (row: Row) => Probe {
    this.#measure ??= this.metric.to([...this.#rows.keys()]);
    const items = [...new Set(rows.map(({ item }) => item))];
    while (this.#buffers.length < items.length)
      this.#buffers.push(new Float64Array(this.#rows.size));
    this.#measure(items, this.#buffers);
    return ({ item }) => ({ item, measured: this.#buffers[items.indexOf(item)] });
  }
}

/** The contexts of one task, and the different pairs in them. */
function indexTask(points: readonly Point<Row>[]) {
  const keyOf = ({ input, output }: PairOf<Row>) => `${input.index} ${output.index}`;
  const byKey = new Map(points.flatMap((one) => one.conditioning).map((p) => [keyOf(p), p]));
  const [keys, pairs] = [[...byKey.keys()], [...byKey.values()]];
  const contexts = points.map(({ id, query, conditioning }) => ({
    id,
    query,
    conditioning,
    /** Where its conditioning pairs are in `pairs`. */
    members: conditioning.map((pair) => keys.indexOf(keyOf(pair))),
  }));
  return {
    related: new Set(points[0].related),
    contexts,
    pairs,
    queries: contexts.map(({ query }) => query),
    inputs: pairs.map(({ input }) => input),
    outputs: pairs.map(({ output }) => output),
  };
}

type IndexedTask = ReturnType<typeof indexTask>;

/** A context whose neighbours are being sought. */
interface Source extends Omit<Point<Probe>, "taskId"> {
  readonly members: number[];
  /** The links found so far, nearest first, and how far a further one may be and still count. */
  readonly links: Link[];
  reach: number;
}

function offer(source: Source, to: string, distance: number, { k, radius = 0 }: Wanted): void {
  const { id, links, reach } = source;
  if (distance > reach) return;
  const place = links.findLastIndex((link) => link.distance <= distance) + 1;
  links.splice(place, 0, { from: id, to, distance });
  if (links.length >= k) source.reach = Math.max(links[k - 1].distance, radius);
}

const LEFT_OVER = toTicks(1);

/**
 * A lower bound on the distance to a context of `size` pairs, from floors in ticks for the query
 * and for each pair of its task. A pair may be left over, so no floor counts for more.
 */
function lowerBound({ members }: Source, query: number, pairFloors: number[], size = 0): number {
  let matched = 0;
  for (const member of members) matched += Math.min(pairFloors[member], LEFT_OVER);
  return fromTicks(query, matched, members.length, Math.max(members.length, size));
}

/**
 * Indexes a universe. The function returned gives the neighbourhoods of one task's contexts. Every
 * grid distance is divided by `scale`.
 */
export function neighborSearch(
  universe: readonly Point<unknown>[],
  metric: Metric<unknown>,
  wanted: Wanted,
  scale = 1,
): (taskId: string) => Neighborhood[] {
  const { rest } = metric;
  const gridDistance = (probe: Probe, row: Row) =>
    (probe.measured[row.index] + (rest ? rest(probe.item, row.item) : 0)) / scale;

  /** In ticks, at most the distance to any of these rows. */
  function roughFloor({ measured }: Probe, rows: readonly Row[]): number {
    let least = rows.length > 0 ? measured[rows[0].index] : 0;
    for (let i = 1; i < rows.length; i++) least = Math.min(least, measured[rows[i].index]);
    return toTicks(least / scale);
  }

  /** Offers one task's contexts, whose different pairs are `pairs`, those of another. */
  function visit(sources: Source[], pairs: PairOf<Probe>[], other: IndexedTask): void {
    const rough = pairs.map(
      ({ input, output }) =>
        (roughFloor(input, other.inputs) + roughFloor(output, other.outputs)) / 2,
    );
    let bestPartners: number[] | undefined;
    for (const source of sources) {
      const { query } = source;
      if (lowerBound(source, roughFloor(query, other.queries), rough) > source.reach) continue;

      bestPartners ??= pairs.map((ours) =>
        other.pairs.reduce(
          (best, theirs) => Math.min(best, pairTicks(ours, theirs, gridDistance)),
          LEFT_OVER,
        ),
      );
      for (const context of other.contexts) {
        const queryTicks = toTicks(gridDistance(query, context.query));
        const bound = lowerBound(source, queryTicks, bestPartners, context.members.length);
        if (bound > source.reach) continue;
        offer(source, context.id, contextDistance(source, context, gridDistance), wanted);
      }
    }
  }

  const [inputs, outputs] = [new GridTable(metric), new GridTable(metric)];
  const tasks = new Map<string, IndexedTask>();
  for (const [taskId, contexts] of Map.groupBy(universe, (context) => context.taskId)) {
    const rows = contexts.map((one) => ({ ...one, ...mapLayout(one, inputs.add, outputs.add) }));
    tasks.set(taskId, indexTask(rows));
  }

  return (taskId) => {
    const own = tasks.get(taskId) as IndexedTask;
    const probeInput = inputs.probe([...own.inputs, ...own.queries]);
    const probeOutput = outputs.probe(own.outputs);
    const pairs = own.pairs.map(({ input, output }) => ({
      input: probeInput(input),
      output: probeOutput(output),
    }));
    const sources = own.contexts.map(({ id, query, members }) => ({
      id,
      query: probeInput(query),
      conditioning: members.map((member) => pairs[member]),
      members,
      links: [],
      reach: Infinity,
    }));
    for (const [otherId, other] of tasks) {
      if (other !== own && !own.related.has(otherId)) visit(sources, pairs, other);
    }
    return sources.map(({ links }) => neighborhoodOf(links, wanted));
  };
}
