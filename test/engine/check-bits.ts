// Every row of the op table gives the same bits on every CPU back end.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
import { fastBackends } from "./backends.ts";
import { casesOf, evaluate, sizeOf } from "./op-cases.ts";
import { OPS } from "./op-table.ts";

export function checkBits(lengths, { threadCounts, runs }) {
  test.each(Object.keys(OPS))("%s has the reference's bits on every CPU back end", async (name) => {
    const affordable = ({ inputs }) => inputs.every(({ shape }) => sizeOf(shape) < 80000);
    const property = fc.asyncProperty(
      casesOf(name, lengths).filter(affordable),
      async (example) => {
        const hashes = new Set();
        const reference = { select: () => useBackend("reference") };
        const isSmall = example.inputs.every(({ shape }) => sizeOf(shape) < 5000);
        for (const { select } of [...(isSmall ? [reference] : []), ...fastBackends(threadCounts)]) {
          await select();
          const { value, grads } = await evaluate(name, example);
          const arrays = [value, ...grads.filter(Boolean)];
          // The sign and payload of a NaN are not specified.
          hashes.add(
            arrays.map((array) => Bun.hash(array.map((x) => (Number.isNaN(x) ? 1e30 : x)))).join(),
          );
        }
        expect(hashes.size).toBe(1);
      },
    );
    await fc.assert(property, { seed: 11, numRuns: runs });
  });
}
