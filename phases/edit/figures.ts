/** Measuring candidates and ranking them. "Not applicable" is kept apart from zero. */
import { fraction } from "../run/mod.ts";
import type { Mask } from "./cells.ts";

/** Drops float noise, so that figures equal on paper compare as equal. */
export function settle(value: number): number {
  return Math.round(value * 1e12) / 1e12;
}

/** How well masks match the gold ones, with their cells pooled. */
export function maskFigures(masks: readonly Mask[], goldMasks: readonly Mask[]) {
  let [cells, gold, predicted, both] = [0, 0, 0, 0];
  for (const [index, { cells: edits }] of goldMasks.entries()) {
    const mask = masks[index].cells;
    cells += edits.length;
    for (let cell = 0; cell < edits.length; cell++) {
      gold += edits[cell];
      predicted += mask[cell];
      both += mask[cell] & edits[cell];
    }
  }
  return {
    predicted,
    precision: fraction(both, predicted),
    recall: fraction(both, gold),
    f1: fraction(2 * both, gold + predicted),
    iou: fraction(both, gold + predicted - both),
    overEdit: fraction(predicted - both, cells - gold),
    underEdit: fraction(gold - both, gold),
    massError: fraction(Math.abs(predicted - gold), cells),
  };
}

/**
 * Best first, by criteria in order of importance. Lower wins, so negate those where higher is
 * better. Items that tie on every criterion keep their order.
 */
export function rankBy<T>(items: readonly T[], criteria: (item: T) => (number | string)[]): T[] {
  const keyed = items.map((item) => ({ item, key: criteria(item) }));
  keyed.sort(({ key: a }, { key: b }) => {
    const first = a.findIndex((value, index) => value !== b[index]);
    if (first === -1) return 0;
    return a[first] < b[first] ? -1 : 1;
  });
  return keyed.map(({ item }) => item);
}
