/** Shares and means in which "not applicable" is kept apart from zero. */
import { type Figure, fraction, total } from "../run/mod.ts";
import type { Mask } from "./cells.ts";

/** The mean of the figures that apply; a flag counts as 0 or 1. */
export function mean(figures: readonly (Figure | boolean)[]): Figure {
  const known = figures.filter((figure) => figure !== null).map(Number);
  return fraction(total(known), known.length);
}

/** Drops float noise, so that figures equal on paper compare as equal. */
export function settle(value: number): number {
  return Math.round(value * 1e12) / 1e12;
}

/** Cell counts of a predicted mask against the gold one. */
type Overlap = { cells: number; gold: number; predicted: number; both: number };

/** Pools the cells of several masks. */
export function overlap(predicted: readonly Mask[], gold: readonly Mask[]): Overlap {
  const counts = { cells: 0, gold: 0, predicted: 0, both: 0 };
  for (const [index, { cells: edits }] of gold.entries()) {
    const mask = predicted[index].cells;
    counts.cells += edits.length;
    for (let cell = 0; cell < edits.length; cell++) {
      counts.gold += edits[cell];
      counts.predicted += mask[cell];
      counts.both += mask[cell] & edits[cell];
    }
  }
  return counts;
}

export function maskFigures({ cells, gold, predicted, both }: Overlap) {
  return {
    precision: fraction(both, predicted),
    recall: fraction(both, gold),
    f1: fraction(2 * both, gold + predicted),
    iou: fraction(both, gold + predicted - both),
    overEdit: fraction(predicted - both, cells - gold),
    underEdit: fraction(gold - both, gold),
    massError: fraction(Math.abs(predicted - gold), cells),
  };
}
