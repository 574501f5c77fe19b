/** The work of works.ts in jax-js, under `jit`. Usage: jax-js.js THREADS. It has no types here. */
import { readSafetensors } from "../../engine/mod.ts";
import { timed } from "../timing.ts";

Object.defineProperty(navigator, "hardwareConcurrency", { value: Number(process.argv[2]) });
const jax = await import("@jax-js/jax");
const { nn, numpy: np, tree } = jax;
await jax.init("wasm");
jax.defaultDevice("wasm");

const linear = (x, weight) => np.matmul(x, weight.transpose());
const gelu = (x) => nn.gelu(x, { approximate: false });
const rmsNorm = (x) =>
  x.ref.div(np.sqrt(np.square(x).mean(-1, { keepdims: true }).add(1.1920929e-7)));

function mlpLoss(p, x, y) {
  const first = nn.standardize(gelu(linear(x, p.w1).add(p.b1)), -1, { epsilon: 1e-5 });
  const second = gelu(linear(first.mul(p.gain).add(p.shift), p.w2).add(p.b2));
  const logits = linear(second, p.w3).add(p.b3);
  const positive = y.ref.mul(4).mul(nn.softplus(logits.ref.neg()));
  return positive.add(y.neg().add(1).mul(nn.softplus(logits))).mean();
}

/** Tokens come one-hot, as jax-js has no gradient for a gather under `jit`. */
function gptLoss(p, x, y) {
  let h = np.matmul(x, p.tokens).add(p.positions);
  const [tokens, width] = h.shape;
  for (let i = 0; i < 4; i++) {
    const normed = rmsNorm(h.ref);
    const [q, k, v] = ["q", "k", "v"].map((name) =>
      linear(normed.ref, p[name + i]).reshape([tokens, 4, width / 4]),
    );
    normed.dispose();
    const mixed = nn.dotProductAttention(q, k, v, { isCausal: true });
    h = h.add(linear(mixed.reshape([tokens, width]), p[`o${i}`]));
    h = h.ref.add(linear(gelu(linear(rmsNorm(h), p[`up${i}`])), p[`down${i}`]));
  }
  return nn
    .logSoftmax(linear(rmsNorm(h), p.head))
    .mul(y)
    .sum()
    .div(-tokens);
}

function trainer(lossOf, { x, y, ...weights }) {
  const zeros = () => tree.map((w) => np.zeros(w.shape), weights);
  let state = { weights, mean: zeros(), square: zeros() };
  const update = jax.jit((old, xs, ys, stepSize, unbias) => {
    const [loss, grads] = jax.valueAndGrad(lossOf)(tree.ref(old.weights), xs, ys);
    const squares = Object.values(grads).map((g) => np.square(g.ref).sum());
    const shrink = np.minimum(
      1,
      np.reciprocal(np.sqrt(squares.reduce((a, b) => a.add(b))).add(1e-6)),
    );
    const next = { weights: {}, mean: {}, square: {} };
    for (const [name, grad] of Object.entries(grads)) {
      const g = grad.mul(shrink.ref);
      next.mean[name] = old.mean[name].mul(0.9).add(g.ref.mul(0.1));
      next.square[name] = old.square[name].mul(0.99).add(np.square(g).mul(0.01));
      const scale = np.sqrt(next.square[name].ref).mul(unbias.ref).add(1e-8);
      const change = next.mean[name].ref.mul(stepSize.ref).div(scale);
      next.weights[name] = old.weights[name].mul(1 - 1e-7).sub(change);
    }
    return [loss, next];
  });
  let step = 0;
  return () => {
    step++;
    const rates = [1e-3 / (1 - 0.9 ** step), 1 / Math.sqrt(1 - 0.99 ** step)];
    const [loss, next] = update(state, x.ref, y.ref, ...rates.map((rate) => np.array(rate)));
    state = next;
    return jax.blockUntilReady(state).then(() => [loss]);
  };
}

const PRODUCTS = {
  linear: jax.jit((x, w) => [linear(x, w)]),
  backward: jax.jit((x, w, g) => [np.matmul(g.ref, w), np.matmul(g.transpose(), x)]),
};

async function prepare(kind, path) {
  const p = {};
  for (const [name, x] of Object.entries((await readSafetensors(Bun.file(path))).tensors)) {
    p[name] = np.array(await x.data(), { shape: x.shape });
  }
  if (kind === "mlp") return trainer(mlpLoss, p);
  if (kind === "gpt") {
    const oneHot = (ids) => nn.oneHot(ids.astype(np.int32), p.head.shape[0]);
    return trainer(gptLoss, { ...p, x: oneHot(p.x), y: oneHot(p.y) });
  }
  const operands = kind === "linear" ? [p.x, p.w] : [p.x, p.w, p.g];
  return () => jax.blockUntilReady(PRODUCTS[kind](...tree.ref(operands)));
}

let work = null;
console.log("{}");
for await (const line of console) {
  const { kind, path, checks, milliseconds } = JSON.parse(line);
  if (kind) {
    work = await prepare(kind, path);
    const answer = [];
    for (let i = 0; i < checks; i++) {
      for (const x of await work()) answer.push(await np.abs(x).mean().jsAsync());
    }
    console.log(JSON.stringify({ answer }));
  } else console.log(await timed(async () => tree.dispose(await work()))(milliseconds));
}
