/** From what was measured on each checkpoint to every figure of an arm, by name. */

import { COLUMNS_PER_METRE, WINDOW } from "../../gaussiangpt/mod.ts";
import { combine, type Figure, mean, total } from "../../run/mod.ts";
import { coverageAndMmd, shapeOf } from "./chamfer.ts";
import { type RealScenes, tilesOf } from "./chunks.ts";
import { diversity, fid, kidAgainst } from "./distances.ts";
import { type Embedding, latentEmbedding } from "./embedding.ts";
import { type Estimates, overSeeds, pooled, type Statistics } from "./estimate.ts";
import { type Evidence, unpack } from "./evidence.ts";
import { matchedExcess, observeSeams } from "./seams.ts";

/** A scene of this size is one window, so it has no origin change and no distance to speak of. */
export const CHUNK_METRES = WINDOW / COLUMNS_PER_METRE;
export const LONG_METRES = [8, 12];

/** What the figures need of one system's measurements. */
export function observe({ name, packed }: Evidence["systems"][number], real: RealScenes) {
  const { heldOut, generated } = unpack(packed);
  const scenes = generated.map(({ metres, index, rollout }) => ({
    metres,
    tiles: tilesOf(rollout, `${name}/${metres}m/${index}`),
    seams: observeSeams(rollout, real),
    columns: rollout.columns.length,
    retried: rollout.steps.filter((step) => step.retried).length,
    empty: rollout.columns.filter((rows) => rows.length === 0).length,
  }));
  return { heldOut, generated: scenes };
}

type Observed = ReturnType<typeof observe>;
type GeneratedScene = Observed["generated"][number];

/** The real chunks, by scene, in each form that a figure needs. */
export function referenceOf({ chunks, codebook }: RealScenes, features?: Embedding) {
  const embed = features ?? latentEmbedding(chunks.flat(), codebook);
  const byScene = chunks.map((own) => own.map(embed));
  const shapes = chunks.flat().map(shapeOf);
  return { embed, vectors: byScene.flat(), shapes, kid: kidAgainst(byScene) };
}

type Reference = ReturnType<typeof referenceOf>;

/** Of one arm, given its seeds in order. */
export function heldOutStatistics(seeds: readonly Pick<Observed, "heldOut">[]): Statistics {
  const scenes = seeds.flatMap(({ heldOut }) => heldOut);
  const perSlot = (sum: "js" | "nll" | "entropy") =>
    pooled(scenes.map((scene) => [scene[sum], scene.slots]));
  const statistics = {
    event_js: perSlot("js"),
    event_nll: perSlot("nll"),
    event_entropy: perSlot("entropy"),
    coupled_divergence: pooled(scenes.map(({ coupled, changes }) => [coupled, changes])),
    event_js_excess: matchedExcess(scenes.map(({ states }) => states)),
  };
  return overSeeds(statistics, { count: seeds.length, shareScenes: true });
}

function qualityStatistics(scenes: readonly GeneratedScene[], reference: Reference): Statistics {
  const chunks = scenes.map(({ tiles }) => tiles[0]);
  const vectors = chunks.map(reference.embed);
  const byScene = vectors.map((vector) => [vector]);
  return {
    fid: fid(reference.vectors, vectors),
    kid: reference.kid(byScene),
    ...coverageAndMmd(reference.shapes, chunks.map(shapeOf)),
    diversity: diversity(byScene),
  };
}

/** How far a scene's chunks lie from the first window: metres along x plus metres along y. */
export function distancesIn(metres: number): number[] {
  return Array.from({ length: 2 * (metres / CHUNK_METRES) - 1 }, (_, i) => i * CHUNK_METRES);
}

export const kidAtName = (metres: number, distance: number) => `kid_${metres}m_at_${distance}m`;

function longStatistics(scenes: readonly GeneratedScene[], metres: number, reference: Reference) {
  const vectors = new Map(scenes.flatMap(({ tiles }) => tiles.map((t) => [t, reference.embed(t)])));
  const kidOf = (chosen: (i: number, j: number) => boolean) =>
    reference.kid(
      scenes.map(({ tiles }) =>
        tiles.filter(({ at }) => chosen(...at)).map((tile) => vectors.get(tile) ?? []),
      ),
    );
  const statistics: Statistics = {
    [`seam_excess_${metres}m`]: matchedExcess(scenes.map(({ seams }) => seams.y)),
    [`seam_excess_x_${metres}m`]: matchedExcess(scenes.map(({ seams }) => seams.x)),
    [`seam_retried_${metres}m`]: pooled(
      scenes.map(({ seams }) => [total(seams.retried), seams.retried.length]),
    ),
    [`kid_x_${metres}m`]: kidOf((i, j) => i > 0 && j === 0),
    [`kid_y_${metres}m`]: kidOf((i, j) => i === 0 && j > 0),
  };
  for (const distance of distancesIn(metres)) {
    statistics[kidAtName(metres, distance)] = kidOf((i, j) => (i + j) * CHUNK_METRES === distance);
  }
  return statistics;
}

/** Of one arm, given its seeds in order. The figures of a size that was not generated are null. */
export function armStatistics(seeds: readonly Observed[], reference: Reference): Statistics {
  const statistics: Statistics = {};
  const generated = seeds.flatMap((seed) => seed.generated);
  for (const metres of [CHUNK_METRES, ...LONG_METRES]) {
    const scenes = generated.filter((scene) => scene.metres === metres);
    const own =
      metres === CHUNK_METRES
        ? qualityStatistics(scenes, reference)
        : longStatistics(scenes, metres, reference);
    Object.assign(statistics, own, {
      [`retry_rate_${metres}m`]: pooled(scenes.map((scene) => [scene.retried, scene.columns])),
      [`empty_rate_${metres}m`]: pooled(scenes.map((scene) => [scene.empty, scene.columns])),
    });
  }
  const ofGenerated = overSeeds(statistics, { count: seeds.length, shareScenes: false });
  return { ...heldOutStatistics(seeds), ...ofGenerated };
}

/** Of the least-squares line. */
export function slope(xs: readonly number[], ys: readonly number[]): number {
  const centred = xs.map((x) => x - (mean(xs) ?? 0));
  return total(centred.map((x, i) => x * ys[i])) / total(centred.map((x) => x * x));
}

const binsOf = (estimates: Estimates, metres: number) =>
  distancesIn(metres).map((distance) => estimates[kidAtName(metres, distance)]);

/** The one number that all slopes are divided by; null unless it is positive. */
export function meanKid(base: Estimates): Figure {
  const bins = LONG_METRES.flatMap((metres) => binsOf(base, metres));
  const kid = mean(bins.flatMap(({ value }) => value ?? []));
  return kid !== null && kid > 0 ? kid : null;
}

/** Adds the figures that are functions of several KIDs. */
export function withKidTrends(estimates: Estimates, normaliser: Figure): Estimates {
  const all = { ...estimates };
  for (const metres of LONG_METRES) {
    all[`kid_slope_${metres}m`] = combine(binsOf(estimates, metres), (...kids) =>
      normaliser === null ? null : slope(distancesIn(metres), kids) / normaliser,
    );
    const directions = [estimates[`kid_x_${metres}m`], estimates[`kid_y_${metres}m`]];
    all[`kid_x_less_y_${metres}m`] = combine(directions, (x, y) => x - y);
    all[`kid_gap_${metres}m`] = combine(directions, (x, y) => Math.abs(x - y));
  }
  return all;
}
