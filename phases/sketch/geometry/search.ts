/**
 * The neighbour search that we run. It equals `bruteForce` to the bit, and saves work in two ways:
 *
 * - One sparse product gives a grid's dot product with every other grid.
 * - Lower bounds rule out contexts beyond both the k-th neighbour so far and the loose radius: a
 *   whole task by the dot products alone, or else one context by grid distances, with no matching.
 */
import { SparseMatrix } from "../../../engine/sparse.ts";
import { featureDistance, type GridFeatures, HASHED_LENGTH } from "../../arc/mod.ts";
import { THRESHOLDS } from "../settings.ts";
import { combine, contextDistance, pairTicks, toTicks } from "./distance.ts";
import { type Fingerprint, type Layout, mapLayout, type PairOf } from "./fingerprint.ts";
import { type Link, type Neighborhood, neighborhoodOf } from "./neighbors.ts";

/** A grid, and its row in the matrix of all inputs or of all outputs. */
interface Row {
  readonly features: GridFeatures;
  readonly index: number;
}

/** A grid of the task that is being searched from, with its dot products with those rows. */
interface Probe {
  readonly features: GridFeatures;
  readonly dots: Float64Array;
}

/** Gives each grid one row, however many contexts share it. */
class GridTable {
  readonly #rows = new Map<GridFeatures, Row>();
  readonly #buffers: Float64Array[] = [];
  #matrix?: SparseMatrix;

  add = (features: GridFeatures): Row =>
    this.#rows.getOrInsert(features, { features, index: this.#rows.size });

  /** Call this once every grid has been added. Each prober takes over the last one's memory. */
  prober(): (row: Row) => Probe {
    const vectors = () => [...this.#rows.keys()].map((features) => features.hashed);
    this.#matrix ??= new SparseMatrix(vectors(), HASHED_LENGTH);
    const matrix = this.#matrix;
    const probes = new Map<Row, Probe>();
    const probe = ({ features }: Row) => {
      this.#buffers[probes.size] ??= new Float64Array(matrix.rowCount);
      return { features, dots: matrix.times(features.hashed, this.#buffers[probes.size]) };
    };
    return (row) => probes.getOrInsertComputed(row, probe);
  }
}

function gridDistance(probe: Probe, row: Row): number {
  return featureDistance(probe.features, row.features, probe.dots[row.index]);
}

/** The contexts of one task, and the different pairs in them. */
function indexTask(layouts: readonly (Layout<Row> & { id: string })[]) {
  const keyOf = ({ input, output }: PairOf<Row>) => `${input.index} ${output.index}`;
  const byKey = new Map(layouts.flatMap((one) => one.conditioning).map((p) => [keyOf(p), p]));
  const [keys, pairs] = [[...byKey.keys()], [...byKey.values()]];
  const contexts = layouts.map(({ id, query, conditioning }) => ({
    id,
    query,
    conditioning,
    /** Where its conditioning pairs are in `pairs`. */
    members: conditioning.map((pair) => keys.indexOf(keyOf(pair))),
  }));
  return {
    contexts,
    pairs,
    queryRows: Int32Array.from(contexts, ({ query }) => query.index),
    inputRows: Int32Array.from(pairs, ({ input }) => input.index),
    outputRows: Int32Array.from(pairs, ({ output }) => output.index),
  };
}

type IndexedTask = ReturnType<typeof indexTask>;

/** In ticks, at most the distance to any of these rows: it leaves out the metadata's half. */
function roughFloor({ dots }: Probe, rows: Int32Array): number {
  let largest = 0;
  for (let i = 0; i < rows.length; i++) if (dots[rows[i]] > largest) largest = dots[rows[i]];
  return toTicks(Math.max(0, 1 - largest) / 2);
}

/** The links found so far from one context, and how far a further link may be and still count. */
class Shortlist {
  readonly links: Link[] = [];
  reach = Number.POSITIVE_INFINITY;
  #least: number[] = [];

  offer(link: Link): void {
    if (link.distance > this.reach) return;
    const { k, epsilon_loose } = THRESHOLDS;
    this.links.push(link);
    this.#least = [...this.#least, link.distance].sort((a, b) => a - b).slice(0, k);
    if (this.#least.length === k) this.reach = Math.max(this.#least[k - 1], epsilon_loose);
  }
}

type Seeker = Layout<Probe> & { id: string; members: number[]; shortlist: Shortlist };

/**
 * A lower bound on the distance to a context of `size` pairs, from floors in ticks for the query
 * and for each pair of the seeker's task. A pair left over costs 1, which is more than its floor.
 */
function lowerBound({ members }: Seeker, query: number, pairFloors: number[], size = 0): number {
  let matched = 0;
  for (const member of members) matched += pairFloors[member];
  return combine(query, matched, members.length, Math.max(members.length, size));
}

/** Offers one task's contexts, whose different pairs are `pairs`, those of another. */
function visit(seekers: Seeker[], pairs: PairOf<Probe>[], other: IndexedTask): void {
  const rough = pairs.map(
    ({ input, output }) =>
      (roughFloor(input, other.inputRows) + roughFloor(output, other.outputRows)) / 2,
  );
  let bestPartners: number[] | undefined;
  for (const seeker of seekers) {
    const { id, query, shortlist } = seeker;
    if (lowerBound(seeker, roughFloor(query, other.queryRows), rough) > shortlist.reach) continue;

    bestPartners ??= pairs.map((ours) =>
      other.pairs.reduce(
        (best, theirs) => Math.min(best, pairTicks(ours, theirs, gridDistance)),
        toTicks(1),
      ),
    );
    for (const context of other.contexts) {
      const queryTicks = toTicks(gridDistance(query, context.query));
      const bound = lowerBound(seeker, queryTicks, bestPartners, context.members.length);
      if (bound > shortlist.reach) continue;
      const distance = contextDistance(seeker, context, gridDistance);
      shortlist.offer({ from: id, to: context.id, distance });
    }
  }
}

/** Indexes a universe. The function returned gives the neighbourhoods of one task's contexts. */
export function neighborSearch(universe: readonly Fingerprint[]) {
  const [inputs, outputs] = [new GridTable(), new GridTable()];
  const tasks = new Map<string, IndexedTask>();
  for (const [taskId, contexts] of Map.groupBy(universe, (context) => context.taskId)) {
    const rows = contexts.map((one) => ({
      id: one.id,
      ...mapLayout(one, inputs.add, outputs.add),
    }));
    tasks.set(taskId, indexTask(rows));
  }

  return (taskId: string): Neighborhood[] => {
    const own = tasks.get(taskId) as IndexedTask;
    const [probeInput, probeOutput] = [inputs.prober(), outputs.prober()];
    const pairs = own.pairs.map(({ input, output }) => ({
      input: probeInput(input),
      output: probeOutput(output),
    }));
    const seekers = own.contexts.map(({ id, query, members }) => ({
      id,
      query: probeInput(query),
      conditioning: members.map((member) => pairs[member]),
      members,
      shortlist: new Shortlist(),
    }));
    for (const other of tasks.values()) if (other !== own) visit(seekers, pairs, other);
    return seekers.map(({ shortlist }) => neighborhoodOf(shortlist.links));
  };
}
