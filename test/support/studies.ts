/** Each real study at its smallest. A result is made once, for all the tests that look at it. */
import { join } from "node:path";
import { runScript, tempFolder } from "./scripts.ts";

const SLATE = "--max-steps 2 --arms raw_grid,signature_palette --seeds 1,2 --tasks paint-top-row";
const BASE = "--checkpoint pretrain/model.safetensors";

/** For those that are also run on wasm, where fused arithmetic can be slow. */
const SEPARATE = "--arithmetic separate";

const SYSTEMS = ["standard", "augmentation", "rdrop", "chart_event"].map(
  (arm) => `--system ${arm}:0=train/model.safetensors`,
);

/** A new study, or a subcommand that writes a result, adds its row here. */
export const COMMANDS = {
  phase3e: "phase3e",
  locality: "phase3e locality",
  phase3d: `phase3d ${SLATE}`,
  colorRule: `phase3d-color-rule ${SLATE}`,
  maskTarget: `phase3d-mask-target ${SLATE} ${SEPARATE}`,
  branchE: "branch-e --suite holes",
  solve: "solve --tasks double-size-2,fill-frame-1",
  compare: "solve compare solve/submission.json solve/",
  chart: "chart --profile smoke",
  pretrain: `chart pretrain --profile smoke ${SEPARATE}`,
  train: `chart train ${BASE} --profile smoke --arm chart_event ${SEPARATE}`,
  generate: `chart generate ${BASE} --size 1 ${SEPARATE}`,
  audit: `chart audit ${BASE} --size 4.4 --count 1 --past-gates`,
  control: "chart control --profile smoke",
  evaluate: `chart evaluate ${BASE} --profile smoke ${SYSTEMS.join(" ")}`,
  export: `chart export ${BASE} --profile smoke`,
};

/** The folder in which those commands run, and which holds their results under their names. */
export const LAB = tempFolder();

export const gaugelab = (args, env = {}) =>
  runScript("phases/gaugelab.ts", args, { cwd: LAB, env });

const results = new Map();

/** Runs a command once, after those whose results it reads. */
export function resultOf(name) {
  return results.getOrInsertComputed(name, async () => {
    for (const [, earlier] of COMMANDS[name].matchAll(/(\w+)\//g)) await resultOf(earlier);
    const { code, stderr } = await gaugelab([...COMMANDS[name].split(" "), "--out", name]);
    if (code !== 0) throw new Error(stderr);
    return join(LAB, name);
  });
}
