/** Predictions, drawn: the one that shows the verdict, those that decided it, and any other. */
import { type Grid, gridSvg, pairSvg, sameShape, wrongCells } from "../../arc/mod.ts";
import {
  badge,
  card,
  details,
  figure,
  formatFigure,
  type Html,
  heldIn,
  html,
  paragraph,
  section,
  sideBySide,
} from "../../run/mod.ts";
import { difference } from "../cells.ts";
import { shortArmName } from "../protocol.ts";
import { rankBy } from "../ranking.ts";
import type { Scored } from "../score/scored.ts";
import { predictedGrids } from "./choices.ts";
import type { Result } from "./result.ts";
import { armWords, labelWords, laneWords } from "./words.ts";

const GRID_PIXELS = 135;
const SOURCE = ["per_instance.csv", "residuals.jsonl"];

const draw = (caption: string, grid: Grid, struck?: number[]) =>
  figure(caption, gridSvg(grid, GRID_PIXELS, struck));

const STRUCK = "A prediction's wrong cells are struck out, if it has the right size.";

function prediction(scored: Scored): Html {
  const { predicted } = predictedGrids(scored);
  return draw("Prediction", predicted, wrongCells(predicted, scored.target));
}

function predictionCard(result: Result, scored: Scored, more?: Html): Html {
  const { row, context, target } = scored;
  const { baseline, mask } = predictedGrids(scored);
  const state = row.baseline_exact ? "exact, but so was the first guess" : "solved";
  const labels = result.failures.find((failure) => failure.row === row)?.labels ?? [];
  return card(
    html`${row.instance_id} ${badge(row.grid_exact, row.grid_exact ? state : "not solved")}`,
    paragraph(
      `${armWords(result.protocol, row.arm)}. Share of cells right: ${formatFigure(row.pixel_accuracy)}. `,
      `Mask F1: ${formatFigure(row.edit_mask_f1)}.`,
      labels.map((label) => ` ${labelWords(label)}.`),
    ),
    sideBySide(
      draw("Input", context.query),
      draw("First guess", baseline),
      draw("Predicted mask", mask),
      sameShape(baseline, target) && draw("True mask", difference(baseline, target)),
      prediction(scored),
      draw("Right answer", target),
    ),
    more,
  );
}

/** Solved first, and then by how near it came. One that needed no edit says least. */
const bestFirst = (some: Scored[]) =>
  rankBy(some, ({ row }) => [Number(row.baseline_exact), -row.pixel_accuracy]);

/** For each kind of question, the prediction on which the verdict turned. The most telling is first. */
export function decidingPredictions(result: Result, shown: Scored[]): Scored[] {
  const { protocol, outcome } = result;
  const of = (arm: string) => shown.filter(({ row }) => shortArmName(protocol, row.arm) === arm);
  const [control, signature] = [of("raw_grid"), of("signature_palette")];
  const perLane = (ranked: Scored[]) =>
    [...Map.groupBy(ranked, ({ row }) => row.lane).values()].map(([first]) => first);
  if (outcome === "floor") {
    return rankBy(perLane(bestFirst(control)), ({ row }) => [Number(row.nonbaseline_exact)]);
  }
  if (outcome !== "bounded_failure") return perLane(bestFirst(outcome ? signature : shown));

  const controls = new Map(control.map(({ row }) => [row.instance_id, row]));
  const byDeficit = rankBy(signature, ({ row }) => {
    const peer = controls.get(row.instance_id) ?? row;
    const isLost = peer.nonbaseline_exact && !row.grid_exact;
    return [-Number(isLost), (row.edit_mask_f1 ?? 0) - (peer.edit_mask_f1 ?? 0)];
  });
  return perLane(byDeficit);
}

function headline({ outcome, protocol }: Result, { row }: Scored): string {
  const lane = laneWords(row.lane);
  if (!outcome) return `The best prediction for the ${lane}: ${armWords(protocol, row.arm)}`;
  return {
    floor: `Even the whole-grid learner's best attempt at the ${lane} ${row.grid_exact ? "changes nothing" : "is wrong"}`,
    support: "A puzzle that the learner with the signature solved",
    bounded_failure: "Where the signature fell furthest behind",
  }[outcome];
}

/** The picture at the top of the page. */
export function picture(result: Result, scored: Scored): Html {
  const { context, target } = scored;
  const [example] = context.conditioning;
  return html`<p class="group">${headline(result, scored)}</p>
${pairSvg(["example", "its answer"], example, GRID_PIXELS)}
${sideBySide(draw("A new input", context.query), prediction(scored), draw("Right answer", target))}
${!scored.row.grid_exact && html`<p class="caption">${STRUCK}</p>`}${heldIn("residuals.jsonl")}`;
}

const CHOSEN = {
  floor: "the control's best prediction",
  support: "the signature + palette arm's best prediction",
  bounded_failure: "the prediction in which the signature + palette arm fell furthest behind",
};

export function decidingSection(result: Result, deciding: Scored[]): Html {
  const { outcome } = result;
  const examples = ({ context }: Scored) =>
    details(
      "The examples that it learnt from",
      context.conditioning.map(({ input, output }, i) =>
        sideBySide(draw(`Input ${i + 1}`, input), draw(`Output ${i + 1}`, output)),
      ),
    );
  return section(
    outcome ? "The predictions that decided it" : "The best predictions",
    paragraph(
      `This is ${outcome ? CHOSEN[outcome] : "the best prediction"}, for each kind of question. `,
      "Each is named by its lane, its puzzle, and the number of its example or test input.",
    ),
    paragraph(
      html`A <dfn>mask</dfn> shows the cells of the first guess that are repainted, as blue cells marked 1. `,
      "The true mask shows those that needed it, if the first guess has the right size. ",
      STRUCK,
    ),
    deciding.map((scored) => predictionCard(result, scored, examples(scored))),
    heldIn(SOURCE),
  );
}

export function everyPrediction(result: Result, shown: Scored[]): Html {
  return section(
    "Every held-out prediction",
    [...Map.groupBy(shown, ({ row }) => row.arm)].map(([arm, ofArm]) =>
      details(
        armWords(result.protocol, arm),
        ofArm.map((scored) => predictionCard(result, scored)),
      ),
    ),
    heldIn(SOURCE),
  );
}
