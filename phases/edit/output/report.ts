/** report.html: the answer, the predictions behind it, the arms, why they failed, and how they trained. */
import {
  barChart,
  type Html,
  html,
  linePlot,
  type Page,
  paragraph,
  reportPage,
  type Standing,
  section,
  sideBySide,
  table,
  terms,
  toCsv,
  total,
} from "../../run/mod.ts";
import type { Curve } from "../learner/train.ts";
import type { Scored } from "../score/scored.ts";
import { type MetricName, metric } from "../score/summary.ts";
import { decidingPredictions, decidingSection, everyPrediction, picture } from "./drawings.ts";
import { opening } from "./opening.ts";
import { heldOutGroups, labelCounts, type Result } from "./result.ts";
import { MEANINGS, quarantineNote } from "./verdict.ts";
import { armWords, labelWords, laneWords, VERDICT_TERMS } from "./words.ts";

const MEAN_CURVES_FILE = "report-data/mean_learning_curves.csv";

const COLUMNS: Record<string, MetricName> = {
  "Tasks solved": "nonbaseline_exact_task_count",
  "Mask F1": "edit_mask_f1",
  "Over-edit rate": "over_edit_rate",
  "Colour accuracy": "edit_color_accuracy",
  "Cells right": "pixel_accuracy",
};

function arms(result: Result): Html {
  const lanes = Map.groupBy(heldOutGroups(result), (group) => group[0].lane);
  const tables = [...lanes].map(([lane, groups]) => {
    const rows = groups.map((group) => [
      armWords(result.protocol, group[0].arm),
      ...Object.values(COLUMNS).map((name) => metric(name, group)),
      String(group[0].seed),
    ]);
    return [
      html`<h3>Asked about ${laneWords(lane)} (${lane})</h3>`,
      table(["Arm", ...Object.keys(COLUMNS), "Seed"], rows, "scores.csv"),
    ];
  });
  return section(
    "How each arm did",
    paragraph(
      "Each arm is shown under the random seed that did best on the validation puzzles. ",
      !result.verdict.support &&
        "The protocol does not allow these arms to be compared in this run.",
    ),
    terms({
      "Over-edit rate": "The share of the cells that needed no repainting, but were repainted.",
      "Colour accuracy":
        "The share of the cells that needed repainting for which the right colour was predicted.",
      "Cells right": "The share of all cells that match the right answer (pixel accuracy).",
    }),
    tables,
  );
}

function failures(result: Result): Html {
  const counts = labelCounts(result).filter(({ any }) => any > 0);
  const source = [result.protocol.receiptFile, "quarantine_log.csv"];
  if (counts.length === 0) return section("Why predictions failed", paragraph("None failed."));
  return section(
    "Why predictions failed",
    paragraph(
      "The protocol lists reasons for a wrong prediction, which it calls quarantine labels. A ",
      "prediction gets every label that applies, and the earliest in that list is its first.",
    ),
    quarantineNote(result).map((note) =>
      paragraph(
        "A named quarantine would mean that such labels explain why the signature fell behind. ",
        note,
      ),
    ),
    barChart({
      title: "Wrong predictions of all arms, by their first reason",
      bars: counts
        .filter(({ primary }) => primary > 0)
        .map(({ label, primary }) => ({ label: labelWords(label), value: primary })),
    }),
    table(
      ["Reason", "Label", "As the first", "In all"],
      counts.map(({ label, primary, any }) => [labelWords(label), label, primary, any]),
      source,
    ),
  );
}

/** A fit that stopped early keeps its last loss, so that the mean is always over the same fits. */
function meanCurve(curves: Curve[]) {
  const longest = curves.reduce((a, b) => (b.points.length > a.points.length ? b : a));
  return longest.points.map(({ step }, i) => {
    const losses = curves.map(({ points }) => points[Math.min(i, points.length - 1)].loss);
    return { step, loss: total(losses) / losses.length };
  });
}

/** A row for each arm, network and step. */
function meanCurves(shown: Scored[]) {
  return [...Map.groupBy(shown, ({ row }) => row.arm)].flatMap(([arm, ofArm]) => {
    const curves = ofArm.flatMap(({ prediction }) => prediction.curves);
    const whole = curves.filter(({ leftOut }) => leftOut === null);
    return [...Map.groupBy(whole, ({ model }) => model)].flatMap(([model, fits]) =>
      meanCurve(fits).map((point) => ({ arm, model, ...point })),
    );
  });
}

function training({ protocol }: Result, means: ReturnType<typeof meanCurves>): Html {
  const titles = { mask: "The network that picks cells", color: "The network that colours them" };
  const plots = Object.entries(titles).map(([model, title]) => {
    const byArm = Map.groupBy(
      means.filter((point) => point.model === model),
      ({ arm }) => armWords(protocol, arm),
    );
    return linePlot({
      title,
      xLabel: "Step",
      yLabel: "Loss",
      series: [...byArm].map(([name, points]) => ({
        name,
        points: points.map(({ step, loss }) => ({ x: step, y: loss })),
      })),
      caption:
        "A network is trained afresh for each question. This is its mean loss on the examples.",
      source: [MEAN_CURVES_FILE, "learning_curves.csv"],
    });
  });
  return section("How the networks trained", sideBySide(plots));
}

/** The page, and the one table that only the page needs. */
export function reportFiles(
  result: Result,
  scored: Scored[],
  page: Pick<Page, "rerun" | "rerunNote"> & { standing: Standing },
): Record<string, string> {
  const { protocol, verdict, outcome, gates, lanes, isSelected } = result;
  const shown = scored.filter(({ row }) => isSelected(row) && lanes.heldOut.includes(row.lane));
  const deciding = decidingPredictions(result, shown);
  const means = meanCurves(shown);
  const report = reportPage({
    ...page,
    ...opening(result),
    title: protocol.title,
    picture: deciding.length > 0 && picture(result, deciding[0]),
    verdict: verdict.branch,
    wording: outcome ? MEANINGS[outcome] : undefined,
    terms: terms(VERDICT_TERMS),
    gates,
    source: [protocol.receiptFile, "scores.csv"],
    body: shown.length > 0 && [
      decidingSection(result, deciding),
      arms(result),
      failures(result),
      training(result, means),
      everyPrediction(result, shown),
    ],
  });
  return {
    "report.html": report,
    [MEAN_CURVES_FILE]: toCsv(["arm", "model", "step", "loss"], means),
  };
}
