// Prints a hash of every op's values and gradients on `native`, for two machines to compare.
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
import { casesOf, evaluate, LENGTHS, sizeOf } from "./op-cases.ts";
import { OPS } from "./op-table.ts";

const { description } = await useBackend("native", { threads: 2 });
const hashes = {};
for (const name of Object.keys(OPS)) {
  const small = ({ inputs }) => inputs.every(({ shape }) => sizeOf(shape) < 6000);
  hashes[name] = [];
  for (const example of await fc.sample(casesOf(name, LENGTHS).filter(small), {
    seed: 5,
    numRuns: 8,
  })) {
    const { value, grads } = await evaluate(name, example);
    // The sign and payload of a NaN are not specified.
    const hashOf = (array) => array && Bun.hash(array.map((x) => (Number.isNaN(x) ? 1e30 : x)));
    hashes[name].push([value, ...grads].map(hashOf).join());
  }
}
await Bun.write(Bun.stdout, JSON.stringify({ description, hashes }));
