/** The scalar steps of attention, for each of the ways in which it is computed. */
import { formula } from "../formula.ts";
import { exp } from "../special.ts";

/** Where a running maximum starts. From -∞, a row of hidden scores would give ∞ - ∞. */
export const LOWEST = Math.fround(-3.4028234e38);

/** A query that may see no key has a total weight of 0, and gives zeros. */
export const OVER = formula((sum, total) => total.ifEqual(0, 0, sum.div(total)));
/** A negative entry means that a bias was given as the mask, which must not pass for "may look". */
export const HIDE = formula((score, mask) =>
  mask.ifEqual(0, -Infinity, mask.ifLess(0, NaN, score)),
);
export const HIDE_FUTURE = formula((score, query, key) => query.ifLess(key, -Infinity, score));
export const WEIGHT = formula((score, scale, shift) => exp(score.sub(shift).mul(scale)));
export const SOFTMAX_GRADIENT = formula((p, g, along, scale) => p.mul(g.sub(along)).mul(scale));
