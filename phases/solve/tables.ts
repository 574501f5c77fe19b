/** The files of a result that tell what was asked, what was answered, and with how much work. */
import { compareText, gridToRows } from "../arc/mod.ts";
import { type FileContent, toCsv, toJsonLines } from "../run/mod.ts";
import type { Answered } from "./answering.ts";
import type { Ranked } from "./candidates.ts";
import type { Judged } from "./cards.ts";
import type { Method } from "./method.ts";
import { attemptsOf } from "./submission.ts";
import type { Refused } from "./tasks.ts";

/** An answer that no program gave has null for all of these. */
function programFields({ rule }: Ranked) {
  const { matched = null, cost = null, text = null, program = null } = rule ?? {};
  return { matched, cost, text, program };
}

function attemptRows({ id, problem, answers }: Answered) {
  return answers.flatMap((all, index) =>
    attemptsOf(all).map((answer, i) => ({
      task_id: id,
      test_index: index,
      attempt: i + 1,
      probability: answer.probability,
      demonstrations: problem.demonstrations.length,
      ...programFields(answer),
    })),
  );
}

/** In the form that `--candidates` reads. */
function candidateRows({ id, answers }: Answered) {
  return answers.flatMap((all, index) =>
    all.map((answer, i) => ({
      task_id: id,
      test_index: index,
      rank: i + 1,
      probability: answer.probability,
      sources: answer.sources,
      grid: gridToRows(answer.grid),
      ...programFields(answer),
    })),
  );
}

/** As Kaggle's challenges are, so that `compare` can draw them. */
function puzzlesOf(tasks: readonly Answered[]): string {
  const entries = tasks.map(({ id, problem: { demonstrations, queries } }) => [
    id,
    {
      train: demonstrations.map(({ input, output }) => ({
        input: gridToRows(input),
        output: gridToRows(output),
      })),
      test: queries.map((input) => ({ input: gridToRows(input) })),
    },
  ]);
  return `${JSON.stringify(Object.fromEntries(entries))}\n`;
}

/** How each task fared, in the order of the report. */
export function outcomesCsv(tasks: readonly Judged[]): string {
  const rows = tasks.map(({ id, solved, wrongCells, fits, places, probability }) => ({
    task_id: id,
    probability,
    fits_examples: fits,
    solved,
    wrong_cells: solved === null ? null : Number.isFinite(wrongCells) ? wrongCells : "wrong size",
    any_candidate_right: solved === null ? null : !places.includes(0),
  }));
  return toCsv(
    ["task_id", "probability", "fits_examples", "solved", "wrong_cells", "any_candidate_right"],
    rows,
  );
}

/** The method's own files. */
export function methodFiles(method: Method, tasks: readonly Judged[]) {
  const reached = tasks.flatMap(({ id, found, solved, targets }) => {
    const known = solved === null ? undefined : targets.filter((grid) => grid !== undefined);
    return found?.detail === undefined ? [] : [{ id, detail: found.detail, targets: known }];
  });
  return method.files?.(reached.sort((a, b) => compareText(a.id, b.id)));
}

export function tablesOf(
  tasks: readonly Answered[],
  refused: readonly Refused[],
): Record<string, FileContent> {
  const work = tasks.flatMap(({ id, allowed, found }) =>
    allowed === undefined ? [] : [{ task_id: id, allowed, work: found?.work ?? 0 }],
  );
  const causes = refused.map(({ id, cause }) => ({ task_id: id, cause }));
  return {
    "puzzles.json": puzzlesOf(tasks),
    "programs.jsonl": toJsonLines(tasks.flatMap(attemptRows)),
    "candidates.jsonl": () => tasks.values().map((task) => toJsonLines(candidateRows(task))),
    "work.csv": toCsv(["task_id", "allowed", "work"], work),
    "unanswered.csv": toCsv(["task_id", "cause"], causes),
  };
}
