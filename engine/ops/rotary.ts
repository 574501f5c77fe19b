/** Rotary positions: turn each adjacent pair of channels by an angle that encodes the position. */
import { tensor } from "../create.ts";
import { elementwise } from "../elementwise.ts";
import { sameShape, shapeError } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { matmul } from "./matmul.ts";
import { expand, reshape, unsqueeze } from "./views.ts";

const blend = elementwise(
  "rotary",
  (x, cos, turned, sin) => x.mul(cos).add(turned.mul(sin)),
  (g, x, cos, turned, sin) => [g.mul(cos), g.mul(x), g.mul(sin), g.mul(turned)],
);

const quarterTurns = new Map<number, Float32Array>();

/** The matrix that sends each pair (a, b) to (-b, a). A product keeps memory access in order. */
function quarterTurn(width: number): Tensor {
  let matrix = quarterTurns.get(width);
  if (!matrix) {
    matrix = new Float32Array(width * width);
    for (let a = 0; a < width; a += 2) {
      matrix[a * width + a + 1] = 1;
      matrix[(a + 1) * width + a] = -1;
    }
    quarterTurns.set(width, matrix);
  }
  return tensor(matrix, [width, width]);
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
  return blend(x, perChannel(cos), matmul(x, quarterTurn(width)), perChannel(sin));
}
