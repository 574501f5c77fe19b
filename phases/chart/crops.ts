/** The windows that GaussianGPT is trained on. */

import type { Generator } from "../../engine/mod.ts";
import { lastOrigin, type Scene, windowRows } from "./scene.ts";
import { encode, eosToken, type Origin } from "./tokens.ts";

const DRAWS = 10;
const ENOUGH_ROWS = 2400;

/** From BOS to EOS. */
export function cropTokens(scene: Scene, origin: Origin, codebook: number): number[] {
  return [...encode(windowRows(scene, origin), origin, codebook), eosToken(codebook)];
}

/** The official rule: the first of ten random windows with enough rows, or else the fullest. */
export function trainingCrop(scene: Scene, codebook: number, generator: Generator): number[] {
  const [lastX, lastY] = lastOrigin(scene.size);
  let fullest: number[] = [];
  for (let draw = 0; draw < DRAWS && fullest.length < 2 * ENOUGH_ROWS + 2; draw++) {
    const origin: Origin = [generator.integer(lastX + 1), generator.integer(lastY + 1)];
    const tokens = cropTokens(scene, origin, codebook);
    if (tokens.length > fullest.length) fullest = tokens;
  }
  return fullest;
}
