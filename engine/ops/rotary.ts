/** Rotary positions: turn each adjacent pair of channels by an angle that encodes the position. */
import { differentiable } from "../autodiff.ts";
import { elementwise } from "../elementwise.ts";
import { TIMES } from "../formula.ts";
import { mapInto } from "../primitives.ts";
import { sameShape, shapeError } from "../shape.ts";
import { empty, type Tensor } from "../tensor.ts";
import { expand, reshape, unsqueeze } from "./views.ts";

const blend = elementwise(
  "rotary",
  (x, cos, turned, sin) => x.mul(cos).add(turned.mul(sin)),
  (g, x, cos, turned, sin) => [g.mul(cos), g.mul(x), g.mul(sin), g.mul(turned)],
);

/** Sends each pair (a, b) to (-b, a), or with a sign of -1 turns it the other way. */
function quarterTurn(x: Tensor, sign = 1): Tensor {
  const everyOther = (of: Tensor, first: number): Tensor => {
    const [width, step] = [of.shape[of.ndim - 1], of.stride[of.ndim - 1]];
    const [shape, stride] = [of.shape.with(-1, width / 2), of.stride.with(-1, 2 * step)];
    return of.asStrided(shape, stride, of.offset + first * step);
  };
  const turned = empty(x.shape);
  mapInto(everyOther(turned, 0), TIMES, [everyOther(x, 1), -sign]);
  mapInto(everyOther(turned, 1), TIMES, [everyOther(x, 0), sign]);
  return differentiable(turned, [x], (g) => [quarterTurn(g, -sign)]);
}

/**
 * (a, b) → (a·cos - b·sin, a·sin + b·cos), for x [..., width]. The tables have an entry per pair,
 * [..., width / 2], or already repeat it for both channels, which saves a copy on every call.
 */
export function rotary(x: Tensor, cos: Tensor, sin: Tensor): Tensor {
  const [width, entries] = [x.shape[x.ndim - 1], cos.shape[cos.ndim - 1]];
  if (width % 2 !== 0 || (entries !== width / 2 && entries !== width)) {
    throw shapeError("rotary", x.shape, cos.shape, "are not [..., width] and [..., width / 2]");
  }
  if (!sameShape(cos.shape, sin.shape)) throw shapeError("rotary", cos.shape, sin.shape, "differ");
  const perChannel = (table: Tensor): Tensor =>
    entries === width
      ? table
      : reshape(expand(unsqueeze(table, -1), [...table.shape, 2]), table.shape.with(-1, width));
  return blend(x, perChannel(cos), quarterTurn(x), perChannel(sin));
}
