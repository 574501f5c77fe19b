/** Rotary angles. They follow a token's (x, y, z, slot) in the window, never its index. */

import { portable, type Tensor, tensor } from "../../engine/mod.ts";
import { isPosition, localVoxel, POSITIONS, WINDOW } from "./tokens.ts";

const AXES = 4;
const BASE = 10000;

export interface Angles {
  cos: Tensor;
  sin: Tensor;
}

export class Rope {
  /** Channel pairs for each axis. */
  private readonly pairs: number;
  /** `[coordinate + 1, pair]`, for the coordinates −1 to 19. */
  private readonly cos: number[] = [];
  private readonly sin: number[] = [];

  constructor(
    headSize: number,
    private readonly codebook: number,
  ) {
    this.pairs = headSize / 2 / AXES;
    for (let coordinate = -1; coordinate < WINDOW; coordinate++) {
      for (let pair = 0; pair < this.pairs; pair++) {
        const angle = coordinate * portable.pow(BASE, -pair / this.pairs);
        this.cos.push(portable.cos(angle));
        this.sin.push(portable.sin(angle));
      }
    }
  }

  /** `[batch, end − start, 1, headSize / 2]`: every head turns alike. */
  angles(batch: readonly (readonly number[])[], start: number, end: number): Angles {
    const shape = [batch.length, end - start, 1, AXES * this.pairs];
    const cos = new Float32Array(shape[0] * shape[1] * shape[3]);
    const sin = new Float32Array(cos.length);
    let at = 0;
    for (const tokens of batch) {
      for (let index = start; index < end; index++) {
        for (const coordinate of this.coordinates(tokens, index)) {
          for (let pair = 0; pair < this.pairs; pair++, at++) {
            cos[at] = this.cos[(coordinate + 1) * this.pairs + pair];
            sin[at] = this.sin[(coordinate + 1) * this.pairs + pair];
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
