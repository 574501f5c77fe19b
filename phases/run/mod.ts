/** `gaugelab/study`: what every study needs. Read defining/study.ts first: it says what one is. */
export { main } from "./defining/cli.ts";
export { type Cost, defineJob, type Job, type UnitTools, type Weights } from "./defining/job.ts";
export {
  backendOption,
  engineOptions,
  estimateOption,
  nonEmpty,
  type SharedOptions,
  wholeNumber,
  workersOption,
} from "./defining/options.ts";
export type {
  FileContent,
  Outcome,
  Plan,
  Rebuilt,
  RecordedCommand,
  Run,
  Stage,
  Standing,
  StoredResult,
  Study,
  Tool,
} from "./defining/study.ts";
export { InputError, messageOf, NumericalError } from "./errors.ts";
export { writeWhole } from "./executing/disk.ts";
export { type MemoryBudget, memoryBudget, workersThatFit } from "./executing/memory.ts";
export { divideCores } from "./executing/pool.ts";
export { formatDuration } from "./executing/progress.ts";
export { parseJson, readJson, readText, validated } from "./json.ts";
export { type Barrier, type Sealed, seal } from "./judging/barrier.ts";
export {
  counted,
  type Figure,
  finite,
  formatFigure,
  fraction,
  NOT_APPLICABLE,
} from "./judging/figures.ts";
export { type Gate, type GateStatus, gate, jointStatus, type Threshold } from "./judging/gate.ts";
export {
  type Alternative,
  binomialTest,
  bootstrap,
  combine,
  type Estimate,
  holm,
  type Interval,
  interval,
  mean,
  median,
  permutationTest,
  pValue,
  quantile,
  type Resampling,
  rankCorrelation,
  signTest,
  standardDeviation,
  total,
} from "./judging/statistics.ts";
export { commandFor } from "./provenance/project.ts";
export {
  badge,
  bullets,
  card,
  details,
  figure,
  heldIn,
  paragraph,
  section,
  sideBySide,
  terms,
} from "./reporting/blocks.ts";
export {
  type Cell,
  escapeMarkdown,
  fromCsv,
  markdownTable,
  sha256,
  toCsv,
  toJson,
  toJsonLines,
} from "./reporting/formats.ts";
export { gateMarkdown, gateTable } from "./reporting/gates.ts";
export { type Content, Html, html } from "./reporting/html.ts";
export type { Opening } from "./reporting/opening.ts";
export { type Page, reportPage } from "./reporting/page.ts";
export { barChart, dotPlot, histogram, linePlot, type Series } from "./reporting/plots.ts";
export { table } from "./reporting/table.ts";
