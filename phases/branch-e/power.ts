/** Could any affordable run with the learner decide? The rule is in specs/branch-e-learner.md. */
import { join } from "node:path";
import { InvalidArgumentError } from "commander";
import type { Generator } from "../../engine/mod.ts";
import { gridFromRows } from "../arc/mod.ts";
import {
  fromCsv,
  InputError,
  markdownTable,
  mean,
  power,
  readJson,
  readText,
  type Tool,
  total,
} from "../run/mod.ts";
import { PRIMARY, RAW, SHARED_GAUGE } from "./arms.ts";
import type { Prediction } from "./predict.ts";
import { sizeOf } from "./questions.ts";
import { eachSide } from "./reconstruction/moves.ts";
import type { Scored } from "./score.ts";
import { SCALES } from "./settings.ts";
import { addTaskOptions, loadQuestions, type TaskOptions } from "./tasks.ts";
import { verdictOf } from "./verdict.ts";

const CPU_SECONDS = 4 * 2 * 3600;
const ARMS = [RAW, PRIMARY, SHARED_GAUGE];
const ENOUGH_POWER = 0.8;
/** A step takes as long as if its task were this much larger. */
const STEP_OVERHEAD = 150;
/** A task is as likely to be solved as were so many of the pilot's that are nearest in size. */
const NEIGHBOURS = 20;
/** The authors' score on ARC-AGI-1's evaluation tasks at 500 steps, over that on its training tasks. */
const HARDER = 15 / 27.5;
/** What the search lost and gained in Branch E's first run, as shares of the raw arm's wins. */
const CHANGES = {
  signature: { lost: 52 / 145, gained: 9 / 145 },
  harmless: { lost: 7 / 145, gained: 8 / 145 },
};

/** What a run of the learner on development tasks showed. */
export interface Pilot {
  readonly tasks: readonly { size: number; solved: boolean }[];
  /** How many were solved after so many steps. The last is the whole run. */
  readonly curve: readonly { steps: number; solved: number }[];
  readonly cpuSeconds: number;
}

/** From a result of `solve.ts --method learner`. */
function readPilot(folder: string, cpuSeconds: number): Pilot {
  type Rows = Record<"input" | "output", number[][]>[];
  const table = (file: string) => fromCsv(readText(join(folder, file)));
  const curve = table("learning_curve.csv").map((row) => ({
    steps: +row.steps,
    solved: +row.solved,
  }));
  const steps = Math.max(...table("work.csv").map(({ allowed }) => +allowed));
  if (curve.at(-1)?.steps !== steps)
    throw new InputError(`${folder}: its learning curve does not end at its last step, ${steps}`);
  const puzzles = readJson<Record<string, Record<"train" | "test", Rows>>>(
    join(folder, "puzzles.json"),
  );
  const tasks = table("tasks.csv").map(({ task_id, solved }) => {
    const { train, test } = puzzles[task_id];
    const demonstrations = train.map((pair) => eachSide(pair, gridFromRows));
    const queries = test.map(({ input }) => gridFromRows(input));
    return { size: sizeOf({ demonstrations, queries }), solved: solved === "true" };
  });
  return { tasks, curve, cpuSeconds };
}

/** The pilot's share solved, among its tasks of about this size. */
function chanceAt(size: number, { tasks }: Pilot): number {
  const distance = (other: number) => Math.max(other / size, size / other);
  const nearest = tasks
    .toSorted((a, b) => distance(a.size) - distance(b.size))
    .slice(0, NEIGHBOURS);
  return mean(nearest.map(({ solved }) => +solved)) ?? 0;
}

const ASKED = new Map(ARMS.map((arm) => [arm, {} as Prediction]));

