/** What a command line settles before any work: the questions, the arms, and who is asked what. */
import { parse } from "node:path";
import { type Command, Option } from "commander";
import { compareText } from "../arc/mod.ts";
import {
  InputError,
  nonEmpty,
  type Report,
  type SharedOptions,
  sha256,
  wholeNumber,
  yourCopy,
} from "../run/mod.ts";
import type { Arms } from "./arm.ts";
import {
  ARMS,
  BASELINE,
  CONTROLS,
  DIAGNOSTIC,
  PRIMARY,
  RAW,
  SECONDARY,
  SHARED_GAUGE,
  withArms,
} from "./arms.ts";
import { METHODS, type MethodName } from "./methods.ts";
import type { Question } from "./questions.ts";
import { readRebuilt } from "./rebuilt.ts";
import { LEARNER, type Settings, settingsOf } from "./settings.ts";
import { addTaskOptions, loadQuestions, type TaskOptions } from "./tasks.ts";

export interface Options extends TaskOptions {
  rebuilt?: string[];
  method: MethodName;
  steps?: number;
}

export function addOptions(command: Command): void {
  addTaskOptions(command);
  const method = new Option(
    "--method <name>",
    "search for programs, or train a network on each task",
  );
  command
    .option(
      "--rebuilt <file>",
      "the rows that `grids` lists, after your round trip: an arm named for the file (repeatable)",
      (file, earlier: string[] = []) => [...earlier, nonEmpty(file)],
    )
    .addOption(method.choices(Object.keys(METHODS)).default("search"))
    .option("--steps <n>", `the learner's steps (default: ${LEARNER.steps})`, wholeNumber(1));
}

/** Reads the tasks and the files of rebuilt grids. `defined` are our arms and the script's own. */
export async function prepare(options: Options, defined: Arms) {
  const { method, steps, rebuilt = [] } = options;
  if (steps && method !== "learner") throw new InputError("--steps needs --method learner");
  const hasOurArms = rebuilt.length === 0 && defined.size === ARMS.size;
  const { kind, inputs, ...data } = await loadQuestions(options, method, hasOurArms);
  const files = rebuilt.map((file) => readRebuilt(file, data.questions));
  const arms = withArms(
    defined,
    files.map(({ name, arm }) => [name, arm] as const),
  );
  const onTrial = hasOurArms ? [PRIMARY] : [...arms.keys()].filter((name) => !ARMS.has(name));
  const digests = Object.fromEntries(files.map(({ name, digest }) => [`rebuilt ${name}`, digest]));
  const settings = settingsOf(kind, method, onTrial, steps);
  return { ...data, inputs: { ...inputs, ...digests }, arms, settings };
}

/** Who is asked each question: the arms that the run needs, and no others. */
export function slateOf(questions: readonly Question[], settings: Settings) {
  const { method, on_trial, ladder, sample } = settings;
  const tasks = new Set(questions.filter(({ set }) => set === "main").map(({ task }) => task));
  const hashOf = (task: string) => sha256(`sample:${task}`);
  const sampled = [...tasks].sort((a, b) => compareText(hashOf(a), hashOf(b))).slice(0, sample);
  return ({ set, task, lane }: Question): string[] => {
    if (set === "six") return [BASELINE, RAW];
    const hasControls = method === "search" && (set !== "main" || sampled.includes(task));
    const hasAll = hasControls && set === "main" && on_trial.includes(PRIMARY);
    return [
      ...[BASELINE, RAW, ...on_trial, ...ladder],
      ...(hasAll ? [SECONDARY] : []),
      ...(hasAll && lane === "pttest" ? [DIAGNOSTIC] : []),
      ...(hasControls ? CONTROLS : []),
      SHARED_GAUGE,
    ];
  };
}

export function whyNotRegistered({ registered, on_trial, method }: Settings): string[] {
  if (registered) return [];
  if (!on_trial.includes(PRIMARY)) return ["the arms on trial are not the registered one"];
  if (method === "learner") return ["it is no registered run of the learner"];
  return ["the tasks are not the registered ones"];
}

/** The report's command, which names no path of the user's. */
export function rerunOf(
  script: string,
  { suite, register, rebuilt = [], arithmetic }: Options & SharedOptions,
  { register: kind, registered, method, steps }: Settings,
): Pick<Report, "rerun" | "rerunNote"> {
  const isNamed = kind === "sealed" || kind === "development";
  const isListed = register !== undefined && !["all", "expanded"].includes(register);
  const options = {
    data: kind === "other" && yourCopy("tasks"),
    download: isNamed,
    suite,
    register: isNamed ? !registered && kind : isListed ? yourCopy("register.csv") : register,
    rebuilt: rebuilt.map((file) => yourCopy(`${parse(file).name}.jsonl`)),
    method: method !== "search" && method,
    steps,
    arithmetic: arithmetic === "separate" && arithmetic,
  };
  return {
    rerun: ["bun", script, options],
    rerunNote: isNamed
      ? "It fetches ARC-AGI-2. If you have a copy, give --data PATH instead."
      : kind !== "other" && "It repeats the demo. For real puzzles, give --download.",
  };
}
