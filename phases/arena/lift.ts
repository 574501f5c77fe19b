/**
 * The lift: from views alone, it picks one pair for each demonstration, so that each output agrees
 * with its input and all the pairs seem to follow one rule.
 */
import { cellAt, type Pair, pairKey, sameShape } from "../arc/mod.ts";
import type { Budget } from "../solver/mod.ts";
import { type Pairing, pairingsOf, type ViewPair } from "./pairings.ts";

const BUCKETS = 1024;
const STEPS = [
  [-1, 0],
  [1, 0],
  [0, -1],
  [0, 1],
];
/** For each lift in turn: what agreement within a pair counts for, beside likeness between pairs. */
const AGREEMENT_WEIGHTS = [1, 0.1, 100];

/** What a pair does, as hashed counts of small events. It has unit length: [BUCKETS]. */
function profileOf({ input, output }: Pair): Float64Array {
  const counts = new Float64Array(BUCKETS);
  const note = (kind: number, a: number, b: number, c: number) => {
    counts[Math.imul(((kind * 13 + a) * 13 + b) * 13 + c + 1, 0x9e3779b1) >>> 22]++;
  };
  const { height, width } = input;
  for (let y = 0; y < output.height; y++) {
    for (let x = 0; x < output.width; x++) {
      const color = cellAt(output, y, x);
      if (!sameShape(input, output)) {
        // The input's cells from which a resized output tends to take this one.
        const tile = 5 * Math.floor(y / height) + Math.floor(x / width);
        const [row, column] = [y % height, x % width];
        const [first, last] = [
          cellAt(input, row, column),
          cellAt(input, y + height - output.height, x + width - output.width),
        ];
        const scaled = cellAt(
          input,
          Math.floor((y * height) / output.height),
          Math.floor((x * width) / output.width),
        );
        const mirrors =
          +(color === cellAt(input, height - 1 - row, column)) +
          2 * +(color === cellAt(input, row, width - 1 - column));
        note(0, color, first, last);
        note(1, +!color, +(color === scaled), +(color === first));
        note(20 + tile, +!color, +(color === first), mirrors);
        continue;
      }
      const own = cellAt(input, y, x);
      if (own === color) continue;
      note(2, own, color, 0);
      note(
        3,
        +!color,
        +(color === cellAt(input, height - 1 - y, x)),
        +(color === cellAt(input, y, width - 1 - x)),
      );
      for (let d = 0; d < 4; d++) {
        const [dy, dx] = STEPS[d];
        let far = 1;
        while (cellAt(input, y + far * dy, x + far * dx, 10) === own) far++;
        const seen = cellAt(input, y + far * dy, x + far * dx, 10);
        note(4 + d, own, color, seen);
        // The same without colours' names, for rules whose colours vary.
        note(
          8 + d,
          +!color + 2 * +(far === 1),
          seen === 10 ? 2 : +(seen === color),
          +(cellAt(output, y + dy, x + dx, 10) === color),
        );
      }
    }
  }
  const total = counts.reduce((sum, count) => sum + count, 0) || 1;
  return counts.map((count) => Math.sqrt(count / total));
}

interface Option extends Pairing {
  readonly profile: Float64Array;
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < BUCKETS; i++) sum += a[i] * b[i];
  return sum;
}

/** Starting from one option, each demonstration in turn takes the option most like the others'. */
function settle(options: readonly Option[][], seed: number, weight: number, budget: Budget) {
  const chosen = options.map((own, d) => (d === seed ? own[0] : undefined));
  const scores = options.map(() => 0);
  for (let turn = 1; turn <= 2 * options.length; turn++) {
    const d = (seed + turn) % options.length;
    const others = chosen.flatMap((option, i) => (option && i !== d ? [option.profile] : []));
    const centre = new Float64Array(BUCKETS).map(
      (_, i) => others.reduce((sum, profile) => sum + profile[i], 0) / (others.length || 1),
    );
    const values = options[d].map(
      ({ profile, agreement }) => dot(profile, centre) + weight * agreement,
    );
    scores[d] = Math.max(...values);
    chosen[d] = options[d][values.indexOf(scores[d])];
    budget.spend(BUCKETS * (10 + options[d].length));
  }
  return { chosen: chosen as Option[], score: scores.reduce((sum, score) => sum + score) };
}

/** Up to three different sets of demonstrations that have these views, the likeliest first. */
export function lift(views: readonly ViewPair[], budget: Budget): Pair[][] {
  if (views.length === 0) return [[]];
  const options = views.map((pair) =>
    pairingsOf(pair, budget).map((pairing) => {
      budget.spend(8 * BUCKETS + 30 * pairing.output.cells.length);
      return { ...pairing, profile: profileOf(pairing) };
    }),
  );
  const lifts = AGREEMENT_WEIGHTS.map((weight) => {
    const [best] = options
      .slice(0, 3)
      .map((_, seed) => settle(options, seed, weight, budget))
      .sort((a, b) => b.score - a.score);
    return best.chosen.map(({ input, output }) => ({ input, output }));
  });
  return [...new Map(lifts.map((pairs) => [pairs.map(pairKey).join(), pairs])).values()];
}
