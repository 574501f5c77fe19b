/** `audit`: gates G0 to G3 for a checkpoint, on its own rollouts or on given scenes. */

import { Option } from "commander";
import { InputError, nonEmpty, type Run, type Study } from "../../run/mod.ts";
import { availableBytes, USUAL_WINDOW_TOKENS, workersThatFit } from "../budget/memory.ts";
import {
  announceTime,
  generationWork,
  measurementWork,
  USUAL_ROWS_PER_COLUMN,
  type Work,
} from "../budget/time.ts";
import { checkpointConfig, loadCheckpoint } from "../files/checkpoint.ts";
import { fileDigest } from "../files/input.ts";
import { copyNotices, findScenes, sidecarName } from "../files/scenes.ts";
import { readSplit } from "../files/split.ts";
import { branchOf, decideGates, readTables, tableFiles } from "../gates/decide.ts";
import { type AuditScene, runAudit } from "../gates/stages.ts";
import type { GaussianGpt } from "../model.ts";
import { auditPage } from "../report/audit-page.ts";
import { auditSummary } from "../report/gates.ts";
import { runRollouts } from "../rollouts.ts";
import { DEFAULT_SAMPLER } from "../sampler.ts";
import { DEFAULT_SAMPLING } from "../sampling.ts";
import type { ModelConfig } from "../weights.ts";
import {
  addRolloutOptions,
  checkpointOption,
  DEFAULT_METRES,
  type RolloutOptions,
  rolloutSettings,
  shardsFor,
} from "./options.ts";

/** At 8 m these hold 12,800 states, which leaves G1's 10,000 paired ones some room. */
const DEFAULT_COUNT = 16;

interface Options extends RolloutOptions {
  checkpoint: string;
  scenes?: string;
  split?: string;
  pastGates?: boolean;
}

/** Where the audit's scenes come from. */
interface Source {
  name: "rollouts" | "given_scenes";
  count: number;
  inputs: Record<string, string>;
  settings: object;
  /** Why a result from them does not bind. */
  reasons: string[];
  notices: string[];
  work: Work[];
  /** The longest sequence that a worker must cache. */
  windowTokens: number;
  scenes(run: Run, model: GaussianGpt, maxWorkers: number): Promise<AuditScene[]>;
}

function ownRollouts(options: Options): Source {
  if (options.split) throw new InputError("--split needs --scenes");
  const settings = rolloutSettings(options);
  const frozen = rolloutSettings({
    ...DEFAULT_SAMPLING,
    size: DEFAULT_METRES,
    count: DEFAULT_COUNT,
    seed: 0,
    yRange: options.yRange,
  });
  const scene = [generationWork, measurementWork].map((work) =>
    work(settings.size, USUAL_ROWS_PER_COLUMN, options.yRange),
  );
  return {
    name: "rollouts",
    count: settings.count,
    inputs: {},
    settings,
    reasons: Bun.deepEquals(settings, frozen)
      ? []
      : ["the size, count, seed or sampling is not the frozen one"],
    notices: [],
    work: new Array(settings.count).fill(scene).flat(),
    windowTokens: USUAL_WINDOW_TOKENS,
    async scenes(run, model, maxWorkers) {
      const rollouts = await runRollouts(run, model, settings, maxWorkers);
      return rollouts.map((source, i) => ({ id: sidecarName(i), family: sidecarName(i), source }));
    },
  };
}

function givenScenes(folder: string, options: Options, config: ModelConfig): Source {
  let files = findScenes(folder, config.codebook);
  if (options.split) {
    const { validation, test } = readSplit(options.split, files);
    const heldOut = new Set([...validation, ...test]);
    files = files.filter((file) => heldOut.has(file));
    if (files.length === 0)
      throw new InputError(`${options.split}: it names no validation or test scene`);
  }
  const fullest = files.reduce((most, file) =>
    file.windowTokens > most.windowTokens ? file : most,
  );
  if (fullest.windowTokens > config.context) {
    throw new InputError(
      `${fullest.path}: a window has ${fullest.windowTokens} tokens, but the model's context is ${config.context}`,
    );
  }
  return {
    name: "given_scenes",
    count: files.length,
    inputs: Object.fromEntries(files.map(({ id, digest }) => [`scene ${id}`, digest])),
    settings: { yRange: options.yRange },
    reasons: options.split
      ? []
      : ["without --split, the checkpoint may have been trained on these scenes"],
    notices: copyNotices(files),
    work: files.map(({ size, rows }) =>
      measurementWork(size, rows / (size[0] * size[1]), options.yRange),
    ),
    windowTokens: fullest.windowTokens,
    scenes: async () => files.map((file) => ({ id: file.id, family: file.family, source: file })),
  };
}

export const auditCommand: Study<Options> = {
  name: "audit",
  description:
    "Run gates G0 to G3: do a checkpoint's predictions change when only the origin does?",
  engine: true,
  sharded: true,
  code: ["phases/chart"],
  specs: { spec_hash: "specs/chart-audit.md" },

  options(command) {
    const scenes = new Option(
      "--scenes <dir>",
      "tokenized scenes or sidecars (default: the model's own rollouts)",
    );
    command
      .addOption(checkpointOption())
      .addOption(
        scenes
          .argParser(nonEmpty)
          .conflicts(["size", "count", "seed", "temperature", "topP", "topK"]),
      )
      .option("--split <file>", "JSON that lists the train, validation and test scenes", nonEmpty)
      .option("--past-gates", "go on after a failed gate; the result is then exploratory");
    addRolloutOptions(command, DEFAULT_COUNT);
  },

  async plan(options) {
    const { checkpoint, yRange, pastGates = false } = options;
    const config = await checkpointConfig(checkpoint);
    const source = options.scenes
      ? givenScenes(options.scenes, options, config)
      : ownRollouts(options);
    const maxWorkers = workersThatFit(config, source.windowTokens, await availableBytes(options));
    const given = source.name === "given_scenes";
    const shards = shardsFor(source.count);
    return {
      inputs: { checkpoint: await fileDigest(checkpoint), ...source.inputs },
      settings: { ...source.settings, pastGates },
      demo: false,
      reasons: [
        ...source.reasons,
        ...(yRange === DEFAULT_SAMPLER.yRange
          ? []
          : [`y_range is ${yRange}, not the shipped ${DEFAULT_SAMPLER.yRange}`]),
        ...(pastGates ? ["--past-gates lifts the protocol's stopping rules"] : []),
      ],
      bindingPath: "results/chart-audit",
      shards: { [given ? "fit" : "rollouts"]: shards, survey: 1, effects: shards },

      async execute(run) {
        const model = await loadCheckpoint(checkpoint);
        if (!options.merge && options.shard === undefined)
          await announceTime(model, source.work, !given);
        const scenes = await source.scenes(run, model, maxWorkers);
        const sampler = { ...DEFAULT_SAMPLER, yRange };
        const audit = await runAudit(run, { model, scenes, sampler, given, pastGates, maxWorkers });
        const { branch, gates, tables } = audit;
        return {
          files: { ...tableFiles(tables), "report.html": auditPage(audit, yRange, run.standing) },
          receiptFile: "receipt.json",
          receipt: {
            branch,
            source: source.name,
            y_range: yRange,
            past_gates: pastGates,
            model: config,
            gates,
          },
          summary: [...source.notices, ...auditSummary(audit)],
        };
      },
    };
  },

  rederive(read) {
    const gates = decideGates(readTables(read));
    return { branch: branchOf(gates), gates };
  },
};
