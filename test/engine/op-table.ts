// One row per op. `cases` draws inputs and arguments from an arbitrary length `n`; `run` takes the
// input tensors and then the arguments; `torch` is the same in Python, where the inputs are a, b
// and c. `largest` lets stored inputs have over 24 elements.
// After a change here, run `python fixtures/pytorch-values.py`.
import * as fc from "fast-check";
import * as e from "../../engine/mod.ts";

const input = (kind) => (shape) => ({ kind, shape });
const index = (shape, limit) => ({ kind: "index", shape, limit });
const [real, positive, mask, probability, masked] = [
  "real",
  "positive",
  "mask",
  "probability",
  "masked", // Real, with some entries at -Infinity.
].map(input);

const small = fc.integer({ min: 1, max: 3 });
const some = (n) => n.map((length) => Math.max(1, length));
const shapeOf = (n, least = 0) =>
  fc
    .tuple(fc.array(small, { maxLength: 2 }), n, fc.nat(2), fc.nat(9))
    .map(([others, length, at, scalar]) =>
      scalar === 0 && least === 0 ? [] : others.toSpliced(at, 0, length),
    );
/** A shape that broadcasts to `shape`. */
const within = (shape) =>
  fc
    .tuple(fc.nat(3 * shape.length), ...shape.map(() => fc.nat(3)))
    .map(([drop, ...keep]) =>
      shape.map((length, i) => (keep[i] ? length : 1)).slice(Math.max(0, drop - 2 * shape.length)),
    );

const broadcast =
  (...kinds) =>
  (n) =>
    shapeOf(n).chain((shape) =>
      fc.record({ inputs: fc.tuple(...kinds.map((kind) => within(shape).map(kind))) }),
    );

/** A shape and one of its dims, from which `rest` draws the case. */
const alongDim = (rest) => (n) =>
  shapeOf(n, 1).chain((shape) =>
    fc.integer({ min: -shape.length, max: shape.length - 1 }).chain((dim) => rest(shape, dim, n)),
  );
const withArgs = (inputs, args = {}) => fc.record(args).map((drawn) => ({ inputs, args: drawn }));
const dimOf = (kind) =>
  alongDim((shape, dim) => withArgs([kind(shape)], { dim: fc.constant(dim) }));
const reducing = (kind) =>
  alongDim((shape, dim) =>
    withArgs([kind(shape)], {
      dim: fc.constantFrom(dim, dim, [...shape.keys()], [...new Set([0, shape.length - 1])]),
      keepdim: fc.boolean(),
    }),
  );
const oneWith = (kind, args) => (n) => shapeOf(n).chain((shape) => withArgs([kind(shape)], args));
const nonEmpty = (cases) => (n) => cases(some(n));
const reduction = fc.constantFrom("mean", "sum", "none");

const pointwise = (name, ...kinds) => ({
  cases: broadcast(...kinds),
  run: (a, b) => (kinds.length === 1 ? a[name]() : a[name](b)),
  torch: `torch.${name}(${["a", "b"].slice(0, kinds.length)})`,
});
const fold = (name, cases) => ({
  cases,
  run: (a, { dim, keepdim }) => a[name](dim, keepdim),
  torch: `a.${name}(dim, keepdim)`,
});
const onDim = (name, cases, torchName = name) => ({
  cases,
  run: (a, { dim }) => a[name](dim),
  torch: `a.${torchName}(dim)`,
});

const spread = (name, kind) => ({
  cases: nonEmpty(reducing(kind)),
  run: (a, { dim, keepdim }) => e.cat([a, a.mul(2)])[name](dim, { keepdim, correction: 0 }),
  torch: `torch.cat([a, 2 * a]).${name}(dim, keepdim=keepdim, correction=0)`,
});
const triangle = (name) => ({
  cases: (n) =>
    fc.tuple(within([2]), small, n).chain(([batch, rows, columns]) =>
      withArgs([masked([...batch, rows, columns])], {
        diagonal: fc.integer({ min: -2, max: 2 }),
      }),
    ),
  run: (a, { diagonal }) => a[name](diagonal),
  torch: `a.${name}(diagonal)`,
});

