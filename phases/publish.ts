/** Writes what a reader needs to confirm a rerun: `bun phases/publish.ts RESULT FOLDER`. */
import { newProgram, runProgram } from "./run/cli.ts";
import { commandFor } from "./run/mod.ts";
import { publish } from "./run/verifying/published.ts";

export const program = newProgram("publish")
  .description(
    "Writes a result's receipt and digests, with none of its data, so that a rerun can be confirmed.",
  )
  .argument("<result>", "the result folder")
  .argument("<folder>", "where to write receipt.json and digests.json")
  .option("--force", "replace those of another run")
  .action(async (result: string, folder: string, { force }) => {
    const { digests, obstacles } = await publish(result, folder, force);
    console.log(`The receipt and digests are in ${folder}. To confirm them, a reader runs:`);
    console.log(`  ${digests.command} --out rerun`);
    console.log(`  ${commandFor("phases/verify.ts", ["rerun", "--against", folder])}`);
    if (obstacles.length > 0) console.log("\nA reader may not be able to install the study yet:");
    for (const obstacle of obstacles) console.log(`- ${obstacle}`);
  });

if (import.meta.main) await runProgram(program);
