/** The timed work, on the engine's public API. `pytorch.py` and `jax-js.js` do the same. */
import {
  AdamW,
  causalAttention,
  compile,
  embedding,
  type Generator,
  ones,
  rand,
  randn,
  scope,
  type Tensor,
  trainStep,
  zeros,
} from "../../engine/mod.ts";

export type Inputs = Record<string, Tensor>;

export interface Work {
  name: string;
  kind: "linear" | "backward" | "attention" | "attention and backward" | "mlp" | "gpt" | "narrow";
  /** Whether our loss goes through `compile`. */
  compiled?: boolean;
  /** The least ratio wanted against PyTorch (null for none), and against jax-js if it takes part. */
  targets: { native: number | null; wasm?: number };
  /** Given for a product, whose speed is also set against the CPU's peak. */
  flops?: number;
  inputs(random: Generator): Inputs;
}

const weight = (rows: number, columns: number, random: Generator): Tensor =>
  randn([rows, columns], random).div(Math.sqrt(columns));

function linear(m: number, k: number, n: number, targets: Work["targets"]): Work {
  const inputs = (random: Generator): Inputs => ({
    x: randn([m, k], random),
    w: randn([n, k], random),
    g: randn([m, n], random),
  });
  return { name: `linear ${m}×${k}×${n}`, kind: "linear", targets, flops: 2 * m * k * n, inputs };
}

function withBackward(work: Work): Work[] {
  const [name, flops] = [`${work.name}, backward`, 2 * (work.flops ?? 0)];
  return [
    work,
    { ...work, name, kind: "backward", flops, targets: { ...work.targets, native: null } },
  ];
}

function attention(kind: Work["kind"], target: number): Work {
  const inputs = (random: Generator): Inputs =>
    Object.fromEntries([..."qkvg"].map((name) => [name, randn([1, 16, 2000, 64], random)]));
  return { name: `${kind}, 16×2000×64`, kind, targets: { native: target }, inputs };
}

function maskMlp(rows: number): Work {
  const inputs = (random: Generator): Inputs => ({
    x: randn([rows, 128], random),
    y: rand([rows, 1], random).lt(0.2),
    w1: weight(192, 128, random),
    b1: zeros([192]),
    gain: ones([192]),
    shift: zeros([192]),
    w2: weight(192, 192, random),
    b2: zeros([192]),
    w3: weight(1, 192, random),
    b3: zeros([1]),
  });
  return {
    name: `mask MLP step, ${rows} rows`,
    kind: "mlp",
    targets: { native: null, wasm: 2 },
    inputs,
  };
}

const NARROW_LAYERS = 50;

function narrowLayers(rows: number, target: number): Work[] {
  const inputs = (random: Generator): Inputs => {
    const all: Inputs = { x: randn([rows, 16], random) };
    for (let i = 0; i < NARROW_LAYERS; i++) all[`w${i}`] = weight(16, 16, random);
    return all;
  };
  const name = `${NARROW_LAYERS} narrow layers and backward, ${rows} rows`;
  return withCompiled({ name, kind: "narrow", targets: { native: null }, inputs }, target);
}

function withCompiled(work: Work, native: number): Work[] {
  return [work, { ...work, name: `${work.name}, compiled`, compiled: true, targets: { native } }];
}

const [LAYERS, WIDTH, HEADS, TOKENS, VOCABULARY] = [4, 128, 4, 512, 256];

function gptInputs(random: Generator): Inputs {
  const ids = (): Tensor => rand([TOKENS, VOCABULARY], random).argmax(1);
  const inputs: Inputs = { x: ids(), y: ids() };
  inputs.tokens = randn([VOCABULARY, WIDTH], random);
  inputs.positions = randn([TOKENS, WIDTH], random);
  inputs.head = weight(VOCABULARY, WIDTH, random);
  for (let i = 0; i < LAYERS; i++) {
    for (const name of ["q", "k", "v", "o"]) inputs[name + i] = weight(WIDTH, WIDTH, random);
    inputs[`up${i}`] = weight(4 * WIDTH, WIDTH, random);
    inputs[`down${i}`] = weight(WIDTH, 4 * WIDTH, random);
  }
  return inputs;
}

