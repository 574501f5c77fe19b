/** `control`: trains models whose truth is known, and reports whether the gates find it. */

import { Option } from "commander";
import type { Outcome, Run, Study } from "../../run/mod.ts";
import { auditAll, SCENES_PER_UNIT } from "../control/audits.ts";
import {
  ARM_WEIGHTS,
  CONTROL_SIZES,
  type ControlSize,
  NO_DEFECT,
  PLANT,
  variantsOf,
} from "../control/design.ts";
import { plantAll } from "../control/plant.ts";
import {
  concludeControl,
  controlEvidenceFiles,
  emptyVariants,
  measuredNames,
  readControlEvidence,
} from "../control/result.ts";
import { asSystem, measureAll } from "../outcomes/measure.ts";
import { controlReport } from "../report/control.ts";
import { AMENDED, AMENDMENTS } from "../rules.ts";
import { ARM_NAMES, fineTuning, pretraining } from "../training/arms.ts";
import { generatedCorpus } from "../training/corpus.ts";
import { computeOf, lossTable, trainAll } from "../training/loop.ts";
import { COMMON, peakMemory, SCRIPT } from "./inputs.ts";

type Options = { profile: keyof typeof CONTROL_SIZES };

const NEVER_BINDS = "a control tests the gates, and says nothing about GaussianGPT";

async function runControl(run: Run, { profile }: Options): Promise<Outcome> {
  const size: ControlSize = CONTROL_SIZES[profile];
  const corpus = generatedCorpus(size.flats, size.model);
  const fresh = { corpus, start: { config: size.model } };
  const [base] = await trainAll(run, "pretrain", fresh, [pretraining(size.pretrainUpdates)]);
  const taught = await plantAll(run, { corpus, checkpoint: base.checkpoint, size });
  const variants = taught.map(asSystem);
  const audits = await auditAll(run, size, variants);

  const [clean, planted] = [NO_DEFECT, PLANT].flatMap(({ name }) =>
    variants.filter((model) => model.name === name),
  );
  const recipes = ARM_NAMES.flatMap((arm) =>
    size.seeds.map((seed) => fineTuning(arm, seed, { ...ARM_WEIGHTS, updates: size.armUpdates })),
  );
  const onPlant = { corpus, start: { checkpoint: planted.checkpoint } };
  const arms = await trainAll(run, "arms", onPlant, recipes);
  const testing = { corpus, part: "test", stretches: size.stretches, scenes: {} } as const;
  const models = [clean, planted, ...arms.map(asSystem)];
  const systems = await measureAll(run, "measure", testing, models);

  const measured = Object.fromEntries(systems.map(({ name, packed }) => [name, packed]));
  const evidence = { audits, measured };
  for (const reason of emptyVariants(evidence)) {
    console.error(`Warning: ${reason}.`);
    run.doesNotBind(reason);
  }
  const concluded = concludeControl(evidence, size);
  const rerun = [...SCRIPT, "control", { profile }];
  const trained = [base, ...taught, ...arms];
  const files = { ...concluded.files, ...controlEvidenceFiles(evidence) };
  for (const { name, checkpoint } of variants)
    files[`checkpoints/${name}.safetensors`] = checkpoint;
  return {
    files: { ...files, "losses.csv": lossTable(trained) },
    receiptFile: "receipt.json",
    receipt: { ...concluded.receipt, profile, ...AMENDED, compute: trained.map(computeOf) },
    gates: concluded.gates,
    manifest: peakMemory(),
    report: { ...controlReport(concluded, audits), rerun },
  };
}

export const controlCommand: Study<Options> = {
  name: "control",
  description: "Plant a known defect in a small model, and see whether the gates find it",
  ...COMMON,
  sharded: true,
  specs: { spec_hash: "specs/chart-control.md", parent_spec_hash: "specs/chart-audit.md" },
  amendments: AMENDMENTS.control,

  options(command) {
    const sizes = new Option("--profile <name>", "smoke only shows that an installation works");
    command.addOption(sizes.choices(Object.keys(CONTROL_SIZES)).default("full"));
  },

  plan(options) {
    const { profile } = options;
    const size: ControlSize = CONTROL_SIZES[profile];
    const variants = variantsOf(size).length;
    return {
      inputs: {},
      settings: { profile, ...AMENDED },
      demo: false,
      reasons: [NEVER_BINDS],
      bindingPath: `results/chart-control${profile === "full" ? "" : `-${profile}`}`,
      shards: {
        pretrain: 1,
        plant: variants,
        audits: variants * Math.ceil(size.gateScenes.count / SCENES_PER_UNIT),
        arms: ARM_NAMES.length * size.seeds.length,
        measure: measuredNames(size).length,
      },
      execute: (run) => runControl(run, { profile }),
    };
  },

  rebuild(result) {
    const settings = result.settings as Options;
    const size = CONTROL_SIZES[settings.profile];
    const evidence = readControlEvidence(result, size);
    const { files, receipt, gates } = concludeControl(evidence, size);
    const reasons = [NEVER_BINDS, ...emptyVariants(evidence)];
    return { files, receipt: { ...receipt, ...settings }, gates, reasons };
  },
};
