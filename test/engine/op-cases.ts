// Turns a row of the op table into concrete cases, and runs one on the current back end.
// As a script, it prints the cases whose PyTorch answers `fixtures/` stores.
import * as fc from "fast-check";
import { Generator, grad, noGrad, scope, tensor, tidy } from "../../engine/mod.ts";
import { OPS } from "./op-table.ts";

/** Empty, single, and on either side of each vector width and of an attention block. */
export const LENGTHS = fc.constantFrom(0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 64, 67, 83);

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

export function casesOf(name, lengths) {
  const layout = fc.constantFrom("plain", "plain", "transposed", "inset");
  return fc
    .record({
      drawn: OPS[name].cases(lengths),
      seed: fc.nat(999),
      ties: fc.boolean(),
      layouts: fc.tuple(layout, layout, layout),
    })
    .map(({ drawn, ...rest }) => ({ args: {}, ...drawn, ...rest }));
}

export const hasGradient = ({ kind, fixed }) => !fixed && kind !== "mask" && kind !== "index";

export function valuesOf({ inputs, seed, ties }) {
  const random = new Generator(seed);
  const real = () => (ties ? (random.integer(7) - 3) / 2 : 4 * random.uniform() - 2);
  const draw = {
    real,
    masked: () => (random.integer(4) ? real() : -Infinity),
    positive: () => 0.5 + Math.abs(real()),
    probability: () => Math.abs(real()) / 2,
    mask: () => random.integer(2),
    index: (limit) => random.integer(limit),
  };
  return inputs.map(({ kind, shape, limit }) =>
    Float32Array.from({ length: sizeOf(shape) }, () => draw[kind](limit)),
  );
}

/** The gradient that flows into the result. */
export const seedOf = (size) => Float32Array.from({ length: size }, (_, i) => ((i % 5) - 1.5) / 2);

function laidOut(values, shape, layout) {
  const x = tensor(values, shape);
  if (layout === "plain" || shape.length === 0) return x;
  if (layout === "transposed") return x.transpose(0, -1).clone().transpose(0, -1);
  const wider = shape.with(-1, shape.at(-1) + 3);
  const frame = tensor(new Float32Array(sizeOf(wider)).fill(NaN), wider);
  return frame.narrow(-1, 1, shape.at(-1)).copy_(x);
}

export async function evaluate(name, example, values = valuesOf(example), gradients = true) {
  using _ = scope();
  using _mode = gradients ? undefined : noGrad();
  const inputs = example.inputs.map((input, i) =>
    laidOut(values[i], input.shape, example.layouts[i]).requiresGrad_(hasGradient(input)),
  );
  // Under tidy, an op that forgot to save what its gradient reads would throw.
  const result = tidy(() => OPS[name].run(...inputs, example.args));
  if (result.requiresGrad) result.backward(tensor(seedOf(result.numel()), result.shape));
  const [value, ...grads] = await Promise.all(
    [result, ...inputs.map((x) => x.grad)].map((x) => x?.data()),
  );
  return { shape: result.shape, value, grads };
}

/** The gradient of Σ seed·∇loss, for loss = Σ seed·(y + y²). Zeros stand for no gradient. */
export async function secondDerivatives(name, example) {
  using _ = scope();
  const values = valuesOf(example);
  const inputs = example.inputs.map((input, i) =>
    laidOut(values[i], input.shape, example.layouts[i]).requiresGrad_(hasGradient(input)),
  );
  const weighed = (x) => x.mul(tensor(seedOf(x.numel()), x.shape)).sum();
  const loss = (x, i) => {
    const y = OPS[name].run(...inputs.with(i, x), example.args);
    return weighed(y.add(y.square()));
  };
  const slopes = inputs.flatMap((x, i) => (x.requiresGrad ? weighed(grad(loss)(x, i)) : []));
  for (const slope of slopes) if (slope.requiresGrad) slope.backward();
  return Promise.all(inputs.map((x) => x.grad?.data() ?? new Float32Array(x.numel())));
}

if (import.meta.main) {
  const rows = Object.entries(OPS).map(async ([name, { torch, largest = 24 }]) => {
    const drawn = await fc.sample(casesOf(name, fc.constantFrom(0, 1, 2, 3, 5)), {
      seed: 1,
      numRuns: 60,
    });
    const cases = drawn.filter(({ inputs }) =>
      inputs.every(({ shape }) => sizeOf(shape) <= largest),
    );
    const withValues = (example) => ({
      example,
      values: valuesOf(example).map((values) => Array.from(values, String)),
      gradients: example.inputs.map(hasGradient),
    });
    return { name, torch, cases: cases.slice(0, 8).map(withValues) };
  });
  await Bun.write(Bun.stdout, JSON.stringify(await Promise.all(rows)));
}
