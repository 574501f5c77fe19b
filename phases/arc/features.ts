/** The feature schema `arc-p3-feature-v1`: what the studies may know about one grid. */
import { type SparseVector, sparseVector } from "../../engine/numbers/sparse.ts";
import { components } from "./components.ts";
import { COLOR_COUNT, colorCounts, type Grid, MAX_SIDE, palette } from "./grid.ts";
import { EMPTY_SIGNATURE, objectSignature, stencilBag } from "./signature.ts";

/** The name of these features, which manifests record and token hashes include. */
export const FEATURE_SCHEMA = "arc-p3-feature-v1";
/** The length of `GridFeatures.metadata`. */
export const METADATA_LENGTH = 28;
/** The length of `GridFeatures.hashed`. */
export const HASHED_LENGTH = 4096;
/** The area of the largest grid. */
export const MAX_CELLS = MAX_SIDE * MAX_SIDE;

/** All that the signature arms know of a grid. */
export interface GridFeatures {
  /** Equal for two grids exactly when the signature + palette arm cannot tell them apart. */
  readonly identity: string;
  /** Sizes, counts and colour shares, each scaled to [0, 1]: [28]. */
  readonly metadata: Float64Array;
  /** The signature's and the stencil bag's tokens, hashed into buckets; unit length: [4096]. */
  readonly hashed: SparseVector;
}

const known = new WeakMap<Grid, GridFeatures>();

/** A grid's features, worked out once for each grid object. */
export function gridFeatures(grid: Grid): GridFeatures {
  return known.getOrInsertComputed(grid, describe);
}

function describe(grid: Grid): GridFeatures {
  const { height, width } = grid;
  const area = height * width;
  const counts = colorCounts(grid);
  const colors = palette(grid);
  const roleCount = colors.filter((color) => color !== 0).length;
  const nonZero = area - counts[0];
  const density = Number((nonZero / area).toFixed(6));
  const componentCount = components(grid).length;
  const signature = objectSignature(grid);
  const bag = stencilBag(grid);

  const metadata = new Float64Array([
    height / MAX_SIDE,
    width / MAX_SIDE,
    area / MAX_CELLS,
    colors.length / COLOR_COUNT,
    roleCount / (COLOR_COUNT - 1),
    nonZero / MAX_CELLS,
    density,
    componentCount / MAX_CELLS,
    ...counts.map((count) => Math.sign(count)),
    ...counts.map((count) => count / area),
  ]);
  const hashes = [signature, JSON.stringify(bag)].map((text) =>
    Bun.SHA256.hash(text, "hex").toUpperCase(),
  );
  const summary = [`${height}x${width}`, colors.join(""), nonZero, componentCount, density];
  return {
    identity: [...summary, ...hashes].join("|"),
    metadata,
    hashed: hashedVector(signature, roleCount, bag),
  };
}

/** The bucket of each token `<prefix><value>`; a few thousand tokens recur, so each is kept. */
function buckets(namespace: string, prefix: string): (value: string) => number {
  const kept = new Map<string, number>();
  const hash = (value: string) => {
    const digest = Bun.SHA256.hash(`${FEATURE_SCHEMA}\0${namespace}\0${prefix}${value}`, "hex");
    return Number.parseInt(digest.slice(0, 8), 16) % HASHED_LENGTH;
  };
  return (value) => kept.getOrInsertComputed(value, hash);
}

const objectBucket = buckets("object", "obj:");
const cellBucket = buckets("object", "obj:cell=");
const stencilBucket = buckets("bag", "bag:stencil=");

function objectBuckets(signature: string, roleCount: number): number[] {
  if (signature === EMPTY_SIGNATURE) return [objectBucket(EMPTY_SIGNATURE)];
  const [size, body] = signature.split("|");
  const [width, height] = size.split("x");
  const cells = body.split(";");
  const summary = [
    `bbox_w=${width}`,
    `bbox_h=${height}`,
    `role_count=${roleCount}`,
    `cell_count=${cells.length}`,
  ];
  return summary.map(objectBucket).concat(cells.map(cellBucket));
}

const dense = new Float64Array(HASHED_LENGTH);

function hashedVector(signature: string, roleCount: number, bag: string[]): SparseVector {
  dense.fill(0);
  for (const tokens of [objectBuckets(signature, roleCount), bag.map(stencilBucket)]) {
    for (const bucket of tokens) dense[bucket] += 1 / tokens.length;
  }
  const vector = sparseVector(dense);
  const norm = Math.sqrt(vector.values.reduce((sum, value) => sum + value * value, 0));
  return { ...vector, values: vector.values.map((value) => value / norm) };
}
