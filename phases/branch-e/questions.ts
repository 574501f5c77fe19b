/** From tasks to questions, and from an arm's answer to a row of predictions. No target is seen here. */
import {
  ARMS as DISTANCES,
  type Grid,
  gridKey,
  objectSignature,
  type Pair,
  type RegisteredTask,
} from "../arc/mod.ts";
import { selectBaseline } from "../edit/mod.ts";
import { sha256 } from "../run/mod.ts";
import { Budget, describeProgram, type Problem } from "../solver/mod.ts";
import { ARMS, type Arm, type ArmName, PROBES, runArm } from "./arms.ts";
import type { Disguise } from "./turning.ts";

/** One lane leaves a demonstration out, and the other asks for the task's own test outputs. */
export const LANES = ["test_lodo", "pttest"] as const;

/** Which question a row is about. A set is the main tasks, a planted suite, or the protocols' six. */
export interface Label {
  readonly id: string;
  readonly set: string;
  readonly task: string;
  readonly lane: (typeof LANES)[number];
}

/** A question, and the work allowed for it. */
export interface Question extends Label {
  readonly problem: Problem;
  readonly work: number;
}

/** A task's questions, each with its targets. With `every`, each pair is left out and asked alone. */
export function questionsOf(whole: RegisteredTask, set: string, work: number, every = false) {
  const { taskId: task, train, test } = whole;
  const ask = (lane: Label["lane"], index: number, shown: typeof train, asked: typeof test) => {
    const problem = { demonstrations: shown, queries: asked.map(({ input }) => input) };
    const question = { id: `${set}:${lane}:${task}:${index}`, set, task, lane, work, problem };
    return { question, targets: asked.map(({ output }) => output) };
  };
  const leftOut = every
    ? [...train.keys()]
    : [Number.parseInt(sha256(task).slice(0, 8), 16) % train.length];
  const tests = every ? test.map((pair) => [pair]) : [test];
  return [
    ...leftOut.map((i) => ask("test_lodo", i, train.toSpliced(i, 1), [train[i]])),
    ...tests.map((asked, i) => ask("pttest", i, train, asked)),
  ];
}

/** Who answers: an arm, the Phase 3D baseline, or a probe. */
export type Answerer = ArmName | "baseline" | keyof typeof PROBES;

/** The arms that answer on a lane. The diagnostic enters no verdict, so one lane is enough for it. */
export const armsOn = (lane: Label["lane"]): ArmName[] =>
  (Object.keys(ARMS) as ArmName[]).filter(
    (arm) => lane === "pttest" || arm !== "signature_only_search",
  );

/** What is written before any target is opened. Grids are written as their keys. */
export interface Prediction extends Label {
  readonly arm: Answerer;
  /** For each query, the attempts. */
  readonly attempts: readonly (readonly string[])[];
  /** The cost of the first attempt's program, and whether it fits all the rebuilt demonstrations. */
  readonly cost: number;
  readonly fits: boolean;
  /** Whether the rebuilt demonstrations look to the arm exactly as the true ones do. */
  readonly faithful: boolean;
  /** The work that was counted, reconstructions included. */
  readonly spent: number;
}

/** A prediction, with how it came about. */
export interface Explained {
  readonly prediction: Prediction;
  /** The demonstrations from which the very first attempt was learnt. */
  readonly rebuilt: readonly Pair[];
  /** For each query, each attempt's program in words, and what was done to the query first. */
  readonly programs: readonly (readonly { words: readonly string[]; disguise?: Disguise }[])[];
}

/** The form in which an arm's answers are compared with targets. */
export const keyFor = (arm: Answerer, grid: Grid): string =>
  arm === "signature_only_search" ? objectSignature(grid) : gridKey(grid);

/** One answerer's prediction. */
export function predict({ problem, work, ...label }: Question, name: Answerer): Explained {
  const { demonstrations, queries } = problem;
  if (name === "baseline") {
    const baseline = demonstrations.length
      ? selectBaseline(demonstrations, DISTANCES.raw_grid)
      : undefined;
    const attempts = queries.map((query) => (baseline ? [gridKey(baseline.apply(query))] : []));
    return {
      prediction: { ...label, arm: name, attempts, cost: 0, fits: false, faithful: true, spent: 0 },
      rebuilt: [],
      programs: [],
    };
  }
  const arm: Arm = { ...ARMS, ...PROBES }[name];
  const budget = new Budget(work);
  const { attempts, rebuilt } = runArm(arm, problem, budget, label.id);
  const [[{ cost, matched, disguiseBits = 0 }]] = attempts;
  // The shuffled control's views are false by design, and a probe's are ambiguous for symmetric figures.
  const isChecked = name in ARMS && name !== "shuffled_signature_search";
  const faithful =
    !isChecked ||
    rebuilt.every((pair, i) => Bun.deepEquals(arm.view(pair, ""), arm.view(demonstrations[i], "")));
  const keys = attempts.map((pair) => pair.map(({ grid }) => keyFor(name, grid)));
  return {
    prediction: {
      ...label,
      arm: name,
      attempts: keys,
      cost: cost - disguiseBits,
      fits: matched === demonstrations.length,
      faithful,
      spent: budget.spent,
    },
    rebuilt,
    programs: attempts.map((pair) =>
      pair.map(({ program, disguise }) => ({ words: describeProgram(program), disguise })),
    ),
  };
}
