// The reference defines the bits, of masked attention, of bfloat16 and of each multiply-add.
import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { fusedMulAdd } from "../../engine/backends/arithmetic.ts";
import * as e from "../../engine/mod.ts";
import { expectReferenceBits, valuesOf } from "./bits.ts";
import { expectClose } from "./check-ops.ts";
import { opaque } from "./opaque.ts";

afterAll(() => e.useBackend("auto"));

/** Some queries may see no key, and one has the lowest float as its bias for every key. */
function restricted([heads, queries, keys, width], kinds, attend = e.scaledDotProductAttention) {
  return (random) => {
    const leaves = [queries, keys, keys].map((n) => e.randn([heads, n, width], random));
    const some = (shape, share) => e.rand(shape, random).lt(share);
    const all = {
      mask: { mask: some([queries, keys], 0.7).mul(some([queries, 1], 0.9)) },
      padding: { mask: some([heads, 1, keys], 0.5) },
      bias: { bias: e.randn([keys, queries], random).transpose() },
      lowest: { bias: e.arange(queries).eq(0).mul(-3.4028234e38).unsqueeze(1) },
      causal: { isCausal: true },
      backwards: { scale: -0.5 },
    };
    const options = Object.assign({}, ...kinds.map((kind) => all[kind]));
    const result = attend(...leaves.map((x) => x.requiresGrad_()), options);
    result.backward(e.randn(result.shape, random));
    return [result, ...leaves.map((x) => x.grad)];
  };
}

/** A bias that needs a gradient takes the whole table of scores. */
const byTable = (q, k, v, { bias = e.zeros([]), ...options }) =>
  e.scaledDotProductAttention(q, k, v, { ...options, bias: bias.detach().requiresGrad_() });

test.each([
  [[1, 70, 270, 3], []],
  [
    [1, 70, 270, 3],
    ["mask", "bias"],
  ],
  [
    [2, 1, 300, 5],
    ["mask", "bias"],
  ],
  [
    [2, 20, 40, 5],
    ["padding", "backwards"],
  ],
  [[2, 3, 20, 5], ["lowest"]],
  [[1, 135, 70, 3], ["causal"]],
  [
    [1, 70, 300, 3],
    ["causal", "mask"],
  ],
])("attention of %j with %j has the reference's bits, and is the formula", async (sizes, kinds) => {
  await expectReferenceBits(restricted(sizes, kinds));
  const fused = await valuesOf(restricted(sizes, kinds));
  const table = await valuesOf(restricted(sizes, kinds, byTable));
  await e.useBackend(opaque({ fusesAttention: false }));
  const blocks = await valuesOf(restricted(sizes, kinds));
  for (const [i, values] of table.entries()) {
    expectClose(fused[i], values, 1e-5);
    expectClose(blocks[i], values, 1e-5);
  }
});

test("a row has the same bits alone as among others, in a product and in attention", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  const random = new e.Generator(1);
  const [x, weight] = [e.randn([300, 520], random), e.randn([70, 520], random)];
  const head = x.narrow(1, 0, 24).unsqueeze(0);
  const [product, attended] = [x.linear(weight), e.causalAttention(head, head, head)];
  for (const [first, count] of [
    [0, 1],
    [299, 1],
    [250, 8],
    [100, 40],
  ]) {
    const some = (of, from = first) => of.narrow(-2, from, first + count - from);
    expect(await some(x).linear(weight).data()).toEqual(await some(product).data());
    const alone = e.causalAttention(some(head), some(head, 0), some(head, 0));
    expect(await alone.data()).toEqual(await some(attended).data());
  }
});

test("attention's gradient is right when its scores are huge", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  const [large, v] = [e.full([1, 2, 1], 1e4), e.zeros([1, 2, 1]).requiresGrad_()];
  e.causalAttention(large, large, v).sum().backward();
  expect([...(await v.grad.data())]).toEqual([1.5, 0.5]);
});

test.each([
  [1, 556, 41],
  [1, 2, 40],
  [8, 300, 13],
  [33, 18, 1],
  [70, 64, 50],
])("bfloat16 weights at %d×%d×%d give the bits of rounded ones", async (rows, depth, columns) => {
  const both = (random) => {
    // Quarters up to 32 fit in bfloat16, and a thousandth more rounds back to them.
    const rounded = Float32Array.from(
      { length: columns * depth },
      () => (random.integer(255) - 127) / 4,
    );
    const layer = new e.Bfloat16Linear(
      e.Bfloat16Linear.pack(
        rounded.map((w) => w * 0.999),
        [columns, depth],
      ),
    );
    const x = e.randn([rows, depth], random);
    return [layer.forward(x), x.linear(e.tensor(rounded, [columns, depth]))];
  };
  await expectReferenceBits(both);
  const [halves, floats] = await valuesOf(both);
  expect(halves).toEqual(floats);
});

test("bfloat16 rounds a tie to even, and refuses what it cannot do", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  const ties = Float32Array.of(1 + 1 / 256, 0, 1 + 3 / 256, 0, NaN, 0, 3.4e38, 0);
  const layer = new e.Bfloat16Linear(e.Bfloat16Linear.pack(ties, [4, 2]));
  expect(await layer.forward(e.ones([2])).tolist()).toEqual([1, 1 + 4 / 256, NaN, Infinity]);
  expect(() => layer.forward(e.ones([2]).requiresGrad_())).toThrow("has no gradient");
  expect(() => layer.forward(e.ones([3]))).toThrow("[3] and [4, 2]");
  expect(() => e.Bfloat16Linear.pack(new Float32Array(3), [1, 3])).toThrow("inputs even");
});

