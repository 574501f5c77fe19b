/** The files of a run of solve.ts: the submission, the programs and the scores. */
import { gridToRows } from "../../arc/mod.ts";
import { toCsv } from "../../run/mod.ts";
import type { Problem } from "../family.ts";
import { describeProgram } from "../program.ts";
import type { Solution } from "../solve.ts";

/** A task, and the solver's answers to it. */
export interface Answered extends Pick<Solution, "attempts"> {
  readonly id: string;
  readonly problem: Problem;
}

type Rows = number[][];

/** Kaggle's form: for each id, two attempts for each test input. */
export function submissionOf(tasks: readonly Answered[]): string {
  const entries = tasks.map(({ id, attempts }) => [
    id,
    attempts.map(([first, second]) => ({
      attempt_1: gridToRows(first.grid),
      attempt_2: gridToRows(second.grid),
    })),
  ]);
  return `${JSON.stringify(Object.fromEntries(entries))}\n`;
}

/** One row of programs.jsonl for each attempt. */
export function programRows({ id, problem, attempts }: Answered) {
  return attempts.flatMap((pair, index) =>
    pair.map(({ program, matched, cost }, i) => ({
      task_id: id,
      test_index: index,
      attempt: i + 1,
      demonstrations: problem.demonstrations.length,
      matched,
      cost,
      text: describeProgram(program),
      program,
    })),
  );
}

/** Scores a submission against the known outputs, in which `null` stands for an unknown one. */
export function score(submissionJson: string, targetsJson: string) {
  const submission: Record<string, Record<"attempt_1" | "attempt_2", Rows>[]> =
    JSON.parse(submissionJson);
  const targets: Record<string, (Rows | null)[]> = JSON.parse(targetsJson);
  const tasks = new Map(
    Object.entries(submission).map(([id, answers]) => {
      const inputs = answers.map(({ attempt_1, attempt_2 }, index) => {
        const target = targets[id][index];
        const right = [attempt_1, attempt_2].map((rows) => Bun.deepEquals(rows, target));
        return { index, target, right, solved: right.includes(true) };
      });
      // A task counts only if all of its outputs are known.
      const solved = inputs.every(({ target }) => target)
        ? inputs.every((input) => input.solved)
        : null;
      return [id, { inputs, solved }];
    }),
  );

  const rows = [...tasks].flatMap(([id, { inputs }]) =>
    inputs
      .filter(({ target }) => target)
      .map(({ index, right, solved }) => ({
        task_id: id,
        test_index: index,
        attempt_1: right[0],
        attempt_2: right[1],
        solved,
      })),
  );
  const verdicts = [...tasks.values()]
    .map(({ solved }) => solved)
    .filter((solved) => solved !== null);
  const receipt = {
    branch: rows.length ? "scored" : "answered",
    tasks: tasks.size,
    tasks_scored: verdicts.length,
    tasks_solved: verdicts.filter(Boolean).length,
    inputs_scored: rows.length,
    inputs_solved: rows.filter(({ solved }) => solved).length,
    inputs_solved_at_first_attempt: rows.filter(({ attempt_1 }) => attempt_1).length,
  };
  const files = {
    "scores.csv": toCsv(["task_id", "test_index", "attempt_1", "attempt_2", "solved"], rows),
  };
  return { tasks, receipt, files };
}

/** What `score` found. */
export type Scored = ReturnType<typeof score>;
