/** Retention: how many questions an arm solves, over how many of the same the raw arm does. */
import {
  bootstrap,
  type Figure,
  fraction,
  type Interval,
  interval,
  intervalRule,
  mean,
  percentileInterval,
  total,
} from "../run/mod.ts";
import { RAW } from "./arms.ts";
import { askedOf, only, type Scored, wins } from "./score.ts";

/** The intervals' level, in percent. Each end is thus a one-sided test at 0.05. */
export const LEVEL = 90;
const SEED = "branch-e";

/** Whether an arm solved a question, and whether the raw arm did, as 1 or 0. */
type Mark = readonly [own: number, raw: number];

const ratio = (marks: readonly Mark[]): Figure =>
  fraction(total(marks.map(([own]) => own)), total(marks.map(([, raw]) => raw)));

export function retention(rows: readonly Scored[], arm: string): Figure {
  const asked = askedOf(rows, arm);
  return fraction(wins(asked, arm), wins(asked, RAW));
}

const repeated = (count: number, mark: Mark): Mark[] => new Array(count).fill(mark);

/**
 * Resamples with few losses vary too little. So the ratio's interval is widened to hold the exact
 * one of the share of the raw arm's wins that was kept, with the gains added.
 */
function intervalOf(kept: number, lost: number, gained: number): Interval | null {
  const won = [...repeated(kept, [1, 1]), ...repeated(lost, [0, 1])];
  const shares = won.map(([own]) => own);
  const exact = interval(bootstrap(shares, mean, { seed: SEED }), LEVEL);
  if (!exact) return null;
  const paired = interval(
    bootstrap([...won, ...repeated(gained, [1, 0])], ratio, { seed: SEED }),
    LEVEL,
  );
  const gain = gained / won.length;
  return {
    estimate: (kept + gained) / won.length,
    low: Math.max(0, Math.min(exact.low + gain, paired?.low ?? Infinity)),
    high: Math.max(exact.high + gain, paired?.high ?? 0),
  };
}

const known = new Map<string, Interval | null>();

/** An arm's retention with its interval. There is none if the raw arm solved under two questions. */
export function keptBy(rows: readonly Scored[], arm: string): Interval | null {
  const asked = askedOf(rows, arm);
  if (arm === RAW) return wins(asked, RAW) > 0 ? { estimate: 1, low: 1, high: 1 } : null;
  // A result of the first registration is verified by that one's rule.
  if (intervalRule() === "percentile") {
    const marks = asked.map((row): Mark => [wins([row], arm), wins([row], RAW)]);
    return percentileInterval(bootstrap(marks, ratio, { seed: SEED, resamples: 10_000 }), LEVEL);
  }
  const lost = only(asked, RAW, arm);
  const counts = [wins(asked, RAW) - lost, lost, only(asked, arm, RAW)] as const;
  return known.getOrInsertComputed(counts.join(), () => intervalOf(...counts));
}
