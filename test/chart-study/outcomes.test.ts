// The outcomes on rooms, whole and damaged on purpose.

import { describe, expect, test } from "bun:test";
import { Generator } from "../../engine/mod.ts";
import { chamfer, coverageAndMmd, shapeOf } from "../../phases/chart/outcomes/chamfer.ts";
import { chunkAt, realScenes, tilesOf } from "../../phases/chart/outcomes/chunks.ts";
import { describe as describeChunk } from "../../phases/chart/outcomes/embedding.ts";
import { bounds, estimate, estimateAll } from "../../phases/chart/outcomes/estimate.ts";
import { armStatistics, referenceOf, withKidTrends } from "../../phases/chart/outcomes/figures.ts";
import { matchedExcess, observeSeams } from "../../phases/chart/outcomes/seams.ts";
import { generatedCorpus } from "../../phases/chart/training/corpus.ts";
import { generateFlat } from "../../phases/chart/training/rooms.ts";
import { columnAt, replayScene, sceneFromRows } from "../../phases/gaussiangpt/mod.ts";

const CODEBOOK = 1024;
const corpus = generatedCorpus({ train: 0, validation: 30, test: 30 }, { codebook: CODEBOOK });
const real = await realScenes(corpus, "test");
const reference = referenceOf(real);
const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const chunkOf = (rows) => chunkAt(sceneFromRows([20, 20], rows), [0, 0], "chunk");
const recolour = ({ size, columns }, feature) => ({
  size,
  columns: columns.map((rows) => rows.map(([x, y, z, f]) => [x, y, z, feature(x, y, f)])),
});

describe("generated flats", () => {
  test("are seeded, and have floors, walls, doors and furniture", () => {
    const flat = generateFlat(7, CODEBOOK);
    expect(flat).toEqual(generateFlat(7, CODEBOOK));
    expect(flat).not.toEqual(generateFlat(8, CODEBOOK));
    const kinds = new Set(flat.columns.map((rows) => rows.map((row) => row[2]).join("")));
    expect([...kinds]).toEqual(expect.arrayContaining(["1", "1234", "13", "2"]));

    // Every room can be reached: the columns that are no wall are connected.
    const isOpen = (rows) => rows.every((row) => row[3] >> 8 !== 1);
    const open = new Set([...flat.columns.keys()].filter((i) => isOpen(flat.columns[i])));
    const reached = new Set([Math.min(...open)]);
    for (const i of reached) {
      for (const step of [1, -1, flat.size[1], -flat.size[1]])
        if (open.has(i + step)) reached.add(i + step);
    }
    expect(reached.size).toBe(open.size);
  });

  test("have feature bits that vary smoothly, where random ones would differ half the time", () => {
    expect(real.seamScale.jump.mean).toBeGreaterThan(0.01);
    expect(real.seamScale.jump.mean).toBeLessThan(0.2);
  });
});

