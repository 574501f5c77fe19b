/** What every study needs. Read study.ts first: it says what a study is. */
export { main } from "./cli.ts";
export { commandFor } from "./code.ts";
export { writeWhole } from "./disk.ts";
export { InputError, messageOf, NumericalError } from "./errors.ts";
export { type Figure, finite, formatFigure, fraction, NOT_APPLICABLE } from "./figures.ts";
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
export { defineJob, type UnitTools, type Weights } from "./job.ts";
export { parseJson, readJson, readText, validated } from "./json.ts";
export * from "./judging/statistics.ts";
export {
  backendOption,
  nonEmpty,
  type SharedOptions,
  wholeNumber,
  workersOption,
} from "./options.ts";
export { formatDuration } from "./progress.ts";
export { type Content, Html, html } from "./report/html.ts";
export {
  badge,
  details,
  figure,
  paragraph,
  reportPage,
  section,
  sideBySide,
  table,
} from "./report/page.ts";
export { barChart, histogram, linePlot, type Series } from "./report/plots.ts";
export type { Barrier, Outcome, Plan, Run, Stage, Standing, Study, Tool } from "./study.ts";
