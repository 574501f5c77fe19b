/** What the stages ask of a model, counted in tokens. Nothing here takes a measurement. */

import {
  type Column,
  columnAt,
  type ModelConfig,
  POSITIONS,
  type Rollout,
  replayScene,
  type SamplerSettings,
  type SceneSize,
  WINDOW,
  windowRows,
} from "../../gaussiangpt/mod.ts";
import { total } from "../../run/mod.ts";
import type { Batch } from "../training/loss.ts";
import { type Stretch, stretchesOf } from "../training/sequences.ts";

/** Scenes are taken to be equally full everywhere. */
export interface SceneKind {
  size: SceneSize;
  rowsPerColumn: number;
}

/** `times` over, the model goes from the token at `from` to the one at `to`. */
export interface Span {
  from: number;
  to: number;
  times: number;
}

/** Prompts are read many tokens at a time. A step is one token, with its logits and a draw. */
export type Decoding = Record<"reads" | "steps", Span[]>;

export const tokensOf = (spans: readonly Span[]): number =>
  total(spans.map(({ from, to, times }) => (to - from) * times));

/** The mean number of tokens that those of the spans attend to. */
export const contextOf = (spans: readonly Span[]): number =>
  tokensOf(spans.map((span) => ({ ...span, times: (span.times * (span.from + span.to)) / 2 }))) /
  Math.max(1, tokensOf(spans));

export const windowTokensOf = ({ rowsPerColumn }: SceneKind): number =>
  Math.ceil(2 + 2 * rowsPerColumn * WINDOW * WINDOW);

export const columnsOf = ({ size }: Pick<SceneKind, "size">) => size[0] * size[1];
export const statesOf = ({ size }: SceneKind) => size[0] * Math.max(0, size[1] - WINDOW);
export const joined = (parts: Decoding[]): Decoding => ({
  reads: parts.flatMap(({ reads }) => reads),
  steps: parts.flatMap(({ steps }) => steps),
});

type Call = Stretch & { from: number; to: number };

/** The sampler's calls, with the length of each one's sequence before and after its own rows. */
async function callsOf({ size, rowsPerColumn }: SceneKind, sampler: SamplerSettings) {
  const all = Array.from({ length: size[0] * size[1] }, (_, index) => columnAt(size, index));
  // With one row in each column, counting rows counts columns.
  const columns = all.map(([x, y]) => [[x, y, 0, 0] as const]);
  const rollout: Rollout = await replayScene({ size, columns }, 2, sampler);
  const measured = ({ origin, targets }: Stretch): Call => {
    const from = 1 + 2 * rowsPerColumn * windowRows(rollout, origin, targets[0]).length;
    return { origin, targets, from, to: from + 2 * rowsPerColumn * targets.length };
  };
  const stepOf = ([x, y]: Column) => rollout.steps[x * size[1] + y];
  const bootstrap = Map.groupBy(
    all.filter((column) => stepOf(column).bootstrap),
    ([x]) => Math.max(x, WINDOW - 1),
  );
  const first = [...bootstrap.values()].map((targets) =>
    measured({ origin: stepOf(targets[0]).origin ?? [0, 0], targets }),
  );
  return { bootstrap: first, main: stretchesOf(rollout).map(measured) };
}

/** What each call must read, if the prompts under the last so many origins are cached. */
function promptsOf(calls: readonly Call[], caches: number): Span[] {
  const cached = new Map<string, number>();
  return calls.map(({ origin, from, to }) => {
    const known = cached.get(`${origin}`) ?? 0;
    cached.delete(`${origin}`);
    cached.set(`${origin}`, to);
    if (cached.size > caches) cached.delete([...cached.keys()][0]);
    return { from: Math.min(known, from), to: from, times: 1 };
  });
}

/** Generating one scene. Every call ends in a step whose token is thrown away. */
export async function generation(scene: SceneKind, sampler: SamplerSettings, caches: number) {
  const calls = Object.values(await callsOf(scene, sampler)).flat();
  const steps = calls.map(({ from, to }) => ({ from, to: to + 1, times: 1 }));
  return { reads: promptsOf(calls, caches), steps } satisfies Decoding;
}

/** The audit of one scene: under two origins, each state's events and its first row's feature. */
export async function effects(scene: SceneKind, sampler: SamplerSettings, controls: number) {
  const { main } = await callsOf(scene, sampler);
  const requests = 1 + Math.min(1, scene.rowsPerColumn);
  const whole = main.map((call) => ({ ...call, from: call.to }));
  const reads = promptsOf(whole, Infinity).map((span) => ({ ...span, times: 2 }));
  // A control reads its prompt three more times.
  reads.push(
    ...main.map(({ from }) => ({ from: 0, to: from, times: (3 * controls) / main.length })),
  );
  const steps = main.map(({ from, targets }) => ({
    from,
    to: from + 1,
    times: 2 * requests * targets.length,
  }));
  return { reads, steps } satisfies Decoding;
}

/** Scoring so many random stretches of a held-out scene, each under two origins. */
export async function heldOut(scene: SceneKind, sampler: SamplerSettings, stretches: number) {
  const { main } = await callsOf(scene, sampler);
  const times = 2 * Math.min(1, stretches / main.length);
  const reads = main.map(({ to }) => ({ from: 0, to, times }));
  const steps = main.map(({ to, targets }) => ({ from: to, to: to + targets.length, times }));
  return { reads, steps } satisfies Decoding;
}

/** The multiply-adds of a batch's loss and gradient. A gradient takes twice a forward pass. */
export function trainingOperations(config: ModelConfig, batch: Batch, recompute: boolean): number {
  const { layers, width, codebook } = config;
  const layer = (tokens: number) => tokens * width * (12 * width + tokens);
  const passes = recompute ? 4 : 3;
  const head = (3 * batch.crop.length * width * (POSITIONS + codebook)) / 2;
  // The teacher takes one more pass. Of the last layer, both need little but the keys and values.
  const stretches = batch.selections.map(({ sequence }) => {
    const { length } = sequence.charts[0].tokens;
    return (passes + 1) * ((layers - 1) * layer(length) + 2 * length * width * width);
  });
  return passes * layers * layer(batch.crop.length) + head + total(stretches);
}
