// One training script for every runtime. It prints a hash of the weights, compiled and not, and how it ran.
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

async function train(wrap) {
  const random = new e.Generator("anywhere");
  const model = new e.Sequential(
    new e.Conv2d(2, 8, 3, random, { padding: 1 }),
    new e.MaxPool2d(2),
    new e.Flatten(),
    new e.Linear(32, 128, random),
    new e.GELU(),
    new e.LayerNorm(128),
    new e.Dropout(0.1, random),
    new e.Linear(128, 5, random),
  );
  const optimizer = new e.AdamW(model.parameters(), { lr: 0.01 });
  const x = e.randn([128, 2, 4, 4], random);
  const y = x.flatten(1).narrow(1, 0, 5).argmax(1);
  const lossOf = wrap(() => model.forward(x).crossEntropy(y));
  const step = () => e.trainStep(optimizer, lossOf);

  let loss;
  for (let i = 0; i < 25; i++) loss = await step();
  const { tensors } = await e.readSafetensors(await e.encodeSafetensors(model.stateDict()));
  const saved = await e.readTorch(await e.encodeTorch(tensors));
  const digest = await crypto.subtle.digest("SHA-256", await saved.get("0.weight").data());
  return { step, loss, hash: new Uint32Array(digest).join() };
}

const { loss, hash } = await train((f) => f);
const { step, ...compiled } = await train(e.compile);

// It is the compiled step that must be helped.
helped = false;
for (let tries = 0; globalThis.SharedArrayBuffer && !helped && tries < 3000; tries++) {
  await new Promise((resolve) => setTimeout(resolve, 10));
  await step();
}
globalThis.outcome = { name, helped, loss, hash, compiled };
if (!globalThis.document) console.log(JSON.stringify(globalThis.outcome));
