/** The scalar steps of attention, for its plain path and for the CPU's fused one. */
import { formula } from "../formula.ts";
import { exp } from "../special.ts";

export const OVER = formula((a, b) => a.div(b));
export const HIDE_FUTURE = formula((score, query, key) => query.ifLess(key, -Infinity, score));
export const WEIGHT = formula((score, scale, shift) => exp(score.sub(shift).mul(scale)));
export const SOFTMAX_GRADIENT = formula((p, g, along, scale) => p.mul(g.sub(along)).mul(scale));
