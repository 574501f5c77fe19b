/** Asks the frozen model about every paired state of a scene, under both of its origins. */

import { Generator } from "../../../engine/mod.ts";
import {
  type Chart,
  chartOf,
  columnIndex,
  DEFAULT_SAMPLING,
  type Dropout,
  eosToken,
  eventsFromLogits,
  type Origin,
  type Rollout,
  type TokenModel,
  tokenChances,
  windowRows,
} from "../../gaussiangpt/mod.ts";
import { type Figure, total } from "../../run/mod.ts";
import { coupledDivergence, jensenShannon } from "../divergence.ts";
import { chartPair, secondOrigin } from "../pairs.ts";
import type { EachItem } from "../rehearsal.ts";
import { type SeamScale, seamBetween, seamScale, seamScore } from "../seam.ts";
import { type SceneState, sceneStates } from "../states.ts";
import { type StateRow, stateRow } from "./g1-coverage.ts";

const CONTROL_DROPOUT = 0.1;
/** Each control reads whole prompts again, so only this many states of a scene get them. */
const CONTROLS_PER_SCENE = 4;

export type Measurement = ReturnType<typeof compare>;
export type EffectRow = Measurement["row"];

/** Without the `scale` of real scenes, seams are standardised among themselves. */
export function seamScores(rows: readonly EffectRow[], scale?: SeamScale): number[] {
  const seams = rows.map((row) => ({ deficit: row.seam_deficit, jump: row.seam_jump }));
  const standard = scale ?? seamScale(seams);
  return seams.map((seam) => seamScore(seam, standard));
}

type PairedState = SceneState & { second: Origin };

export async function measureScene(
  { codebook, each }: { codebook: number; each: EachItem },
  rollout: Rollout,
  progress?: (done: number) => void,
): Promise<Measurement[]> {
  // A prompt can hold thousands of rows, so it is made again when it is needed.
  const states = Array.from(sceneStates(rollout), (state) => {
    const second = secondOrigin(state, state.origin, rollout.size);
    return second ? [{ ...state, rows: [], second, readings: [] as Reading[] }] : [];
  }).flat();
  const whole = (state: PairedState) => ({
    ...state,
    rows: windowRows(rollout, state.origin, state.target),
  });

  // Under one pair of origins each prompt extends the one before, so one cache serves them all.
  const runs = [...Map.groupBy(states, ({ origin, second }) => `${origin} ${second}`).values()];
  const sides = runs.flatMap((run) => [0, 1].map((side) => ({ run, side })));
  let done = 0;
  await each(sides, async ({ run, side }, model) => {
    for (const state of run) {
      const pair = chartPair(whole(state), state.origin, state.second, codebook);
      state.readings[side] = await read(model, state, pair[side]);
      progress?.(++done / (2 * states.length));
    }
  });
  const measured = states.map((state) => compare(rollout, whole(state), state.readings, codebook));

  for (const [i, { row, events }] of measured.entries()) {
    const other = measured[(i + (measured.length >> 1)) % measured.length];
    if (other.row !== row) row.other_state_js = jensenShannon(events[0], other.events[0]);
  }
  await each(controlStates(measured), (one, model) => addControls(model, rollout, one));
  return measured;
}

const isRealMove = ({ kind, retried }: StateRow) => kind === "origin_change" && !retried;

/**
 * Origin changes, where the jump is claimed to be. Evenly spaced ones would all share one y. A scene
 * that has none still has other states replayed.
 */
function controlStates(measured: Measurement[]): Measurement[] {
  const changes = measured.filter(({ row }) => isRealMove(row));
  const pool = changes.length > 0 ? changes : measured;
  const generator = new Generator(`control states ${total(pool.map(({ row }) => row.context))}`);
  const chosen = generator.permutation(pool.length).slice(0, CONTROLS_PER_SCENE);
  return Array.from(chosen, (i) => pool[i]);
}

type Reading = Awaited<ReturnType<typeof read>>;

async function read(model: TokenModel, { answer }: SceneState, chart: Chart) {
  const { tokens, targetToken } = chart;
  const logits = await model.nextLogits(tokens);
  const featureLogits =
    answer[0] && (await model.nextLogits([...tokens, targetToken + answer[0][2]]));
  return {
    events: await eventsFromLogits(logits, chart),
    eventsAsSampled: await eventsFromLogits(logits, chart, DEFAULT_SAMPLING),
    // The feature's distribution at the column's first row; null for a column that stayed empty.
    features: featureLogits ? await tokenChances(featureLogits) : null,
  };
}

/** A row of effects.csv, and the events under the state's own origin and under the second. */
function compare(rollout: Rollout, state: PairedState, [a, b]: Reading[], codebook: number) {
  const before = rollout.columns[columnIndex(rollout.size, state.target) - 1];
  const seam = seamBetween(state.answer, before, codebook);
  const row = {
    ...stateRow(rollout, state, state.second),
    js: jensenShannon(a.events, b.events),
    js_default_sampling: jensenShannon(a.eventsAsSampled, b.eventsAsSampled),
    coupled_divergence: coupledDivergence(a.events, b.events),
    feature_js: a.features && b.features && jensenShannon(a.features, b.features),
    // Between the column, as committed, and the one before it along y.
    seam_deficit: seam.deficit,
    seam_jump: seam.jump,
    // Against the state half a scene away: other evidence, as a negative control.
    other_state_js: null as Figure,
    replay_js: null as Figure,
    dropout_js: null as Figure,
  };
  return { row, events: [a.events, b.events] };
}

/** The same chart again: from an emptied cache and, at an origin change, twice under dropout. */
async function addControls(model: TokenModel, rollout: Rollout, { row, events }: Measurement) {
  const [target, origin] = [[row.x, row.y] as const, [row.origin_x, row.origin_y] as const];
  const rows = windowRows(rollout, origin, target);
  const chart = chartOf({ rows, target }, origin, model.codebook);
  const again = async (dropout?: Dropout) =>
    eventsFromLogits(await model.nextLogits(chart.tokens, dropout), chart);
  await model.nextLogits([eosToken(model.codebook)]);
  row.replay_js = jensenShannon(events[0], await again());
  if (!isRealMove(row)) return;
  const dropout = { rate: CONTROL_DROPOUT, generator: new Generator(`dropout control ${target}`) };
  row.dropout_js = jensenShannon(await again(dropout), await again(dropout));
}
