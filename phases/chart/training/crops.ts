/** Training crops: random windows of a real scene. */

import type { Generator } from "../../../engine/mod.ts";
import {
  encode,
  eosToken,
  lastOrigin,
  type Origin,
  type Scene,
  windowRows,
} from "../../gaussiangpt/mod.ts";
import type { SceneSource } from "./corpus.ts";

const CROP_DRAWS = 10;
const ENOUGH_ROWS = 2400;

/**
 * The official rule: the first of ten random windows with enough rows, or the fullest. No window of
 * our thin flats has enough, and the fullest would show little but walls, so they take the first.
 */
export function randomWindow(scene: Scene, source: SceneSource, generator: Generator): Origin {
  const enoughRows = "flat" in source ? 0 : ENOUGH_ROWS;
  const [lastX, lastY] = lastOrigin(scene.size);
  let fullest = { origin: [0, 0] as Origin, rows: -1 };
  for (let draw = 0; draw < CROP_DRAWS && fullest.rows < enoughRows; draw++) {
    const origin: Origin = [generator.integer(lastX + 1), generator.integer(lastY + 1)];
    const rows = windowRows(scene, origin).length;
    if (rows > fullest.rows) fullest = { origin, rows };
  }
  return fullest.origin;
}

/** A window as a training sequence, from BOS to EOS. */
export function cropTokens(scene: Scene, origin: Origin, codebook: number): number[] {
  return [...encode(windowRows(scene, origin), origin, codebook), eosToken(codebook)];
}

/** Every system is held against the same windows of a real scene. */
export const realWindowSeed = (index: number): string => `real windows ${index}`;
