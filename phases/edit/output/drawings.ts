/** Predictions, drawn: the one that shows the verdict, those that decided it, and any other. */
import { attemptFigure, examplesSvg, gridFigure, pairSvg, sameShape } from "../../arc/mod.ts";
import {
  badge,
  card,
  counted,
  details,
  type Html,
  heldIn,
  html,
  paragraph,
  type Report,
  section,
  sideBySide,
} from "../../run/mod.ts";
import { countCells, difference } from "../cells.ts";
import { rankBy } from "../figures.ts";
import { shortArmName } from "../protocol.ts";
import type { Result } from "../score/adjudicate.ts";
import type { Scored } from "../score/scored.ts";
import { predictedGrids } from "./choices.ts";
import { armWords, laneWords } from "./words.ts";

const [SMALL, LARGE] = [150, 240];
const SOURCE = ["per_instance.csv", "residuals.jsonl"];

function attempt(scored: Scored, side: number): Html {
  const { context, target } = scored;
  return sideBySide(
    gridFigure("Input", context.query, side),
    gridFigure("Right answer", target, side),
    attemptFigure("Prediction", predictedGrids(scored).predicted, target, side),
  );
}

/** Why each wrong cell is wrong, counted on the very grids that are drawn. */
function mistakes(scored: Scored): string {
  const { target } = scored;
  const { baseline, mask, predicted } = predictedGrids(scored);
  if (!sameShape(baseline, target)) return "Its first guess has the wrong size.";
  const wrong = (isPicked: number, needsPaint: boolean) =>
    countCells(
      target,
      (cell) =>
        predicted.cells[cell] !== target.cells[cell] &&
        mask.cells[cell] === isPicked &&
        (baseline.cells[cell] !== target.cells[cell]) === needsPaint,
    );
  const kinds = {
    "needed repainting and did not get it": wrong(0, true),
    "needed repainting and got the wrong colour": wrong(1, true),
    "needed no repainting and got it": wrong(1, false),
  };
  const found = Object.entries(kinds).filter(([, count]) => count > 0);
  return found.map(([kind, count]) => `${counted(count, "cell")} ${kind}.`).join(" ");
}

function predictionCard(result: Result, scored: Scored, more?: Html): Html {
  const { row, target } = scored;
  const { baseline, mask } = predictedGrids(scored);
  const state = row.baseline_exact ? "exact, but so was the first guess" : "solved";
  const labels = result.failures.find((failure) => failure.row === row)?.labels;
  return card(
    html`${row.instance_id} ${badge(row.grid_exact, row.grid_exact ? state : "not solved")}`,
    paragraph(`${armWords(result.protocol, row.arm)}. `, mistakes(scored)),
    attempt(scored, LARGE),
    sideBySide(
      gridFigure("First guess", baseline, SMALL),
      gridFigure("Predicted mask", mask, SMALL),
      sameShape(baseline, target) && gridFigure("True mask", difference(baseline, target), SMALL),
    ),
    labels && html`<p class="caption">The protocol's labels: ${labels.join(", ")}.</p>`,
    more,
  );
}

/** Solved first, and then by how near it came. One that needed no edit says least. */
const bestFirst = (some: Scored[]) =>
  rankBy(some, ({ row }) => [Number(row.baseline_exact), -row.pixel_accuracy]);

/** For each kind of question, the prediction on which the verdict turned. The most telling is first. */
function decidingPredictions(result: Result, shown: Scored[]): Scored[] {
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

/** The picture at the top of the page. */
function picture({ outcome, protocol }: Result, scored: Scored): Html {
  const { row, context } = scored;
  const lane = laneWords(row.lane);
  const headline = {
    floor: `Even the whole-grid learner's best attempt at the ${lane} ${row.grid_exact ? "changes nothing" : "is wrong"}`,
    support: "A puzzle that the learner with the signature solved",
    bounded_failure: "Where the signature fell furthest behind",
    none: `The best prediction for the ${lane}: ${armWords(protocol, row.arm)}`,
  }[outcome ?? "none"];
  return html`<p class="group">${headline}</p>
${pairSvg(["example", "its answer"], context.conditioning[0], SMALL)}
${attempt(scored, 210)}${heldIn("residuals.jsonl")}`;
}

const CHOSEN = {
  floor: "the control's best prediction",
  support: "the signature + palette arm's best prediction",
  bounded_failure: "the prediction in which the signature + palette arm fell furthest behind",
};

const examplesOf = ({ context }: Scored): Html =>
  details("The examples that it learnt from", sideBySide(examplesSvg(context.conditioning, SMALL)));

function decidingSection(result: Result, deciding: Scored[]): Html {
  const { outcome } = result;
  return section(
    outcome ? "The predictions that decided it" : "The best predictions",
    paragraph(
      `This is ${outcome ? CHOSEN[outcome] : "the best prediction"}, for each kind of question. `,
      "Each is named by its lane, its puzzle, and the number of its example or test input.",
    ),
    paragraph(
      html`A <dfn>mask</dfn> shows the cells of the first guess that are repainted, in blue. `,
      "The true mask shows those that needed it, if the first guess has the right size.",
    ),
    deciding.map((scored) => predictionCard(result, scored, examplesOf(scored))),
    heldIn(SOURCE),
  );
}

/** `shown` are the held-out predictions of the selected seeds. */
export function drawings(
  result: Result,
  shown: Scored[],
): Pick<Report, "picture" | "body" | "catalogue"> {
  if (shown.length === 0) return { body: null };
  const deciding = decidingPredictions(result, shown);
  const cardOf = (scored: Scored) => predictionCard(result, scored);
  const byInstance = Map.groupBy(shown, ({ row }) => row.instance_id);
  const cards = [...byInstance].map(([id, arms]) => details(id, arms.map(cardOf)));
  return {
    picture: deciding.length > 0 && picture(result, deciding[0]),
    body: decidingSection(result, deciding),
    catalogue: { heading: "Every held-out prediction", cards, source: SOURCE },
  };
}
