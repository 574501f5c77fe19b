/** The engine's op table, on the real WebGPU path. */
import { expect } from "bun:test";
import * as fc from "fast-check";
import { assign, formula, Generator, randn, tensor, useBackend } from "../../engine/mod.ts";
import { checkOps, expectClose } from "../engine/check-ops.ts";
import { evaluate } from "../engine/op-cases.ts";
import { OPS } from "../engine/op-table.ts";
import { HAS_ADAPTER, onBoth, onGpu, testWithGpu } from "./helpers.ts";

const TOLERANCE = 2e-5;

onGpu();

if (HAS_ADAPTER) {
  const select = () => useBackend("gpu");
  checkOps("gpu", select, { runs: 12, tolerance: TOLERANCE });
  // gpu.js would cut a loop short after 1,000 turns. The ops left out get long cases below.
  const square = ["matmul", "addmm", "linear", "causalAttention", "crossEntropy"];
  checkOps("gpu, long", select, {
    lengths: fc.constantFrom(1001, 1300),
    runs: 4,
    tolerance: TOLERANCE,
    only: Object.keys(OPS).filter((name) => !square.includes(name)),
  });
}

const real = (...shape) => ({ kind: "real", shape });
const index = (limit, ...shape) => ({ kind: "index", shape, limit });

/** The longest are split into several launches, and folded in three rounds. */
const LONG_CASES = [
  ["matmul", [real(5, 1001), real(1001, 7)]],
  ["matmul", [real(2, 3, 20001), real(20001, 2)]],
  ["matmul", [real(20001), real(20001, 3)]],
  ["addmm", [real(7), real(5, 1001), real(1001, 7)]],
  ["linear", [real(1030, 9), real(1027, 9), real(1027)]],
  ["causalAttention", [real(2, 1030, 8), real(1, 1030, 8), real(1, 1030, 8)]],
  ["causalAttention", [real(4, 1, 8), real(2, 5000, 8), real(2, 5000, 8)]],
  ["crossEntropy", [real(3, 8001), index(8001, 3), { kind: "positive", shape: [8001] }]],
  ["embedding", [index(3, 20001), real(3, 2)]],
  ["sum", [real(20001, 2)], { dim: 0 }],
  ["argmax", [real(2, 20001)], { dim: 1 }],
];

for (const [name, inputs, args = {}] of LONG_CASES) {
  const shapes = inputs.map(({ shape }) => shape.join("×")).join(", ");
  testWithGpu(`${name} of ${shapes} matches the CPU`, async () => {
    const example = { inputs, args, seed: 1, layouts: ["inset", "transposed", "plain"] };
    const [cpu, gpu] = await onBoth(() => evaluate(name, example));
    expectClose(gpu.value, cpu.value, TOLERANCE);
    for (const [i, grad] of cpu.grads.entries()) {
      if (grad) expectClose(gpu.grads[i], grad, TOLERANCE, `gradient ${i}`);
    }
  });
}

const EDGES = [-Infinity, -1e30, -100, -2.5, -1, -0, 0, 0.5, 1, 1.5, 100, 1e30, Infinity, NaN];

function expectSameEdges(gpu, cpu, what) {
  for (const [i, value] of cpu.entries()) expectClose([gpu[i]], [value], TOLERANCE, `${what} ${i}`);
}

testWithGpu("ops and their gradients treat infinities and NaNs as the CPU does", async () => {
  const unary = ["abs", "sqrt", "rsqrt", "exp", "log", "tanh", "sigmoid", "relu", "gelu"];
  const binary = ["add", "sub", "mul", "div", "eq", "lt", "maximum", "minimum"];
  for (const name of [...unary, ...binary]) {
    const [cpu, gpu] = await onBoth(async () => {
      const x = tensor(EDGES).requiresGrad_();
      const y = unary.includes(name) ? x[name]() : x[name](tensor(EDGES).unsqueeze(1));
      if (unary.includes(name)) y.sum().backward();
      return [...(await y.data()), ...((await x.grad?.data()) ?? [])];
    });
    expectSameEdges(gpu, cpu, name);
  }
});

testWithGpu("so do folds and products", async () => {
  const pairs = EDGES.flatMap((a) => EDGES.map((b) => [a, b]));
  const folds = ["sum", "amax", "argmax", "logsumexp", "softmax"].map((name) => (x) => x[name](1));
  const identity = [
    [1, 0],
    [0, 1],
  ];
  for (const [i, op] of [...folds, (x) => x.matmul(tensor(identity))].entries()) {
    const [cpu, gpu] = await onBoth(() => op(tensor(pairs)).data());
    expectSameEdges(gpu, cpu, `op ${i}, element`);
  }
});

testWithGpu("so do the formulas that a compiler is tempted to simplify", async () => {
  const tempting = [
    formula((x) => x.sub(x)),
    formula((x) => x.div(x)),
    formula((x) => x.mul(0)),
    formula((x) => x.add(x.neg())),
    formula((x) => x.add(1).sub(x)),
    formula((x) => x.sqrt().square()),
    formula((x) => x.square().sqrt()),
    formula((x) => x.ifEqual(x, 1, 0)),
    formula((x) => x.ifLess(Infinity, 1, NaN)),
    formula((x) => x.max(NaN).min(Infinity)),
    formula((x) => x.round()),
  ];
  for (const [i, each] of tempting.entries()) {
    const [cpu, gpu] = await onBoth(() => {
      const x = tensor(EDGES);
      return assign(x, each, [x]).data();
    });
    expectSameEdges(gpu, cpu, `formula ${i}, element`);
  }
});

testWithGpu("views of more axes than a launch covers are walked", async () => {
  const [cpu, gpu] = await onBoth(() => {
    const x = randn([2, 3, 2, 3, 5, 6], new Generator(0)).permute([3, 0, 2, 1, 5, 4]);
    return x.matmul(x.transpose()).add(x.sum(-1, true)).data();
  });
  expectClose(gpu, cpu, TOLERANCE);
});

testWithGpu("a transposed matrix that a batch shares is multiplied into each", async () => {
  const [cpu, gpu] = await onBoth(() => {
    const random = new Generator(0);
    return randn([2, 3, 40, 6], random)
      .matmul(randn([2, 1, 9, 6], random).transpose())
      .data();
  });
  expectClose(gpu, cpu, TOLERANCE);
});

testWithGpu("a write into a view leaves the rest of its buffer alone", async () => {
  const cache = tensor([1, 2, 3, 4, 5, 6], [2, 3]);
  cache.narrow(1, 1, 1).copy_(cache.narrow(1, 2, 1).neg());
  expect([...(await cache.data())]).toEqual([1, -3, 3, 4, -6, 6]);
});
