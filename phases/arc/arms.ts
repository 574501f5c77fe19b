/** The four representation arms: what a learner sees of a grid, and how far apart two grids are. */
import { type SparseVector, sparseDot, sparseVector } from "../../engine/sparse.ts";
import {
  type GridFeatures,
  gridFeatures,
  HASHED_LENGTH,
  MAX_CELLS,
  METADATA_LENGTH,
} from "./features.ts";
import { COLOR_COUNT, crop, type Grid, MAX_SIDE } from "./grid.ts";

export interface Arm {
  /** The learner's input; every grid gives a vector of the same length. */
  vector(grid: Grid): SparseVector;
  /** Symmetric, in [0, 1]. */
  distance(a: Grid, b: Grid): number;
}

/** The eleventh colour, for cells beyond a grid's edge. */
export const PADDING = COLOR_COUNT;

function padded(grid: Grid): Uint8Array {
  return crop(grid, { top: 0, left: 0, height: MAX_SIDE, width: MAX_SIDE }, PADDING).cells;
}

/** Metadata, then the hashed vector, with zeros for a part that is left out: [4124]. */
function featureVector({ metadata, hashed }: Partial<GridFeatures>): SparseVector {
  const dense = new Float64Array(METADATA_LENGTH + HASHED_LENGTH);
  if (metadata) dense.set(metadata);
  hashed?.indices.forEach((bucket, i) => {
    dense[METADATA_LENGTH + bucket] = hashed.values[i];
  });
  return sparseVector(dense);
}

function metadataDistance(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < METADATA_LENGTH; i++) sum += Math.abs(a[i] - b[i]);
  return sum / METADATA_LENGTH;
}

/** Rounding can lift a unit vector's product with itself just above 1. */
function signatureDistance(hashedDot: number): number {
  return Math.max(0, 1 - hashedDot);
}

/** The signature + palette distance. A caller with many grids can get the dot products in bulk. */
export function featureDistance(
  a: GridFeatures,
  b: GridFeatures,
  hashedDot = sparseDot(a.hashed, b.hashed),
): number {
  return (signatureDistance(hashedDot) + metadataDistance(a.metadata, b.metadata)) / 2;
}

export const ARMS = {
  raw_grid: {
    /** One-hot [30, 30, 11], flattened. */
    vector: (grid) => ({
      length: MAX_CELLS * (PADDING + 1),
      indices: Int32Array.from(padded(grid), (color, cell) => cell * (PADDING + 1) + color),
      values: new Float64Array(MAX_CELLS).fill(1),
    }),
    distance(a, b) {
      const other = padded(b);
      return padded(a).filter((color, cell) => color !== other[cell]).length / MAX_CELLS;
    },
  },
  signature_palette: {
    vector: (grid) => featureVector(gridFeatures(grid)),
    distance: (a, b) => featureDistance(gridFeatures(a), gridFeatures(b)),
  },
  signature_only: {
    vector: (grid) => featureVector({ hashed: gridFeatures(grid).hashed }),
    distance: (a, b) =>
      signatureDistance(sparseDot(gridFeatures(a).hashed, gridFeatures(b).hashed)),
  },
  metadata_only: {
    vector: (grid) => featureVector({ metadata: gridFeatures(grid).metadata }),
    distance: (a, b) => metadataDistance(gridFeatures(a).metadata, gridFeatures(b).metadata),
  },
} satisfies Record<string, Arm>;
