/** Tables, plots and reports, as `gaugelab/study` offers them. */
export {
  badge,
  bullets,
  card,
  details,
  figure,
  gallery,
  heldIn,
  paragraph,
  section,
  sideBySide,
  subheading,
  terms,
} from "./blocks.ts";
export { type RerunCommand, yourCopy } from "./command.ts";
export {
  type Cell,
  escapeMarkdown,
  fromCsv,
  markdownTable,
  sha256,
  toCsv,
  toJson,
  toJsonLines,
} from "./formats.ts";
export { gateTable } from "./gates.ts";
export { type Content, Html, html } from "./html.ts";
export { reportPage } from "./page.ts";
export { barChart, dotPlot, histogram, linePlot, type Series } from "./plots.ts";
export type { Opening, Page, Report } from "./report.ts";
export { table } from "./table.ts";
export { aligned } from "./terminal.ts";
