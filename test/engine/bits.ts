// Comparing the fast back ends with the reference, bit for bit.
import { expect } from "bun:test";
import * as e from "../../engine/mod.ts";
import { fastBackends } from "./backends.ts";

const bitsOf = (values) => Bun.hash(values.map((x) => (Number.isNaN(x) ? 1e30 : x)));

export async function valuesOf(compute) {
  using _ = e.scope();
  return await Promise.all([compute(new e.Generator(5))].flat().map((x) => x.data()));
}

export async function expectReferenceBits(compute) {
  for (const arithmetic of ["fused", "separate"]) {
    await e.useBackend("reference", { arithmetic });
    const expected = (await valuesOf(compute)).map(bitsOf);
    for (const { label, select } of fastBackends([1, 3], arithmetic)) {
      await select();
      expect([label, (await valuesOf(compute)).map(bitsOf)]).toEqual([label, expected]);
    }
  }
}
