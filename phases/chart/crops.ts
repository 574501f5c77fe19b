/** The windows that GaussianGPT is trained on. */

import type { Generator } from "../../engine/mod.ts";
import { lastOrigin, type Scene, windowRows } from "./scene.ts";
import { encode, eosToken, type Origin } from "./tokens.ts";

const DRAWS = 10;

/** The official rule: the first of ten random windows with enough rows, or else the fullest. */
export function cropOrigin(scene: Scene, generator: Generator, enoughRows = 2400): Origin {
  const [lastX, lastY] = lastOrigin(scene.size);
  let fullest = { origin: [0, 0] as Origin, rows: -1 };
  for (let draw = 0; draw < DRAWS && fullest.rows < enoughRows; draw++) {
    const origin: Origin = [generator.integer(lastX + 1), generator.integer(lastY + 1)];
    const rows = windowRows(scene, origin).length;
    if (rows > fullest.rows) fullest = { origin, rows };
  }
  return fullest.origin;
}

/** From BOS to EOS. */
export function cropTokens(scene: Scene, origin: Origin, codebook: number): number[] {
  return [...encode(windowRows(scene, origin), origin, codebook), eosToken(codebook)];
}
