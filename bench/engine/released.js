/** The work of works.ts on `wasm`, in a checkout of `71a4e10`. Usage: released.js FOLDER THREADS */
import { resolve } from "node:path";
import { timed } from "../timing.ts";

const [folder, threads] = process.argv.slice(2);
const { readSafetensors, scope, useBackend } = await import(resolve(folder, "engine/mod.ts"));
const { prepare } = await import(resolve(folder, "bench/engine/works.ts"));
await useBackend("wasm", { threads: Number(threads) });

const PRODUCTS = {
  linear: ({ x, w }) => [x.linear(w)],
  backward: ({ x, w, g }) => [g.matmul(w), g.transpose().matmul(x)],
};

function repeater(kind, inputs) {
  if (!PRODUCTS[kind]) return prepare({ kind }, inputs);
  return (check) => {
    using _ = scope();
    const results = PRODUCTS[kind](inputs);
    return Promise.all(check ? results.map((result) => result.abs().mean().item()) : []);
  };
}

let repeat = null;
console.log("{}");
for await (const line of console) {
  const { kind, path, checks, milliseconds } = JSON.parse(line);
  if (kind) {
    repeat = repeater(kind, (await readSafetensors(Bun.file(path))).tensors);
    const answer = [];
    for (let i = 0; i < checks; i++) answer.push(...(await repeat(true)));
    console.log(JSON.stringify({ answer }));
  } else console.log(await timed(() => repeat(false))(milliseconds));
}
