import { contextsOf, gridKey, targetOf } from "../../phases/arc/mod.ts";
import { difference } from "../../phases/edit/cells.ts";
import { editDemoTasks } from "../../phases/edit/demo-tasks.ts";
import { drawings } from "../../phases/edit/output/drawings.ts";
import { reportOfRows } from "../../phases/edit/output/report.ts";
import { STRUCTURED_EDIT as protocol } from "../../phases/edit/protocol.ts";
import { adjudicate } from "../../phases/edit/score/adjudicate.ts";
import { scoreInstance } from "../../phases/edit/score/instance.ts";
import { reportFiles } from "../../phases/run/reporting/files.ts";

const task = editDemoTasks().find(({ taskId }) => taskId === "paint-top-row");

/** Each arm's function gives the number of cells that it fails to repaint in a context. */
export function pageOf(arms) {
  const scored = Object.entries(arms).flatMap(([arm, missed]) =>
    contextsOf(task).map((context) => {
      const target = targetOf(task, context);
      const mask = difference(context.query, target);
      for (let i = 0; i < missed(context); i++) mask.cells[mask.cells.indexOf(1)] = 0;
      const prediction = {
        arm: `${arm}_edit`,
        seed: 1,
        baselineChoice: { meanResidual: 0 },
        baseline: gridKey(context.query),
        mask: gridKey(mask),
        colors: gridKey(target),
        curves: [],
      };
      return { context, target, prediction, row: scoreInstance(context, prediction, target) };
    }),
  );
  const rows = scored.map(({ row }) => row);
  const result = adjudicate(protocol, rows);
  const report = { ...reportOfRows(result), ...drawings(result, scored) };
  const outcome = { report, receipt: result.verdict, gates: result.gates };
  return reportFiles(outcome, { kind: "binding", reasons: [] })["report.html"];
}

export const right = () => 0;
export const wrongOnTest = ({ lane }) => (lane === "pttest" ? 2 : 0);