const oneOrTwo = fc.integer({ min: 1, max: 2 });
const perDim = (dims, each) => fc.array(each, { minLength: dims, maxLength: dims });
/** The ops in one dim take a number where those in two take a pair. */
const sized = (list) => (list.length === 1 ? list[0] : list);

const convolution = (dims) => ({
  largest: 100,
  cases: (n) =>
    fc
      .record({
        batch: within([2]),
        channels: perDim(3, oneOrTwo),
        size: perDim(dims, small),
        stride: perDim(dims, oneOrTwo),
        dilation: perDim(dims, oneOrTwo),
        padding: fc.oneof(perDim(dims, fc.nat(2)).map(sized), fc.constantFrom("same", "valid")),
        room: fc.tuple(
          fc.nat(2),
          n.map((length) => Math.min(length, 130)),
        ),
      })
      .map(
        ({
          batch,
          channels: [groups, inputs, outputs],
          size,
          stride,
          dilation,
          padding,
          room,
        }) => ({
          inputs: [
            [
              ...batch,
              groups * inputs,
              ...size.map((k, i) => (k - 1) * dilation[i] + 1 + room.at(i - dims)),
            ],
            [groups * outputs, inputs, ...size],
            [groups * outputs],
          ].map(real),
          args: {
            stride: padding === "same" ? 1 : sized(stride),
            padding,
            dilation: sized(dilation),
            groups,
          },
        }),
      ),
  run: (a, b, c, args) => a[`conv${dims}d`](b, c, args),
  torch: `F.conv${dims}d(a, b, c, stride, padding, dilation, groups)`,
});

const transposedConvolution = (dims) => ({
  largest: 60,
  cases: (n) =>
    fc
      .tuple(within([2]), perDim(3, oneOrTwo), perDim(dims, small), perDim(dims, small), some(n))
      .chain(([batch, [groups, inputs, outputs], size, stride, length]) =>
        withArgs(
          [
            [...batch, groups * inputs, ...[3, 2 + Math.min(length, 130)].slice(-dims)],
            [groups * inputs, outputs, ...size],
            [groups * outputs],
          ].map(real),
          {
            stride: fc.constant(sized(stride)),
            padding: perDim(dims, fc.nat(1)).map(sized),
            outputPadding: fc.tuple(...stride.map((step) => fc.nat(step - 1))).map(sized),
            groups: fc.constant(groups),
            dilation: perDim(dims, oneOrTwo).map(sized),
          },
        ),
      ),
  run: (a, b, c, args) => a[`convTranspose${dims}d`](b, c, args),
  torch: `F.conv_transpose${dims}d(a, b, c, stride, padding, outputPadding, groups, dilation)`,
});

const pooling = (kind, dims) => ({
  largest: 100,
  cases: (n) =>
    fc
      .tuple(
        within([2]),
        perDim(dims, small),
        perDim(dims, small),
        perDim(3, fc.boolean()),
        fc.nat(3),
        n,
      )
      .map(([batch, size, stride, [pads, ceilMode, other], ...room]) => {
        const dilation = kind === "max" && other ? 2 : 1;
        return {
          inputs: [
            real([...batch, 2, ...size.map((k, i) => (k - 1) * dilation + 1 + room.at(i - dims))]),
          ],
          args: {
            size: sized(size),
            stride: sized(stride),
            padding: sized(size.map((k) => (pads ? k >> 1 : 0))),
            ceilMode,
            ...(kind === "max" ? { dilation } : { countIncludePad: other }),
          },
        };
      }),
  run: (a, { size, ...args }) => a[`${kind}Pool${dims}d`](size, args),
  torch: `F.${kind}_pool${dims}d(a, size, stride, padding, ${kind === "max" ? "dilation, ceilMode" : "ceilMode, countIncludePad"})`,
});

