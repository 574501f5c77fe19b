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

/** (a, b) → (a·cos - b·sin, a·sin + b·cos), for x [..., width] and tables [..., width / 2]. */
export function rotary(x: Tensor, cos: Tensor, sin: Tensor): Tensor {
  const width = 2 * cos.shape[cos.ndim - 1];
  if (x.shape.at(-1) !== width) {
    throw shapeError("rotary", x.shape, cos.shape, "are not [..., width] and [..., width / 2]");
  }
  if (!sameShape(cos.shape, sin.shape)) throw shapeError("rotary", cos.shape, sin.shape, "differ");
  const perChannel = (table: Tensor): Tensor =>
    reshape(expand(unsqueeze(table, -1), [...table.shape, 2]), table.shape.with(-1, width));
  return blend(x, perChannel(cos), matmul(x, quarterTurn(width)), perChannel(sin));
}
