/** Event JS, NLL and entropy on the states of a real scene that training never saw. */

import { type Generator, noGrad, portable, scope } from "../../../engine/mod.ts";
import {
  columnIndex,
  EXIT,
  type GaussianGpt,
  type Rollout,
  windowRows,
} from "../../gaussiangpt/mod.ts";
import { finite, mean, total } from "../../run/mod.ts";
import { coupledDivergence, jensenShannon } from "../divergence.ts";
import { covariatesOf, type Observation } from "../matching.ts";
import { secondOrigin } from "../pairs.ts";
import { sameColumn, stepKind } from "../states.ts";
import { predict, type Side } from "../training/predictions.ts";
import {
  finalState,
  holdsStart,
  type PairedSequence,
  pairStretch,
  stretchesOf,
} from "../training/sequences.ts";

export type HeldOutScene = Awaited<ReturnType<typeof scoreHeldOut>>;

/** `[slots][21]` log-probabilities. */
async function eventRows(model: GaussianGpt, sequence: PairedSequence, side: Side) {
  using _scope = scope();
  using _noGrad = noGrad();
  const flat = await predict(model, [{ sequence, slots: sequence.slots }], side).events.data();
  return sequence.slots.map((_, i) =>
    Array.from(flat.subarray(i * (EXIT + 1), (i + 1) * (EXIT + 1))),
  );
}

/** Float32 logarithms give chances that sum to 1 only roughly. */
function chancesOf(logs: number[]): number[] {
  const weights = logs.map(portable.exp);
  return weights.map((weight) => weight / total(weights));
}

const entropyOf = (p: number[]) => -total(p.map((x) => (x > 0 ? x * portable.log(x) : 0)));

/** NLL and entropy are means of the two charts. */
async function scoreSlots(model: GaussianGpt, sequence: PairedSequence) {
  const logsA = await eventRows(model, sequence, 0);
  const logsB = await eventRows(model, sequence, 1);
  return sequence.slots.map(({ target, event }, i) => {
    const [a, b] = [logsA[i], logsB[i]].map(chancesOf);
    const nll = finite(-(logsA[i][event] + logsB[i][event]) / 2, "a held-out event's NLL");
    const entropy = (entropyOf(a) + entropyOf(b)) / 2;
    return { target, js: jensenShannon(a, b), coupled: coupledDivergence(a, b), nll, entropy };
  });
}

/** Scores up to `count` stretches, each under the sampler's origin and the gates' second origin. */
export async function scoreHeldOut(
  model: GaussianGpt,
  rollout: Rollout,
  count: number,
  generator: Generator,
) {
  // Sums over all the position slots of the chosen target columns.
  const sums = { slots: 0, js: 0, nll: 0, entropy: 0 };
  // Retries aside: the origin changes, the sum of their coupled divergences, and each state's mean JS.
  const scene = { ...sums, changes: 0, coupled: 0, states: [] as Observation[] };
  const stretches = stretchesOf(rollout);
  for (const chosen of generator.permutation(stretches.length).slice(0, count)) {
    const stretch = stretches[chosen];
    const { origin, targets } = stretch;
    const other = secondOrigin(finalState(rollout, stretch), origin, rollout.size);
    if (!other || !holdsStart(other, stretch)) continue;
    const sequence = pairStretch(rollout, stretch, other, model.config.codebook);
    const slots = await scoreSlots(model, sequence);
    scene.slots += slots.length;
    for (const sum of ["js", "nll", "entropy"] as const) {
      scene[sum] += total(slots.map((slot) => slot[sum]));
    }
    for (const target of targets) {
      if (rollout.steps[columnIndex(rollout.size, target)].retried) continue;
      const own = slots.filter((slot) => sameColumn(slot.target, target));
      const originChange = stepKind(rollout, target) === "origin_change";
      if (originChange) {
        scene.changes++;
        scene.coupled += own[0].coupled;
      }
      scene.states.push({
        ...covariatesOf({ rows: windowRows(rollout, origin, target), target }, origin),
        originChange,
        value: mean(own.map((slot) => slot.js)) ?? 0,
        exact: `${other[0] - origin[0]},${other[1] - origin[1]}`,
      });
    }
  }
  return scene;
}
