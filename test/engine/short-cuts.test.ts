// Where a CPU takes a short cut, it must give the bits of the plain way.
import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import * as e from "../../engine/mod.ts";
import { expectReferenceBits, valuesOf } from "./bits.ts";
import { opaque } from "./opaque.ts";

afterAll(() => e.useBackend("auto"));

/** It offers no short cut, and makes no promise of an arithmetic. */
const plain = opaque();

async function expectPlainBits(compute) {
  const results = [];
  for (const device of ["auto", plain]) {
    await e.useBackend(device, { threads: 1 });
    results.push((await valuesOf(compute)).map((values) => [...values]));
  }
  expect(results[0]).toEqual(results[1]);
}

const AWKWARD = [0, -0, 1, -1, 1e-45, -1e-45, Infinity, -Infinity, NaN];
const awkward = (shape, random) => {
  const draw = () => (random.integer(3) ? random.normal() : AWKWARD[random.integer(9)]);
  return e.tensor(Array.from({ length: shape.reduce((a, b) => a * b) }, draw), shape);
};

test.each([5, 47, 48, 300])("sort and topk of %d keep the order of ties, zeros and NaNs", (n) =>
  expectPlainBits((random) => {
    const x = awkward([2, n], random);
    const rising = e.arange(n);
    return [true, false].flatMap((largest) =>
      [
        x.transpose().sort(0, { descending: largest }),
        ...[1, 4, n >> 2].map((k) => x.topk(k, 1, { largest })),
        rising.topk(2, 0, { largest }),
      ].flatMap(Object.values),
    );
  }),
);

test("of several values that scatter has for one place, the last stays", () =>
  expectPlainBits((random) => {
    const source = e.randn([3, 20], random).requiresGrad_();
    const y = e.zeros([4, 7]).scatter(1, e.rand([3, 20], random).mul(6).floor(), source);
    y.backward(e.randn(y.shape, random));
    return [y, source.grad];
  }));

test("a depthwise convolution has the bits of a product, in its gradients too", async () => {
  const upTo = (max) => fc.integer({ min: 1, max });
  const sizes = fc.tuple(upTo(3), upTo(4), upTo(5), upTo(2), upTo(2), upTo(30), fc.boolean());
  const property = fc.asyncProperty(sizes, ([groups, down, across, step, dilation, more, odd]) =>
    expectPlainBits((random) => {
      const x = (odd ? awkward : e.randn)([2, groups, 12, 9 + more], random).requiresGrad_();
      const w = e.randn([groups, 1, down, across], random).requiresGrad_();
      const y = x.conv2d(w, undefined, { groups, stride: [step, 1], dilation, padding: step - 1 });
      expect(y.origin.name).toBe(y.storage.backend === plain ? "reshape" : "conv2d");
      y.backward(e.randn(y.shape, random));
      return [y, x.grad, w.grad];
    }),
  );
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test("look-ups have the plain bits, by rows, by elements and on several threads", () =>
  expectReferenceBits((random) => {
    const table = awkward([37, 21], random);
    const index = (shape, limit) => e.rand(shape, random).mul(limit).floor();
    return [table, table.transpose()].flatMap((x) => {
      const [rows, columns] = x.shape;
      const indices = [index([900, 1], rows).expand([900, columns]), index([900, columns], rows)];
      const source = e.randn([900, columns], random);
      return indices.flatMap((each) => [
        x.gather(0, each),
        x.scatterAdd(0, each, source),
        x.scatter(0, each.narrow(0, 0, 40), source.narrow(0, 0, 40).relu().neg()),
        x.scatter(0, each.narrow(0, 0, 9), -0),
      ]);
    });
  }));

test.each([-1, 3, 0.5, NaN, Infinity, 2 ** 31, 1e-45])(
  "an index of %p is refused before a kernel follows it, compiled or not",
  async (bad) => {
    await e.useBackend("auto", { threads: 1 });
    const x = e.zeros([3, 5]);
    const message = `Index ${Math.fround(bad)} is not a whole number from 0 to 2`;
    for (const op of [
      (i) => x.gather(0, i),
      (i) => x.scatter(0, i, 1),
      (i) => x.indexSelect(0, i.flatten()),
    ]) {
      for (const f of [op, e.compile(op)]) {
        const index = e.ones([5, 700]).transpose();
        f(index);
        index.select(0, 699).select(0, 4).copy_(bad);
        expect(() => f(index)).toThrow(message);
      }
    }
  },
);

test("a lone query has the bits that it has among others, past the keys that it scores at once", async () => {
  await e.useBackend("auto", { threads: 1 });
  const [alone, amongOthers] = await valuesOf((random) => {
    const [q, k, v] = [2, 16_700, 16_700].map((rows) => e.randn([1, rows, 4], random));
    return [e.causalAttention(q.narrow(1, 1, 1), k, v), e.causalAttention(q, k, v).narrow(1, 1, 1)];
  });
  expect(alone).toEqual(amongOthers);
});
