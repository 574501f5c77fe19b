/** `generate`: scenes from the official large-scene sampler, as sidecars, a table and pictures. */

import {
  columnAt,
  loadScene,
  type Rollout,
  sidecarFiles,
  sidecarName,
  windowRows,
} from "../../gaussiangpt/mod.ts";
import { hashFile, memoryBudget, type StoredResult, type Study, total } from "../../run/mod.ts";
import { decodersThatFit } from "../memory.ts";
import { meshFiles, scenesReport } from "../report/scenes.ts";
import { type RolloutSettings, runRollouts } from "../rollouts.ts";
import { stepKind } from "../states.ts";
import { fromTable, toTable } from "../tables.ts";
import { COMMON, inputOptions, SCRIPT } from "./inputs.ts";
import {
  addModelOptions,
  addRolloutOptions,
  type ModelOptions,
  openModel,
  type RolloutOptions,
  rolloutOptions,
  rolloutSettings,
  shardsFor,
} from "./options.ts";

/** A column's origin and the scene's rows give its state: see `windowRows`. */
function stateRows(rollout: Rollout, index: number) {
  return rollout.steps.map(({ origin, bootstrap, retried }, place) => {
    const column = columnAt(rollout.size, place);
    return {
      scene: sidecarName(index),
      x: column[0],
      y: column[1],
      origin_x: origin?.[0] ?? null,
      origin_y: origin?.[1] ?? null,
      kind: bootstrap ? "bootstrap" : stepKind(rollout, column),
      retried,
      context: origin && windowRows(rollout, origin, column).length,
      rows: rollout.columns[place].length,
    };
  });
}

const REASONS = ["generated scenes decide no gate"];

type Settings = RolloutSettings & { weights?: string };

async function outcomeOf(rollouts: Rollout[], settings: Settings, inputs: StoredResult["inputs"]) {
  const { size, seed, sampler, sampling } = settings;
  const metadata = {
    scene_cols: [...size],
    x_offset: sampler.xOffset,
    y_offset: sampler.yOffset,
    y_range: sampler.yRange,
    temperature: sampling.temperature,
    top_p: sampling.topP,
    top_k: sampling.topK ?? null,
    seed,
  };
  const states = rollouts.flatMap(stateRows);
  const counts = {
    scenes: rollouts.length,
    columns: states.length,
    rows: total(states.map(({ rows }) => rows)),
    empty_columns: states.filter(({ rows }) => rows === 0).length,
    retried_columns: states.filter(({ retried }) => retried).length,
    origin_changes: states.filter(({ kind }) => kind === "origin_change").length,
  };
  const again = { ...inputOptions(inputs), ...rolloutOptions(settings), weights: settings.weights };
  const report = { ...scenesReport(rollouts, counts), rerun: [...SCRIPT, "generate", again] };
  const files = {
    ...(await sidecarFiles(rollouts, metadata)),
    ...meshFiles(rollouts),
    "states.csv": toTable(states),
  };
  const receipt = { branch: "generated", ...counts, ...metadata };
  return { files, receiptFile: "receipt.json", receipt, report };
}

/** Any feature of any model fits in this. */
const ANY_CODEBOOK = 1 << 20;

/** The sidecars give the rows. Only states.csv knows the retries, and the origins of empty columns. */
async function storedRollouts({ read, bytes }: StoredResult): Promise<Rollout[]> {
  const states = fromTable<ReturnType<typeof stateRows>[number]>(read("states.csv"));
  const rollouts: Rollout[] = [];
  for (const [name, own] of Map.groupBy(states, ({ scene }) => scene)) {
    const scene = await loadScene(bytes(`tokens/rank_0000/${name}.pt`), ANY_CODEBOOK);
    const steps = own.map(({ origin_x: x, origin_y: y, retried, kind }) => {
      return { origin: [x ?? 0, y ?? 0] as const, retried, bootstrap: kind === "bootstrap" };
    });
    rollouts.push({ ...scene, steps });
  }
  return rollouts;
}

export const generateCommand: Study<RolloutOptions & ModelOptions> = {
  name: "generate",
  description: "Sample scenes with the official large-scene sampler, and write their sidecars",
  ...COMMON,
  sharded: true,
  specs: { spec_hash: "specs/chart-audit.md" },

  options(command) {
    addRolloutOptions(addModelOptions(command), 1);
  },

  async plan(options) {
    const { config, load, settings: stored } = await openModel(options);
    decodersThatFit(await memoryBudget(options), config);
    const settings = { ...rolloutSettings(options), ...stored };
    const inputs = { checkpoint: hashFile(options.checkpoint) };
    return {
      inputs,
      settings,
      demo: false,
      reasons: REASONS,
      bindingPath: "results/chart-scenes",
      shards: { rollouts: shardsFor(settings.count, options.batch) },
      async execute(run) {
        const model = await load();
        const scenes = await runRollouts(run, model, settings, options.batch);
        const rollouts = scenes.map(({ rollout }) => rollout);
        return outcomeOf(rollouts, settings, inputs);
      },
    };
  },

  async rebuild(result) {
    const settings = result.settings as unknown as Settings;
    const outcome = await outcomeOf(await storedRollouts(result), settings, result.inputs);
    return { ...outcome, reasons: REASONS };
  },
};
