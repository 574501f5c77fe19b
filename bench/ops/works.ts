/** Each row of the tests' op table as a piece of work, for a side length n. */
import * as fc from "fast-check";
import { Generator, type Shape, type Tensor } from "../../engine/mod.ts";

// Tests have no types, so the path is one that the type checker does not follow.
const fromTests = (file: string) => import(`../../test/engine/${file}`);
const [{ casesOf, valuesOf }, { OPS }] = await Promise.all(
  ["op-cases.ts", "op-table.ts"].map(fromTests),
);

export interface Work {
  name: string;
  /** An input of the kind `index` holds whole numbers below `limit`. */
  inputs: { kind: string; shape: Shape; limit: number }[];
  args: object;
  /** Takes `args` after the inputs. */
  run(...inputs: Tensor[]): Tensor;
  /** The same in Python, on inputs a, b and c. */
  torch: string;
}

/** What differs from the usual, which is the row's own code on inputs of [n, n]. */
type Plan = Partial<Pick<Work, "args" | "run" | "torch">> & { op?: string; shapes?: Shape[] };

/** Every row is given these, and takes what it needs. */
const ARGS = { dim: 1, keepdim: false, reduction: "mean" };

// biome-ignore format: a line for each work
function plansFor(n: number): Record<string, Plan> {
  const [square, side] = [[n, n], n / 16];
  const [image, signal] = [[4, 16, side + 4, side + 4], [4, 16, n]];
  const sliding = { stride: 1, padding: 1, dilation: 1, groups: 1 };
  const painting = { ...sliding, outputPadding: 0 };
  const pooling = { size: 2, stride: 2, padding: 0, ceilMode: false };
  const heads = [1, 4, n, 32];
  const random = new Generator(1);
  return {
    gelu: { args: { approximate: "none" } },
    softplus: { args: { beta: 1, threshold: 20 } },
    tril: { args: { diagonal: 0 } },
    triu: { args: { diagonal: 0 } },
    norm: { args: { ...ARGS, p: 2 } },
    sort: { run: (a) => a.sort().values, torch: "a.sort(stable=True).values" },
    topk: { run: (a) => a.topk(5).values, torch: "a.topk(5).values" },
    "topk, one long row": { op: "topk", shapes: [[1, 98 * n]], run: (a) => a.topk(50).values, torch: "a.topk(50).values" },
    multinomial: { args: { count: 1 } },
    rmsNorm: { shapes: [square, [n]] },
    layerNorm: { shapes: [square, [n], [n]] },
    groupNorm: { shapes: [image, [16], [16]], args: { groups: 4 } },
    split: { run: (a) => a.split(n / 2, 1)[1], torch: `a.split(${n / 2}, 1)[1]` },
    chunk: { args: { count: 2, dim: 1 } },
    flip: { args: { dims: [1] } },
    roll: { args: { by: [3, 1] } },
    rot90: { args: { k: 1, dims: [0, 1] } },
    repeat: { args: { counts: [2, 2] } },
    interpolate: { shapes: [image], args: { to: { scaleFactor: 2 }, mode: "bilinear", aligns: false } },
    pad: { args: { amounts: [1, 1, 1, 1], mode: "constant" } },
    permute: { args: { dims: [1, 0] } },
    expand: { args: { shape: [2, n, n] } },
    narrow: { args: { at: [1, 2], length: 4 } },
    scatter: { op: "scatterAdd", run: (a, b, c) => a.scatter(1, b, c), torch: "a.scatter(1, b, c)" },
    indexSelect: { shapes: [square, [n]] },
    embedding: { shapes: [[n], square] },
    oneHot: { shapes: [[n]], args: { classes: n } },
    conv1d: { shapes: [signal, [16, 16, 3], [16]], args: sliding },
    conv2d: { shapes: [image, [16, 16, 3, 3], [16]], args: sliding },
    "conv2d, depthwise": { op: "conv2d", shapes: [image, [16, 1, 3, 3], [16]], args: { ...sliding, groups: 16 } },
    convTranspose1d: { shapes: [signal, [16, 16, 3], [16]], args: painting },
    convTranspose2d: { shapes: [image, [16, 16, 3, 3], [16]], args: painting },
    maxPool1d: { shapes: [signal], args: { ...pooling, dilation: 1 } },
    maxPool2d: { shapes: [image], args: { ...pooling, dilation: 1 } },
    avgPool1d: { shapes: [signal], args: { ...pooling, countIncludePad: true } },
    avgPool2d: { shapes: [image], args: { ...pooling, countIncludePad: true } },
    einsum: { args: { equation: "ij,jk,kl->il" } },
    linear: { shapes: [square, square, [n]] },
    rotary: { shapes: [[4, n, 64], [n, 32], [n, 32]], args: { pairing: "halves" } },
    causalAttention: { shapes: [heads, heads, heads], torch: "F.scaled_dot_product_attention(a, b, c, is_causal=True)" },
    scaledDotProductAttention: { shapes: [heads, heads, square], args: { kind: "mask" } },
    crossEntropy: { shapes: [square, [n], [n]], args: { reduction: "mean", ignoreIndex: -100, labelSmoothing: 0 } },
    binaryCrossEntropyWithLogits: { args: { reduction: "mean" } },
    mseLoss: { args: { reduction: "mean" } },
    klDiv: { args: { reduction: "mean", logTarget: false } },
    dropout: { run: (a) => a.dropout(0.1, random), torch: "F.dropout(a, 0.1)" },
  };
}

export const valuesFor = ({ inputs }: Work): Float32Array[] => valuesOf({ inputs, seed: 1 });

export async function worksOf(n: number): Promise<Work[]> {
  const plans = plansFor(n);
  const works = Object.keys({ ...OPS, ...plans }).map(async (name): Promise<Work> => {
    const { op = name, shapes = [], args = ARGS, ...code } = plans[name] ?? {};
    const [example] = await fc.sample(casesOf(op, fc.constant(2)), { seed: 1, numRuns: 1 });
    const inputs = (example as Work).inputs.map(({ kind }, i) => ({
      kind,
      shape: shapes[i] ?? [n, n],
      limit: n,
    }));
    const { run, torch } = OPS[op];
    return { name, inputs, args, run, torch, ...code };
  });
  return Promise.all(works);
}
