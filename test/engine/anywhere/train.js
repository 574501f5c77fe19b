// One training script for every runtime. It prints a hash of the weights, and how it ran.
import * as e from "gaugelab/engine";

// This thread does a helper's part itself unless the helper has taken it, which this notices.
let helped = false;
const { compareExchange } = Atomics;
Atomics.compareExchange = (array, at, expected, next) => {
  const found = compareExchange(array, at, expected, next);
  helped ||= found !== expected;
  return found;
};

const { name } = await e.useBackend("auto", { threads: 2 });
const random = new e.Generator("anywhere");
const model = new e.Sequential(
  new e.Linear(32, 128, random),
  new e.GELU(),
  new e.LayerNorm(128),
  new e.Dropout(0.1, random),
  new e.Linear(128, 5, random),
);
const optimizer = new e.AdamW(model.parameters(), { lr: 0.01 });
const x = e.randn([256, 32], random);
const y = x.narrow(1, 0, 5).argmax(1);
const step = () => e.trainStep(optimizer, () => model.forward(x).crossEntropy(y));

let loss;
for (let i = 0; i < 40; i++) loss = await step();
const weights = e.cat(model.parameters().map((parameter) => parameter.reshape([-1])));
const digest = await crypto.subtle.digest("SHA-256", await weights.data());

for (let tries = 0; globalThis.SharedArrayBuffer && !helped && tries < 3000; tries++) {
  await new Promise((resolve) => setTimeout(resolve, 10));
  await step();
}
globalThis.outcome = { name, helped, loss, hash: new Uint32Array(digest).join() };
if (!globalThis.document) console.log(JSON.stringify(globalThis.outcome));
