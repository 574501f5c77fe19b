// Opens `auto` twice, computes a little, and prints what ran and its answer.
import { openFastest } from "../../../engine/backends/choose.ts";
import { Generator, randn, useBackend } from "../../../engine/mod.ts";

const { name } = await useBackend("auto", { threads: 1 });
const x = randn([40, 70], new Generator(1));
const hash = String(Bun.hash(await x.matmul(x.transpose()).tanh().softmax(-1).data()));
const { cacheBytes } = openFastest({ threads: 1 }).machine;
console.log(JSON.stringify({ name, hash, cacheBytes }));
