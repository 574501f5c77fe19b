/** Each loss in full, so that it can be drawn and studied from the result's folder alone. */
import { gridToRows, type Pair } from "../arc/mod.ts";
import { eachSide } from "./moves.ts";
import type { Explained, Label, Question } from "./questions.ts";
import { PRIMARY, RAW, type Targets } from "./score.ts";

const asRows = (pairs: readonly Pair[]) => pairs.map((pair) => eachSide(pair, gridToRows));

/** A row of cases.jsonl: the true grids, the rebuilt ones, and what both arms made of them. */
export function caseOf(
  { id, task, lane }: Label,
  questions: readonly Question[],
  answers: readonly Explained[],
  targets: Targets,
) {
  const { problem } = questions.find((question) => question.id === id) as Question;
  const [raw, primary] = [RAW, PRIMARY].map((arm) =>
    answers.find(({ prediction }) => prediction.id === id && prediction.arm === arm),
  ) as Explained[];
  return {
    id,
    task,
    lane,
    demonstrations: asRows(problem.demonstrations),
    queries: problem.queries.map(gridToRows),
    targets: targets[id],
    rebuilt: asRows(primary.rebuilt),
    programs: { [RAW]: raw.programs, [PRIMARY]: primary.programs },
  };
}
