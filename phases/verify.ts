/** Checks the result folder of any study: `bun phases/verify.ts DIR [--data PATH] [--rerun]`. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { newProgram, runProgram } from "./run/defining/cli.ts";
import { InputError, nonEmpty, toJson, wholeNumber, workersOption } from "./run/mod.ts";
import { type Verification, verify } from "./run/verifying/verify.ts";
import { loadStudy, STUDIES, scriptOf } from "./studies.ts";

/** A manifest may come from a stranger, so it can choose among our scripts but name no other. */
function load(recorded: string, given?: string) {
  if (given && !existsSync(given)) throw new InputError(`${given} does not exist`);
  if (given) return loadStudy(resolve(given));
  const name = STUDIES.find((study) => recorded === `phases/${study}.ts`);
  if (name) return loadStudy(scriptOf(name));
  throw new InputError(
    `the result was made by ${JSON.stringify(recorded)}; if you trust that script, name it with --script`,
  );
}

function describe({ passed, checks, code_changes, notes }: Verification): string {
  const heading = (state: string, name: string, text: string) =>
    `${state.padEnd(8)}${name.padEnd(10)}${text}`.trimEnd();
  const indent = (line: string) => `        - ${line}`;
  const lines = checks.flatMap(({ name, claim, faults }) =>
    faults.length === 0
      ? heading("ok", name, claim)
      : [heading("FAILED", name, ""), ...faults.map(indent)],
  );
  if (code_changes.length > 0) {
    lines.push(
      heading("note", "code", "it has changed since the run"),
      ...code_changes.map(indent),
    );
  }
  return [...lines, "", ...notes, passed ? "Verified." : "Not verified."].join("\n");
}

export const program = newProgram("verify")
  .description(
    "Checks a result folder: its files, barrier and verdict, and on request its inputs and a rerun.",
  )
  .argument("<dir>", "the result folder")
  .argument("[options...]", "after --, the study's options for inputs that have moved")
  .option("--data <path>", "check the inputs' digests against this data", nonEmpty)
  .option("--inputs", "check the inputs' digests where the manifest says they are")
  .option("--rerun", "run the study again, reusing nothing, and compare the bytes")
  .option("--shard <k>", "with --rerun: only this shard", wholeNumber(0))
  .option("--stage <name>", "the stage of that shard (default: the first that has it)")
  .option("--script <file>", "the script that made the result, if it is not one of ours")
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
      overrides: options.data ? ["--data", resolve(options.data), ...moved] : moved,
      load: (recorded) => load(recorded, options.script),
    });
    console.log(options.json ? toJson(result).trimEnd() : describe(result));
    process.exitCode = result.passed ? 0 : 1;
  });

if (import.meta.main) await runProgram(program);