/** With the shapes of the three operands, in which n is the arbitrary length. */
const EQUATIONS = [
  [
    "ij,jk,kl->il",
    (n) => [
      [2, n],
      [n, 3],
      [3, 2],
    ],
  ],
  [
    "bqd,bkd,bkv->vbq",
    (n) => [
      [2, n, 2],
      [2, 3, 2],
      [1, 3, 2],
    ],
  ],
  ["...ij,...j,k", (n) => [[2, 1, 3, n], [2, n], [2]]],
  ["iij,j,->i", (n) => [[2, 2, n], [n], []]],
  [
    "ab, ab, Ac",
    (n) => [
      [n, 2],
      [n, 1],
      [2, 3],
    ],
  ],
  ["i...,j,ji->...", (n) => [[2, n], [3], [3, 2]]],
];

const ordering = nonEmpty(
  alongDim((shape, dim) =>
    withArgs([real(shape)], {
      dim: fc.constant(dim),
      down: fc.boolean(),
      k: fc.nat(shape.at(dim)),
    }),
  ),
);

export const OPS = {
  add: pointwise("add", real, real),
  sub: pointwise("sub", real, real),
  mul: pointwise("mul", real, real),
  div: pointwise("div", real, positive),
  neg: pointwise("neg", real),
  abs: pointwise("abs", real),
  square: pointwise("square", real),
  sqrt: pointwise("sqrt", positive),
  rsqrt: pointwise("rsqrt", positive),
  exp: pointwise("exp", masked),
  log: pointwise("log", positive),
  tanh: pointwise("tanh", masked),
  sigmoid: pointwise("sigmoid", masked),
  relu: pointwise("relu", masked),
  gelu: {
    cases: oneWith(real, { approximate: fc.constantFrom("none", "tanh") }),
    run: (a, args) => a.gelu(args),
    torch: "F.gelu(a, approximate=approximate)",
  },
  softplus: {
    cases: oneWith(real, { beta: fc.constantFrom(1, 3), threshold: fc.constantFrom(20, 5.2) }),
    run: (a, args) => a.softplus(args),
    torch: "F.softplus(a, beta, threshold)",
  },
  floor: pointwise("floor", masked),
  lerp: {
    cases: broadcast(real, real, real),
    run: (a, b, c) => a.lerp(b, c),
    torch: "a.lerp(b, c)",
  },
  silu: { ...pointwise("silu", real), torch: "F.silu(a)" },
  sin: pointwise("sin", real),
  cos: pointwise("cos", real),
  pow: {
    cases: broadcast(positive, real),
    // At an exponent of exactly 0, PyTorch drops a term of the second derivative.
    run: (a, b) => a.pow(b.add(0.25)).add(b.pow(3)),
    torch: "a ** (b + 0.25) + b ** 3",
  },
  tril: triangle("tril"),
  triu: triangle("triu"),
  eq: pointwise("eq", masked, masked),
  lt: pointwise("lt", masked, masked),
  gt: pointwise("gt", masked, masked),
  ne: pointwise("ne", masked, masked),
  le: pointwise("le", masked, masked),
  ge: pointwise("ge", masked, masked),
  maximum: pointwise("maximum", real, real),
  minimum: pointwise("minimum", real, real),
  clamp: {
    cases: alongDim((shape) => withArgs([masked(shape), real(shape), real(shape)])),
    run: (a, b, c) => a.clamp(-0.8, 1.1).add(a.clamp(b, c.add(0.25))),
    torch: "a.clamp(-0.8, 1.1) + a.clamp(b, c + 0.25)",
  },
  where: {
    cases: broadcast(mask, real, masked),
    run: (a, b, c) => e.where(a, b, c),
    torch: "torch.where(a != 0, b, c)",
  },
  maskedFill: {
    cases: broadcast(real, mask),
    run: (a, b) => a.maskedFill(b, -Infinity),
    torch: "a.masked_fill(b != 0, -torch.inf)",
  },

  sum: fold("sum", reducing(real)),
  mean: fold("mean", nonEmpty(reducing(real))),
  amax: fold("amax", nonEmpty(reducing(real))),
  amin: fold("amin", nonEmpty(reducing(real))),
  any: fold("any", reducing(mask)),
  all: fold("all", reducing(mask)),
  prod: {
    cases: (n) => dimOf(real)(n.map((length) => Math.min(length, 9))),
    run: (a, { dim }) => a.prod(dim),
    torch: "a.prod(dim)",
  },
  norm: {
    cases: (n) =>
      fc
        .tuple(reducing(real)(some(n)), fc.constantFrom(1, 2, 2, 3, "Infinity"))
        .map(([{ inputs, args }, p]) => ({ inputs, args: { ...args, p } })),
    // Shifted, as there is no second derivative at 0 to agree on.
    run: (a, { p, dim, keepdim }) => a.add(0.25).norm(Number(p), dim, keepdim),
    torch: "(a + 0.25).norm(float(p), dim, keepdim)",
  },
  argmin: onDim("argmin", nonEmpty(dimOf(masked))),
  var: spread("var", real),
  std: spread("std", positive),
  cumsum: onDim("cumsum", dimOf(real)),
  cummax: {
    cases: dimOf(real),
    run: (a, { dim }) => e.stack(Object.values(a.cummax(dim))),
    torch: "torch.stack(a.cummax(dim))",
  },
  sort: {
    cases: ordering,
    run: (a, { dim, down }) => e.stack(Object.values(a.sort(dim, { descending: down }))),
    torch: "torch.stack(a.sort(dim=dim, descending=down, stable=True))",
  },
  topk: {
    // PyTorch's own topk does not say which of several equal values it takes.
    cases: ordering,
    run: (a, { dim, down, k }) => e.stack(Object.values(a.topk(k, dim, { largest: down }))),
    torch:
      "torch.stack([x.narrow(dim, 0, k) for x in a.sort(dim=dim, descending=down, stable=True)])",
  },
  multinomial: {
    // PyTorch draws otherwise, so the weights leave no choice: all but the first largest are 0.
    cases: (n) =>
      fc.tuple(small, some(n)).chain((shape) => withArgs([real(shape)], { count: small })),
    run: (a, { count }) =>
      a.argmax(1).oneHot(a.shape[1]).multinomial(count, new e.Generator(1), { replacement: true }),
    torch: "F.one_hot(a.argmax(1), a.shape[1]).double().multinomial(count, True)",
  },
  logsumexp: fold("logsumexp", reducing(masked)),
  argmax: onDim("argmax", nonEmpty(dimOf(masked))),
  softmax: onDim("softmax", dimOf(real)),
  logSoftmax: onDim("logSoftmax", dimOf(real), "log_softmax"),
  rmsNorm: {
    cases: alongDim((shape) => withArgs([positive(shape), real(shape.slice(-1))])),
    run: (a, weight) => a.rmsNorm({ weight, eps: 1e-6 }),
    torch: "F.rms_norm(a, a.shape[-1:], b, eps=1e-6)",
  },
  groupNorm: {
    largest: 60,
    cases: (n) =>
      fc.tuple(oneOrTwo, oneOrTwo, shapeOf(some(n))).map(([groups, each, pixels]) => ({
        inputs: [[2, groups * each, ...pixels], [groups * each], [groups * each]].map(real),
        args: { groups },
      })),
    run: (a, weight, bias, { groups }) => a.groupNorm(groups, { weight, bias, eps: 0.1 }),
    torch: "F.group_norm(a, groups, b, c, eps=0.1)",
  },
  layerNorm: {
    cases: alongDim((shape) => withArgs([shape, shape.slice(-1), shape.slice(-1)].map(real))),
    run: (a, weight, bias) => a.layerNorm({ weight, bias, eps: 0.1 }),
    torch: "F.layer_norm(a, a.shape[-1:], b, c, eps=0.1)",
  },

  clone: { cases: broadcast(real), run: (a) => a.clone(), torch: "a.clone()" },
  contiguous: { cases: broadcast(real), run: (a) => a.contiguous(), torch: "a.contiguous()" },
  reshape: { cases: broadcast(real), run: (a) => a.reshape([1, -1]), torch: "a.reshape(1, -1)" },
  flatten: onDim("flatten", dimOf(real)),
  split: {
    cases: dimOf(real),
    run: (a, { dim }) => e.cat(a.split(2, dim).reverse(), dim),
    torch: "torch.cat(a.split(2, dim)[::-1], dim)",
  },
  chunk: {
    cases: alongDim((shape, dim) =>
      withArgs([real(shape)], { dim: fc.constant(dim), count: small }),
    ),
    run: (a, { count, dim }) => e.cat(a.chunk(count, dim).reverse(), dim),
    torch: "torch.cat(a.chunk(count, dim)[::-1], dim)",
  },
  flip: {
    cases: alongDim((shape) => withArgs([real(shape)], { dims: fc.subarray([...shape.keys()]) })),
    run: (a, { dims }) => a.flip(dims),
    torch: "a.flip(dims)",
  },
  roll: {
    cases: alongDim((shape, dim) =>
      withArgs([real(shape)], {
        by: fc.constantFrom(
          [1],
          [-7, dim],
          [2, dim],
          [
            [1, -2],
            [0, dim],
          ],
        ),
      }),
    ),
    run: (a, { by }) => a.roll(...by),
    torch: "a.roll(*by)",
  },
  rot90: {
    cases: alongDim((shape) =>
      withArgs([real([2, ...shape])], {
        k: fc.integer({ min: -3, max: 5 }),
        dims: fc.constantFrom([0, 1], [-1, 0]),
      }),
    ),
    run: (a, { k, dims }) => a.rot90(k, dims),
    torch: "a.rot90(k, dims)",
  },
  repeat: {
    cases: alongDim((shape) =>
      withArgs([real(shape)], {
        counts: fc.array(oneOrTwo, { minLength: shape.length, maxLength: shape.length + 1 }),
      }),
    ),
    run: (a, { counts }) => a.repeat(counts),
    torch: "a.repeat(counts)",
  },
  interpolate: {
    cases: (n) =>
      fc.tuple(oneOrTwo, some(n)).chain(([dims, length]) =>
        withArgs([real([1, 2, ...[2, length].slice(-dims)])], {
          to: fc.oneof(
            fc.record({ size: perDim(dims, fc.integer({ min: 1, max: 7 })) }),
            fc.record({ scaleFactor: fc.constantFrom(1.5, 2, 2.25) }),
          ),
          mode: fc.constantFrom(
            "nearest",
            "nearest-exact",
            ...Array(2).fill(dims === 1 ? "linear" : "bilinear"),
          ),
          aligns: fc.boolean(),
        }),
      ),
    run: (a, { to, mode, aligns }) =>
      a.interpolate({ ...to, mode, alignCorners: aligns && mode.endsWith("linear") }),
    torch:
      "F.interpolate(a, to.get('size'), to.get('scaleFactor'), mode," +
      " aligns if mode.endswith('linear') else None)",
  },
  pad: {
    largest: 100,
    cases: (n) =>
      fc.tuple(oneOrTwo, small, n).chain(([channels, height, width]) =>
        withArgs([real([channels, height + 2, width + 3])], {
          amounts: perDim(4, fc.integer({ min: -1, max: 2 })),
          mode: fc.constantFrom("constant", "reflect", "replicate", "circular"),
        }),
      ),
    run: (a, { amounts, mode }) => a.pad(amounts, { mode, value: mode === "constant" ? 7 : 0 }),
    torch: "F.pad(a, amounts, mode, 7 if mode == 'constant' else None)",
  },
  squeeze: onDim("squeeze", dimOf(real)),
  unsqueeze: onDim("unsqueeze", dimOf(real)),
  transpose: {
    cases: dimOf(real),
    run: (a, { dim }) => a.transpose(0, dim),
    torch: "a.transpose(0, dim)",
  },
  permute: {
    cases: alongDim((shape) =>
      withArgs([real(shape)], {
        dims: fc.shuffledSubarray([...shape.keys()], { minLength: shape.length }),
      }),
    ),
    run: (a, { dims }) => a.permute(dims),
    torch: "a.permute(dims)",
  },
  expand: {
    cases: alongDim((shape) =>
      within(shape).map((from) => ({ inputs: [real(from)], args: { shape } })),
    ),
    run: (a, { shape }) => a.expand(shape),
    torch: "a.expand(shape)",
  },
  narrow: {
    cases: alongDim((shape, dim) =>
      fc.nat(shape.at(dim)).chain((start) =>
        withArgs([real(shape)], {
          at: fc.constant([dim, start]),
          length: fc.nat(shape.at(dim) - start),
        }),
      ),
    ),
    run: (a, { at, length }) => a.narrow(...at, length),
    torch: "a.narrow(*at, length)",
  },
  select: {
    cases: nonEmpty(dimOf(real)),
    run: (a, { dim }) => a.select(dim, -1),
    torch: "a.select(dim, -1)",
  },
  cat: {
    cases: alongDim((shape, dim) =>
      fc
        .nat(3)
        .map((more) => ({ inputs: [shape, shape.with(dim, more)].map(real), args: { dim } })),
    ),
    run: (a, b, { dim }) => e.cat([a, b, a], dim),
    torch: "torch.cat([a, b, a], dim)",
  },
  stack: {
    cases: alongDim((shape, dim) =>
      fc.constant({ inputs: [shape, shape].map(real), args: { dim } }),
    ),
    run: (a, b, { dim }) => e.stack([a, b], dim),
    torch: "torch.stack([a, b], dim)",
  },

  gather: {
    cases: nonEmpty(
      alongDim((shape, dim) =>
        fc
          .tuple(...shape.map((length) => fc.integer({ min: 1, max: length })), fc.nat(5))
          .map((drawn) => ({
            inputs: [real(shape), index(drawn.slice(0, -1).with(dim, drawn.at(-1)), shape.at(dim))],
            args: { dim },
          })),
      ),
    ),
    run: (a, b, { dim }) => a.gather(dim, b),
    torch: "a.gather(dim, b)",
  },
  scatterAdd: {
    cases: alongDim((shape, dim) =>
      small.map((limit) => ({
        inputs: [real(shape.with(dim, limit)), index(shape, limit), real(shape)],
        args: { dim },
      })),
    ),
    run: (a, b, c, { dim }) => a.scatterAdd(dim, b, c),
    torch: "a.scatter_add(dim, b, c)",
  },
  scatter: {
    // No place is named twice, where PyTorch's gradient is wrong.
    cases: nonEmpty(
      alongDim((shape, dim) =>
        withArgs([real(shape), mask(shape), real(shape)], {
          dim: fc.constant(dim),
          count: fc.integer({ min: 1, max: shape.at(dim) }),
        }),
      ),
    ),
    run: (a, b, c, { dim, count }) => {
      const places = b.sort(dim).indices.narrow(dim, 0, count);
      return a.scatter(dim, places, c.narrow(dim, 0, count)).add(e.scatter(a, dim, places, 7));
    },
    torch:
      "a.scatter(dim, i := b.argsort(dim=dim, stable=True).narrow(dim, 0, count)," +
      " c.narrow(dim, 0, count)) + a.scatter(dim, i, 7)",
  },
  indexSelect: {
    cases: nonEmpty(
      alongDim((shape, dim) =>
        fc.nat(5).map((k) => ({ inputs: [real(shape), index([k], shape.at(dim))], args: { dim } })),
      ),
    ),
    run: (a, b, { dim }) => a.indexSelect(dim, b),
    torch: "a.index_select(dim, b)",
  },
  embedding: {
    cases: (n) =>
      fc
        .tuple(shapeOf(small), some(n), small)
        .map(([ids, width, count]) => ({ inputs: [index(ids, count), real([count, width])] })),
    run: (a, b) => e.embedding(a, b),
    torch: "F.embedding(a, b)",
  },
  oneHot: {
    cases: (n) =>
      fc
        .tuple(shapeOf(small), some(n))
        .map(([ids, classes]) => ({ inputs: [index(ids, classes)], args: { classes } })),
    run: (a, { classes }) => a.oneHot(classes),
    torch: "F.one_hot(a, classes)",
  },

  conv1d: convolution(1),
  conv2d: convolution(2),
  convTranspose1d: transposedConvolution(1),
  convTranspose2d: transposedConvolution(2),
  maxPool1d: pooling("max", 1),
  maxPool2d: pooling("max", 2),
  avgPool1d: pooling("avg", 1),
  avgPool2d: pooling("avg", 2),

  matmul: {
    cases: (n) =>
      fc
        .tuple(within([2, 3]), within([2, 3]), n, n, n, fc.nat(7))
        .map(([left, right, m, k, columns, form]) => ({
          inputs: [
            real(form === 0 ? [k] : [...(form < 4 ? left : []), m, k]),
            real(form === 1 ? [k] : [...(form < 5 ? right : []), k, columns]),
          ],
        })),
    run: (a, b) => a.matmul(b),
    torch: "a @ b",
  },
  addmm: {
    cases: (n) =>
      fc.tuple(n, n, n).chain(([m, k, columns]) =>
        within([m, columns]).map((term) => ({
          inputs: [real(term), real([m, k]), real([k, columns])],
        })),
      ),
    run: (a, b, c) => a.addmm(b, c),
    torch: "torch.addmm(a, b, c)",
  },
  einsum: {
    cases: (n) =>
      fc.tuple(fc.constantFrom(...EQUATIONS), n).map(([[equation, shapes], length]) => ({
        inputs: shapes(length).map(real),
        args: { equation },
      })),
    run: (a, b, c, { equation }) => e.einsum(equation, a, b, c),
    torch: "torch.einsum(equation, a, b, c)",
  },
  linear: {
    cases: (n) =>
      fc.tuple(shapeOf(n, 1), n).map(([shape, outputs]) => ({
        inputs: [shape, [outputs, shape.at(-1)], [outputs]].map(real),
      })),
    run: (a, b, c) => a.linear(b, c),
    torch: "F.linear(a, b, c)",
  },
  rotary: {
    cases: (n) =>
      fc.tuple(small, n, small).chain(([heads, length, pairs]) => {
        const table = real([length, pairs]);
        return withArgs([real([heads, length, 2 * pairs]), table, table], {
          pairing: fc.constantFrom("adjacent", "halves"),
        });
      }),
    run: (a, cos, sin, { pairing }) => a.rotary(cos, sin, { pairing }),
    torch:
      "torch.view_as_real(torch.complex(a[..., ::2], a[..., 1::2]) * (b + 1j * c)).flatten(-2)" +
      " if pairing == 'adjacent' else a * torch.cat([b, b], -1) + torch.cat([c, c], -1)" +
      " * torch.cat([-a[..., b.shape[-1]:], a[..., :b.shape[-1]]], -1)",
  },
  causalAttention: {
    cases: (n) =>
      fc
        .tuple(within([2]), fc.nat(1), fc.nat(1), some(n), fc.nat(3), small)
        .map(([batch, moreHeads, moreGroups, queries, past, width]) => {
          const kv = real([...batch, 1 + moreHeads, queries + past, width]);
          const heads = (1 + moreHeads) * (1 + moreGroups);
          return { inputs: [real([...batch, heads, queries, width]), kv, kv], args: { past } };
        }),
    run: (q, k, v) => e.causalAttention(q, k, v),
    torch:
      "F.scaled_dot_product_attention(a, b, c, enable_gqa=True," +
      " attn_mask=torch.ones(a.shape[-2], b.shape[-2]).tril(past).bool())",
  },
  scaledDotProductAttention: {
    cases: (n) =>
      fc.tuple(within([2]), small, some(n), small).chain(([batch, queries, keys, width]) =>
        withArgs(
          [real([...batch, queries, width]), real([...batch, keys, width]), mask([queries, keys])],
          {
            kind: fc.constantFrom("none", "mask", "bias", "isCausal"),
          },
        ),
      ),
    run: (q, k, c, { kind }) => {
      const options = {
        none: {},
        mask: { mask: c },
        bias: { bias: c },
        isCausal: { isCausal: true },
      };
      return q.scaledDotProductAttention(k, k.neg(), options[kind]);
    },
    torch:
      "F.scaled_dot_product_attention(a, b, -b, {'mask': c != 0, 'bias': c}.get(kind)," +
      " is_causal=kind == 'isCausal')",
  },
  dropout: {
    // PyTorch draws another mask, so what is compared is the value wherever ours keeps one.
    cases: broadcast(real),
    run: (a) => {
      const drop = (x) => x.dropout(0.25, new e.Generator(1));
      return e.where(drop(e.ones(a.shape)), drop(a), a.div(0.75));
    },
    torch: "a * F.dropout(torch.ones(99, dtype=a.dtype), 0.25).max()",
  },

  crossEntropy: {
    cases: (n) =>
      fc.tuple(some(n), some(n)).chain(([rows, classes]) =>
        withArgs(
          [real([rows, classes]), index([rows], classes), { ...positive([classes]), fixed: true }],
          {
            reduction,
            ignoreIndex: fc.constantFrom(-100, 1),
            labelSmoothing: fc.constantFrom(0, 0, 0.2),
          },
        ),
      ),
    run: (a, b, weight, args) => a.crossEntropy(b, { weight, ...args }),
    torch:
      "F.cross_entropy(a, b, c, reduction=reduction, ignore_index=ignoreIndex," +
      " label_smoothing=labelSmoothing)",
  },
  binaryCrossEntropyWithLogits: {
    cases: nonEmpty(
      alongDim((shape) =>
        withArgs([real(shape), probability(shape), { ...positive(shape), fixed: true }], {
          reduction,
        }),
      ),
    ),
    run: (a, b, weight, args) =>
      a.binaryCrossEntropyWithLogits(b, { weight, posWeight: 3, ...args }),
    torch:
      "F.binary_cross_entropy_with_logits(a, b, c, pos_weight=torch.tensor(3), reduction=reduction)",
  },
  mseLoss: {
    cases: nonEmpty(alongDim((shape) => withArgs([shape, shape].map(positive), { reduction }))),
    run: (a, b, args) => a.mseLoss(b.neg(), args),
    torch: "F.mse_loss(a, -b, reduction=reduction)",
  },
  klDiv: {
    cases: nonEmpty(
      alongDim((shape) =>
        withArgs([real(shape), positive(shape)], {
          reduction: fc.constantFrom("batchmean", "mean", "sum", "none"),
          logTarget: fc.boolean(),
        }),
      ),
    ),
    run: (a, b, args) => a.klDiv(b, args),
    torch: "F.kl_div(a, b, reduction=reduction, log_target=logTarget)",
  },
};
