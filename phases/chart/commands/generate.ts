/** `generate`: scenes from the official large-scene sampler, as sidecars and a table of states. */

import { fromCsv, type Outcome, type Study, toCsv } from "../../run/mod.ts";
import { availableBytes, USUAL_WINDOW_TOKENS, workersThatFit } from "../budget/memory.ts";
import { announceTime, generationWork, USUAL_ROWS_PER_COLUMN } from "../budget/time.ts";
import { checkpointConfig, loadCheckpoint } from "../files/checkpoint.ts";
import { fileDigest } from "../files/input.ts";
import { sidecarName } from "../files/scenes.ts";
import { sidecarRecord } from "../files/sidecar.ts";
import { torchSave } from "../files/torch-save.ts";
import { type RolloutSettings, runRollouts } from "../rollouts.ts";
import { columnAt, type Rollout, windowRows } from "../scene.ts";
import { stepKind } from "../states.ts";
import {
  addRolloutOptions,
  checkpointOption,
  type RolloutOptions,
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

function countsFrom(statesCsv: string) {
  const states = fromCsv(statesCsv);
  const count = (column: string, value: string) =>
    states.filter((row) => row[column] === value).length;
  return {
    branch: "generated",
    scenes: new Set(states.map(({ scene }) => scene)).size,
    columns: states.length,
    rows: states.reduce((sum, { rows }) => sum + Number(rows), 0),
    empty_columns: count("rows", "0"),
    retried_columns: count("retried", "true"),
    origin_changes: count("kind", "origin_change"),
  };
}

function outcome(rollouts: Rollout[], settings: RolloutSettings, codebook: number): Outcome {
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
  const scenes = rollouts.map((rollout, index) => sidecarRecord(rollout, index, codebook));
  const sidecars = scenes.map((record, index) => [
    `tokens/rank_0000/${sidecarName(index)}.pt`,
    torchSave(record),
  ]);
  const states = rollouts.flatMap(stateRows);
  const statesCsv = toCsv(Object.keys(states[0]) as (keyof (typeof states)[0])[], states);
  const counts = countsFrom(statesCsv);
  return {
    files: {
      ...Object.fromEntries(sidecars),
      "shards/rank_0000.pt": torchSave({ scenes, metadata }),
      "states.csv": statesCsv,
    },
    receiptFile: "receipt.json",
    receipt: { ...counts, ...metadata },
    summary: [
      `Scenes: ${counts.scenes}, of ${size.join(" by ")} columns, with y_range ${sampler.yRange}`,
      `Rows: ${counts.rows}`,
      `Columns: ${counts.columns}, of which ${counts.retried_columns} were retried and ${counts.empty_columns} are empty`,
      `Origin changes: ${counts.origin_changes}`,
    ],
  };
}

export const generateCommand: Study<RolloutOptions & { checkpoint: string }> = {
  name: "generate",
  description: "Sample scenes with the official large-scene sampler, and write their sidecars",
  engine: true,
  sharded: true,
  code: ["phases/chart"],
  specs: { spec_hash: "specs/chart-audit.md" },

  options(command) {
    addRolloutOptions(command.addOption(checkpointOption()), 1);
  },

  async plan(options) {
    const config = await checkpointConfig(options.checkpoint);
    const maxWorkers = workersThatFit(config, USUAL_WINDOW_TOKENS, await availableBytes(options));
    const settings = rolloutSettings(options);
    return {
      inputs: { checkpoint: await fileDigest(options.checkpoint) },
      settings: { ...settings },
      demo: false,
      reasons: ["generated scenes decide no gate"],
      bindingPath: "results/chart-scenes",
      shards: { rollouts: shardsFor(settings.count) },
      async execute(run) {
        const model = await loadCheckpoint(options.checkpoint);
        const scene = generationWork(settings.size, USUAL_ROWS_PER_COLUMN, options.yRange);
        if (!options.merge && options.shard === undefined)
          await announceTime(model, new Array(settings.count).fill(scene), true);
        return outcome(
          await runRollouts(run, model, settings, maxWorkers),
          settings,
          config.codebook,
        );
      },
    };
  },

  rederive: (read) => countsFrom(read("states.csv")),
};
