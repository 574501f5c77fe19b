/** A study's command line: parsing it, and what the terminal shows. */

import { join, relative } from "node:path";
import { Command, CommanderError } from "commander";
import * as shared from "./defining/options.ts";
import { hasTensors, type Study, type Tool } from "./defining/study.ts";
import { InputError, reportError } from "./errors.ts";
import { forecast, printEstimate } from "./executing/estimate.ts";
import { execute, routeOf } from "./executing/execute.ts";
import { checkReplaceable, checkWritable } from "./executing/folder.ts";
import { type Invocation, prepare, workOf } from "./executing/prepare.ts";
import { Halt } from "./executing/stages.ts";
import { PACKAGE_ROOT } from "./provenance/project.ts";
import { toJson } from "./reporting/formats.ts";
import { terminalText } from "./reporting/terminal.ts";

type Action = (invocation: Invocation) => Promise<void>;

/** Collects the options added so far as they are given, so that they can be given again. */
function recordArguments(command: Command): string[] {
  const args: string[] = [];
  for (const option of command.options) {
    const flag = option.long ?? option.flags;
    const record = (value?: string | null) => {
      if (typeof value !== "string") args.push(flag);
      else args.push(...(value.startsWith("-") ? [`${flag}=${value}`] : [flag, value]));
    };
    command.on(`option:${option.name()}`, record).on(`optionEnv:${option.name()}`, record);
  }
  return args;
}

function define(command: Command, script: string, study: Study | Tool, action: Action): Command {
  command.description(study.description);
  study.options?.(command);
  if ("action" in study) return command.action(() => study.action(command.opts(), command.args));

  const ownOptions = [...command.options];
  command.addOption(shared.backendOption(Boolean(study.engine)));
  for (const option of study.engine ? shared.engineOptions() : []) command.addOption(option);
  const recorded = recordArguments(command);
  shared.addRunOptions(command);
  command.addOption(shared.estimateOption());
  if (study.sharded) shared.addShardOptions(command);
  for (const sub of study.subcommands ?? []) define(command.command(sub.name), script, sub, action);
  command.hook("preSubcommand", (_, sub) => {
    const early = command.options.find(
      (option) => command.getOptionValueSource(option.attributeName()) === "cli",
    );
    if (early) command.error(`error: ${early.long} must come after ${sub.name()}`);
  });
  const path = command.parent ? [study.name] : [];
  return command.action(() => {
    const [options, operands] = [command.opts<shared.SharedOptions>(), command.args];
    const isUnasked = command.getOptionValueSource("backend") === "default";
    if (isUnasked && !hasTensors(study, options)) options.backend = undefined;
    const args = [...path, ...operands, ...recorded];
    return action({ script, study, options: { ...options, operands }, args, ownOptions });
  });
}

export function newProgram(name: string): Command {
  return new Command(name).exitOverride().enablePositionalOptions();
}

export function studyProgram(script: string, study: Study, action: Action): Command {
  return define(newProgram(study.name), script, study, action);
}

/** Sets the exit code: 0 for any verdict, 2 for bad input or usage, 1 for a failure. */
export async function runProgram(program: Command, args = process.argv.slice(2)): Promise<void> {
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    // Commander has already printed its message, or the help.
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else process.exitCode = reportError(error);
  }
}

/** A path as the user would type it from here. */
function shortPath(path: string): string {
  const fromHere = relative(".", path);
  return fromHere.startsWith("..") || fromHere === "" ? path : fromHere;
}

async function runAndTell(invocation: Invocation): Promise<void> {
  const prepared = await prepare(invocation);
  const { options, out, plan } = prepared;
  if (options.estimate && plan.estimate) return plan.estimate();
  if (options.estimate) return printEstimate(await forecast(prepared), options);
  const tell = options.json ? console.error : console.log;
  checkWritable(out);
  checkReplaceable(out, prepared.identity, options.force);
  if (options.slurm) return (await import("./executing/slurm.ts")).submitToSlurm(prepared, tell);
  const work = workOf(prepared);
  const route = routeOf(prepared);
  const hasOtherCode = work.others().some((one) => one.identity.code !== prepared.identity.code);
  const workPath = shortPath(work.root);
  if (route.kind === "all" && hasOtherCode) {
    console.error(`${workPath} also holds work from other code; it is kept, but not used.`);
  }

  const end = await execute(prepared, route);
  if (end === undefined) {
    tell("The study ends before this shard's stage. Write the result with --merge.");
  } else if (end instanceof Halt) {
    tell(`Shard ${options.shard} of the stage ${end.stage} is in ${workPath}.`);
    tell("When all shards are there, join them with --merge.");
  } else if (options.json) {
    await Bun.write(Bun.stdout, toJson(end.receipt));
  } else {
    tell(terminalText(end, end.standing));
    if ("report.html" in end.files) tell(`Report: ${shortPath(join(out, "report.html"))}`);
    else tell(`Result: ${shortPath(out)}`);
  }
  if (end && "faults" in end && end.faults?.length) {
    throw new InputError(["the result was written without these:", ...end.faults].join("\n  "));
  }
}

/** The last line of a study's script: `if (import.meta.main) await main(import.meta.path, study)`. */
export async function main(script: string, study: Study, args?: string[]): Promise<void> {
  if (!Bun.isStandaloneExecutable) return runProgram(studyProgram(script, study, runAndTell), args);
  // `bun build --compile` leaves one module, which is also the script of each worker.
  if (!Bun.isMainThread) return void (await import("./executing/worker.ts"));
  const source = join(PACKAGE_ROOT, "phases", `${study.name}.ts`);
  return runProgram(studyProgram(source, study, runAndTell), args);
}
