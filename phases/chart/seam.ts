/** The seam score: how badly two neighbouring columns join. */

import type { Row, Scene } from "../gaussiangpt/mod.ts";
import { fraction, mean, standardDeviation } from "../run/mod.ts";

export interface Seam {
  /** 1 − Jaccard of the occupied heights; 0 for two empty columns. */
  deficit: number;
  /** The mean share of differing bits between features at equal heights; null if there are none. */
  jump: number | null;
}

export function bitCount(value: number): number {
  let count = 0;
  for (let rest = value; rest > 0; rest >>= 1) count += rest & 1;
  return count;
}

/** Feature ids are bit codes, and the codebook is a power of two. */
export function seamBetween(a: readonly Row[], b: readonly Row[], codebook: number): Seam {
  let shared = 0;
  let differing = 0;
  for (const [, , z, feature] of a) {
    const beside = b.find((row) => row[2] === z);
    if (!beside) continue;
    shared++;
    differing += bitCount(feature ^ beside[3]);
  }
  return {
    deficit: 1 - (fraction(shared, a.length + b.length - shared) ?? 1),
    jump: fraction(differing, shared * bitCount(codebook - 1)),
  };
}

/** The seams between all neighbours, along both axes. */
export function sceneSeams({ size, columns }: Scene, codebook: number): Seam[] {
  const seams: Seam[] = [];
  for (const [index, column] of columns.entries()) {
    if (index % size[1] > 0) seams.push(seamBetween(column, columns[index - 1], codebook));
    if (index >= size[1]) seams.push(seamBetween(column, columns[index - size[1]], codebook));
  }
  return seams;
}

export type SeamScale = Record<keyof Seam, { mean: number; deviation: number }>;

/** The means and standard deviations of reference seams, such as those of real scenes. */
export function seamScale(seams: readonly Seam[]): SeamScale {
  const scale = (part: keyof Seam) => {
    const values = seams.flatMap((seam) => seam[part] ?? []);
    return { mean: mean(values) ?? 0, deviation: standardDeviation(values) ?? 0 };
  };
  return { deficit: scale("deficit"), jump: scale("jump") };
}

/** The sum of the standardised parts. One that is missing, or never varies, counts as average. */
export function seamScore(seam: Seam, scale: SeamScale): number {
  const standardised = (part: keyof Seam) => {
    const value = seam[part];
    return value === null ? 0 : (fraction(value - scale[part].mean, scale[part].deviation) ?? 0);
  };
  return standardised("deficit") + standardised("jump");
}
