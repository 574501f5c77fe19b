/** Coverage and minimum matching distance (MMD), by the Chamfer distance between occupied voxels. */

import { COLUMNS_PER_METRE, POSITIONS, positionToken, WINDOW } from "../../gaussiangpt/mod.ts";
import { mean } from "../../run/mod.ts";
import type { Chunk } from "./chunks.ts";
import type { Statistics } from "./estimate.ts";

/** The window's squared diagonal: how far everything is from an empty chunk. */
const FARTHEST = 3 * (WINDOW - 1) * (WINDOW - 1);

export interface Shape {
  voxels: number[];
  /** For every voxel of the window, the squared distance to the nearest occupied one. */
  field: Uint16Array;
}

/** A squared distance is a sum over axes, so the nearest voxel is found one axis at a time. */
export function shapeOf(chunk: Chunk): Shape {
  const voxels = chunk.rows.map((row) => positionToken(row, row[2], [0, 0]));
  let field = new Uint16Array(POSITIONS).fill(FARTHEST);
  for (const voxel of voxels) field[voxel] = 0;
  for (const stride of [1, WINDOW, WINDOW * WINDOW]) {
    field = field.map((nearest, voxel, before) => {
      const at = Math.floor(voxel / stride) % WINDOW;
      for (let step = -at; step < WINDOW - at; step++) {
        nearest = Math.min(nearest, before[voxel + step * stride] + step * step);
      }
      return nearest;
    });
  }
  return { voxels, field };
}

function meanDistance(from: Shape, to: Shape): number {
  let sum = 0;
  for (const voxel of from.voxels) sum += Math.sqrt(to.field[voxel]);
  return sum / Math.max(1, from.voxels.length);
}

/** In metres: the mean distance to the other's nearest voxel, summed over both directions. */
export function chamfer(a: Shape, b: Shape): number {
  return (meanDistance(a, b) + meanDistance(b, a)) / COLUMNS_PER_METRE;
}

/** Coverage and minimum matching distance (MMD), with one chunk for each generated scene. */
export function coverageAndMmd(real: readonly Shape[], generated: readonly Shape[]): Statistics {
  const distances = generated.map((shape) => real.map((other) => chamfer(shape, other)));
  const nearestReal = distances.map((row) => row.indexOf(Math.min(...row)));
  const common = { scenes: generated.length, recentre: true };
  return {
    coverage: {
      ...common,
      of: (sample) => new Set(sample.map((scene) => nearestReal[scene])).size / real.length,
    },
    mmd: {
      ...common,
      of(sample) {
        const nearest = new Float64Array(real.length).fill(Infinity);
        for (const row of sample.map((scene) => distances[scene])) {
          for (let i = 0; i < row.length; i++) nearest[i] = Math.min(nearest[i], row[i]);
        }
        return mean(nearest);
      },
    },
  };
}
