/** The audit as stages of one unit a scene. The `audit` command and the whole study both run these. */

import { Generator, scope } from "../../../engine/mod.ts";
import type { Job } from "../../run/mod.ts";
import { defineJob, type Run } from "../../run/mod.ts";
import { contextFreeLoss } from "../baseline.ts";
import { cropOrigin, cropTokens } from "../crops.ts";
import { Decoder } from "../decoder.ts";
import { loadScene, type SceneFile } from "../files/scenes.ts";
import { replayScene } from "../generate.ts";
import { GaussianGpt } from "../model.ts";
import type { SamplerSettings } from "../sampler.ts";
import type { Rollout, Scene } from "../scene.ts";
import type { SeamScale } from "../seam.ts";
import { sceneStates } from "../states.ts";
import type { ModelConfig } from "../weights.ts";
import { type Branch, branchOf, decideGates, type Gates, type Tables } from "./decide.ts";
import { fitGate } from "./fit.ts";
import { checkParser, type ParserRow, parserGate } from "./g0-parser.ts";
import { type CoverageRow, coverageGate, coverageRow } from "./g1-coverage.ts";
import { effectGate } from "./g2-effect.ts";
import { featureRows } from "./g3-features.ts";
import type { Gate, SceneRow } from "./gate.ts";
import { type Measurement, measureScene } from "./measure.ts";

/** G0 checks one state in so many, token by token. A prime, so that it meets every kind of step. */
const PARSER_CHECK_EVERY = 199;
export const LARGEST_JUMPS = 6;

export interface AuditScene {
  id: string;
  family: string;
  /** A scene without steps gets those by which the sampler would have come to it. */
  source: Rollout | Scene | SceneFile;
}

export interface AuditRequest {
  model: GaussianGpt;
  scenes: readonly AuditScene[];
  sampler: SamplerSettings;
  /** Whether the scenes come from elsewhere, so that the model must first show that it fits them. */
  given: boolean;
  pastGates: boolean;
  seamScale?: SeamScale;
  maxWorkers?: number;
}

export type Jump = SceneRow & Measurement;

export interface Audit {
  branch: Branch;
  gates: Gates;
  tables: Tables;
  /** The states whose two charts differ most. */
  jumps: Jump[];
  /** The scene of the largest jump, or else the first, for the report's map. */
  shown: { id: string; rollout: Rollout };
}

interface Context {
  config: ModelConfig;
  sampler: SamplerSettings;
}

const sceneOf = ({ source }: AuditScene, { codebook }: ModelConfig) =>
  "path" in source ? loadScene(source, codebook) : source;

async function rolloutOf(unit: AuditScene, { config, sampler }: Context): Promise<Rollout> {
  const scene = sceneOf(unit, config);
  return "steps" in scene ? (scene as Rollout) : replayScene(scene, config.codebook, sampler);
}

const fitJob = defineJob(
  import.meta.url,
  "fit",
  ({ config }: Context, weights) =>
    async (unit: AuditScene) => {
      using _ = scope();
      const scene = sceneOf(unit, config);
      const crop = cropTokens(
        scene,
        cropOrigin(scene, new Generator("fit check")),
        config.codebook,
      );
      return { crop, loss: await new Decoder(new GaussianGpt(config, weights)).loss(crop) };
    },
);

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

const surveyJob = defineJob(
  import.meta.url,
  "survey",
  (context: Context) => async (unit: AuditScene) =>
    surveyScene(await rolloutOf(unit, context), context.config.codebook),
);

const largest = <Item extends Measurement>(items: Item[]) =>
  items.toSorted((a, b) => b.row.js - a.row.js).slice(0, LARGEST_JUMPS);

const effectsJob = defineJob(
  import.meta.url,
  "effects",
  (context: Context, weights) => async (unit: AuditScene, tools) => {
    using _ = scope();
    const decoder = new Decoder(new GaussianGpt(context.config, weights));
    const measured = await measureScene(decoder, await rolloutOf(unit, context), tools.progress);
    return { rows: measured.map(({ row }) => row), jumps: largest(measured) };
  },
);

/** Runs the stages `fit`, `survey` and `effects`, as far as the gates allow. */
export async function runAudit(run: Run, request: AuditRequest): Promise<Audit> {
  const { model, scenes, sampler, maxWorkers } = request;
  const context = { config: model.config, sampler };
  const stage = <Value>(job: Job<Context, AuditScene, Value>) =>
    run.stage({
      name: job.name,
      job,
      context,
      units: scenes,
      key: ({ id }) => id,
      weights: model.weights,
      maxWorkers,
    });
  const labelled = <Row>(byScene: Row[][]): (SceneRow & Row)[] =>
    byScene.flatMap((rows, i) =>
      rows.map((row) => ({ scene: scenes[i].id, family: scenes[i].family, ...row })),
    );
  const stops = (gate: Gate) => gate.status === "fail" && !request.pastGates;

  const tables: Tables = {};
  async function finish(jumps: Jump[] = []): Promise<Audit> {
    const gates = decideGates(tables);
    const unit = scenes.find(({ id }) => id === jumps[0]?.scene) ?? scenes[0];
    const shown = { id: unit.id, rollout: await rolloutOf(unit, context) };
    return { branch: branchOf(gates), gates, tables, jumps, shown };
  }

  if (request.given) {
    const fits = await stage(fitJob);
    const baseline = contextFreeLoss(
      fits.map(({ crop }) => crop),
      model.config.codebook,
    );
    tables.fit = labelled(
      fits.map(({ crop, loss }) => [
        { tokens: crop.length - 1, model_loss: loss, context_free_loss: baseline(crop) },
      ]),
    );
    if (stops(fitGate(tables.fit))) return finish();
  }

  const surveys = await stage(surveyJob);
  tables.parser = labelled(surveys.map(({ parser }) => parser));
  if (stops(parserGate(tables.parser))) return finish();
  tables.states = labelled(surveys.map(({ states }) => states));
  if (stops(coverageGate(tables.states))) return finish();

  const effects = await stage(effectsJob);
  tables.effects = labelled(effects.map(({ rows }) => rows));
  if (!stops(effectGate(tables.effects)))
    tables.features = featureRows(tables.effects, request.seamScale);
  return finish(largest(labelled(effects.map(({ jumps }) => jumps))));
}
