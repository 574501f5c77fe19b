import { branchOf, decideGates, resultsOf } from "../../phases/chart/gates/decide.ts";
import { auditReport } from "../../phases/chart/report/audit.ts";
import { USUAL_RULES } from "../../phases/chart/rules.ts";
import { reportFiles } from "../../phases/run/reporting/files.ts";
import { fullScene } from "./planted.ts";

/** The page of an audit that found these tables. */
export async function auditPage(tables, gates = decideGates(tables)) {
  const audit = { tables, jumps: [], shown: { id: "0", rollout: await fullScene(24) } };
  const report = auditReport(audit, gates, USUAL_RULES);
  const outcome = { report, receipt: { branch: branchOf(gates) }, gates: resultsOf(gates) };
  return reportFiles(outcome, { kind: "binding", reasons: [] })["report.html"];
}
