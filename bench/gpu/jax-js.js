/** The work of works.ts in jax-js, under `jit`, on the adapter that the gpu back end has opened. */
import * as jax from "@jax-js/jax";
import { openGpu } from "../../engine/backends/gpu/open.ts";
import { Rope } from "../../phases/gaussiangpt/rope.ts";
import { eosToken, POSITIONS } from "../../phases/gaussiangpt/tokens.ts";
import { inputValues } from "./works.ts";

const { nn, numpy: np, tree } = jax;
Object.assign(navigator, { gpu: (await openGpu()).gpu });
if (!(await jax.init("webgpu")).includes("webgpu")) throw new Error("jax-js found no adapter");
jax.defaultDevice("webgpu");

const meanSize = (x) => np.abs(x).mean();
const project = (x, weight) => np.matmul(x, weight.transpose());
const norm = (x) => x.ref.div(np.sqrt(np.square(x).mean(-1, { keepdims: true }).add(1.1920929e-7)));
const logits = (x, rows) => np.tanh(project(x, rows).div(15)).mul(15);

/** An id below 0 gives a row of zeros. */
function oneHot(ids, classes) {
  const values = new Float32Array(ids.length * classes);
  for (const [row, id] of ids.entries()) if (id >= 0) values[row * classes + id] = 1;
  return np.array(values, { shape: [ids.length, classes] });
}

/** x is [tokens, heads, pairs, 2]. */
function rotate(x, { cos, sin }) {
  const [a, b] = [x.ref.slice([], [], [], 0), x.slice([], [], [], 1)];
  const first = a.ref.mul(cos.ref).sub(b.ref.mul(sin.ref));
  return np.stack([first, a.mul(sin.ref).add(b.mul(cos.ref))], -1);
}

function hidden({ layers, heads, width }, weights, embedded, angles) {
  const [length] = embedded.shape;
  const split = (x) => x.reshape([length, heads, width / heads]);
  const start = norm(embedded);
  let x = start.ref;
  for (let layer = 0; layer < layers; layer++) {
    const through = (name, y) => project(y, weights[`transformer.h.${layer}.${name}.weight`]);
    const [keep, revisit] = [weights.resid_lambdas, weights.x0_lambdas].map((w) =>
      w.ref.slice(layer),
    );
    x = x.mul(keep).add(start.ref.mul(revisit));
    const input = norm(x.ref);
    const [q, k] = ["attn.c_q", "attn.c_k"].map((name) =>
      norm(split(rotate(through(name, input.ref).reshape([length, heads, -1, 2]), angles))),
    );
    const mixed = nn.dotProductAttention(q, k, split(through("attn.c_v", input)), {
      isCausal: true,
    });
    x = x.add(through("attn.c_proj", mixed.reshape([length, width])));
    x = x.ref.add(through("mlp.c_proj", np.square(nn.relu(through("mlp.c_fc", norm(x))))));
  }
  return norm(x);
}

async function anglesOf({ config, tokens }) {
  const rope = new Rope(config.width / config.heads, config.codebook);
  const { cos, sin } = rope.angles([tokens], [0], tokens.length);
  // Our tables hold each angle twice, once for each channel of its pair.
  const shape = [tokens.length, 1, cos.shape.at(-1) / 2];
  const perPair = async (table) =>
    np.array(await table.reshape([-1, 2]).select(1, 0).data(), { shape });
  return { cos: await perPair(cos), sin: await perPair(sin) };
}

/** Even slots predict a position or EOS, and odd ones a feature. The last predicts nothing. */
function loss({ codebook, ...config }, weights, { ids, positions, features, ...angles }) {
  // A product stands in for the look-up, as jax-js has no gradient for a gather under `jit`.
  const embedded = np.matmul(ids, weights["transformer.wte.weight"]);
  const states = hidden(config, weights, embedded, angles).reshape([-1, 2, config.width]);
  const rows = (first, count) => weights["lm_head.weight"].ref.slice([first, first + count]);
  const surprise = (slot, head, labels) =>
    nn
      .logSoftmax(logits(states.ref.slice([], slot), head))
      .mul(labels)
      .sum();
  const withEos = np.concatenate([rows(0, POSITIONS), rows(eosToken(codebook), 1)]);
  const total = surprise(0, withEos, positions).add(
    surprise(1, rows(POSITIONS, codebook), features),
  );
  return total.div(1 - 2 * states.shape[0]);
}

async function stepper(work, weights) {
  const { config, tokens } = work;
  const next = [...tokens.slice(1), -1];
  const labels = (slot, first) => next.filter((_, i) => i % 2 === slot).map((id) => id - first);
  const batch = {
    ids: oneHot(tokens, weights["lm_head.weight"].shape[0]),
    positions: oneHot(labels(0, 0), POSITIONS + 1),
    features: oneHot(labels(1, POSITIONS), config.codebook),
    ...(await anglesOf(work)),
  };
  const adam = jax.jit(([old, means, squares], data, meanBias, squareBias) => {
    const [value, grads] = jax.valueAndGrad((w) => loss(config, w, data))(tree.ref(old));
    const m = tree.map((mean, g) => mean.mul(0.9).add(g.ref.mul(0.1)), means, grads);
    const v = tree.map(
      (square, g) => square.mul(0.999).add(np.square(g).mul(0.001)),
      squares,
      grads,
    );
    const moved = (w, mean, square) =>
      w.sub(
        mean.ref
          .div(meanBias.ref)
          .mul(1e-4)
          .div(np.sqrt(square.ref.div(squareBias.ref)).add(1e-8)),
      );
    return [value, [tree.map(moved, old, m, v), m, v]];
  });
  let state = [weights, ...[0, 1].map(() => tree.map((w) => np.zeros(w.shape), weights))];
  let steps = 0;
  return () => {
    steps++;
    const biases = [0.9, 0.999].map((beta) => np.array(1 - beta ** steps));
    const [value, after] = adam(state, tree.ref(batch), ...biases);
    state = after;
    return jax.blockUntilReady(state).then(() => value.jsAsync());
  };
}

function attentionGradients(inputs) {
  const total = (leaves) => {
    const [q, k, v] = [leaves.q, leaves.k, leaves.v].map((x) => x.transpose([1, 0, 2]));
    return np.square(nn.dotProductAttention(q, k, v, { isCausal: true })).sum();
  };
  return Object.values(jax.grad(total)(inputs))
    .map(meanSize)
    .reduce((a, b) => a.add(b));
}

function nextFeature(config, { weights, ids, angles }) {
  const embedded = np.take(weights["transformer.wte.weight"], ids, 0);
  const last = hidden(config, weights, embedded, angles).slice([-1]);
  return meanSize(
    logits(last, weights["lm_head.weight"].slice([POSITIONS, POSITIONS + config.codebook])),
  );
}

function repeater(compute, inputs) {
  const compiled = jax.jit(compute);
  return () => compiled(tree.ref(inputs)).jsAsync();
}

export async function prepare(work) {
  const inputs = {};
  for (const [name, shape] of Object.entries(work.shapes)) {
    inputs[name] = np.array(inputValues(work, name, shape), { shape });
  }
  if (work.kind === "matmul") return repeater(({ a, b }) => meanSize(np.matmul(a, b)), inputs);
  if (work.kind === "attention") return repeater(attentionGradients, inputs);
  if (work.kind === "step") return stepper(work, inputs);
  const prompt = {
    weights: inputs,
    ids: np.array(Int32Array.from(work.tokens), { dtype: np.int32 }),
    angles: await anglesOf(work),
  };
  return repeater((all) => nextFeature(work.config, all), prompt);
}
