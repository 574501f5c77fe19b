import { expect, test } from "bun:test";
import { divergenceMap } from "../../phases/chart/report/pictures.ts";
import { plyMesh } from "../../phases/chart/report/scenes.ts";
import { replayScene } from "../../phases/gaussiangpt/mod.ts";
import { total } from "../../phases/run/mod.ts";
import { CODEBOOK, floorScene } from "../gaussiangpt/helpers.ts";

function parsePly(scene) {
  const [header, body] = [...plyMesh(scene, CODEBOOK)].join("").split("end_header\n");
  const [vertices, faces] = [...header.matchAll(/element \w+ (\d+)/g)].map(([, n]) => Number(n));
  const lines = body.split("\n").map((line) => line.split(" ").map(Number));
  expect(lines.length).toBe(vertices + faces + 1);
  return { vertices: lines.slice(0, vertices), faces: lines.slice(vertices, -1) };
}

test("a mesh is closed, faces outwards, and has the volume of its voxels", () => {
  const scene = floorScene([4, 5]);
  const { vertices, faces } = parsePly(scene);
  // By the divergence theorem, each square gives a third of its corner · its normal.
  const volumes = faces.map(([, a, b, , d]) => {
    const [u, v] = [b, d].map((i) => vertices[i].map((x, axis) => x - vertices[a][axis]));
    const normal = [0, 1, 2].map(
      (i) => u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3],
    );
    return total(normal.map((x, axis) => x * (vertices[a][axis] + 1))) / 3;
  });
  expect(total(volumes)).toBeCloseTo(scene.columns.flat().length * 0.008, 9);
  expect(parsePly(floorScene([4, 5], 0, 0)).faces.length).toBe(2 * (4 * 5 + 4 + 5));
});

test("the columns drawn at an origin change are marked, and no others", async () => {
  const { vertices } = parsePly(await replayScene(floorScene([2, 40], 0, 0), CODEBOOK));
  const marked = vertices.filter(([, , , , green], i) => i % 8 === 0 && green < 50);
  expect(marked.map(([, y]) => Math.round(5 * y))).toEqual([20, 25, 30, 20, 25, 30]);
});

test("the map of JS puts each column's dot on its square, with an area in proportion", async () => {
  const rollout = await replayScene(floorScene([2, 30]), CODEBOOK);
  const rows = [
    { x: 0, y: 20, js: 0.01 },
    { x: 1, y: 29, js: 0.16 },
  ];
  expect(divergenceMap(rollout, rows, 0.04).source.match(/<circle [^>]*/g)).toEqual([
    '<circle cx="0.5" cy="9.5" r="0.25"/',
    '<circle cx="1.5" cy="0.5" r="0.5"/',
  ]);
});
