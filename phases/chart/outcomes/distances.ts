/**
 * FID, KID and diversity of chunk vectors. Real chunks are a fixed reference, and generated scenes
 * are resampled. Whatever does not depend on the resample is computed once.
 */

import { fraction, total } from "../../run/mod.ts";
import {
  centred,
  centroid,
  covariance,
  dot,
  eigenvalues,
  inOwnSpan,
  squaredDistance,
  type Vector,
} from "./algebra.ts";
import { everyScene, pooled, type SceneStatistic } from "./estimate.ts";

/** Each scene's chunk vectors. */
type ByScene = readonly (readonly Vector[])[];
type PairFunction = (a: Vector, b: Vector) => number;

function cubicKernel(a: Vector, b: Vector): number {
  const base = dot(a, b) / a.length + 1;
  return base * base * base;
}

function pairSum(left: readonly Vector[], right: readonly Vector[], f: PairFunction): number {
  let sum = 0;
  for (const a of left) for (const b of right) sum += f(a, b);
  return sum;
}

/**
 * The mean of `f` over pairs of chunks from different scenes. Chunks of one scene are alike, and a
 * resample repeats scenes: counting those pairs would bias the mean.
 */
function acrossScenes(scenes: ByScene, f: PairFunction): SceneStatistic {
  const sums = scenes.map((a, s) => scenes.slice(0, s).map((b) => pairSum(a, b, f)));
  return {
    scenes: scenes.length,
    of(sample) {
      let [sum, pairs] = [0, 0];
      for (const s of sample) {
        for (const t of sample) {
          if (t >= s) continue;
          sum += sums[s][t];
          pairs += scenes[s].length * scenes[t].length;
        }
      }
      return fraction(sum, pairs);
    },
  };
}

export function diversity(generated: ByScene): SceneStatistic {
  return acrossScenes(generated, (a, b) => Math.sqrt(squaredDistance(a, b)));
}

/** The unbiased squared MMD under the cubic kernel. It may be negative. */
export function kidAgainst(real: ByScene): (generated: ByScene) => SceneStatistic {
  const realChunks = real.flat();
  const withinReal = acrossScenes(real, cubicKernel).of(everyScene(real.length));
  return (generated) => {
    const withinGenerated = acrossScenes(generated, cubicKernel);
    const between = pooled(
      generated.map((chunks) => [
        pairSum(chunks, realChunks, cubicKernel),
        chunks.length * realChunks.length,
      ]),
    );
    return {
      scenes: generated.length,
      of(sample) {
        const [within, across] = [withinGenerated.of(sample), between.of(sample)];
        if (withinReal === null || within === null || across === null) return null;
        return withinReal + within - 2 * across;
      },
    };
  };
}

const totalVariance = (rows: readonly Vector[], centre: Vector) =>
  total(rows.map((row) => squaredDistance(row, centre))) / (rows.length - 1);

/**
 * |μ₁ − μ₂|² + tr Σ₁ + tr Σ₂ − 2 tr √(Σ₁Σ₂), with one chunk for each generated scene.
 *
 * With R the centred real rows, Σ₁Σ₂ has the eigenvalues of the covariance of the vectors R·g, over
 * n − 1. Those span no more dimensions than there are chunks, however long the features are.
 */
export function fid(real: readonly Vector[], generated: readonly Vector[]): SceneStatistic {
  if (real.length < 2 || generated.length < 2) return { scenes: generated.length, of: () => null };
  const realCentre = centroid(real);
  const realVariance = totalVariance(real, realCentre);
  const realRows = centred(real);
  const projected = inOwnSpan(centred(generated).map((g) => realRows.map((row) => dot(row, g))));
  return {
    scenes: generated.length,
    recentre: true,
    of(sample) {
      const rows = sample.map((scene) => generated[scene]);
      const centre = centroid(rows);
      const spectrum = eigenvalues(covariance(sample.map((scene) => projected[scene])));
      const root = total(spectrum.map((x) => Math.sqrt(Math.max(0, x) / (real.length - 1))));
      const variance = totalVariance(rows, centre);
      return squaredDistance(centre, realCentre) + realVariance + variance - 2 * root;
    },
  };
}
