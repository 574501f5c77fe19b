// Random functions of tensors, and the check that compiling one changes no bit.
import { expect } from "bun:test";
import * as fc from "fast-check";
import * as e from "../../engine/mod.ts";

const SIDE = 6;

/** Each makes a [rows, SIDE] tensor from two such, with the weights and generator of `outer`. */
const MOVES = {
  add: (a, b) => a.add(b),
  mul: (a, b) => a.mul(b).tanh(),
  div: (a, b) => a.div(b.square().add(1)),
  silu: (a) => a.neg().silu(),
  where: (a, b) => e.where(a.gt(b), a, b.mul(0.3)),
  detach: (a, b) => a.detach().sub(b),
  centre: (a) => a.sub(a.mean(0, true)),
  total: (a, b) => a.add(a.mul(b).sum().mul(0.01)),
  across: (a, b) => a.mul(a.transpose().mul(b.transpose().contiguous()).sum(0).unsqueeze(1)),
  turned: (a, b) => a.transpose().exp().amax(1).add(b),
  regroup: (a, b) => a.add(b.select(0, 0)).reshape([-1, 2]).cumsum(1).reshape(a.shape),
  halves: (a, b) => e.cat([a.mul(2).narrow(1, 2, 4), b.abs().narrow(1, 1, 2)], 1),
  stretched: (a, b) => a.sum(1, true).sigmoid().expand(b.shape),
  linear: (a, _, { w, bias }) => a.linear(w, bias),
  fromLeft: (a, _, { w }) => w.transpose().matmul(a.transpose()).transpose(),
  derived: (a, _, { twice }) => a.matmul(twice),
  softmax: (a) => a.softmax(0),
  norms: (a, b, { bias }) => a.layerNorm({ bias }).add(b.rmsNorm()),
  sorted: (a) => a.sort(1).values.flip([0]),
  scatter: (a, b) => a.scatter(1, b.argmax(1, true), b),
  attention: (a, b) => a.scaledDotProductAttention(b, b.neg(), { isCausal: true }),
  dropout: (a, _, { random }) => a.dropout(0.3, random),
  unusedDraw: (a, _, { random }) => [a, e.randn([3], random)][0],
  overwritten(a, b) {
    const spare = a.detach().clone();
    const before = spare.square();
    spare.narrow(1, 0, 3).copy_(0.5);
    return before.add(spare).add(b);
  },
  counted(a, _, { count }) {
    const before = count.sin();
    count.copy_(count.add(1));
    return a.add(before);
  },
  recomputed: (a, _, { w }) => e.recompute(([x]) => x.matmul(w).gelu(), [a]),
  slope: (a) => e.grad((x) => x.sin().mul(x).sum())(a),
};

/** Each gives the result a gradient of another layout. */
const ENDINGS = {
  sum: (y) => y.sum(),
  squares: (y) => y.square().mean(),
  turned: (y) => y.transpose().square().sum(),
};

export const randomFunctions = (rows) =>
  fc.record({
    moves: fc.array(fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.nat(1), fc.nat(9)), {
      minLength: 3,
      maxLength: 8,
    }),
    rows: fc.constantFrom(...rows),
    endings: fc.array(fc.constantFrom(...Object.keys(ENDINGS)), { minLength: 2, maxLength: 2 }),
    isChained: fc.boolean(),
  });

/** Values and gradients over two steps, with the weights changed in between. */
export async function outcomesOf({ moves, rows, endings, isChained }, wrap) {
  using _ = e.scope();
  const random = new e.Generator(rows);
  const leaf = (shape) => e.randn(shape, random).requiresGrad_();
  const [w, bias, data] = [leaf([SIDE, SIDE]), leaf([SIDE]), leaf([SIDE, rows + 1])];
  const other = leaf([SIDE, SIDE]);
  const outer = { w, bias, random, count: e.zeros([]), twice: other.mul(2) };
  const f = wrap((...values) => {
    for (const [name, back, any] of moves) {
      values.push(MOVES[name](values.at(-1 - back), values[any % values.length], outer));
    }
    return { y: values.at(-1).add(values.at(-2)), aside: values[2].detach() };
  });

  const outcomes = [];
  for (const [step, ending] of endings.entries()) {
    const x = e.randn([rows, SIDE], random).requiresGrad_();
    const part = data.narrow(1, step, rows).transpose();
    const first = f(x, isChained ? part : x);
    const { y, aside } = isChained ? f(first.y, x.linear(w)) : first;
    const loss = ENDINGS[ending](y);
    if (loss.requiresGrad) loss.backward();
    const seen = [y, aside, outer.count, ...[x, w, bias, data, other].map(({ grad }) => grad)];
    outcomes.push(await Promise.all(seen.map((each) => each?.data())));
    e.noGrad(() => w.copy_(w.mul(0.9)));
  }
  return outcomes;
}

export function checkRandomFunctions(rows, options) {
  const bitsOf = (outcomes) => outcomes.flat().map((values) => values && [...values]);
  const property = fc.asyncProperty(randomFunctions(rows), async (example) => {
    const eager = await outcomesOf(example, (f) => f);
    expect(bitsOf(await outcomesOf(example, e.compile))).toEqual(bitsOf(eager));
  });
  return fc.assert(property, options);
}
