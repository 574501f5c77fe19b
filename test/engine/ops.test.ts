import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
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

const deferred = opaque({ fusesAttention: false });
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

test.each(Object.keys(OPS))("%s has the reference's bits on every CPU back end", async (name) => {
  // Long enough to cross panels and to be divided among threads.
  const lengths = fc.oneof(LENGTHS, fc.constantFrom(130, 521, 1100));
  const affordable = ({ inputs }) => inputs.every(({ shape }) => sizeOf(shape) < 80000);
  const property = fc.asyncProperty(casesOf(name, lengths).filter(affordable), async (example) => {
    const hashes = new Set();
    const reference = { select: () => useBackend("reference") };
    const isSmall = example.inputs.every(({ shape }) => sizeOf(shape) < 5000);
    for (const { select } of [...(isSmall ? [reference] : []), ...fastBackends([1, 3])]) {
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
