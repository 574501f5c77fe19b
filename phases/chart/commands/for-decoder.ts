/** `for-decoder`: generated scenes and their model, in a folder that the official decoder takes. */

import {
  checkpointConfig,
  findScenes,
  loadCheckpoint,
  prepareForDecoder,
} from "../../gaussiangpt/mod.ts";
import { estimateOption, nonEmpty, printEstimate, type Tool } from "../../run/mod.ts";
import { checkpointOption } from "./options.ts";

type Options = Parameters<typeof prepareForDecoder>[0] & { estimate?: boolean };

export const forDecoderCommand: Tool<Options> = {
  name: "for-decoder",
  description: "Copy generated scenes to a folder for the official decoder, with a .ckpt to use",

  options(command) {
    command
      .requiredOption("--scenes <dir>", "a result of generate", nonEmpty)
      .addOption(checkpointOption())
      .option("--base <file>", "for safetensors: the .ckpt that they were tuned from", nonEmpty)
      .requiredOption("--out <dir>", "a new folder", nonEmpty)
      .addOption(estimateOption());
  },

  async action(options) {
    if (options.estimate) {
      const { scenes, checkpoint, base } = options;
      await findScenes(scenes, (await checkpointConfig(checkpoint)).codebook);
      for (const path of base ? [base, checkpoint] : []) await loadCheckpoint(path);
      const stages = [
        { name: "copy", seconds: 2 * process.uptime(), bytes: process.memoryUsage.rss() },
      ];
      const assumptions = ["Writing the files is taken to last as long as reading them did."];
      return await printEstimate({ stages, assumptions }, {});
    }
    const model = await prepareForDecoder(options);
    console.log(`The official decoder can now read ${options.out}. Its shards name ${model}.`);
  },
};
