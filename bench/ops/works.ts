/** Each row of the tests' op table as a piece of work, for a side length n. */
import * as fc from "fast-check";
import { Generator, type Shape, scope, type Tensor, tensor } from "../../engine/mod.ts";
import { type Contender, timedInBursts } from "../timing.ts";

// Tests have no types. `as string` keeps the type checker from following these paths.
const { casesOf, valuesOf } = await import("../../test/engine/op-cases.ts" as string);
const { OPS } = await import("../../test/engine/op-table.ts" as string);

export const SIDES = { small: 16, large: 512 };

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

export function tensorsFor({ inputs }: Work): Tensor[] {
  const values: Float32Array[] = valuesOf({ inputs, seed: 1 });
  return inputs.map(({ shape }, i) => tensor(values[i], shape));
}

export function contenderFor({ run, args }: Work, inputs: Tensor[]): Contender {
  const once = (): Tensor => run(...inputs, args as never);
  return timedInBursts(() => scope(once));
}

/** By the works' names, the kind of each input. */
export type Kinds = Record<string, string[]>;

export async function kindsOf(only: string): Promise<Kinds> {
  const plans = plansFor(SIDES.small);
  const kinds: Kinds = {};
  for (const name of Object.keys({ ...OPS, ...plans }).filter((each) => each.match(only))) {
    const cases = casesOf(plans[name]?.op ?? name, fc.constant(2));
    const [example] = await fc.sample(cases, { seed: 1, numRuns: 1 });
    kinds[name] = (example as Work).inputs.map(({ kind }) => kind);
  }
  return kinds;
}

export function worksOf(n: number, kinds: Kinds): Work[] {
  const plans = plansFor(n);
  return Object.keys(kinds).map((name) => {
    const { op = name, shapes = [], args = ARGS, ...code } = plans[name] ?? {};
    const inputs = kinds[name].map((kind, i) => ({ kind, shape: shapes[i] ?? [n, n], limit: n }));
    const { run, torch } = OPS[op];
    return { name, inputs, args, run, torch, ...code };
  });
}

/** A JIT compiles only what has run for a while, and an op is to be timed as in a long loop. */
export async function warmUp(kinds: Kinds): Promise<void> {
  const works = worksOf(SIDES.small, kinds);
  for (const work of [...works, ...works]) await contenderFor(work, tensorsFor(work))(15);
}
