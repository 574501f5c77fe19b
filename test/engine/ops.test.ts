// The op table, on a device that defers its work. ops.slow.test.ts runs it on the other back ends.
import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
import * as ops from "../../engine/ops/mod.ts";
import stored from "../../fixtures/pytorch-ops.json";
import { checkBits } from "./check-bits.ts";
import { checkOps, expectClose } from "./check-ops.ts";
import { secondDerivatives } from "./op-cases.ts";
import { OPS } from "./op-table.ts";
import { opaque } from "./opaque.ts";

afterAll(() => useBackend("auto"));

test("every op has a row in the table", () => {
  expect(Object.keys(OPS).sort()).toEqual(Object.keys(ops).sort());
});

const deferred = opaque({ fusesAttention: false });
checkOps("opaque", () => useBackend(deferred), { runs: 12 });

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

checkBits(fc.constantFrom(0, 1, 3, 8, 17, 33), { threadCounts: [1], runs: 5 });
