/** The timed work, on the engine's public API. `pytorch.py` and `jax-js.ts` do the same. */
import {
  AdamW,
  causalAttention,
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
  kind: "matmul" | "backward" | "mlp" | "gpt";
  /** The least ratio wanted against PyTorch, and against jax-js. */
  targets: [number, number];
  flops?: number;
  inputs(random: Generator): Inputs;
}

const weight = (rows: number, columns: number, random: Generator): Tensor =>
  randn([rows, columns], random).div(Math.sqrt(columns));

function products(m: number, k: number, n: number): Work[] {
  const inputs = (random: Generator): Inputs => ({
    a: randn([m, k], random),
    b: randn([k, n], random),
    g: randn([m, n], random),
  });
  const [name, flops] = [`matmul ${m}×${k}×${n}`, 2 * m * k * n];
  return [
    { name, kind: "matmul", targets: [1.5, 1.5], flops, inputs },
    { name: `${name}, backward`, kind: "backward", targets: [1.5, 1.5], flops: 2 * flops, inputs },
  ];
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
  return { name: `mask MLP step, ${rows} rows`, kind: "mlp", targets: [1.5, 2], inputs };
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
  ...products(1024, 1024, 1024),
  ...products(512, 192, 192),
  maskMlp(64),
  maskMlp(512),
  { name: "GPT step", kind: "gpt", targets: [1.2, 2], inputs: gptInputs },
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

/** One repetition. It gives a few numbers that depend on all of the work, to compare with a peer's. */
export function prepare({ kind }: Work, inputs: Inputs): (check: boolean) => Promise<number[]> {
  if (kind === "mlp" || kind === "gpt") {
    const { x: _x, y: _y, ...weights } = inputs;
    const parameters = Object.values(weights).map((each) => each.requiresGrad_());
    const optimizer = new AdamW(parameters, { lr: 1e-3, betas: [0.9, 0.99], weightDecay: 1e-4 });
    const loss = kind === "mlp" ? mlpLoss : gptLoss;
    return async () => [await trainStep(optimizer, () => loss(inputs), { maxGradNorm: 1 })];
  }
  const { a, b, g } = inputs;
  return async (check) => {
    using _ = scope();
    const results =
      kind === "matmul" ? [a.matmul(b)] : [g.matmul(b.transpose()), a.transpose().matmul(g)];
    return check ? Promise.all(results.map((result) => result.abs().mean().item())) : [];
  };
}
