import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
import * as ops from "../../engine/ops/mod.ts";
import { fastBackends } from "./backends.ts";
import { checkOps } from "./check-ops.ts";
import { casesOf, evaluate, LENGTHS, sizeOf } from "./op-cases.ts";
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