/** A made-up score for a task that the raw arm solves with this chance. */
function drawScore(chance: number, primary: typeof CHANGES.signature, random: Generator): Scored {
  const isWon = random.uniform() < chance;
  const solves = ({ lost, gained }: typeof primary) =>
    random.uniform() < (isWon ? 1 - lost : (gained * chance) / (1 - chance));
  const solved = [isWon, solves(primary), solves(CHANGES.harmless)];
  const solvedBy = ARMS.filter((_, i) => solved[i]);
  return { id: "", set: "main", task: "", lane: "pttest", predictions: ASKED, solvedBy };
}

/** For each number of steps, the largest affordable run on tasks of these sizes, and its power. */
export function simulate(pilot: Pilot, sizes: readonly number[], trials = 400) {
  const last = pilot.curve[pilot.curve.length - 1];
  const loadOf = (some: readonly number[]) => total(some.map((size) => size + STEP_OVERHEAD));
  const secondsPerLoad =
    pilot.cpuSeconds / loadOf(pilot.tasks.map(({ size }) => size)) / last.steps;
  const ascending = sizes.toSorted((a, b) => a - b);

  return pilot.curve.map(({ steps, solved }) => {
    const secondsFor = (count: number) =>
      ARMS.length * steps * secondsPerLoad * loadOf(ascending.slice(0, count));
    const taken = ascending.filter((_, i) => secondsFor(i + 1) <= CPU_SECONDS);
    const progress = Math.min(1, solved / Math.max(1, last.solved));
    const chances = taken.map((size) => HARDER * progress * chanceAt(size, pilot));
    const wins = total(chances);
    const floor = Math.max(5, Math.floor(wins - 2 * Math.sqrt(wins)));
    const rules = { floor, bar: SCALES.sealed.bar, on_trial: [PRIMARY] };
    const powerFor = (verdict: string, primary: typeof CHANGES.signature) => {
      const finds = (_: number, random: Generator) =>
        verdictOf(
          chances.map((chance) => drawScore(chance, primary, random)),
          rules,
        ).branch === verdict;
      return taken.length > 0 ? power([steps], finds, { trials })[0].power : 0;
    };
    const failure = powerFor("branch_e_bounded_failure", CHANGES.signature);
    const support = powerFor("branch_e_support", CHANGES.harmless);
    return { steps, tasks: taken.length, wins, floor, failure, support };
  });
}

/** The most powerful of the runs, and whether it is powerful enough. */
export function chooseRun(runs: ReturnType<typeof simulate>) {
  const powerOf = ({ failure, support }: (typeof runs)[number]) => Math.max(failure, support);
  const [best] = runs.toSorted((a, b) => powerOf(b) - powerOf(a));
  return { ...best, decides: powerOf(best) >= ENOUGH_POWER };
}

function positive(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a number above 0.");
}

export const powerTool: Tool<TaskOptions & { cpuMinutes: number }> = {
  name: "power",
  description: "Simulates runs with the learner, to see if one of 4 hours on 2 cores could decide.",
  options(command) {
    addTaskOptions(command);
    command
      .argument("<pilot>", "a result of `solve.ts --method learner` on development tasks")
      .requiredOption("--cpu-minutes <n>", "the CPU time that it took", positive);
  },

  async action(options, [folder]) {
    const pilot = readPilot(folder, 60 * options.cpuMinutes);
    const { questions } = await loadQuestions(options, "search", true);
    const asked = questions.filter(({ set, lane }) => set === "main" && lane === "pttest");
    const runs = simulate(pilot, asked.map(sizeOf));
    const rows = runs.map(({ steps, tasks, wins, floor, failure, support }) => [
      ...[steps, tasks, wins.toFixed(1), floor],
      ...[failure.toFixed(2), support.toFixed(2)],
    ]);
    const header = [
      "Steps",
      "Tasks",
      "Raw wins",
      "Floor",
      "Power for a failure",
      "Power for support",
    ];
    const { tasks, steps, floor, decides } = chooseRun(runs);
    console.log(markdownTable(header, rows));
    console.log(`The best run has ${tasks} tasks, ${steps} steps and a floor of ${floor}.`);
    console.log(decides ? "It can decide." : "No affordable run can decide.");
  },
};