/** a·b + c in whole multiples of 2⁻³⁰⁰, then rounded to the nearest float32 by hand. */
function exactly(a, b, c) {
  const whole = (x, bits) => BigInt(x * 2 ** bits);
  const sum = whole(a, 150) * whole(b, 150) + whole(c, 300);
  const size = sum < 0n ? -sum : sum;
  const dropped = BigInt(Math.max(size.toString(2).length - 24, 151));
  const [kept, half] = [size >> dropped, 1n << (dropped - 1n)];
  const rest = size - (kept << dropped);
  const up = rest > half || (rest === half && kept % 2n === 1n) ? 1n : 0n;
  return Math.fround((sum < 0n ? -1 : 1) * Number(kept + up) * 2 ** (Number(dropped) - 300));
}

/** A product a hair under half of c's last place: float64 rounds the sum to a tie. */
const hardCase = fc
  .record({
    power: fc.oneof(fc.integer({ min: -100, max: 100 }), fc.constant(-126)),
    digits: fc.integer({ min: 1, max: 2 ** 24 - 1 }),
    hair: fc.integer({ min: 1, max: 200 }),
    signs: fc.tuple(fc.constantFrom(1, -1), fc.constantFrom(1, -1)),
  })
  .map(({ power, digits, hair, signs }) =>
    [
      signs[0] * (1 + hair / 2 ** 23) * 2 ** -24,
      (1 - hair / 2 ** 23) * 2 ** power,
      signs[1] * (power === -126 ? digits : digits | (1 << 23)) * 2 ** (power - 23),
    ].map(Math.fround),
  );

test("a fused multiply-add is rounded once, on every back end", async () => {
  const finite = fc.float({ noNaN: true, noDefaultInfinity: true });
  const cases = [
    ...(await fc.sample(hardCase, { seed: 1, numRuns: 2000 })),
    ...(await fc.sample(fc.tuple(finite, finite, finite), { seed: 2, numRuns: 2000 })),
  ];
  const expected = cases.map((each) => exactly(...each) + 0);
  const twiceRounded = cases.filter(([a, b, c], i) => Math.fround(a * b + c) + 0 !== expected[i]);
  expect(twiceRounded.length).toBeGreaterThan(500);
  expect(cases.map((each) => fusedMulAdd(...each) + 0)).toEqual(expected);

  const edges = [0, -0, 1, -1e-30, 3e38, Infinity, -Infinity, NaN];
  cases.push(...edges.flatMap((a) => edges.flatMap((b) => edges.map((c) => [a, b, c]))));
  const mulAdd = e.elementwise("mulAdd", (a, b, c) => a.mulAdd(b, c));
  await expectReferenceBits(() =>
    mulAdd(...[0, 1, 2].map((i) => e.tensor(cases.map((each) => each[i])))),
  );
});

test("so is each step of a product, at ties and at both ends of float32's range", async () => {
  // The last three overflow and come back, end below the normal range, and pass through there.
  const sums = [
    ...(await fc.sample(hardCase, { seed: 3, numRuns: 60 })).map(([a, b, c]) => [
      [c, a, 0],
      [1, b, 0],
    ]),
    [
      [3e38, 3e38, -3e38],
      [1, 1, 1],
    ],
    [
      [1e-23, 1e-23, 1e-23],
      [2e-22, 2e-22, 2e-22],
    ],
    [
      [1.3e-22, 2 ** -63, 0],
      [1.3e-22, 2 ** -63, 0],
    ],
  ];
  // One product for each, as a single hard case sends its whole tile the exact way.
  await expectReferenceBits(() =>
    e
      .tensor(sums.map(([left]) => [left]))
      .matmul(e.tensor(sums.map(([, right]) => right.map((b) => Array(16).fill(b))))),
  );
});

test("rows shorter than a vector have the reference's bits, stored or folded", () =>
  expectReferenceBits((random) =>
    [3, 9, 16].flatMap((width) => {
      const x = e.randn([135, width + 1], random).narrow(1, 1, width);
      const [row, column] = [e.randn([width], random), e.randn([135, 1], random)];
      return [
        x.lerp(row, column),
        x.sum(0),
        x.amax(0),
        x.clone().narrow(1, 1, 2).copy_(row.mean()),
      ];
    }),
  ));

test("the two arithmetics differ, and a tensor outlives a change between them", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  const [left, right] = [
    e.tensor([[1, 1 + 2 ** -12]]),
    e.tensor([[-1 - 2 ** -11], [1 + 2 ** -12]]),
  ];
  expect(await left.matmul(right).item()).toBe(2 ** -24);
  expect((await e.useBackend("auto", { arithmetic: "separate" })).arithmetic).toBe("separate");
  expect(await left.matmul(right).item()).toBe(0);
  await expect(e.useBackend("auto", { arithmetic: "fast" })).rejects.toThrow(/fused or separate/);
});

test("computeNow fuses whatever the arithmetic, and leaves the back end as it was", async () => {
  const factors = () => [e.tensor([1, 1 + 2 ** -12]), e.tensor([-1 - 2 ** -11, 1 + 2 ** -12])];
  for (const name of ["auto", "reference"]) {
    await e.useBackend(name, { arithmetic: "separate" });
    const own = factors();
    expect(e.computeNow(() => e.matmul(...factors()))).toEqual(Float32Array.of(2 ** -24));
    expect(() => e.computeNow(() => e.ones([2]).add(e.ones([3])))).toThrow("do not broadcast");
    expect(await e.matmul(...own).item()).toBe(0);
  }
});
