/** report.html: the verdict, the arms, the failure labels, learning curves and every held-out grid. */
import { type Grid, gridSvg } from "../../arc/mod.ts";
import {
  badge,
  barChart,
  details,
  figure,
  formatFigure,
  gateTable,
  type Html,
  html,
  linePlot,
  paragraph,
  reportPage,
  type Standing,
  section,
  sideBySide,
  table,
  total,
} from "../../run/mod.ts";
import type { Curve } from "../learner/train.ts";
import { shortArmName } from "../protocol.ts";
import type { Scored } from "../score/scored.ts";
import { type MetricName, metric } from "../score/summary.ts";
import { predictedGrids } from "./choices.ts";
import { heldOutGroups, labelCounts, type Result } from "./result.ts";
import { meaning, quarantineNote } from "./verdict.ts";

const GRID_PIXELS = 150;

const COLUMNS: Record<string, MetricName> = {
  "tasks solved": "nonbaseline_exact_task_count",
  "mask F1": "edit_mask_f1",
  "over-edit rate": "over_edit_rate",
  "colour accuracy": "edit_color_accuracy",
  "pixel accuracy": "pixel_accuracy",
};

function gates(result: Result): Html {
  const notes = quarantineNote(result).map((note) => paragraph(note));
  return section("Gates", gateTable(result.gates), notes);
}

function arms(result: Result): Html {
  const lanes = Map.groupBy(heldOutGroups(result), (group) => group[0].lane);
  const tables = [...lanes].map(([lane, groups]) => {
    const rows = groups.map((group) => [
      shortArmName(result.protocol, group[0].arm).replaceAll("_", " "),
      ...Object.values(COLUMNS).map((name) => metric(name, group)),
      String(group[0].seed),
    ]);
    const heading = html`<h3>${lane}: ${groups[0].length} instances</h3>`;
    return [heading, table(["arm", ...Object.keys(COLUMNS), "seed"], rows)];
  });
  return section(
    "The arms side by side",
    paragraph(
      "Each arm runs under the seed that validation selected. A task counts as solved when an ",
      "instance is exact and its baseline is not. ",
      !result.verdict.support && "These figures are diagnostics: no comparison is licensed.",
    ),
    tables,
  );
}

function failures(result: Result): Html {
  const counts = labelCounts(result).filter(({ any }) => any > 0);
  if (counts.length === 0) return section("Why instances failed", paragraph("None failed."));
  const chart = (title: string, count: "primary" | "any") =>
    barChart({ title, bars: counts.map((each) => ({ label: each.label, value: each[count] })) });
  return section(
    "Why instances failed",
    paragraph("Held-out instances that were not exact, over all arms under their selected seeds."),
    sideBySide(chart("First label earned", "primary"), chart("Every label earned", "any")),
  );
}

/** A fit that stopped early keeps its last loss, so that the mean is always over the same fits. */
function meanCurve(curves: Curve[]) {
  const longest = curves.reduce((a, b) => (b.points.length > a.points.length ? b : a));
  return longest.points.map(({ step }, i) => {
    const losses = curves.map(({ points }) => points[Math.min(i, points.length - 1)].loss);
    return { x: step, y: total(losses) / losses.length };
  });
}

function learningCurves(shown: Scored[]): Html {
  const byArm = [...Map.groupBy(shown, ({ row }) => row.arm)];
  const plots = (["mask", "color"] as const).map((model) => {
    const series = byArm.flatMap(([name, ofArm]) => {
      const curves = ofArm
        .flatMap(({ prediction }) => prediction.curves)
        .filter((curve) => curve.model === model && curve.leftOut === null);
      return curves.length > 0 ? [{ name, points: meanCurve(curves) }] : [];
    });
    const title = model === "mask" ? "Mask learner" : "Colour learner";
    return series.length > 0 && linePlot({ title, xLabel: "step", yLabel: "loss", series });
  });
  return section(
    "Learning curves",
    paragraph("Training loss on the conditioning pairs, averaged over the held-out instances."),
    sideBySide(plots),
  );
}

function instance(scored: Scored, labels?: string[]): Html {
  const { row, context, target } = scored;
  const { baseline, mask, predicted } = predictedGrids(scored);
  const draw = (caption: string, grid: Grid) => figure(caption, gridSvg(grid, GRID_PIXELS));
  const state = row.baseline_exact ? "exact, as is the baseline" : "exact";
  return html`<h3>${row.instance_id} ${badge(row.grid_exact, labels ? "not exact" : state)}</h3>
${paragraph(`Mask F1 ${formatFigure(row.edit_mask_f1)}`, labels && `; ${labels.join(", ")}`)}
${sideBySide(
  draw("input", context.query),
  draw("baseline", baseline),
  draw("predicted mask", mask),
  draw("prediction", predicted),
  draw("target", target),
)}`;
}

function instances(result: Result, shown: Scored[]): Html {
  const labels = new Map(result.failures.map((failure) => [failure.row, failure.labels]));
  const byArm = [...Map.groupBy(shown, ({ row }) => row.arm)];
  const [first, ...others] = byArm.map(([arm, ofArm]) => ({
    arm,
    pictures: ofArm.map((scored) => instance(scored, labels.get(scored.row))),
  }));
  return section(
    "Every held-out instance",
    paragraph("In a mask, the cells marked 1 (blue) are to be repainted."),
    html`<details open><summary>${first.arm}</summary>${first.pictures}</details>`,
    others.map(({ arm, pictures }) => details(arm, pictures)),
  );
}

export function report(result: Result, scored: Scored[], standing: Standing): string {
  const { protocol, verdict, lanes, isSelected } = result;
  const shown = scored.filter(({ row }) => isSelected(row) && lanes.heldOut.includes(row.lane));
  return reportPage({
    title: protocol.title,
    verdict: verdict.branch,
    lead: meaning(result, standing),
    standing,
    body: [
      verdict.arena_gate && gates(result),
      shown.length > 0 && [
        arms(result),
        failures(result),
        learningCurves(shown),
        instances(result, shown),
      ],
    ],
  });
}
