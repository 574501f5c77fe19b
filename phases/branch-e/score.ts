/** Scores predictions, once they are on disk, and describes the primary arm's losses. */
import { gridFromRows, gridToRows, type Pair } from "../arc/mod.ts";
import { GAUGES, type Gauge } from "./fibre.ts";
import { eachSide } from "./moves.ts";
import {
  type Answerer,
  type Explained,
  keyFor,
  type Label,
  type Prediction,
  type Question,
} from "./questions.ts";

/** The arm that must solve enough for any comparison, the arm on trial, and those that it must beat. */
export const RAW = "raw_grid_search";
export const PRIMARY = "signature_palette_search";
export const CONTROLS = ["metadata_only_search", "shuffled_signature_search"] as const;

/** Each question's true outputs, as rows, by its id. */
export type Targets = Record<string, number[][][]>;

/** A question, scored. */
export interface Scored extends Label {
  readonly predictions: Partial<Record<Answerer, Prediction>>;
  /** Who got every query right. If the baseline did, it is the only one to count. */
  readonly solvedBy: readonly Answerer[];
}

/** Every question's score, in the order of the predictions. */
export function score(predictions: readonly Prediction[], targets: Targets): Scored[] {
  return [...Map.groupBy(predictions, ({ id }) => id).values()].map((rows) => {
    const [{ id, set, task, lane }] = rows;
    const grids = targets[id].map(gridFromRows);
    const right = rows
      .filter(({ arm, attempts }) =>
        grids.every((grid, q) => attempts[q].includes(keyFor(arm, grid))),
      )
      .map(({ arm }) => arm);
    const solvedBy: Answerer[] = right.includes("baseline") ? ["baseline"] : right;
    const byArm = Object.fromEntries(rows.map((row) => [row.arm, row]));
    return { id, set, task, lane, predictions: byArm, solvedBy };
  });
}

/** A question that the raw arm solved and the primary arm did not. */
export interface Loss extends Label {
  readonly cause: "fibre_ambiguity" | "lift_or_search_failure";
  /** What wins it back when it alone is restored. */
  readonly wonBackBy: readonly Gauge[];
  /** What loses it when it alone is erased. */
  readonly lostBy: readonly Gauge[];
}

/** The losses among the main tasks. */
export function lossesOf(scored: readonly Scored[]): Loss[] {
  const lost = scored.filter(
    ({ set, solvedBy }) => set === "main" && solvedBy.includes(RAW) && !solvedBy.includes(PRIMARY),
  );
  return lost.map(({ predictions, solvedBy, ...label }) => {
    const [raw, primary] = [predictions[RAW], predictions[PRIMARY]] as Prediction[];
    const cause =
      primary.fits && primary.cost <= raw.cost ? "fibre_ambiguity" : "lift_or_search_failure";
    return {
      ...label,
      cause,
      wonBackBy: GAUGES.filter((gauge) => solvedBy.includes(`${gauge}_restored`)),
      lostBy: GAUGES.filter((gauge) => !solvedBy.includes(`only_${gauge}_erased`)),
    };
  });
}

/** Counts some losses: all of them, and then by what each probe showed. */
export function blameRows(losses: readonly Loss[]) {
  const row = (probe: string, feature: string, holds: (loss: Loss) => boolean) => {
    const members = losses.filter(holds);
    const ambiguous = members.filter(({ cause }) => cause === "fibre_ambiguity").length;
    return {
      probe,
      feature,
      losses: members.length,
      fibre_ambiguity: ambiguous,
      lift_or_search_failure: members.length - ambiguous,
    };
  };
  const byGauge = (probe: string, field: "lostBy" | "wonBackBy") => [
    ...GAUGES.map((gauge) => row(probe, gauge, (loss) => loss[field].includes(gauge))),
    row(probe, "none", (loss) => loss[field].length === 0),
  ];
  return {
    all: row("all", "", () => true),
    erased: byGauge("lost_by_erasing_only", "lostBy"),
    restored: byGauge("won_back_by_restoring_only", "wonBackBy"),
  };
}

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
