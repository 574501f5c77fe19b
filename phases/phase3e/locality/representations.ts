/** Representations: each is a metric, and every grid in the form that the metric reads. */
import { parse } from "node:path";
import seedrandom from "seedrandom";
import { compareText, type Grid, gridFeatures } from "../../arc/mod.ts";
import { InputError } from "../../run/mod.ts";
import type { MetricName } from "../geometry/metrics.ts";
import { readFeatures } from "./features.ts";

export const VECTOR_METRICS = ["cosine", "euclidean"] as const;
export type VectorMetric = (typeof VECTOR_METRICS)[number];

export interface Representation {
  readonly name: string;
  readonly metric: MetricName;
  /** By grid id. */
  readonly items: ReadonlyMap<string, unknown>;
}

export const BUILT_IN = [
  "raw_grid",
  "signature_palette",
  "signature_only",
  "metadata_only",
  "random",
  "signature_repaired",
] as const;

const NOISE_WIDTH = 32;

const largestOf = (vector: Float64Array) =>
  vector.reduce((most, x) => Math.max(most, Math.abs(x)), 0);

/** Scales the vectors in place, as their metric needs them, and so that no square overflows. */
function fromVectors(
  name: string,
  metric: VectorMetric,
  ids: readonly string[],
  vectors: readonly Float64Array[],
): Representation {
  const divide = (vector: Float64Array, by: number) => vector.set(vector.map((x) => x / by));
  const largest = vectors.map(largestOf);
  const overall = largest.reduce((a, b) => Math.max(a, b));
  for (const [i, vector] of vectors.entries()) {
    if (metric === "euclidean") divide(vector, overall || 1);
    else if (largest[i] === 0) {
      throw new InputError(
        `${name}: the vector of grid ${ids[i]} is all zeros, which has no cosine. Try --metric euclidean`,
      );
    } else {
      divide(vector, largest[i]);
      divide(vector, Math.sqrt(vector.reduce((sum, x) => sum + x * x, 0)));
    }
  }
  return { name, metric, items: new Map(ids.map((id, i) => [id, vectors[i]])) };
}

/** Random vectors, each seeded by its grid. A `Generator` would draw others than the published. */
export function noise(name: string, metric: VectorMetric, ids: readonly string[]): Representation {
  const vectors = ids.map((id) => {
    const uniform = seedrandom.alea(`${name} ${id}`);
    return new Float64Array(NOISE_WIDTH).map(() => uniform() - 0.5);
  });
  return fromVectors(name, metric, ids, vectors);
}

/** The protocols' four arms, and noise. */
export function builtIn(grids: ReadonlyMap<string, Grid>, metric: VectorMetric): Representation[] {
  const features = new Map([...grids].map(([id, grid]) => [id, gridFeatures(grid)]));
  return BUILT_IN.filter((name) => name !== "signature_repaired").map((name) =>
    name === "random"
      ? noise(name, metric, [...grids.keys()])
      : { name, metric: name, items: name === "raw_grid" ? grids : features },
  );
}

/** Each file's representation, named by its stem, with a digest of its numbers in any format. */
export async function readRepresentations(
  files: readonly string[],
  metric: VectorMetric,
  ids: readonly string[],
) {
  const found: (Representation & { digest: string; bytes: number })[] = [];
  for (const file of files) {
    const { name } = parse(file);
    if ([...BUILT_IN, ...found.map((one) => one.name)].includes(name)) {
      throw new InputError(
        `${file}: another representation is already called ${name}. Rename the file`,
      );
    }
    const vectors = await readFeatures(file, ids);
    const hasher = new Bun.CryptoHasher("sha256");
    for (const vector of vectors) hasher.update(vector);
    const bytes = vectors.length * vectors[0].byteLength;
    found.push({ ...fromVectors(name, metric, ids, vectors), digest: hasher.digest("hex"), bytes });
  }
  return found.sort((a, b) => compareText(a.name, b.name));
}
