/** The questions that a command line chooses. Their targets leave this file only under seal. */
import { type Command, Option } from "commander";
import {
  type ArcOptions,
  addArcOptions,
  compareText,
  gridToRows,
  loadArc,
  PINNED,
  PROTOCOL_REGISTER,
  type RegisteredTask,
} from "../arc/mod.ts";
import { InputError, seal } from "../run/mod.ts";
import type { MethodName } from "./methods.ts";
import { plantedTasks, SUITES, type Suite } from "./planted.ts";
import { questionsOf, sizeOf } from "./questions.ts";
import { DEVELOPMENT, SEALED } from "./register.ts";
import { type Kind, LEARNER, SCALES } from "./settings.ts";

export interface TaskOptions extends ArcOptions {
  suite?: Suite;
}

export function addTaskOptions(command: Command): void {
  const registers = "development (100; the default for arms of your own), sealed (388),";
  addArcOptions(command, { registers });
  const suite = new Option("--suite <name>", "one planted suite, in place of the demo");
  command.addOption(suite.choices(Object.keys(SUITES)));
}

const DEMO: readonly Suite[] = ["holes", "flips", "shifts"];
const SIX = PROTOCOL_REGISTER.filter(({ split }) => split === "test").map(({ taskId }) => taskId);

const among = (tasks: readonly RegisteredTask[], ids: readonly string[]) =>
  tasks.filter(({ taskId }) => ids.includes(taskId));

/** Only a run that could be a registered one takes the sealed tasks unasked. */
function kindOf({ suite, register, data, download }: TaskOptions, mayBeRegistered: boolean) {
  const isNamed = register === "sealed" || register === "development";
  if (download || data !== undefined) {
    if (suite)
      throw new InputError(
        "--suite runs generated tasks, so it cannot go with --data, ARC_DATA or --download",
      );
    if (register === undefined) return mayBeRegistered ? "sealed" : "development";
    return isNamed ? register : "other";
  }
  if (isNamed) throw new InputError(`--register ${register} needs --download or --data`);
  return suite ? "suite" : "demo";
}

/** Reads the tasks. `main` are those that are judged. */
export async function loadTasks(options: TaskOptions, mayBeRegistered: boolean) {
  const kind: Kind = kindOf(options, mayBeRegistered);
  const register =
    kind === "development"
      ? DEVELOPMENT.map((taskId) => ({ taskId, prior: null, split: "test" as const }))
      : kind === "sealed"
        ? "all"
        : (options.register ?? "all");
  const generate = () => (options.suite ? [options.suite] : DEMO).flatMap(plantedTasks);
  const { tasks, plan, manifest } = await loadArc({ ...options, register }, "branch-e", generate);
  if (kind === "sealed" && manifest.data_hash !== PINNED.trainingDigest) {
    throw new InputError(
      "These are not the 1,000 training tasks of the pinned ARC-AGI-2. Use --download, or choose other tasks with --register.",
    );
  }
  const main =
    kind === "sealed" ? among(tasks, SEALED) : tasks.filter(({ split }) => split === "test");
  if (main.length === 0) throw new InputError("--register has no task whose split is test");
  return { kind, tasks, main, inputs: plan.inputs, demo: plan.demo };
}

type Loaded = Awaited<ReturnType<typeof loadTasks>>;

/** The search's. A registered run also asks the protocols' six tasks, and the planted suites. */
function searchQuestions({ kind, tasks, main }: Loaded, isRegistered: boolean) {
  const { work } = SCALES[kind];
  const asked = main.flatMap((task) => questionsOf(task, "main", work));
  if (!isRegistered) return asked;
  return [
    ...asked,
    ...among(tasks, SIX).flatMap((task) => questionsOf(task, "six", work, true)),
    ...(Object.keys(SUITES) as Suite[]).flatMap((suite) =>
      plantedTasks(suite).flatMap((task) => questionsOf(task, suite, SCALES.suite.work)),
    ),
  ];
}

/** The learner is slow, so it has one lane, and only the smallest of the sealed tasks. */
function learnerQuestions(loaded: Loaded) {
  const asked = searchQuestions(loaded, false).filter(({ question }) => question.lane === "pttest");
  if (loaded.kind !== "sealed") return asked;
  return asked
    .sort(
      (a, b) =>
        sizeOf(a.question) - sizeOf(b.question) || compareText(a.question.id, b.question.id),
    )
    .slice(0, LEARNER.tasks);
}

/** `hasOurArms` is false if a user's are on trial. */
export async function loadQuestions(options: TaskOptions, method: MethodName, hasOurArms: boolean) {
  const mayBeRegistered = hasOurArms && (method === "search" || LEARNER.isRegistered);
  const loaded = await loadTasks(options, mayBeRegistered);
  const { kind, inputs, demo } = loaded;
  const isRegistered = mayBeRegistered && kind === "sealed";
  const asked =
    method === "search" ? searchQuestions(loaded, isRegistered) : learnerQuestions(loaded);
  return {
    kind,
    inputs,
    demo,
    questions: asked.map(({ question }) => question),
    targets: seal(
      asked.map(({ question, targets }) => [question.id, targets.map(gridToRows)] as const),
    ),
  };
}
