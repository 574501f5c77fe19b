/** The work that bench/gpu.ts times. Each repetition ends by reading one number that depends on it all. */
import {
  AdamW,
  causalAttention,
  Generator,
  type Shape,
  scope,
  type Tensor,
  trainStep,
} from "../../engine/mod.ts";
import { sizeOf } from "../../engine/shape.ts";
import { Decoder } from "../../phases/gaussiangpt/decoder.ts";
import { GaussianGpt } from "../../phases/gaussiangpt/model.ts";
import { eosToken, POSITIONS } from "../../phases/gaussiangpt/tokens.ts";
import { type ModelConfig, RELEASED, weightShapes } from "../../phases/gaussiangpt/weights.ts";

export interface Work {
  name: string;
  kind: "matmul" | "attention" | "step" | "prompt";
  shapes: Record<string, Shape>;
  /** For the two kinds that run GaussianGPT. */
  config: ModelConfig;
  tokens: number[];
}

export type Repeat = () => Promise<number>;

/** BOS, whose id is that of EOS, then positions in ascending order, each with a feature. */
function sequence(length: number, codebook: number): number[] {
  const token = (i: number): number => (i % 2 ? i >> 1 : POSITIONS + ((37 * i) % codebook));
  return Array.from({ length }, (_, i) => (i === 0 ? eosToken(codebook) : token(i)));
}

export function works(length: number, layers: number): Work[] {
  const released = { ...RELEASED, layers };
  const small = { ...RELEASED, layers: 4, width: 256, heads: 4, kvHeads: 4 };
  const [q, kv] = [16, 4].map((heads) => [heads, length, 64]);
  const common = { config: released, tokens: sequence(length, RELEASED.codebook) };
  return [
    {
      ...common,
      name: `matmul ${length}×1024×1024`,
      kind: "matmul",
      shapes: { a: [length, 1024], b: [1024, 1024] },
    },
    {
      ...common,
      name: `attention and its gradients, ${length} tokens, 16 heads on 4`,
      kind: "attention",
      shapes: { q, k: kv, v: kv },
    },
    {
      ...common,
      name: `GPT training step, 4×256, ${length} tokens`,
      kind: "step",
      shapes: weightShapes(small),
      config: small,
    },
    {
      ...common,
      name: `GPT prompt, ${layers}×1024, ${length} tokens`,
      kind: "prompt",
      shapes: weightShapes(released),
    },
  ];
}

/** The same for every contender. Those of a model are scaled so that its activations stay near 1. */
export function inputValues({ kind }: Work, name: string, shape: Shape): Float32Array {
  const random = new Generator(name);
  const isWeight = kind === "step" || kind === "prompt";
  const bound = Math.sqrt(3 / (isWeight ? shape[shape.length - 1] : 1));
  return new Float32Array(sizeOf(shape)).map(() => bound * (2 * random.uniform() - 1));
}

const meanSize = (x: Tensor): Tensor => x.abs().mean();

export function prepare({ kind, config, tokens }: Work, inputs: Record<string, Tensor>): Repeat {
  const { a, b, q, k, v } = inputs;
  if (kind === "matmul") {
    return () => {
      using _ = scope();
      return meanSize(a.matmul(b)).item();
    };
  }
  if (kind === "attention") {
    return () => {
      using _ = scope();
      const leaves = [q, k, v].map((x) => x.detach().requiresGrad_());
      causalAttention(leaves[0], leaves[1], leaves[2]).square().sum().backward();
      const sizes = leaves.map((x) => meanSize(x.grad as Tensor));
      return sizes.reduce((total, size) => total.add(size)).item();
    };
  }
  const model = new GaussianGpt(config, inputs);
  if (kind === "prompt") {
    return async () => {
      using _ = scope();
      const logits = await new Decoder(model).nextLogits(tokens);
      return logits.reduce((total, logit) => total + Math.abs(logit), 0) / logits.length;
    };
  }
  const weights = Object.values(inputs).map((weight) => weight.requiresGrad_());
  const optimizer = new AdamW(weights, { lr: 1e-4, weightDecay: 0 });
  return () => trainStep(optimizer, () => model.loss([tokens]));
}
