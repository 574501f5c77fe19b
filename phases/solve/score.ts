/** Scores a submission, by test output as Kaggle does, and by task. */
import { fraction, mean, toCsv } from "../run/mod.ts";
import type { Rows, Submission } from "./submission.ts";

/** Each task's test outputs, with `null` for one that is not known. */
export type Targets = Record<string, (Rows | null)[]>;

/** Scores the tasks of `targets`. An attempt that the submission lacks is wrong. */
export function score(submission: Submission, targets: Targets) {
  const tasks = new Map(
    Object.entries(targets).map(([id, outputs]) => {
      const inputs = outputs.map((target, index) => {
        const { attempt_1, attempt_2 } = submission[id][index] ?? {};
        const right = [attempt_1, attempt_2].map((rows) => Bun.deepEquals(rows, target));
        return { index, target, right, solved: right.includes(true) };
      });
      // A task counts only if all of its outputs are known.
      const solved = outputs.includes(null) ? null : inputs.every((input) => input.solved);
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
  const countSolved = (some: readonly { solved: boolean | null }[]) =>
    some.filter(({ solved }) => solved).length;
  const scored = [...tasks.values()].filter(({ solved }) => solved !== null);
  const byTask = [...Map.groupBy(rows, ({ task_id }) => task_id).values()];
  const receipt = {
    branch: rows.length ? "scored" : "answered",
    kaggle_score: fraction(countSolved(rows), rows.length),
    kaggle_score_averaged_by_task: mean(byTask.map((own) => countSolved(own) / own.length)),
    task_score: fraction(countSolved(scored), scored.length),
    tasks: tasks.size,
    tasks_scored: scored.length,
    tasks_solved: countSolved(scored),
    inputs_scored: rows.length,
    inputs_solved: countSolved(rows),
    inputs_solved_at_first_attempt: rows.filter(({ attempt_1 }) => attempt_1).length,
  };
  const files = {
    "scores.csv": toCsv(["task_id", "test_index", "attempt_1", "attempt_2", "solved"], rows),
  };
  return { tasks, receipt, files };
}

export type Scored = ReturnType<typeof score>;
