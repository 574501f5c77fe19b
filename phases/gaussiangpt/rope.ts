/** Rotary angles. They follow a token's (x, y, z, slot) in the window, never its index. */

import { portable, tensor } from "../../engine/mod.ts";
import { isPosition, localVoxel, POSITIONS, WINDOW } from "./tokens.ts";

const AXES = 4;
const BASE = 10000;

export class Rope {
  /** The pairs of adjacent channels, in a head, that each axis turns. */
  private readonly pairs: number;
  /** `[coordinate + 1, pair]`, for the coordinates −1 to 19. */
  private readonly cos: Float32Array;
  private readonly sin: Float32Array;

  constructor(
    headSize: number,
    private readonly codebook: number,
  ) {
    const pairs = headSize / AXES / 2;
    if (!Number.isInteger(pairs)) {
      throw new RangeError(`A head's size must be a multiple of ${2 * AXES}, and not ${headSize}`);
    }
    const angles = Array.from({ length: (WINDOW + 1) * pairs }, (_, index) => {
      const coordinate = Math.floor(index / pairs) - 1;
      return coordinate * portable.pow(BASE, -(index % pairs) / pairs);
    });
    this.pairs = pairs;
    this.cos = Float32Array.from(angles, (angle) => portable.cos(angle));
    this.sin = Float32Array.from(angles, (angle) => portable.sin(angle));
  }

  /** `[batch, slots, 1, headSize / 2]`, for each sequence from its own start. All heads turn alike. */
  angles(batch: readonly (readonly number[])[], starts: number[], slots: number) {
    const { pairs } = this;
    const shape = [batch.length, slots, 1, AXES * pairs];
    const cos = new Float32Array(shape[0] * shape[1] * shape[3]);
    const sin = new Float32Array(cos.length);
    let at = 0;
    for (const [i, tokens] of batch.entries()) {
      for (let index = starts[i]; index < starts[i] + slots; index++) {
        for (const coordinate of this.coordinates(tokens, index)) {
          for (let pair = 0; pair < pairs; pair++, at++) {
            cos[at] = this.cos[(coordinate + 1) * pairs + pair];
            sin[at] = this.sin[(coordinate + 1) * pairs + pair];
          }
        }
      }
    }
    return { cos: tensor(cos, shape), sin: tensor(sin, shape) };
  }

  /** A feature sits at its position's voxel. BOS, and padding past the end, sit outside the window. */
  private coordinates(tokens: readonly number[], index: number): number[] {
    if (index >= tokens.length || tokens[index] >= POSITIONS + this.codebook)
      return [-1, -1, -1, 0];
    const slot = isPosition(tokens[index]) ? 0 : 1;
    const [x, y, z] = localVoxel(tokens[index - slot]);
    return [x, y, z, slot];
  }
}
