/** Times a convolution's training step beside PyTorch and jax-js, once their losses agree. */
import { mkdtempDisposableSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import {
  encodeSafetensors,
  Generator,
  randn,
  SGD,
  scope,
  type Tensor,
  trainStep,
  useBackend,
} from "../engine/mod.ts";
import { interleaved, type Peer, PYTHON, startPeer, timed } from "./timing.ts";

const { only, quick } = program
  .option("--quick", "short turns")
  .option("--only <pattern>", "rows whose `backend threads work` matches", "")
  .parse()
  .opts<{ quick?: boolean; only: string }>();

const here = (file: string): string => join(import.meta.dir, "conv", file);
const MATCHES = [
  {
    backend: "native",
    arithmetic: "fused",
    peer: "PyTorch",
    target: 0.8,
    command: [PYTHON, here("pytorch.py")],
  },
  {
    backend: "wasm",
    arithmetic: "separate",
    peer: "jax-js",
    target: 1,
    command: [process.execPath, "--no-install", here("jax-js.js")],
  },
] as const;

/** Each layer is a padded 3 × 3 convolution and a ReLU, and then 2 × 2 max pooling if `pools`. */
const WORKS = [
  { name: "digits", side: 28, channels: [1, 16, 32], pools: true },
  { name: "photos", side: 32, channels: [3, 32, 64], pools: true },
  { name: "wide, no pooling", side: 16, channels: [64, 64, 64], pools: false },
];
const [BATCH, CLASSES, CHECKS] = [32, 10, 3];

type Work = (typeof WORKS)[number];

function inputsOf({ name, side, channels, pools }: Work): Record<string, Tensor> {
  const random = new Generator(name);
  const weight = (...shape: number[]): Tensor => {
    const drawn = randn(shape, random);
    return drawn.div(Math.sqrt(drawn.numel() / shape[0]));
  };
  const [first, second, third] = channels;
  return {
    x: randn([BATCH, first, side, side], random),
    y: randn([BATCH, CLASSES], random).argmax(1),
    w0: weight(second, first, 3, 3),
    b0: weight(second).mul(0.1),
    w1: weight(third, second, 3, 3),
    b1: weight(third).mul(0.1),
    head: weight(CLASSES, (third * side * side) / (pools ? 16 : 1)),
  };
}

function prepare({ pools }: Work, { x, y, ...p }: Record<string, Tensor>): () => Promise<number> {
  const optimizer = new SGD(
    Object.values(p).map((each) => each.requiresGrad_()),
    { lr: 1e-3 },
  );
  const layer = (h: Tensor, i: number): Tensor => {
    const active = h.conv2d(p[`w${i}`], p[`b${i}`], { padding: 1 }).relu();
    return pools ? active.maxPool2d(2) : active;
  };
  return () =>
    trainStep(optimizer, () => [0, 1].reduce(layer, x).flatten(1).linear(p.head).crossEntropy(y));
}

async function compare(work: Work, peer: Peer): Promise<number[]> {
  using _ = scope();
  using folder = mkdtempDisposableSync(join(tmpdir(), "gaugelab-bench-"));
  const [inputs, path] = [inputsOf(work), join(folder.path, "inputs.safetensors")];
  await Bun.write(path, await encodeSafetensors(inputs));
  const step = prepare(work, inputs);
  for (const theirs of await peer.ask<number[]>({ path, pools: work.pools, checks: CHECKS })) {
    const ours = await step();
    if (!(Math.abs(ours / theirs - 1) < 2e-3)) {
      throw new Error(`${work.name}: our loss is ${ours}, but the peer's is ${theirs}`);
    }
  }
  const contenders = [timed(step), (milliseconds: number) => peer.ask<number>({ milliseconds })];
  return await interleaved(contenders, quick ? { rounds: 3, milliseconds: 50 } : { rounds: 5 });
}

const rows: object[] = [];
for (const { backend, arithmetic, peer: peerName, target, command } of MATCHES) {
  for (const threads of [1, 2]) {
    const works = WORKS.filter(({ name }) => `${backend} ${threads} ${name}`.match(only));
    if (works.length === 0) continue;
    using peer = await startPeer([...command, String(threads)]);
    if (!peer) break;
    await useBackend(backend, { threads, arithmetic });
    for (const work of works) {
      const [ours, theirs] = await compare(work, peer);
      const [milliseconds, ratio] = [ours, theirs / ours].map((x) => Number(x.toPrecision(3)));
      rows.push({ work: work.name, backend, threads, peer: peerName, milliseconds, ratio, target });
    }
  }
}
console.log(cpus()[0].model);
console.table(rows);
