/** CompressARC's network: it decodes 18 noisy latents into a drawing of every grid of one puzzle. */
import type { Generator, Operand, Tensor } from "../../engine/mod.ts";
import { Module, stack } from "../../engine/mod.ts";
import { Latent } from "./latent.ts";
import { alongLines } from "./lines.ts";
import { Mix } from "./mix.ts";
import { type Drawing, reconstruction } from "./reconstruction.ts";
import { shareDown, shareUp } from "./sharing.ts";
import { SUBSETS, softmaxes } from "./softmax.ts";
import type { Named, State } from "./state.ts";
import { byName, mapNamed, NAMES, normalize, placesOf, twinned, weights } from "./state.ts";
import { maskOf, type Task } from "./task.ts";

/** The tensors that have both cells and directions. */
const WITH_LINES = ["edxy", "ecdxy"];

const channelsOf = (name: string): number => (name.includes("d") ? 8 : 16);

/** For `bias.addmm(weight, h)`, which takes [inputs, places] to [outputs, places]. */
type Affine = { weight: Tensor; bias: Tensor };

function affine(inputs: number, outputs: number, random: Generator): Affine {
  const [weight, bias] = [inputs, 1].map((columns) => weights([outputs, columns], inputs, random));
  return { weight, bias };
}

/** h + out·f(in·h), where each tensor has its own matrices, and `f` has no weights. */
class Residual extends Module {
  matrices: Named<{ in: Tensor; out: Tensor }>;

  /** `f` is given `width` channels, and gives back `widthOut`. */
  constructor(names: string[], width: number, random: Generator, widthOut = (_: string) => width) {
    super();
    this.matrices = twinned(names, (name) => ({
      in: weights([width, channelsOf(name)], channelsOf(name), random),
      out: weights([channelsOf(name), widthOut(name)], widthOut(name), random),
    }));
  }

  forward(h: State, f: (v: State) => State): State {
    const results = f(mapNamed(this.matrices, (own, name) => own.in.matmul(h[name])));
    const sums = mapNamed(this.matrices, (own, name) => h[name].addmm(own.out, results[name]));
    return { ...h, ...sums };
  }
}

/** One layer's seven blocks, in order. */
function layer(random: Generator): Named<Residual | Mix> {
  return {
    up: new Residual(NAMES, 16, random),
    softmax: new Residual(NAMES, 2, random, (name) => 2 * SUBSETS[name].length),
    cummax: new Residual(WITH_LINES, 4, random),
    shift: new Residual(WITH_LINES, 4, random),
    mix: new Mix(random),
    silu: new Residual(NAMES, 16, random),
    down: new Residual(NAMES, 8, random),
  };
}

/** The `f` of each residual block. They hold the puzzle's geometry, and all layers share them. */
function operationsFor(task: Task): Named<(v: State) => State> {
  const lines = byName(WITH_LINES, (name) => alongLines(task, name));
  return {
    up: shareUp(task),
    softmax: (v) => mapNamed(v, (own, name) => softmaxes(task, own, name)),
    cummax: (v) => mapNamed(v, (own, name) => lines[name].cummax(own)),
    shift: (v) => mapNamed(v, (own, name) => lines[name].shift(own)),
    silu: (v) => mapNamed(v, (own) => own.silu()),
    down: shareDown(task),
  };
}

export class Model extends Module {
  decode: Named<Affine>;
  layers: Named<Residual | Mix>[];
  color: Affine;
  size: Affine;
  latent: Named<Latent>;
  readonly #task: Task;
  readonly #operations: Named<(v: State) => State>;
  readonly #errorOf: ReturnType<typeof reconstruction>;
  /** [e, x] and [e, y]: a row or column that neither side of an example has is all but ruled out. */
  readonly #penalties: Named<Tensor>;

  constructor(task: Task, random: Generator) {
    super();
    this.decode = twinned(NAMES, (name) => affine(4, channelsOf(name), random));
    this.layers = Array.from({ length: 4 }, () => layer(random));
    // Both sides start with the same weights, since an output is mostly like its input.
    const weight = weights([1, 16], 16, random).detach().repeat([2, 1]).requiresGrad_();
    this.color = { weight, bias: weights([2, 1], 16, random) };
    this.size = affine(16, 2, random);
    this.latent = byName(NAMES, (name) => new Latent(placesOf(task, name), random));
    this.#task = task;
    this.#operations = operationsFor(task);
    this.#errorOf = reconstruction(task);
    this.#penalties = byName(["ex", "ey"], (name) => maskOf(task, name).flatten(1).eq(0).mul(1000));
  }

  /** From noise for each latent to a drawing, and its cost in nats. `kl` is [18], by latent. */
  forward(noise: State, strictness: Operand) {
    const sent = mapNamed(this.latent, (latent, name) => latent.forward(noise[name]));
    let h = mapNamed(this.decode, ({ weight, bias }, name) => bias.addmm(weight, sent[name].z));
    for (const blocks of this.layers) {
      for (const kind in blocks) h = blocks[kind].forward(h, this.#operations[kind]);
      h = mapNamed(h, normalize);
    }
    const drawing = this.#draw(h);
    const kl = stack(NAMES.map((name) => sent[name].kl));
    const error = this.#errorOf(drawing, strictness);
    return { drawing, kl, error, loss: kl.sum().add(error.mul(10)) };
  }

  #draw(h: State): Drawing {
    const { e, c, x, y } = this.#task.lengths;
    const colors = this.color.bias.mul(100).addmm(this.color.weight, h.ecxy);
    const [rows, columns] = ["ex", "ey"].map((name) =>
      this.size.bias
        .addmm(this.size.weight, h[name])
        .reshape([2, e, -1])
        .sub(this.#penalties[name]),
    );
    // Black's logit is always 0.
    return { logits: colors.reshape([2, e, c, x, y]).pad([0, 0, 0, 0, 1, 0]), rows, columns };
  }
}