describe("chunks", () => {
  test("tile a scene without loss, and are named by their content", () => {
    const flat = generateFlat(0, CODEBOOK);
    const tiles = tilesOf(flat, "flat");
    const rows = tiles.flatMap((tile) =>
      tile.rows.map(([x, y, ...rest]) => [x + 20 * tile.at[0], y + 20 * tile.at[1], ...rest]),
    );
    expect(sceneFromRows([40, 40], rows).columns.flat()).toEqual(
      flat.columns.flat().filter(([x, y]) => x < 40 && y < 40),
    );
    expect(tilesOf(generateFlat(1, CODEBOOK), "flat")[0].id).not.toBe(tiles[0].id);
  });

  test("a striped floor has the descriptor worked out by hand, and an empty chunk a finite one", () => {
    const striped = chunkOf(list(400, (i) => [...columnAt([20, 20], i), 1, i % 2]));
    expect(describeChunk(striped, 4)).toEqual([
      ...list(20, (z) => (z === 1 ? 1 : 0)),
      ...[0, 1, 0, 0, 0, 0],
      ...[0, 0, 0, 0.5, 0, 0, 0, 0],
      ...[0.5, 0],
    ]);
    expect(reference.embed(chunkOf([])).every(Number.isFinite)).toBe(true);
  });

  test("latent KID is near 0 for other real chunks, and far from it once their columns are shuffled", async () => {
    const others = (await realScenes(corpus, "validation")).chunks;
    const random = new Generator("shuffle");
    const shuffled = (chunk) => {
      const places = random.permutation(400);
      return chunkOf(
        chunk.rows.map(([x, y, ...rest]) => [...columnAt([20, 20], places[20 * x + y]), ...rest]),
      );
    };
    const kid = (change) =>
      estimate(reference.kid(others.map((scene) => scene.map(change).map(reference.embed))));
    expect(Math.abs(kid((chunk) => chunk).value)).toBeLessThan(0.15);
    expect(bounds(kid(shuffled)).low).toBeGreaterThan(10);
  });

  test("Chamfer distance equals brute force", () => {
    const [a, b] = [real.chunks[0][0], real.chunks[1][0]];
    const from = (p, q) =>
      p.reduce(
        (sum, u) =>
          sum + Math.min(...q.map((v) => Math.hypot(u[0] - v[0], u[1] - v[1], u[2] - v[2]))),
        0,
      ) / p.length;
    const expected = 0.2 * (from(a.rows, b.rows) + from(b.rows, a.rows));
    expect(chamfer(shapeOf(a), shapeOf(b))).toBeCloseTo(expected, 10);
  });

  test("coverage and MMD of single voxels along a line", () => {
    const at = (x) => shapeOf(chunkOf([[x, 0, 0, 0]]));
    const { coverage, mmd } = coverageAndMmd([0, 5, 10, 15].map(at), [0, 1, 14].map(at));
    expect(coverage.of([0, 1, 2])).toBe(0.5);
    expect(mmd.of([0, 1, 2])).toBeCloseTo((0.4 * (0 + 4 + 4 + 1)) / 4, 12);
  });
});

describe("seam excess", () => {
  async function excess(feature) {
    const scenes = [];
    for (let i = 0; i < 12; i++) {
      const rollout = await replayScene(recolour(generateFlat(i, CODEBOOK), feature), CODEBOOK);
      scenes.push(observeSeams(rollout, real).y);
    }
    return bounds(estimate(matchedExcess(scenes)));
  }
  const everyFifth = (offset) => (_x, y, f) => f ^ (Math.floor((y + offset) / 5) % 2 ? 0b1111 : 0);

  test("a seam planted at origin changes is found", async () => {
    expect((await excess(everyFifth(0))).low).toBeGreaterThan(1);
  });

  test("none is found in whole rooms, nor where the seams miss the origin changes", async () => {
    const { low, high } = await excess((_x, _y, f) => f);
    expect(low).toBeLessThan(0);
    expect(high).toBeGreaterThan(0);
    expect((await excess(everyFifth(2))).low).toBeLessThan(0);
  });
});

test("damage that grows along y shows in the slope and in the gap between x and y", () => {
  const random = new Generator("damage");
  const trends = (feature) => {
    const scene = (i, metres) => ({
      metres,
      tiles: tilesOf(recolour(generateFlat(3 * i, CODEBOOK), feature), "flat").filter(
        ({ at }) => Math.max(...at) < metres / 4,
      ),
      seams: { x: [], y: [], retried: [] },
      columns: 1600,
      retried: 16,
      empty: 4,
    });
    const generated = [4, 8].flatMap((metres) => list(12, (i) => scene(i, metres)));
    return withKidTrends(estimateAll(armStatistics([{ heldOut: [], generated }], reference)), 1);
  };
  const whole = trends((_x, _y, f) => f);
  const damaged = trends((_x, y, f) => (y < 20 ? f : random.integer(CODEBOOK)));
  expect(Math.abs(whole.kid_slope_8m.value)).toBeLessThan(0.2);
  expect(bounds(damaged.kid_slope_8m).low).toBeGreaterThan(1);
  expect(bounds(damaged.kid_x_less_y_8m).high).toBeLessThan(-1);
  expect(damaged.kid_x_8m.value).toBe(whole.kid_x_8m.value);
  expect([whole.retry_rate_8m.value, whole.empty_rate_8m.value]).toEqual([0.01, 0.0025]);
  expect(whole.seam_excess_12m.value).toBeNull();
});
