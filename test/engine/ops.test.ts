import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { scope, tensor, useBackend } from "../../engine/mod.ts";
import * as ops from "../../engine/ops/mod.ts";
import stored from "../../fixtures/pytorch-ops.json";
import { fastBackends } from "./backends.ts";
import { checkOps, expectClose } from "./check-ops.ts";
import { casesOf, evaluate, LENGTHS, secondDerivatives, sizeOf } from "./op-cases.ts";
import { OPS } from "./op-table.ts";
import { opaque } from "./opaque.ts";

afterAll(() => useBackend("auto"));

test("every op has a row in the table", () => {
  expect(Object.keys(OPS).sort()).toEqual(Object.keys(ops).sort());
});

const deferred = opaque();
checkOps("reference", () => useBackend("reference"));
checkOps("opaque", () => useBackend(deferred));
for (const { label, select } of fastBackends([1])) checkOps(label, select);

const differentiable = Object.keys(OPS).filter((name) => stored[name].cases[0].grads.some(Boolean));
test.each(differentiable)("%s has PyTorch's second derivatives", async (name) => {
  await useBackend(deferred);
  const cases = stored[name].cases.filter(({ second }) => second);
  expect(cases.length).toBeGreaterThan(0);
  for (const { example, second } of cases) {
    const found = await secondDerivatives(name, example);
    for (const [i, expected] of second.entries()) expectClose(found[i], expected, 1e-4);
  }
});

test.each(Object.keys(OPS))("%s has the same bits on every fast back end", async (name) => {
  // Long enough to cross panels and to be divided among threads.
  const lengths = fc.oneof(LENGTHS, fc.constantFrom(130, 521, 1100));
  const affordable = ({ inputs }) => inputs.every(({ shape }) => sizeOf(shape) < 80000);
  const property = fc.asyncProperty(casesOf(name, lengths).filter(affordable), async (example) => {
    const hashes = new Set();
    for (const { select } of fastBackends([1, 3])) {
      await select();
      const { value, grads } = await evaluate(name, example);
      const arrays = [value, ...grads.filter(Boolean)];
      // The sign and payload of a NaN are not specified.
      hashes.add(
        arrays.map((array) => Bun.hash(array.map((x) => (Number.isNaN(x) ? 1e30 : x)))).join(),
      );
    }
    expect(hashes.size).toBe(1);
  });
  await fc.assert(property, { seed: 11, numRuns: 10 });
});

// Small whole numbers make every sum exact, so the reference must be matched to the bit.
test.each([
  [1, 9, 300],
  [37, 3, 260],
  [270, 517, 257],
  [1030, 18, 256],
  [20, 256, 256],
])("a %d×%d×%d product is exact in every layout, packed or not", async (rows, depth, columns) => {
  const operand = (shape, byColumns) => {
    const values = Float32Array.from({ length: sizeOf(shape) }, (_, i) => ((i * i) % 13) - 6);
    return byColumns ? tensor(values, shape.toReversed()).transpose() : tensor(values, shape);
  };
  for (const layout of [0, 1, 2, 3]) {
    const product = async () => {
      using _ = scope();
      const [a, b] = [operand([rows, depth], layout & 1), operand([depth, columns], layout & 2)];
      return Bun.hash(await a.matmul(b).data());
    };
    await useBackend("reference");
    const expected = await product();
    for (const { label, select } of fastBackends([1, 3])) {
      await select();
      expect([label, layout, await product()]).toEqual([label, layout, expected]);
    }
  }
});
