/** The work of conv.ts in jax-js, under `jit`. Usage: jax-js.js THREADS. It has no types here. */
import { readSafetensors } from "../../engine/mod.ts";
import { timed } from "../timing.ts";

Object.defineProperty(navigator, "hardwareConcurrency", { value: Number(process.argv[2]) });
const jax = await import("@jax-js/jax");
const { lax, nn, numpy: np, tree } = jax;
await jax.init("wasm");
jax.defaultDevice("wasm");

function lossOf(p, x, y, pools) {
  let h = x;
  for (const i of [0, 1]) {
    h = nn.relu(lax.conv(h, p[`w${i}`], [1, 1], "SAME").add(p[`b${i}`].reshape([-1, 1, 1])));
    if (pools) h = lax.reduceWindow(h, np.max, [2, 2], [2, 2]);
  }
  const [batch] = h.shape;
  const logits = np.matmul(h.reshape([batch, -1]), p.head.transpose());
  return nn.logSoftmax(logits).mul(y).sum().div(-batch);
}

async function prepare(path, pools) {
  const arrays = {};
  for (const [name, each] of Object.entries((await readSafetensors(Bun.file(path))).tensors)) {
    arrays[name] = np.array(await each.data(), { shape: each.shape });
  }
  let { x, y, ...weights } = arrays;
  y = nn.oneHot(y.astype(np.int32), weights.head.shape[0]);
  const update = jax.jit((old, xs, ys) => {
    const [loss, grads] = jax.valueAndGrad((p) => lossOf(p, xs, ys, pools))(tree.ref(old));
    return [loss, tree.map((w, g) => w.sub(g.mul(1e-3)), old, grads)];
  });
  return async () => {
    const [loss, next] = update(weights, x.ref, y.ref);
    weights = await jax.blockUntilReady(next);
    return loss.jsAsync();
  };
}

let step = null;
console.log("{}");
for await (const line of console) {
  const { path, pools, checks, milliseconds } = JSON.parse(line);
  if (path) {
    step = await prepare(path, pools);
    const losses = [];
    for (let i = 0; i < checks; i++) losses.push(await step());
    console.log(JSON.stringify(losses));
  } else console.log(await timed(step)(milliseconds));
}
