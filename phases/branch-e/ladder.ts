/**
 * The smallest repair of the signature. The rungs are tested in a fixed order, until one does not
 * pass. A false pass then needs the first rung that is not enough to pass its own test, so its chance
 * is no greater than with one rung.
 */
import { mean } from "../run/mod.ts";
import { PRIMARY } from "./arms.ts";
import type { Scored } from "./score.ts";
import { trialOf } from "./verdict.ts";

/** What an arm forgets of a task's demonstrations, on average. */
function bitsOf(scored: readonly Scored[], arm: string): number {
  const whole = scored.filter(({ lane }) => lane === "pttest");
  return mean(whole.map(({ predictions }) => predictions.get(arm)?.bits ?? 0)) ?? 0;
}

/** The verdicts after which an arm can be judged. */
const JUDGED = ["branch_e_support", "branch_e_bounded_failure", "branch_e_inconclusive"];

/** The ladder's part of the receipt. `branch` is the verdict on the signature itself. */
export function ladderOf(
  scored: readonly Scored[],
  { ladder, bar }: { ladder: readonly string[]; bar: number },
  branch: string,
) {
  if (!JUDGED.includes(branch)) return { verdict: "ladder_not_judged", cheapest: null, rungs: [] };
  const outcomes = ladder.map((rung) => trialOf(scored, rung, bar).outcome);
  const rungs = ladder.map((rung, i) => ({
    rung,
    bits_forgotten: bitsOf(scored, rung),
    bits_given_back: bitsOf(scored, PRIMARY) - bitsOf(scored, rung),
    own_test: outcomes[i],
    passes: outcomes.slice(0, i + 1).every((outcome) => outcome === "support"),
  }));
  if (branch === "branch_e_support") return { verdict: "ladder_not_needed", cheapest: null, rungs };
  // Of equally cheap rungs, the later is taken.
  const cheapest = rungs
    .filter(({ passes }) => passes)
    .sort((a, b) => b.bits_given_back - a.bits_given_back)
    .at(-1);
  const verdict = cheapest ? "ladder_repair" : "ladder_no_repair";
  return { verdict, cheapest: cheapest?.rung ?? null, rungs };
}
