/** The distances between grids that a search can use, each computed for many grids at once. */
import { ARMS, type GridFeatures, metadataDistance, signatureDistancesTo } from "../../arc/mod.ts";

/** `Item` is a grid in the form that the metric reads: its cells, features or a vector. */
export interface Metric<Item> {
  /** Prepares `rows`. The function returned fills `out[i]`, [rows], for each `from[i]`. */
  to(rows: readonly Item[]): (from: readonly Item[], out: readonly Float64Array[]) => void;
  /** A part of the distance that `to` leaves out, since it is seldom needed. Never negative. */
  rest?(a: Item, b: Item): number;
}

function oneByOne<Item>(distance: (a: Item, b: Item) => number): Metric<Item> {
  return {
    to: (rows) => (from, out) => {
      for (const [i, item] of from.entries()) {
        for (let row = 0; row < rows.length; row++) out[i][row] = distance(item, rows[row]);
      }
    },
  };
}

/** One sparse product gives a grid's distance to every row. */
function bySignature(weight: number): Metric<GridFeatures> {
  return {
    to(rows) {
      const fill = signatureDistancesTo(rows);
      return (from, out) => {
        for (const [i, features] of from.entries()) {
          fill(features, out[i]);
          for (let row = 0; row < rows.length; row++) out[i][row] *= weight;
        }
      };
    },
  };
}

/**
 * The sums of squared differences from four vectors to one, written to `sums`. Four at a time keep
 * the processor busy, and read each row a quarter as often.
 */
function fourSquares(four: readonly Float64Array[], row: Float64Array, sums: Float64Array): void {
  const [a, b, c, d] = four;
  let sumA = 0;
  let sumB = 0;
  let sumC = 0;
  let sumD = 0;
  for (let j = 0; j < row.length; j++) {
    const x = row[j];
    sumA += (a[j] - x) * (a[j] - x);
    sumB += (b[j] - x) * (b[j] - x);
    sumC += (c[j] - x) * (c[j] - x);
    sumD += (d[j] - x) * (d[j] - x);
  }
  sums[0] = sumA;
  sums[1] = sumB;
  sums[2] = sumC;
  sums[3] = sumD;
}

/** From the sum of squared differences, which is exactly 0 for equal vectors. */
function bySquares(finish: (squares: number) => number): Metric<Float64Array> {
  const sums = new Float64Array(4);
  return {
    to: (rows) => (from, out) => {
      for (let first = 0; first < from.length; first += 4) {
        const count = Math.min(4, from.length - first);
        const four = [0, 1, 2, 3].map((n) => from[first + (n % count)]);
        for (let row = 0; row < rows.length; row++) {
          fourSquares(four, rows[row], sums);
          for (let n = 0; n < count; n++) out[first + n][row] = finish(sums[n]);
        }
      }
    },
  };
}

const byMetadata = (a: GridFeatures, b: GridFeatures) => metadataDistance(a.metadata, b.metadata);

export const METRICS = {
  raw_grid: oneByOne(ARMS.raw_grid.distance),
  signature_palette: {
    ...bySignature(1 / 2),
    rest: (a: GridFeatures, b: GridFeatures) => byMetadata(a, b) / 2,
  },
  signature_only: bySignature(1),
  metadata_only: oneByOne(byMetadata),
  /** Takes unit vectors, between which half the squared distance is 1 − cosine. */
  cosine: bySquares((squares) => squares / 2),
  euclidean: bySquares(Math.sqrt),
};

export type MetricName = keyof typeof METRICS;

/** A worker is sent a metric's name, with items of the form that it reads. */
export const metricOf = (name: MetricName) => METRICS[name] as Metric<unknown>;
