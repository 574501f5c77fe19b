/** `for-decoder`: generated scenes and their model, in a folder that the official decoder takes. */

import { prepareForDecoder } from "../../gaussiangpt/mod.ts";
import { nonEmpty, type Tool } from "../../run/mod.ts";
import { checkpointOption } from "./options.ts";

export const forDecoderCommand: Tool<Parameters<typeof prepareForDecoder>[0]> = {
  name: "for-decoder",
  description: "Copy generated scenes to a folder for the official decoder, with a .ckpt to use",

  options(command) {
    command
      .requiredOption("--scenes <dir>", "a result of generate", nonEmpty)
      .addOption(checkpointOption())
      .option("--base <file>", "for safetensors: the .ckpt that they were tuned from", nonEmpty)
      .requiredOption("--out <dir>", "a new folder", nonEmpty);
  },

  async action(options) {
    const model = await prepareForDecoder(options);
    console.log(`The official decoder can now read ${options.out}. Its shards name ${model}.`);
  },
};
