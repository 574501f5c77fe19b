import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { SparseMatrix, sparseDot, sparseVector } from "../../engine/numbers/sparse.ts";
import {
  ARMS,
  components,
  gridFeatures,
  gridFromRows,
  gridToRows,
  objectSignature,
  SYMMETRIES,
  stencilBag,
  transform,
} from "../../phases/arc/mod.ts";
import { anyGrid, SEEDED } from "./arbitraries.ts";

const corner = gridFromRows([
  [0, 7, 0],
  [0, 7, 4],
]);

test("each symmetry does what its name says", () => {
  const grid = gridFromRows([
    [1, 2, 3],
    [4, 5, 6],
  ]);
  const written = (name) => gridToRows(transform(grid, name)).map((row) => row.join(""));
  expect(Object.fromEntries(SYMMETRIES.map((name) => [name, written(name).join("/")]))).toEqual({
    identity: "123/456",
    rot90: "41/52/63",
    rot180: "654/321",
    rot270: "36/25/14",
    reflect_h: "321/654",
    reflect_v: "456/123",
    transpose: "14/25/36",
    anti_transpose: "63/52/41",
  });
});

test("components join by side or corner, and by colour or not", () => {
  const grid = gridFromRows([
    [1, 2, 0],
    [0, 0, 2],
  ]);
  const found = (options) => components(grid, options).map(({ cells }) => cells.join());
  expect(found({})).toEqual(["0,1", "5"]);
  expect(found({ diagonal: true })).toEqual(["0,1,5"]);
  expect(found({ diagonal: true, byColor: true })).toEqual(["0", "1,5"]);
  expect(found({ background: 2 })).toEqual(["0,3,4", "2"]);
});

test("a small grid's features, worked out on paper", () => {
  expect(objectSignature(corner)).toBe("2x2|0:0:1;0:1:1;1:1:2");
  expect(stencilBag(corner)).toEqual(["000010012", "000010022", "000011020"]);
  const flags = [1, 0, 0, 0, 1, 0, 0, 1, 0, 0];
  const shares = [3 / 6, 0, 0, 0, 1 / 6, 0, 0, 2 / 6, 0, 0];
  const sizes = [2 / 30, 3 / 30, 6 / 900, 3 / 10, 2 / 9, 3 / 900, 0.5, 1 / 900];
  expect([...gridFeatures(corner).metadata]).toEqual([...sizes, ...flags, ...shares]);
});

test("sizes are compared as text, so 10x2 comes before 2x10", () => {
  const row = new Array(10).fill(3);
  expect(objectSignature(gridFromRows([row, row]))).toStartWith("10x2|");
});

test("a grid of zeros has one token", () => {
  const digest = createHash("sha256").update("arc-p3-feature-v1\0object\0obj:empty").digest();
  const { indices, values } = gridFeatures(gridFromRows([[0, 0]])).hashed;
  expect([...indices, ...values]).toEqual([digest.readUInt32BE() % 4096, 1]);
});

test("signatures ignore rotation, reflection and the names of the non-zero colours", async () => {
  const renaming = fc.shuffledSubarray([1, 2, 3, 4, 5, 6, 7, 8, 9], { minLength: 9 });
  await fc.assert(
    fc.property(anyGrid, fc.constantFrom(...SYMMETRIES), renaming, (grid, symmetry, names) => {
      const turned = transform(grid, symmetry);
      const other = { ...turned, cells: turned.cells.map((color) => [0, ...names][color]) };
      expect(objectSignature(other)).toBe(objectSignature(grid));
      expect(stencilBag(other)).toEqual(stencilBag(grid));
      expect(gridFeatures(other).hashed).toEqual(gridFeatures(grid).hashed);
    }),
    SEEDED,
  );
});

test("every arm's distance is symmetric, within [0, 1], and 0 from a grid to itself", async () => {
  await fc.assert(
    fc.property(anyGrid, anyGrid, (a, b) => {
      for (const { distance } of Object.values(ARMS)) {
        expect(distance(a, b)).toBe(distance(b, a));
        expect(distance(a, b)).toBeWithin(0, 1 + Number.EPSILON);
        expect(distance(a, a)).toBeCloseTo(0, 13);
      }
    }),
    SEEDED,
  );
});

test("each arm's learner vector holds its own part of the features", () => {
  const [raw, both, signature, metadata] = Object.values(ARMS).map((arm) => arm.vector(corner));
  expect([raw, both, signature, metadata].map((v) => v.length)).toEqual([9900, 4124, 4124, 4124]);
  expect([...raw.indices.slice(0, 4)]).toEqual([0, 11 + 7, 22, 33 + 10]);
  expect(Math.max(...metadata.indices)).toBeLessThan(28);
  expect(signature.indices).toEqual(gridFeatures(corner).hashed.indices.map((i) => i + 28));
  expect([...both.values]).toEqual([...metadata.values, ...signature.values]);
  expect(ARMS.raw_grid.distance(corner, gridFromRows([[0, 7]]))).toBe(4 / 900);
});

test("sparse products have the bits of the dense sum", async () => {
  const entry = fc.oneof(fc.constant(0), fc.double({ min: 1e-9, max: 1e9, noNaN: true }));
  const dense = fc.array(entry, { minLength: 12, maxLength: 12 });
  await fc.assert(
    fc.property(fc.array(dense), dense, (rows, x) => {
      const expected = rows.map((row) => row.reduce((sum, value, i) => sum + value * x[i], 0));
      const [sparseRows, vector] = [rows.map(sparseVector), sparseVector(x)];
      const reused = new Float64Array(rows.length).fill(9);
      expect([...new SparseMatrix(sparseRows, 12).times(vector, reused)]).toEqual(expected);
      expect(sparseRows.map((row) => sparseDot(row, vector))).toEqual(expected);
    }),
    SEEDED,
  );
  expect(() => sparseDot(sparseVector([1]), sparseVector([1, 2]))).toThrow("length 2, expected 1");
});
