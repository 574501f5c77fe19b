/** Checks the result folder of any study: `bun phases/verify.ts DIR [--data PATH] [--rerun]`. */
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { newProgram, runProgram } from "./run/cli.ts";
import { InputError, nonEmpty, toJson, wholeNumber, workersOption } from "./run/mod.ts";
import { hashCode } from "./run/provenance/code.ts";
import { isTracked, whyNoRepository } from "./run/provenance/git.ts";
import { Project } from "./run/provenance/project.ts";
import { describe } from "./run/verifying/describe.ts";
import { readPublished } from "./run/verifying/published.ts";
import { type LoadedStudy, verify } from "./run/verifying/verify.ts";
import { loadStudy, STUDIES, scriptOf } from "./studies.ts";

/**
 * A manifest may come from a stranger, and loading a script runs it. So it can name only one of our
 * studies, or a study that git tracks in the project that the user is in.
 */
function trustedScript(name: string): string {
  const project = new Project(".");
  const script = resolve(project.root, name);
  const isStudy = (text: string) => /\bmain\(import\.meta\.path\b/.test(text);
  if (
    existsSync(script) &&
    /\.[jt]s$/.test(name) &&
    isTracked(project, name) &&
    isStudy(readFileSync(script, "utf8"))
  ) {
    return script;
  }
  const why = whyNoRepository(project);
  throw new InputError(
    `the result was made by ${JSON.stringify(name)}${why ? ` (${why})` : ""}; if you trust that script, name it with --script`,
  );
}

export async function load(
  recorded: { script: string; study: string },
  given?: string,
): Promise<LoadedStudy> {
  if (given && !existsSync(given)) throw new InputError(`${given} does not exist`);
  const ours = STUDIES.find((name) => recorded.script === `phases/${name}.ts`);
  const script = given ? resolve(given) : ours ? scriptOf(ours) : trustedScript(recorded.script);
  const root = await loadStudy(script);
  const study = [root, ...(root.subcommands ?? [])].find(({ name }) => name === recorded.study);
  if (study && "plan" in study) return { script, study, code: hashCode(script, study) };
  throw new InputError(`${root.name} has no study called ${recorded.study}`);
}

export const program = newProgram("verify")
  .description(
    "Checks a result folder: its files, barrier and verdict, and on request its inputs and a rerun.",
  )
  .argument("<dir>", "the result folder")
  .argument("[options...]", "after --, the study's options for inputs that have moved")
  .option(
    "--against <receipt>",
    "compare with a published receipt: a folder, or the name of one of ours",
    nonEmpty,
  )
  .option("--data <path>", "check the inputs' digests against this data", nonEmpty)
  .option("--inputs", "check the inputs' digests where the manifest says they are")
  .option("--rerun", "run the study again, reusing nothing, and compare the bytes")
  .option("--shard <k>", "with --rerun: only this shard", wholeNumber(0))
  .option("--stage <name>", "the stage of that shard (default: the first that has it)")
  .option(
    "--script <file>",
    "the script that made the result, if it is neither ours nor committed here",
  )
  .addOption(workersOption())
  .option("--json", "print the findings as JSON")
  .action(async (dir: string, moved: string[], options) => {
    if ((options.shard !== undefined || options.stage) && !options.rerun) {
      throw new InputError("--shard and --stage need --rerun");
    }
    if (moved.length > 0 && !moved[0].startsWith("--"))
      throw new InputError("give one folder at a time");
    const result = await verify(dir, {
      ...options,
      published: options.against ? readPublished(options.against) : undefined,
      overrides: options.data ? ["--data", resolve(options.data), ...moved] : moved,
      load: (recorded) => load(recorded, options.script),
    });
    console.log(options.json ? toJson(result).trimEnd() : describe(result));
    process.exitCode = result.passed ? 0 : 1;
  });

if (import.meta.main) await runProgram(program);
