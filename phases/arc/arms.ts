/** The four representation arms: what a learner sees of a grid, and how far apart two grids are. */
import {
  SparseMatrix,
  type SparseVector,
  sparseDot,
  sparseVector,
} from "../../engine/numbers/sparse.ts";
import {
  type GridFeatures,
  gridFeatures,
  HASHED_LENGTH,
  MAX_CELLS,
  METADATA_LENGTH,
} from "./features.ts";
import { COLOR_COUNT, crop, type Grid, MAX_SIDE } from "./grid.ts";

/** A representation of grids: a vector for a learner, and a distance. */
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

/** The share of the padded cells that differ. Where only one grid has a cell, they always do. */
function rawDistance(a: Grid, b: Grid): number {
  const [height, width] = [Math.min(a.height, b.height), Math.min(a.width, b.width)];
  let equal = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      equal += +(a.cells[y * a.width + x] === b.cells[y * b.width + x]);
    }
  }
  return (a.cells.length + b.cells.length - height * width - equal) / MAX_CELLS;
}

/** The `metadata_only` distance, between two `GridFeatures.metadata`. */
export function metadataDistance(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < METADATA_LENGTH; i++) sum += Math.abs(a[i] - b[i]);
  return sum / METADATA_LENGTH;
}

/** Rounding can push a unit vector's product with itself just above 1. */
function signatureDistance(hashedDot: number): number {
  return Math.max(0, 1 - hashedDot);
}

/**
 * The `signature_only` distances from any grid to all of `rows` at once, written to `out`: [rows].
 * They have the same bits as `ARMS.signature_only.distance` gives one by one.
 */
export function signatureDistancesTo(rows: readonly GridFeatures[]) {
  const matrix = new SparseMatrix(
    rows.map(({ hashed }) => hashed),
    HASHED_LENGTH,
  );
  return (from: GridFeatures, out: Float64Array): void => {
    matrix.times(from.hashed, out);
    for (let row = 0; row < out.length; row++) out[row] = signatureDistance(out[row]);
  };
}

/** The `signature_palette` distance, between features. */
export function featureDistance(a: GridFeatures, b: GridFeatures): number {
  const ofSignatures = signatureDistance(sparseDot(a.hashed, b.hashed));
  return (ofSignatures + metadataDistance(a.metadata, b.metadata)) / 2;
}

/** The protocols' four representations, by name. specs/arc.md defines them. */
export const ARMS = {
  raw_grid: {
    /** One-hot [30, 30, 11], flattened. */
    vector: (grid) => ({
      length: MAX_CELLS * (PADDING + 1),
      indices: Int32Array.from(padded(grid), (color, cell) => cell * (PADDING + 1) + color),
      values: new Float64Array(MAX_CELLS).fill(1),
    }),
    distance: rawDistance,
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
