/** Rotary positions: turn each pair of channels by an angle that encodes the position. */
import { differentiable } from "../autodiff.ts";
import { apply } from "../elementwise.ts";
import { formula } from "../formula.ts";
import { withDefaults } from "../plumbing/options.ts";
import { commonShape, mapInto } from "../primitives.ts";
import { sameShape, shapeError } from "../shape.ts";
import { type Backward, empty, type Tensor } from "../tensor.ts";
import { neg } from "./arithmetic.ts";
import { zeros } from "./create.ts";
import { reshape, stack } from "./views.ts";

/** For `rotary`. It has no default, since weights that were trained one way fail the other way. */
export interface RotaryOptions {
  /**
   * `adjacent` pairs channel 2i with 2i + 1, as RoFormer and GPT-J do. `halves` pairs channel i with
   * i + width / 2, as `rotate_half` does in Hugging Face's Llama.
   */
  pairing: "adjacent" | "halves";
}

type Pairing = RotaryOptions["pairing"];

/**
 * (a, b) → (a·cos - b·sin, a·sin + b·cos), for x [..., width]. The tables have one entry for each
 * pair, [..., width / 2].
 *
 * @example
 * const [x, cos, sin] = [tensor([1, 2, 3, 4]), tensor([0, 1]), tensor([1, 0])];
 * rotary(x, cos, sin, { pairing: "adjacent" }); // [-2, 1, 3, 4]
 * rotary(x, cos, sin, { pairing: "halves" }); // [-3, 2, 1, 4]
 */
export function rotary(x: Tensor, cos: Tensor, sin: Tensor, options: RotaryOptions): Tensor {
  const { pairing } = withDefaults("rotary", options ?? {}, { pairing: undefined });
  if (pairing !== "adjacent" && pairing !== "halves") {
    throw new TypeError(
      'rotary: say which channels make a pair, with { pairing: "adjacent" } for 2i and 2i + 1, or ' +
        '{ pairing: "halves" } for i and i + width / 2, as in rotate_half',
    );
  }
  if (x.ndim === 0 || x.shape[x.ndim - 1] !== 2 * cos.shape[cos.ndim - 1]) {
    const cause = "are not [..., width] and [..., width / 2]; give each pair's angle only once";
    throw shapeError("rotary", x.shape, cos.shape, cause);
  }
  if (!sameShape(cos.shape, sin.shape)) throw shapeError("rotary", cos.shape, sin.shape, "differ");
  return turn(x, cos, sin, pairing);
}

const DOT = formula((a, b, c, d) => a.mul(c).add(b.mul(d)));
const CROSS = formula((a, b, c, d) => a.mul(d).sub(b.mul(c)));

function turn(x: Tensor, cos: Tensor, sin: Tensor, pairing: Pairing): Tensor {
  const [a, b] = channelsOf(x.detach(), pairing);
  const pairs = commonShape("rotary", [a, cos]);
  const y = empty(pairs.with(-1, x.shape[x.ndim - 1]));
  const [first, second] = channelsOf(y, pairing);
  mapInto(first, CROSS, [a, b, sin, cos]);
  mapInto(second, DOT, [a, b, sin, cos]);

  // The gradient is turned back by the same angle.
  const backward: Backward = (g) => {
    const both = (): Tensor[] => [...channelsOf(x, pairing), ...channelsOf(g, pairing)];
    return [
      x.requiresGrad && turn(g, cos, neg(sin), pairing),
      cos.requiresGrad && apply(DOT, both()),
      sin.requiresGrad && apply(CROSS, both()),
    ];
  };
  return differentiable(y, [x, cos, sin], backward, { name: "rotary" });
}

/** Views of the first channel of every pair, and of the second. */
function channelsOf(x: Tensor, pairing: Pairing): Tensor[] {
  const [pairs, step] = [x.shape[x.ndim - 1] / 2, x.stride[x.ndim - 1]];
  const [toNextPair, toPartner] = pairing === "adjacent" ? [2 * step, step] : [step, pairs * step];
  return [0, 1].map((channel) => {
    const [shape, stride] = [x.shape.with(-1, pairs), x.stride.with(-1, toNextPair)];
    const view = x.asStrided(shape, stride, x.offset + channel * toPartner);
    const backward = (g: Tensor): Tensor[] => {
      const both = [g, zeros(g.shape)];
      const dim = pairing === "adjacent" ? -1 : -2;
      return [reshape(stack(channel === 0 ? both : both.reverse(), dim), x.shape)];
    };
    return differentiable(view, [x], backward, { name: "channel" });
  });
}
