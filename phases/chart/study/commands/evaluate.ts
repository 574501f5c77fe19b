/** `evaluate`: every outcome and the verdict, for checkpoints trained here or elsewhere. */
import { Option } from "commander";
import { InputError, nonEmpty, reportPage, type Study } from "../../../run/mod.ts";
import { checkpointOption } from "../../commands/options.ts";
import { checkpointConfig } from "../../files/checkpoint.ts";
import { reading } from "../../files/input.ts";
import { latentEmbedding } from "../../outcomes/descriptor.ts";
import { readFeatures } from "../../outcomes/features.ts";
import { Reference } from "../../outcomes/figures.ts";
import { realScenes } from "../../outcomes/real.ts";
import { CONTROLS, outcomeVerdict, VERDICTS } from "../../outcomes/verdict.ts";
import type { Arm } from "../../training/arms.ts";
import { type Findings, findingFiles, findingsOf, publish, readChecks } from "../findings.ts";
import {
  addSceneOptions,
  COMMON,
  checkedSystems,
  type GivenSystem,
  openCorpus,
  pathsOf,
  planInputs,
  type SceneOptions,
  scenesNote,
  seedsOf,
  systemOption,
} from "../inputs.ts";
import { PROFILES } from "../profiles.ts";
import { claimsSection, outcomeSections } from "../report/outcomes.ts";
import { BLOCK } from "../report/pictures.ts";
import { checkLines } from "../report/words.ts";
import { claimsOf, peakMemory } from "../result.ts";
import { baseSystems, measureAll } from "../stages.ts";

interface Options extends SceneOptions {
  checkpoint: string;
  system: GivenSystem[];
  method: Arm;
  features?: string;
}

/** Scenes are paired across arms by seed, so every arm needs every seed. */
function checkComplete(systems: readonly GivenSystem[], method: Arm): void {
  const arms = new Set(["standard", ...CONTROLS, method, ...systems.map(({ arm }) => arm)]);
  const given = systems.map(({ arm, seed }) => `${arm}:${seed}`);
  const missing = [...arms]
    .flatMap((arm) => seedsOf(systems).map((seed) => `${arm}:${seed}`))
    .filter((wanted) => !given.includes(wanted));
  if (missing.length > 0) throw new InputError(`--system is missing for ${missing.join(", ")}`);
}

const decide = ({ checks, latent }: Pick<Findings, "checks" | "latent">) => ({
  branch: outcomeVerdict(checks),
  claims: claimsOf(null, checks),
  checks: publish(checks, latent),
});

export const evaluateCommand: Study<Options> = {
  name: "evaluate",
  description: "Score fine-tuned checkpoints beside their base model, and give the verdict",
  ...COMMON,
  sharded: true,

  options(command) {
    const method = new Option("--method <arm>", "the arm to judge; the second only if G3 passed");
    command
      .addOption(checkpointOption())
      .addOption(systemOption().makeOptionMandatory())
      .addOption(method.choices(["chart_event", "chart_event_feature"]).default("chart_event"))
      .option("--features <file>", "your own features of the exported chunks", nonEmpty);
    addSceneOptions(command, "full");
  },

  async plan(options) {
    const { checkpoint, method, features } = options;
    const config = await checkpointConfig(checkpoint);
    checkComplete(options.system, method);
    const given = await checkedSystems(options.system, config);
    if (features) reading(features, () => {});
    const corpus = openCorpus(options, config, ["test"]);
    const systems = [...baseSystems(checkpoint, seedsOf(given)), ...given];
    const { stretches, scenes } = PROFILES[options.profile];
    const reasons = ["it takes the gates as passed and the arms as matched in compute, unchecked"];
    return {
      ...(await planInputs(corpus, { checkpoint, features, ...pathsOf(given) }, reasons)),
      settings: { profile: options.profile, method },
      bindingPath: "results/chart-evaluation",
      shards: { measure: systems.length },

      async execute(run) {
        const { chunks, seamScale } = realScenes(corpus, "test");
        const embed = features
          ? await readFeatures(features)
          : latentEmbedding(chunks.flat(), corpus.codebook);
        const reference = new Reference(chunks, embed);
        const measuring = { corpus, part: "test", stretches, scenes, seamScale } as const;
        const measured = await measureAll(run, "measure", measuring, systems);
        const findings = findingsOf(measured, reference, method, !features);
        const decided = decide(findings);
        const words = VERDICTS[decided.branch];
        const report = reportPage({
          title: "Chart-consistent column events: fine-tuned checkpoints",
          verdict: decided.branch,
          lead: words,
          standing: run.standing,
          body: [
            claimsSection(decided.claims, null, findings),
            BLOCK,
            outcomeSections(findings, measured, seamScale, corpus),
          ],
        });
        return {
          files: { ...findingFiles(findings), "report.html": report },
          receiptFile: "receipt.json",
          receipt: { ...decided, method, profile: options.profile, scenes: scenesNote(corpus) },
          manifest: peakMemory(),
          summary: [`Verdict: ${decided.branch}`, words, "", ...checkLines(findings)],
        };
      },
    };
  },

  rederive: (read) => decide(readChecks(read)),
};
