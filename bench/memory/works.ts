/** The works of ../memory.ts, written as a user would. pytorch.py has the same ones. */
import { readFileSync } from "node:fs";
import {
  AdamW,
  Generator,
  loadTorch,
  noGrad,
  ones,
  randn,
  type StateDict,
  type Tensor,
  tensor,
  trainStep,
  useBackend,
} from "../../engine/mod.ts";

/** Resident bytes, and a number by which to tell that both libraries did the same work. */
export interface Measurement {
  start: number;
  peak: number;
  answer: number;
}

interface Work {
  title: string;
  inputs(): StateDict;
  run(inputs: StateDict): Promise<number>;
}

/** Named matrices of normal values, each scaled by its number of columns. */
function matrices(shapes: Record<string, number[]>): StateDict {
  const random = new Generator(0);
  const draw = (shape: number[]): Tensor => randn(shape, random).div(Math.sqrt(shape[1]));
  return Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, draw(shape)]));
}

const linearInputs = (): StateDict => matrices({ x: [256, 256], weight: [256, 256] });

const [BATCH, CELLS, COLOURS, WIDTH, HEADS, HIDDEN] = [2, 900, 12, 256, 8, 768];
const [LAYERS, ROUNDS, THOUGHTS] = [[0, 1], 3, 4];

function recursiveInputs(): StateDict {
  const random = new Generator(1);
  const colours = Float32Array.from({ length: BATCH * CELLS }, () => random.integer(COLOURS));
  const angles = randn([CELLS, WIDTH / HEADS / 2], random);
  const shapes = LAYERS.flatMap((i) => [
    [`qkv${i}`, [3 * WIDTH, WIDTH]],
    [`out${i}`, [WIDTH, WIDTH]],
    [`up${i}`, [2 * HIDDEN, WIDTH]],
    [`down${i}`, [WIDTH, HIDDEN]],
  ]);
  return {
    grids: tensor(colours, [BATCH, CELLS]),
    cos: angles.cos(),
    sin: angles.sin(),
    ...matrices({ embed: [COLOURS, WIDTH], head: [COLOURS, WIDTH], ...Object.fromEntries(shapes) }),
  };
}

/** One small transformer refines a thought and then an answer. Only the last round has a gradient. */
function recursiveLoss({ grids, cos, sin, ...weights }: StateDict): Tensor {
  function layer(x: Tensor, i: number): Tensor {
    const heads = x.linear(weights[`qkv${i}`]).reshape([BATCH, CELLS, 3 * HEADS, -1]);
    const [q, k, v] = heads.transpose(1, 2).split(HEADS, 1);
    const turned = (y: Tensor): Tensor => y.rotary(cos, sin, { pairing: "halves" });
    const mixed = turned(q).scaledDotProductAttention(turned(k), v).transpose(1, 2).flatten(2);
    const h = x.add(mixed.linear(weights[`out${i}`])).rmsNorm();
    const [gate, up] = h.linear(weights[`up${i}`]).split(HIDDEN, -1);
    return h.add(gate.silu().mul(up).linear(weights[`down${i}`])).rmsNorm();
  }
  const question = weights.embed.indexSelect(0, grids.flatten()).reshape([BATCH, CELLS, WIDTH]);
  let [answer, thought] = [ones([WIDTH]), ones([WIDTH])];
  function round(): void {
    for (let i = 0; i < THOUGHTS; i++) {
      thought = LAYERS.reduce(layer, thought.add(answer).add(question));
    }
    answer = LAYERS.reduce(layer, answer.add(thought));
  }
  for (let i = 1; i < ROUNDS; i++) noGrad(round);
  round();
  return answer.linear(weights.head).crossEntropy(grids);
}

function optimizerOf({ grids: _grids, cos: _cos, sin: _sin, ...weights }: StateDict): AdamW {
  const parameters = Object.values(weights).map((x) => x.requiresGrad_());
  return new AdamW(parameters, { lr: 1e-4 });
}

export const WORKS: Record<string, Work> = {
  linear: {
    title: "3,000 predictions of a 256 × 256 layer, with no scope",
    inputs: linearInputs,
    run({ x, weight }) {
      let y = x;
      for (let i = 0; i < 3000; i++) y = noGrad(() => x.linear(weight));
      return y.square().mean().item();
    },
  },
  "linear-training": {
    title: "1,000 training steps of that layer, with no scope",
    inputs: linearInputs,
    run({ x, weight }) {
      const optimizer = optimizerOf({ weight });
      for (let i = 0; i < 1000; i++) {
        optimizer.zeroGrad();
        x.linear(weight).square().mean().backward();
        optimizer.step();
      }
      return x.linear(weight).square().mean().item();
    },
  },
  attention: {
    title: "Attention of 8,000 queries to all keys but the padding, and its gradient",
    inputs: () => matrices({ x: [4 * 8000, 32] }),
    run({ x }) {
      const heads = x.requiresGrad_().reshape([1, 4, 8000, 32]);
      const mask = ones([1, 7000]).pad([0, 1000]);
      const loss = heads.scaledDotProductAttention(heads, heads, { mask }).square().mean();
      loss.backward();
      return loss.item();
    },
  },
  recursive: {
    title: "A recursive model on 30 × 30 grids: 3 calls of `trainStep`",
    inputs: recursiveInputs,
    async run(inputs) {
      const optimizer = optimizerOf(inputs);
      for (let i = 0; i < 2; i++) await trainStep(optimizer, () => recursiveLoss(inputs));
      return trainStep(optimizer, () => recursiveLoss(inputs));
    },
  },
  "recursive-unscoped": {
    title: "… the same steps with no scope",
    inputs: recursiveInputs,
    async run(inputs) {
      const optimizer = optimizerOf(inputs);
      let last = NaN;
      for (let i = 0; i < 3; i++) {
        optimizer.zeroGrad();
        const loss = recursiveLoss(inputs);
        loss.backward();
        optimizer.step();
        last = await loss.item();
      }
      return last;
    },
  },
  "recursive-prediction": {
    title: "… one prediction, with no scope",
    inputs: recursiveInputs,
    run: (inputs) => noGrad(() => recursiveLoss(inputs)).item(),
  },
};

/** Linux's own count. That of `getrusage` may be the parent's. */
function residentBytes(field: "VmRSS" | "VmHWM"): number {
  const [, after] = readFileSync("/proc/self/status", "utf8").split(`${field}:`);
  return 1024 * Number.parseInt(after, 10);
}

if (import.meta.main) {
  const [name, file] = process.argv.slice(2);
  await useBackend("auto", { threads: 1 });
  const inputs = await loadTorch(Bun.file(file));
  const start = residentBytes("VmRSS");
  const answer = await WORKS[name].run(inputs);
  console.log(JSON.stringify({ start, peak: residentBytes("VmHWM"), answer }));
}
