/** The audit as stages of one unit a scene. The `audit` command and the whole study both run these. */

import {
  type Batching,
  DEFAULT_SAMPLER,
  GaussianGpt,
  type ModelConfig,
  type Rollout,
  replayScene,
  type SamplerSettings,
} from "../../gaussiangpt/mod.ts";
import { defineJob, type Run } from "../../run/mod.ts";
import { batchingFor, decodersThatFit } from "../memory.ts";
import { asking } from "../rehearsal.ts";
import { sceneStates } from "../states.ts";
import { longestWindow, openScene, type SceneSource } from "../training/corpus.ts";
import type { Tables } from "./decide.ts";
import { countColumns, emptyReasons } from "./empty.ts";
import { type FitRow, fitGate } from "./fit.ts";
import { checkParser, type ParserRow, parserGate } from "./g0-parser.ts";
import { type CoverageRow, coverageGate, coverageRow } from "./g1-coverage.ts";
import { type JudgedGate, joinScenes, type SceneRow } from "./gate.ts";
import { type Measurement, measureScene } from "./measure.ts";

/** G0 checks one state in so many, token by token. A prime, so that it meets every kind of step. */
const PARSER_CHECK_EVERY = 199;
const LARGEST_JUMPS = 6;

export type Jump = SceneRow & Measurement;

export interface Audit {
  tables: Tables;
  /** The states whose two charts differ most. */
  jumps: Jump[];
  /** The scene of the largest jump, or else the first, for the report's map. */
  shown: { id: string; rollout: Rollout };
}

type AuditOptions = { sampler?: SamplerSettings; pastGates?: boolean; fit?: FitRow[] };
type Context = { config: ModelConfig; sampler: SamplerSettings };

/** A scene without steps gets those by which the sampler would have come to it. */
async function rolloutOf(source: SceneSource, { config, sampler }: Context): Promise<Rollout> {
  const scene = await openScene(source, config.codebook);
  return "steps" in scene ? (scene as Rollout) : replayScene(scene, config.codebook, sampler);
}

/** The model-free part: what G0 and G1 need of a scene. */
export async function surveyScene(rollout: Rollout, codebook: number) {
  const parser: ParserRow[] = [];
  const states: CoverageRow[] = [];
  for (const state of sceneStates(rollout)) {
    if (states.length % PARSER_CHECK_EVERY === 0) parser.push(await checkParser(state, codebook));
    states.push(coverageRow(rollout, state));
  }
  return { parser, states };
}

const surveyJob = defineJob(import.meta.url, "survey", (context: Context) => {
  return async (source: SceneSource) => {
    const { codebook } = context.config;
    const scenes = [countColumns(await openScene(source, codebook))];
    return { scenes, ...(await surveyScene(await rolloutOf(source, context), codebook)) };
  };
});

const largest = <Item extends Measurement>(items: Item[]) =>
  items.toSorted((a, b) => b.row.js - a.row.js).slice(0, LARGEST_JUMPS);

const effectsJob = defineJob(import.meta.url, "effects", (context: Context, weights, batching) => {
  const model = new GaussianGpt(context.config, weights);
  return async (source: SceneSource, tools) => {
    const each = asking(model, batching as Batching, tools);
    const rollout = await rolloutOf(source, context);
    const measured = await measureScene({ ...context.config, each }, rollout, tools.progress);
    return { rows: measured.map(({ row }) => row), jumps: largest(measured) };
  };
});

/** Runs the stages `survey` and `effects`, as far as the gates allow. `fit` is the check before. */
export async function runAudit(
  run: Run,
  model: GaussianGpt,
  scenes: readonly SceneSource[],
  { sampler = DEFAULT_SAMPLER, pastGates = false, fit }: AuditOptions,
): Promise<Audit> {
  const [{ config }, tokens] = [model, longestWindow(scenes)];
  const context = { config, sampler };
  const common = {
    context,
    units: scenes,
    key: ({ id }: SceneSource) => id,
    tuning: batchingFor(run, config, 1, tokens),
    maxWorkers: decodersThatFit(run.memory, config, tokens),
  };
  const stops = ({ status }: JudgedGate) => status === "fail" && !pastGates;

  const tables: Tables = { fit };
  async function finish(jumps: Jump[] = []): Promise<Audit> {
    const source = scenes.find(({ id }) => id === jumps[0]?.scene) ?? scenes[0];
    return { tables, jumps, shown: { id: source.id, rollout: await rolloutOf(source, context) } };
  }

  if (fit && stops(fitGate(fit))) return finish();
  const surveys = await run.stage({ name: "survey", job: surveyJob, ...common });
  tables.scenes = joinScenes(scenes, surveys, "scenes");
  for (const reason of emptyReasons(tables.scenes)) {
    console.error(`Warning: ${reason}. The model has hardly learned to build a scene.`);
    run.doesNotBind(reason);
  }
  tables.parser = joinScenes(scenes, surveys, "parser");
  if (stops(parserGate(tables.parser))) return finish();
  tables.states = joinScenes(scenes, surveys, "states");
  if (stops(coverageGate(tables.states))) return finish();
  const weights = model.stateDict();
  const effects = await run.stage({ name: "effects", job: effectsJob, weights, ...common });
  tables.effects = joinScenes(scenes, effects, "rows");
  return finish(largest(joinScenes(scenes, effects, "jumps")));
}
