// The reference defines the bits. These cases aim at the edges of runs, blocks and tiles.
import { afterAll, expect, test } from "bun:test";
import { reference } from "../../engine/backends/reference.ts";
import * as e from "../../engine/mod.ts";
import { expectReferenceBits, valuesOf } from "./bits.ts";
import { expectClose } from "./check-ops.ts";

afterAll(() => e.useBackend("auto"));

const matrix = (shape, byColumns, random) =>
  byColumns ? e.randn(shape.toReversed(), random).transpose() : e.randn(shape, random);

test.each([
  [1, 9, 300],
  [1, 600, 41],
  [41, 600, 1],
  [9, 300, 70],
  [31, 40, 1100],
  [37, 3, 260],
  [45, 517, 75],
  [250, 18, 270],
  [1030, 18, 20],
  [2, 66000, 2],
])("a %d×%d×%d product has the reference's bits in every layout", (rows, depth, columns) =>
  expectReferenceBits((random) =>
    [0, 1, 2, 3].map((layout) =>
      matrix([rows, depth], layout & 1, random).matmul(
        matrix([depth, columns], layout & 2, random),
      ),
    ),
  ),
);

test.each([
  [[129, 3], 0],
  [[2, 256, 5], 1],
  [[16400, 2], 0],
  [[3, 2049], 1],
  [[2, 4096], 1],
])("a sum of %j along dim %d has the reference's bits", (shape, dim) =>
  expectReferenceBits((random) => {
    const x = e.randn(shape, random);
    return [x.sum(dim), x.select(-1, 0).sum(0)];
  }),
);

function attention([heads, kvHeads, queries, keys, width], attend = e.causalAttention) {
  return (random) => {
    const leaf = (count, length) => e.randn([length, count, width], random).requiresGrad_();
    const leaves = [leaf(heads, queries), leaf(kvHeads, keys), leaf(kvHeads, keys)];
    const result = attend(...leaves.map((x) => x.transpose(0, 1)));
    result.backward(e.randn(result.shape, random));
    return [result, ...leaves.map((x) => x.grad)];
  };
}

test.each([
  [[4, 2, 1, 600, 20]],
  [[1, 1, 270, 270, 4]],
  [[1, 1, 70, 800, 3]],
  [[2, 1, 70, 290, 9]],
  [[1, 1, 9, 12, 256]],
])("attention of %j has the reference's bits, and is close to the plain path", async (sizes) => {
  await expectReferenceBits(attention(sizes));
  const fused = await valuesOf(attention(sizes));
  await e.useBackend({ ...reference, attention: undefined });
  const plain = await valuesOf(attention(sizes));
  for (const [i, values] of fused.entries()) expectClose(values, plain[i], 1e-5);
});

test("enableGqa shares heads as causalAttention does", async () => {
  await e.useBackend("auto");
  const sizes = [6, 2, 5, 5, 3];
  const options = { isCausal: true, enableGqa: true };
  const grouped = (q, k, v) => e.scaledDotProductAttention(q, k, v, options);
  const expected = await valuesOf(attention(sizes));
  const actual = await valuesOf(attention(sizes, grouped));
  for (const [i, values] of actual.entries()) expectClose(values, expected[i], 1e-6);
  await expect(valuesOf(attention([3, 2, 5, 5, 3], grouped))).rejects.toThrow("that divide");
});

test("long sums stay accurate", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  const tenths = e.full([1e6, 2], 0.1);
  const ones = e.ones([1, 1]).expand([2e7, 2]).contiguous();
  const means = [
    tenths.mean(0),
    tenths.reshape([2, -1]).mean(1),
    e.ones([1, 1e6]).matmul(tenths).div(1e6),
    e
      .zeros([1, 2])
      .scatterAdd(0, e.zeros([1e6, 2]), tenths)
      .div(1e6),
  ];
  for (const mean of means) expectClose(await mean.mul(10).data(), [1, 1], 1e-5);
  expect(await ones.mean(0).tolist()).toEqual([1, 1]);
});