export const WORKS: Work[] = [
  ...withBackward(linear(1024, 1024, 1024, { native: 1, wasm: 1.5 })),
  linear(2000, 1024, 4096, { native: 1 }),
  ...withBackward(linear(512, 192, 192, { native: 1.1, wasm: 1.5 })),
  linear(16, 1024, 4096, { native: 1.5 }),
  attention("attention", 1.1),
  attention("attention and backward", 1),
  maskMlp(64),
  maskMlp(512),
  ...withCompiled(
    { name: "GPT step", kind: "gpt", targets: { native: 1.5, wasm: 2 }, inputs: gptInputs },
    1.7,
  ),
  ...narrowLayers(16, 6),
  ...narrowLayers(4096, 2.5),
];

function mlpLoss({ x, y, w1, b1, gain, shift, w2, b2, w3, b3 }: Inputs): Tensor {
  const hidden = x.linear(w1, b1).gelu().layerNorm({ weight: gain, bias: shift });
  return hidden
    .linear(w2, b2)
    .gelu()
    .linear(w3, b3)
    .binaryCrossEntropyWithLogits(y, { posWeight: 4 });
}

function gptLoss(p: Inputs): Tensor {
  let h = embedding(p.x, p.tokens).add(p.positions);
  for (let i = 0; i < LAYERS; i++) {
    const normed = h.rmsNorm();
    const [q, k, v] = ["q", "k", "v"].map((name) =>
      normed
        .linear(p[name + i])
        .reshape([TOKENS, HEADS, -1])
        .transpose(0, 1),
    );
    h = h.add(causalAttention(q, k, v).transpose(0, 1).reshape([TOKENS, WIDTH]).linear(p[`o${i}`]));
    h = h.add(h.rmsNorm().linear(p[`up${i}`]).gelu().linear(p[`down${i}`]));
  }
  return h.rmsNorm().linear(p.head).crossEntropy(p.y);
}

function narrowLoss(p: Inputs): Tensor {
  let h = p.x;
  for (let i = 0; i < NARROW_LAYERS; i++) {
    const centred = h.sub(h.mean(0));
    const normed = centred.div(centred.square().mean(0).add(1e-8).sqrt());
    h = h.add(normed.matmul(p[`w${i}`]).silu());
  }
  return h.square().mean();
}

const LOSSES = { mlp: mlpLoss, gpt: gptLoss, narrow: narrowLoss };

const RESULTS = {
  linear: ({ x, w }: Inputs) => [x.linear(w)],
  backward: ({ x, w, g }: Inputs) => [g.matmul(w), g.transpose().matmul(x)],
  attention: ({ q, k, v }: Inputs) => [causalAttention(q, k, v)],
  "attention and backward": ({ q, k, v, g }: Inputs) => {
    const leaves = [q, k, v].map((x) => x.detach().requiresGrad_());
    causalAttention(leaves[0], leaves[1], leaves[2]).backward(g);
    return leaves.map((x) => x.grad as Tensor);
  },
};

/** One repetition. It gives a few numbers that depend on all of the work, to compare with a peer's. */
export function prepare(work: Work, inputs: Inputs): (check: boolean) => Promise<number[]> {
  const { kind, compiled } = work;
  if (kind === "mlp" || kind === "gpt" || kind === "narrow") {
    const { x: _x, y: _y, ...weights } = inputs;
    const parameters = Object.values(weights).map((each) => each.requiresGrad_());
    const optimizer = new AdamW(parameters, { lr: 1e-3, betas: [0.9, 0.99], weightDecay: 1e-4 });
    const loss = compiled ? compile(LOSSES[kind]) : LOSSES[kind];
    if (kind !== "narrow") {
      return async () => [await trainStep(optimizer, () => loss(inputs), { maxGradNorm: 1 })];
    }
    return async (check) => {
      using _ = scope();
      optimizer.zeroGrad();
      loss(inputs).backward();
      return check
        ? Promise.all(parameters.map(({ grad }) => (grad as Tensor).abs().mean().item()))
        : [];
    };
  }
  return async (check) => {
    using _ = scope();
    const results = RESULTS[kind](inputs);
    return check ? Promise.all(results.map((result) => result.abs().mean().item())) : [];
  };
}
