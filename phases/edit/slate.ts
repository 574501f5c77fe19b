/** Which arms, seeds and tasks a run covers: the options that narrow it, and their checks. */
import { type Command, InvalidArgumentError } from "commander";
import type { RegisteredTask } from "../arc/mod.ts";
import { InputError, wholeNumber } from "../run/mod.ts";
import { MAX_STEPS } from "./learner/train.ts";
import { type Protocol, SEEDS } from "./protocol.ts";

export interface SlateOptions {
  dev?: boolean;
  arms?: string[];
  seeds?: number[];
  tasks?: string[];
  maxSteps?: number;
}

/** Reads a comma-separated list, and adds to it when the option is given again. */
function listOf<T>(parse: (text: string) => T) {
  return (text: string, earlier: T[] = []) => {
    const items = text.split(/[\s,]+/).filter((item) => item !== "");
    if (items.length === 0) throw new InvalidArgumentError("The list is empty.");
    return [...new Set([...earlier, ...items.map(parse)])];
  };
}

export function addSlateOptions(command: Command, { arms }: Protocol): void {
  const names = Object.keys(arms).join(", ");
  command
    .option("--dev", "score the train tasks, and leave the held-out lanes unspent")
    .option("--arms <a,b>", `only these arms, of ${names}`, listOf(String))
    .option("--seeds <m,n>", `these seeds, not ${SEEDS.join(", ")}`, listOf(wholeNumber(0)))
    .option("--tasks <id,id>", "only these tasks", listOf(String))
    .option("--max-steps <n>", `a probe: n steps a fit, not ${MAX_STEPS}`, wholeNumber(1));
}

function chooseArms({ arms, armSuffix }: Protocol, wanted?: string[]): string[] {
  const all = Object.keys(arms);
  const matches = (arm: string, name: string) => name === arm || name === arm + armSuffix;
  const unknown = wanted?.find((name) => !all.some((arm) => matches(arm, name)));
  if (unknown) throw new InputError(`--arms: no arm is called ${unknown}; try ${all.join(", ")}`);
  return all.filter((arm) => wanted?.some((name) => matches(arm, name)) ?? true);
}

function chooseTasks(register: readonly RegisteredTask[], { dev, tasks: wanted }: SlateOptions) {
  if (!register.some(({ split }) => split === "validation")) {
    throw new InputError("the register has no validation task, so seeds could not be selected");
  }
  const scoredSplit = dev ? "train" : "test";
  if (!register.some(({ split }) => split === scoredSplit)) {
    throw new InputError(`the register has no ${scoredSplit} task, so there is nothing to score`);
  }
  const scored = register.filter(({ split }) => (split === "train") === Boolean(dev));
  for (const id of wanted ?? []) {
    const task = register.find(({ taskId }) => taskId === id);
    if (!task) throw new InputError(`--tasks: ${id} is not in the register`);
    if (!scored.includes(task)) {
      const advice = dev ? "which --dev leaves out" : "which only --dev scores";
      throw new InputError(`--tasks: ${id} is a ${task.split} task, ${advice}`);
    }
  }
  const tasks = scored.filter(({ taskId }) => wanted?.includes(taskId) ?? true);
  const lone = tasks.find(({ train }) => train.length < 2);
  if (lone) {
    throw new InputError(
      `task ${lone.taskId} has one training pair: leaving it out leaves nothing to learn from`,
    );
  }
  return tasks;
}

/** The arms (by short name), seeds and tasks of a run, and the reasons why it is not the protocol's. */
export function chooseSlate(
  protocol: Protocol,
  register: readonly RegisteredTask[],
  options: SlateOptions,
) {
  const reasons: string[] = [];
  if (options.dev) reasons.push("it scores the train tasks");
  for (const name of ["arms", "seeds", "tasks"] as const) {
    if (options[name]) reasons.push(`its ${name} were chosen with --${name}`);
  }
  if (options.maxSteps) reasons.push(`it is a probe, capped by --max-steps ${options.maxSteps}`);
  const arms = chooseArms(protocol, options.arms);
  const seeds = (options.seeds ?? SEEDS).toSorted((a, b) => a - b);
  const tasks = chooseTasks(register, options);
  // In one spelling and order, however they were given.
  const again = {
    dev: options.dev,
    arms: options.arms && arms.join(),
    seeds: options.seeds && seeds.join(),
    tasks: options.tasks && tasks.map(({ taskId }) => taskId).join(),
    "max-steps": options.maxSteps,
  };
  return { arms, seeds, tasks, maxSteps: options.maxSteps ?? MAX_STEPS, reasons, options: again };
}

/** What a stored result's settings show against its binding. */
export function departures(protocol: Protocol, settings: Record<string, unknown>): string[] {
  const frozen = { arms: Object.keys(protocol.arms), seeds: SEEDS, max_steps: MAX_STEPS };
  return Object.entries(frozen)
    .filter(([name, value]) => !Bun.deepEquals(settings[name], value))
    .map(([name]) => `its setting ${name} is not the protocol's`);
}
