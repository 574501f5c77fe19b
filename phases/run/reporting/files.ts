/** From an outcome's report to the files that show it. */
import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";
import { reportMarkdown } from "./markdown.ts";
import { pagesOf } from "./pages.ts";
import type { Report } from "./report.ts";

/** A report that may lack what is drawn, since a result need not store all of that. */
export type RebuiltReport = Omit<Report, "body"> & Partial<Pick<Report, "body">>;

/** What is needed of an outcome, or of what `rebuild` gave. */
interface Reported {
  report?: RebuiltReport;
  receipt?: Record<string, unknown>;
  receiptFile?: string;
  gates?: readonly Gate[];
}

/** The pages, if the report has a body, and the Markdown, if it asks for that. */
export function reportFiles(outcome: Reported, standing: Standing): Record<string, string> {
  const { report, receipt, receiptFile, gates } = outcome;
  if (!report) return {};
  const page = {
    ...report,
    gates: report.gates ?? gates,
    source: report.source ?? receiptFile,
    verdict: String(receipt?.branch),
    standing,
  };
  return {
    ...("body" in report && pagesOf(page, report.catalogue)),
    ...(report.markdownFile && { [report.markdownFile]: reportMarkdown(page) }),
  };
}
