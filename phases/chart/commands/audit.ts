/** `audit`: gates G0 to G3 for a checkpoint, on its own rollouts or on given scenes. */

import { Option } from "commander";
import { findScenes, type ModelConfig, type SceneFile } from "../../gaussiangpt/mod.ts";
import {
  hashFile,
  InputError,
  memoryBudget,
  nonEmpty,
  type Plan,
  type Study,
} from "../../run/mod.ts";
import { concludeGates } from "../conclusions/audit.ts";
import { type Dated, rulesOf } from "../conclusions/earlier.ts";
import { branchOf, readTables, resultsOf, type Tables, withFeatures } from "../gates/decide.ts";
import { emptyReasons } from "../gates/empty.ts";
import { runFit } from "../gates/fit.ts";
import { runAudit } from "../gates/stages.ts";
import { decodersThatFit } from "../memory.ts";
import { auditReport } from "../report/audit.ts";
import { jumpFiles } from "../report/effects.ts";
import { PAST_GATES_HINT } from "../report/words.ts";
import { type RolloutSettings, runRollouts, usualRollouts } from "../rollouts.ts";
import { AMENDED, AMENDMENTS, samplerReasons, whyNoStableSteps } from "../rules.ts";
import { longestWindow, withinContext } from "../training/corpus.ts";
import { announcedSplit, copyNotices } from "../training/split.ts";
import { onlyTrue } from "../words.ts";
import { COMMON, goesPastGates, inputOptions, SCRIPT } from "./inputs.ts";
import {
  addModelOptions,
  addRolloutOptions,
  DEFAULT_METRES,
  type ModelOptions,
  openModel,
  type RolloutOptions,
  rolloutOptions,
  rolloutSettings,
  shardsFor,
  splitOption,
} from "./options.ts";

/** At 8 m these hold 12,800 states, which leaves G1's 10,000 paired ones some room. */
const DEFAULT_COUNT = 16;

interface Options extends RolloutOptions, ModelOptions {
  scenes?: string;
  split?: string[];
  pastGates?: boolean;
}

/** Given scenes need only the sampler's `yRange`, to say how it would have come to them. */
type Settings = (RolloutSettings | { yRange: number }) &
  Dated & { pastGates: boolean; weights?: string };

const yRangeOf = (settings: Settings) =>
  ("sampler" in settings ? settings.sampler : settings).yRange;

function reasonsOf(settings: Settings): string[] {
  const { sampler: _, ...frozen } = usualRollouts(DEFAULT_METRES, DEFAULT_COUNT);
  const differs = "size" in settings && !Bun.deepEquals(settings, { ...settings, ...frozen });
  return onlyTrue(
    differs && "the size, count, seed or sampling is not the frozen one",
    ...samplerReasons(yRangeOf(settings)),
    settings.weights && `the weights are rounded to ${settings.weights}`,
    settings.pastGates && "--past-gates lifts the protocol's stopping rules",
  );
}

/** All of the outcome that follows from the measured tables. */
function concludeAudit(measured: Tables, settings: Settings) {
  const rules = rulesOf(settings, yRangeOf(settings));
  const tables = withFeatures(measured, settings.pastGates, rules);
  const { judged, recorded, files } = concludeGates(tables, rules, settings);
  const receipt = {
    branch: branchOf(judged),
    source: "size" in settings ? "rollouts" : "given_scenes",
    amendment: settings.amendment,
    y_range: yRangeOf(settings),
    cannot_decide: whyNoStableSteps(rules) ? ["origin_change_excess"] : [],
    past_gates: settings.pastGates,
    ...recorded,
  };
  return { files, receipt, gates: resultsOf(judged), judged, rules };
}

/** With a split, its validation and test scenes. None, if the model is to make its own. */
async function givenScenes({ scenes, split }: Options, config: ModelConfig): Promise<SceneFile[]> {
  if (split && !scenes) throw new InputError("--split needs --scenes");
  const files = scenes ? await findScenes(scenes, config.codebook) : [];
  if (!split) return withinContext(files, config);
  const { validation, test } = announcedSplit(split, files);
  const heldOut = new Set([...validation, ...test]);
  if (heldOut.size === 0) throw new InputError(`${split}: it names no validation or test scene`);
  const audited = files.filter((file) => heldOut.has(file));
  return withinContext(audited, config);
}

export const auditCommand: Study<Options> = {
  name: "audit",
  description:
    "Run gates G0 to G3: do a checkpoint's predictions change when only the origin does?",
  ...COMMON,
  sharded: true,
  specs: { spec_hash: "specs/chart-audit.md" },
  amendments: AMENDMENTS.audit,

  options(command) {
    const help = "tokenized scenes or sidecars (default: the model's own rollouts)";
    const scenes = new Option("--scenes <dir>", help).argParser(nonEmpty);
    addModelOptions(command)
      .addOption(
        scenes.conflicts(["size", "count", "seed", "temperature", "topP", "topK", "batch"]),
      )
      .addOption(splitOption())
      .option("--past-gates", "go on after a failed gate; the result is then exploratory");
    addRolloutOptions(command, DEFAULT_COUNT);
  },

  async plan(options) {
    const { checkpoint, yRange } = options;
    const pastGates = goesPastGates(options);
    const { config, load, settings: stored } = await openModel(options);
    const files = await givenScenes(options, config);
    decodersThatFit(await memoryBudget(options), config, longestWindow(files));
    const [given, rollouts] = [files.length > 0, rolloutSettings(options)];
    const settings = { ...(given ? { yRange } : rollouts), pastGates, ...stored, ...AMENDED };
    const digests = Object.fromEntries(files.map(({ id, digest }) => [`scene ${id}`, digest]));
    const inputs = { checkpoint: hashFile(checkpoint), ...digests };
    const leak = "without --split, the checkpoint may have been trained on these scenes";
    const shards = shardsFor(files.length || rollouts.count);
    const first: Plan["shards"] = given
      ? { fit: shards }
      : { rollouts: shardsFor(rollouts.count, options.batch) };
    return {
      inputs,
      settings,
      demo: false,
      reasons: [...onlyTrue(given && !options.split && leak), ...reasonsOf(settings)],
      bindingPath: "results/chart-audit",
      shards: { ...first, survey: 1, effects: shards },

      async execute(run) {
        const model = await load();
        const scenes = given ? files : await runRollouts(run, model, rollouts, options.batch);
        const crops = files.map((file) => ({ ...file, seed: "fit check" }));
        const fit = given ? await runFit(run, model, crops) : undefined;
        const audit = await runAudit(run, model, scenes, { ...rollouts, pastGates, fit });
        const { judged, rules, ...outcome } = concludeAudit(audit.tables, settings);
        const again = {
          ...inputOptions(inputs, Boolean(options.split)),
          ...(given ? { "y-range": yRange } : rolloutOptions(rollouts)),
          ...stored,
          "past-gates": pastGates,
        };
        return {
          files: { ...outcome.files, ...jumpFiles(audit) },
          receiptFile: "receipt.json",
          receipt: { ...outcome.receipt, model: config },
          gates: outcome.gates,
          report: { ...auditReport(audit, judged, rules), rerun: [...SCRIPT, "audit", again] },
          summary: [...copyNotices(files), ...onlyTrue(!judged.G3 && PAST_GATES_HINT)],
        };
      },
    };
  },

  rebuild(result) {
    const settings = result.settings as Settings;
    const tables = readTables(result);
    const reasons = [...reasonsOf(settings), ...emptyReasons(tables.scenes)];
    return { ...concludeAudit(tables, settings), reasons };
  },
};
