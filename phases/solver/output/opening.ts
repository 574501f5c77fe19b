/** What a run of the solver says first, and the command that repeats it. */
import { counted, type Opening, type Page, type Standing } from "../../run/mod.ts";
import type { Effort } from "../budget.ts";
import type { Scored } from "./result.ts";

const puzzles = (count: number) => counted(count, "puzzle");

const METHOD =
  "An ARC puzzle shows a few examples of a rule that changes a grid. The solver searches for a " +
  "short program that reproduces them, and gives two attempts at each test input.";

export function opening({ receipt }: Scored, { kind }: Standing): Opening {
  const { tasks, tasks_scored, tasks_solved, inputs_scored, inputs_solved } = receipt;
  const unscored = tasks - tasks_scored;
  const inputs = `Of the test inputs with a known answer, it got ${inputs_solved} of ${inputs_scored} right, and ${receipt.inputs_solved_at_first_attempt} at the first attempt.`;
  return {
    question: "Can a search for short programs solve these ARC puzzles?",
    answer:
      tasks_scored > 0
        ? `It solved ${tasks_solved} of ${puzzles(tasks_scored)}.`
        : `It answered ${puzzles(tasks)}, but ${inputs_scored > 0 ? "some" : "the"} right answers were not given, so ${inputs_scored > 0 ? "no puzzle" : "nothing"} is scored.`,
    lead: inputs_scored > 0 ? `${METHOD} ${inputs}` : METHOD,
    trust: [
      ...(tasks_scored > 0 && unscored > 0
        ? [`The score leaves out ${puzzles(unscored)} whose right answers were not all given.`]
        : []),
      "A program that reproduces every example can still be wrong on the test input.",
      ...(kind === "demo"
        ? []
        : [
            "The solver was developed on ARC-AGI-2's public training puzzles, so a score on those may flatter it.",
          ]),
    ],
  };
}

/** `demoTasks` are those that a demo was narrowed to. The page names no file of the user's. */
export function rerun(
  isDemo: boolean,
  effort: Effort,
  demoTasks?: string[],
): Pick<Page, "rerun" | "rerunNote"> {
  const data = isDemo ? [] : ["--data", "TASKS"];
  const tasks = demoTasks ? ["--tasks", demoTasks.join()] : [];
  return {
    rerun: ["bun", "phases/solve.ts", ...data, ...tasks, "--effort", effort],
    rerunNote: !isDemo && "TASKS stands for your copy of the puzzles that this page lists.",
  };
}
