/** `for-decoder`: generated scenes and their model, in a folder that the official decoder takes. */

import {
  checkpointConfig,
  findScenes,
  loadCheckpoint,
  prepareForDecoder,
} from "../../gaussiangpt/mod.ts";
import { estimateOption, nonEmpty, type Tool } from "../../run/mod.ts";
import { printEstimate } from "../budget/estimate.ts";
import { checkpointOption } from "./options.ts";

export const forDecoderCommand: Tool<
  Parameters<typeof prepareForDecoder>[0] & { estimate?: boolean }
> = {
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
      const files = await findScenes(scenes, (await checkpointConfig(checkpoint)).codebook);
      return await printEstimate({ workers: 1 }, async (estimate) => {
        await estimate.opening("scenes", files);
        if (!base) return;
        await checkpointConfig(base); // It may be missing, or no checkpoint.
        await estimate.loading(() => loadCheckpoint(checkpoint));
        await estimate.copying(base, Bun.file(base).size + Bun.file(checkpoint).size);
      });
    }
    const model = await prepareForDecoder(options);
    console.log(`The official decoder can now read ${options.out}. Its shards name ${model}.`);
  },
};
