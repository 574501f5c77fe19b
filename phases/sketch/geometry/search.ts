/**
 * The neighbour search that we run. It equals `bruteForce` to the bit, and saves work in two ways:
 *
 * - One sparse product gives a grid's dot product with every other grid.
 * - Those alone bound a context distance from below. A context whose bound is beyond both the k-th
 *   neighbour so far and the loose radius needs neither its metadata nor a matching.
 */
import { SparseMatrix } from "../../../engine/sparse.ts";
import { featureDistance, type GridFeatures, HASHED_LENGTH } from "../../arc/mod.ts";
import { THRESHOLDS } from "../settings.ts";
import { combine, contextDistance, toTicks } from "./distance.ts";
import { type Fingerprint, type Layout, mapLayout, type PairOf } from "./fingerprint.ts";
import { type Link, type Neighborhood, neighborhoodOf } from "./neighbors.ts";

/** A grid, and its row in the matrix of all inputs or of all outputs. */
interface Row {
  readonly features: GridFeatures;
  readonly index: number;
}

/** A grid of the task that is being searched from, with its dot products with those rows. */
interface Probe extends Row {
  readonly dots: Float64Array;
}

/** Gives each grid one row, however many contexts share it. */
class GridTable {
  readonly #rows = new Map<GridFeatures, Row>();
  #matrix?: SparseMatrix;

  add = (features: GridFeatures): Row =>
    this.#rows.getOrInsert(features, { features, index: this.#rows.size });

  /** Call this only once every grid has been added. */
  prober(): (row: Row) => Probe {
    const vectors = () => [...this.#rows.keys()].map((features) => features.hashed);
    this.#matrix ??= new SparseMatrix(vectors(), HASHED_LENGTH);
    const matrix = this.#matrix;
    const probes = new Map<Row, Probe>();
    const probe = (row: Row) => ({ ...row, dots: matrix.times(row.features.hashed) });
    return (row) => probes.getOrInsertComputed(row, probe);
  }
}

/** The grid distance in ticks with its metadata half left out, which is never negative. */
function lowerBound(probe: Probe, row: Row): number {
  return toTicks(Math.max(0, 1 - probe.dots[row.index]) / 2);
}

function exactDistance(probe: Probe, row: Row): number {
  return featureDistance(probe.features, row.features, probe.dots[row.index]);
}

/** The different pairs in some contexts. */
function pairsIn<Item extends Row>(contexts: readonly Layout<Item>[]): PairOf<Item>[] {
  const pairs = contexts.flatMap((context) => context.conditioning);
  return [...new Map(pairs.map((p) => [`${p.input.index} ${p.output.index}`, p])).values()];
}

/** No pair of one task is nearer than this to a pair of the other. */
function pairFloor(ours: PairOf<Probe>[], theirs: PairOf<Row>[]): number {
  let floor = toTicks(1);
  for (const p of ours) {
    for (const q of theirs) {
      floor = Math.min(floor, (lowerBound(p.input, q.input) + lowerBound(p.output, q.output)) / 2);
    }
  }
  return floor;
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

/** Indexes a universe. The function returned gives the neighbourhoods of one task's contexts. */
export function neighborSearch(universe: readonly Fingerprint[]) {
  const [inputs, outputs] = [new GridTable(), new GridTable()];
  const tasks = [...Map.groupBy(universe, (context) => context.taskId)].map(([taskId, group]) => {
    const contexts = group.map((one) => ({
      id: one.id,
      ...mapLayout(one, inputs.add, outputs.add),
    }));
    return { taskId, contexts, pairs: pairsIn(contexts) };
  });

  return (taskId: string): Neighborhood[] => {
    const [probeInput, probeOutput] = [inputs.prober(), outputs.prober()];
    const ours = (tasks.find((task) => task.taskId === taskId)?.contexts ?? []).map((context) => ({
      id: context.id,
      shortlist: new Shortlist(),
      ...mapLayout(context, probeInput, probeOutput),
    }));
    const ourPairs = pairsIn(ours);

    for (const other of tasks) {
      if (other.taskId === taskId) continue;
      const floor = pairFloor(ourPairs, other.pairs);
      for (const a of ours) {
        for (const b of other.contexts) {
          const sizeA = a.conditioning.length;
          const sizeB = b.conditioning.length;
          const matchedFloor = floor * Math.min(sizeA, sizeB);
          const bound = combine(lowerBound(a.query, b.query), matchedFloor, sizeA, sizeB);
          if (bound > a.shortlist.reach) continue;
          a.shortlist.offer({
            from: a.id,
            to: b.id,
            distance: contextDistance(a, b, exactDistance),
          });
        }
      }
    }
    return ours.map(({ shortlist }) => neighborhoodOf(shortlist.links));
  };
}
